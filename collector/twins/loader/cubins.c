#include "collector/twins/loader/cubins.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/map.h"
#include "collector/twins/loader/pack.h"

/*
 * Of 64 MB, the driver's compiler takes 12 for the tally, and about 10 go to the parts of one cubin
 * that are unpacked.
 */
#define MOST_KEPT 41000000
#define MOST_RESERVED 18000000
#define LARGEST_CUBIN 40000000

/* Modules with the same bytes share one. Once its bytes are dropped, its names still count. */
struct cubin {
    uint64_t hash, names_hash;
    size_t size, modules;
    uint64_t last_use;
    struct buffer packed;
    size_t name_count;
    uint64_t names[]; /* hashes of its kernels' */
};

struct loaded {
    struct loaded *next;
    CUcontext context;
    uint32_t id;
    CUmodule handle; /* NULL if no call was seen to load it */
    uint64_t number; /* in the order of loading */
    struct cubin *cubin;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct loaded *modules;
static size_t kept_bytes, reserved_bytes;
static uint64_t ticks;
/* A module is missing from the list, and may have a kernel of any name. */
static atomic_bool has_lost_track;

static _Thread_local struct {
    unsigned count; /* of different cubins */
    uint64_t hash, number;
} announced;

static uint64_t hash_bytes(struct bytes image)
{
    uint64_t hash = image.size;
    for (size_t at = 0; at < image.size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, image.data + at,
               image.size - at < sizeof word ? image.size - at : sizeof word);
        hash = hash_add(hash, word);
    }
    return hash | 1;
}

static struct cubin *describe(const struct elf *elf, uint64_t hash)
{
    size_t count = 0;
    for (size_t i = 0; i < elf->symbol_count; i++)
        count += elf_is_kernel(elf_symbol(elf, i));
    struct cubin *cubin = calloc(1, sizeof *cubin + count * sizeof *cubin->names);
    if (!cubin)
        return NULL;
    cubin->hash = hash;
    cubin->size = elf->file.size;
    for (size_t i = 0; i < elf->symbol_count; i++) {
        Elf64_Sym symbol = elf_symbol(elf, i);
        if (elf_is_kernel(symbol))
            cubin->names_hash += cubin->names[cubin->name_count++] =
                hash_text(0, elf_symbol_name(elf, symbol));
    }
    return cubin;
}

/* Empty if it is too large, or memory ran out. */
static struct buffer pack_tightly(struct bytes image)
{
    struct buffer packed = {0};
    if (image.size <= LARGEST_CUBIN)
        pack(image, &packed);
    uint8_t *fitted = packed.failed || !packed.size ? NULL : realloc(packed.data, packed.size);
    if (fitted)
        packed.data = fitted;
    else
        buffer_free(&packed);
    return packed;
}

static void drop_bytes(struct cubin *cubin)
{
    kept_bytes -= cubin->packed.size;
    buffer_free(&cubin->packed);
}

static void make_room(void)
{
    while (kept_bytes + reserved_bytes > MOST_KEPT) {
        struct cubin *oldest = NULL;
        for (const struct loaded *module = modules; module; module = module->next) {
            if (module->cubin->packed.size &&
                (!oldest || module->cubin->last_use < oldest->last_use))
                oldest = module->cubin;
        }
        if (!oldest)
            return;
        drop_bytes(oldest);
    }
}

static struct cubin *cubin_with(uint64_t hash)
{
    const struct loaded *module = modules;
    while (module && module->cubin->hash != hash)
        module = module->next;
    return module ? module->cubin : NULL;
}

void cubins_remember(CUcontext context, uint32_t module_id, struct bytes image)
{
    struct elf elf;
    if (!elf_open(&elf, image.data, image.size))
        return;
    uint64_t hash = hash_bytes(image);
    struct loaded *module = malloc(sizeof *module);
    pthread_mutex_lock(&lock);
    announced.count += !announced.count || announced.hash != hash;
    announced.hash = hash;
    announced.number = ++ticks;
    struct cubin *cubin = cubin_with(hash);
    if (module && !cubin)
        cubin = describe(&elf, hash);
    if (module && cubin) {
        *module = (struct loaded){modules, context, module_id, NULL, ticks, cubin};
        modules = module;
        cubin->modules++;
        cubin->last_use = ticks;
        if (!cubin->packed.size && cubin->name_count) {
            cubin->packed = pack_tightly(image);
            kept_bytes += cubin->packed.size;
            make_room();
        }
    } else {
        has_lost_track = true;
        free(module);
    }
    pthread_mutex_unlock(&lock);
}

void cubins_expect(void)
{
    announced.count = 0;
}

bool cubins_await_name(void)
{
    return announced.count == 1;
}

void cubins_name(CUmodule handle)
{
    if (cubins_await_name()) {
        pthread_mutex_lock(&lock);
        for (struct loaded *module = modules; module; module = module->next) {
            if (module->number == announced.number)
                module->handle = handle;
        }
        pthread_mutex_unlock(&lock);
    }
    announced.count = 0;
}

/* NULL stands for any. */
static uint64_t forget(const CUcontext *context, const uint32_t *module_id)
{
    uint64_t hash = 0;
    pthread_mutex_lock(&lock);
    for (struct loaded **link = &modules; *link;) {
        struct loaded *module = *link;
        if ((context && module->context != *context) || (module_id && module->id != *module_id)) {
            link = &module->next;
            continue;
        }
        *link = module->next;
        hash = module->cubin->hash;
        if (--module->cubin->modules == 0) {
            drop_bytes(module->cubin);
            free(module->cubin);
        }
        free(module);
    }
    pthread_mutex_unlock(&lock);
    return hash;
}

uint64_t cubins_forget_module(CUcontext context, uint32_t module_id)
{
    return forget(&context, &module_id);
}

void cubins_forget_context(CUcontext context)
{
    forget(&context, NULL);
}

void cubins_note_gap(void)
{
    has_lost_track = true;
    forget(NULL, NULL);
}

static bool has_name(const struct cubin *cubin, uint64_t name)
{
    for (size_t i = 0; i < cubin->name_count; i++) {
        if (cubin->names[i] == name)
            return true;
    }
    return false;
}

/* As a cubin's names_hash, or 0 if the driver can't tell. */
static uint64_t ask_names(CUmodule handle)
{
    unsigned count;
    if (!twin_driver.cuModuleEnumerateFunctions ||
        twin_driver.cuModuleGetFunctionCount(&count, handle) != CUDA_SUCCESS)
        return 0;
    CUfunction *functions = calloc(count + 1, sizeof(CUfunction));
    bool is_known = functions && twin_driver.cuModuleEnumerateFunctions(functions, count, handle) ==
                                     CUDA_SUCCESS;
    uint64_t hash = 0;
    for (unsigned i = 0; is_known && i < count; i++) {
        const char *name;
        is_known = twin_driver.cuFuncGetName(&name, functions[i]) == CUDA_SUCCESS;
        hash += is_known ? hash_text(0, name) : 0;
    }
    free(functions);
    return is_known ? hash : 0;
}

/*
 * CUPTI does not say which handle a cubin has, and several can have a kernel of one name. It is
 * the one that was loaded under this handle, or else the only one that can have been.
 */
static struct cubin *choose(CUmodule handle, uint64_t name, uint64_t names_hash, bool *is_in_doubt)
{
    struct cubin *found = NULL;
    *is_in_doubt = has_lost_track;
    for (const struct loaded *module = modules; module; module = module->next) {
        if (!has_name(module->cubin, name))
            continue;
        if (module->handle == handle) {
            *is_in_doubt = false;
            return module->cubin;
        }
        if (!module->handle && (!names_hash || module->cubin->names_hash == names_hash)) {
            *is_in_doubt |= found && found != module->cubin;
            found = module->cubin;
        }
    }
    return found;
}

static bool copy_out(struct cubin *cubin, bool is_in_doubt, const char *symbol, struct bytes *image,
                     struct why *why)
{
    if (is_in_doubt)
        return REFUSE(why, "it can't be told from another kernel of its name");
    if (!cubin)
        return REFUSE(why, "its code was not seen when it was loaded");
    if (!cubin->packed.size)
        return REFUSE(why, "its code was not kept, to save memory");
    *image = unpack_for(buffer_bytes(&cubin->packed), cubin->size, symbol);
    cubin->last_use = ++ticks;
    return image->data || REFUSE(why, NO_MEMORY);
}

bool cubins_find(CUmodule module, const char *symbol, struct bytes *image, uint64_t *hash,
                 struct why *why)
{
    uint64_t name = hash_text(0, symbol);
    bool is_in_doubt;
    pthread_mutex_lock(&lock);
    struct cubin *cubin = choose(module, name, 0, &is_in_doubt);
    if (is_in_doubt) {
        pthread_mutex_unlock(&lock);
        uint64_t names_hash = ask_names(module);
        pthread_mutex_lock(&lock);
        cubin = choose(module, name, names_hash, &is_in_doubt);
    }
    bool found = copy_out(cubin, is_in_doubt, symbol, image, why);
    *hash = cubin ? cubin->hash : 0;
    pthread_mutex_unlock(&lock);
    return found;
}

bool cubins_reserve(size_t bytes)
{
    pthread_mutex_lock(&lock);
    bool fits = reserved_bytes + bytes <= MOST_RESERVED;
    reserved_bytes += fits ? bytes : 0;
    make_room();
    pthread_mutex_unlock(&lock);
    return fits;
}

void cubins_release(size_t bytes)
{
    pthread_mutex_lock(&lock);
    reserved_bytes -= bytes;
    pthread_mutex_unlock(&lock);
}
