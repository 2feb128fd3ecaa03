#include "collector/origins/torch_records.h"

#include <link.h>
#include <stdatomic.h>
#include <string.h>

#include "collector/base/log.h"
#include "collector/origins/symbols.h"

enum {
    SCOPE_FUNCTION,
    SCOPE_BACKWARD,
    SCOPES = 10,
    TAG_TENSOR = 1,
    INLINE_DIMENSIONS = 5,
    /* Offsets in an at::RecordFunction. The last follows a std::string, of which there are two. */
    RECORD_THREAD = 88,
    RECORD_SCOPE = 96,
    RECORD_NUMBER = 200,
    RECORD_NUMBER_OLD_ABI = 176,
    LARGEST_TENSOR_OFFSET = 128,
};

/* at::RecordFunctionCallback */
struct callback {
    void (*start)(void);
    void (*end)(const struct torch_record *record, void *context);
    double sampling;
    bool scopes[SCOPES], needs_inputs, needs_outputs, needs_ids;
};

/* c10::IValue */
struct value {
    const char *payload;
    uint32_t tag;
};

/* The members of a record from its sequence number on. Older releases lack the keywords. */
struct record_tail {
    uint64_t number;
    const struct value *inputs;
    size_t input_count;
    union {
        struct {
            const void *buckets, *unread[5], *only_bucket, *outputs[3];
            uint64_t forward_thread;
        } with_keywords;
        struct {
            const void *outputs[3];
            uint64_t forward_thread;
        } plain;
    };
};

struct sizes {
    const char *first;
    size_t count;
};

static struct {
    uint64_t (*add_callback)(struct callback callback);
    void (*remove_callback)(uint64_t handle);
    const char *(*name)(const struct torch_record *record);
    size_t (*input_count)(const struct torch_record *record);
    uint64_t (*this_thread)(void), (*next_number)(void);
    struct sizes (*sizes)(const void *tensor);
    const char *undefined_tensor;
    size_t tail_offset, sizes_offset;
} torch;

static atomic_bool is_found, is_followed;
static _Atomic uint64_t handle;
static _Atomic(void (*)(const struct torch_record *)) on_begin, on_end;

static int is_torch(struct dl_phdr_info *file, size_t size, void *path)
{
    (void)size;
    if (strcmp(basename(file->dlpi_name), "libtorch_cpu.so") != 0)
        return false;
    *(const char **)path = file->dlpi_name;
    return true;
}

static bool find_in(void *library)
{
    if (!FIND_AS(library, torch.add_callback,
                 "_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE") ||
        !FIND_AS(library, torch.remove_callback, "_ZN2at14removeCallbackEm") ||
        !FIND_AS(library, torch.name, "_ZNK2at14RecordFunction4nameEv") ||
        !FIND_AS(library, torch.input_count, "_ZNK2at14RecordFunction10num_inputsEv") ||
        !FIND_AS(library, torch.this_thread, "_ZN2at14RecordFunction15currentThreadIdEv") ||
        !FIND_AS(library, torch.next_number, "_ZN2at15sequence_number4peekEv") ||
        !FIND_AS(library, torch.sizes, "_ZNK3c1010TensorImpl12sizes_customEv") ||
        !FIND_AS(library, torch.undefined_tensor, "_ZN3c1019UndefinedTensorImpl10_singletonE"))
        return false;
    torch.tail_offset =
        dlsym(library, "_ZN3c108demangleEPKc") ? RECORD_NUMBER_OLD_ABI : RECORD_NUMBER;
    /* Asking the program's own tensors could throw, or run Python code. */
    torch.sizes_offset =
        (uintptr_t)torch.sizes(torch.undefined_tensor).first - (uintptr_t)torch.undefined_tensor;
    return torch.sizes_offset < LARGEST_TENSOR_OFFSET;
}

bool torch_records_find(void)
{
    static atomic_bool was_tried;
    const char *path;
    if (was_tried || !dl_iterate_phdr(is_torch, (void *)&path) || atomic_exchange(&was_tried, true))
        return is_found;
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
#if defined __x86_64__ || defined __aarch64__
    is_found = library && find_in(library);
#endif
    if (!is_found)
        log_detail("the PyTorch of %s is unknown, so kernels get no operator", path);
    return is_found;
}

bool torch_records_found(void)
{
    return is_found;
}

/* The start callback returns a std::unique_ptr, here an empty one, through a hidden argument. */
#ifdef __aarch64__
void torch_records_begin(const struct torch_record *record);
void torch_records_start(void);

__attribute__((used)) void torch_records_begin(const struct torch_record *record)
{
    atomic_load (&on_begin)(record);
}

__asm__(".pushsection .text\n.balign 4\ntorch_records_start:\n"
        "hint 34\nstr xzr, [x8]\nb torch_records_begin\n.popsection");
#else
static void **torch_records_start(void **result, const struct torch_record *record)
{
    *result = NULL;
    atomic_load (&on_begin)(record);
    return result;
}
#endif

static void end_record(const struct torch_record *record, void *context)
{
    (void)context;
    atomic_load (&on_end)(record);
}

void torch_records_follow(void (*begin)(const struct torch_record *),
                          void (*end)(const struct torch_record *))
{
    if (!is_found || is_followed || atomic_exchange(&is_followed, true))
        return;
    on_begin = begin;
    on_end = end;
    handle = torch.add_callback((struct callback){
        (void (*)(void))torch_records_start, end_record, 1,
        .scopes = {[SCOPE_FUNCTION] = true, [SCOPE_BACKWARD] = true}, .needs_inputs = true});
}

void torch_records_leave(void)
{
    uint64_t own = atomic_exchange(&handle, 0);
    if (!own)
        return;
    torch.remove_callback(own);
    is_followed = false;
}

static uint64_t word_at(const void *base, size_t offset)
{
    return *(const uint64_t *)((const char *)base + offset);
}

/* An empty map points into itself. */
static bool has_keywords(const struct record_tail *tail)
{
    return tail->with_keywords.buckets == &tail->with_keywords.only_bucket;
}

/* NULL unless the record holds what PyTorch's own functions say, where that is expected, and an
 * empty container follows. Before the tail is a variant's index, which is 0 or 1. */
static const struct record_tail *tail_of(const struct torch_record *record)
{
    const struct record_tail *tail = (const void *)((const char *)record + torch.tail_offset);
    const void *const *outputs = tail->plain.outputs;
    bool fits = word_at(record, RECORD_THREAD) == torch.this_thread() &&
                tail->input_count == torch.input_count(record) &&
                ((const unsigned char *)tail)[-(int)sizeof(uint64_t)] <= 1 &&
                (has_keywords(tail) || !(outputs[0] || outputs[1] || outputs[2]));
    return fits ? tail : NULL;
}

const char *torch_record_name(const struct torch_record *record)
{
    return torch.name(record);
}

void torch_record_shapes(const struct torch_record *record, struct shapes *shapes)
{
    const struct record_tail *tail = tail_of(record);
    shapes->count = 0;
    for (size_t i = 0; tail && i < tail->input_count; i++) {
        const char *tensor = tail->inputs[i].payload;
        if (tail->inputs[i].tag != TAG_TENSOR || tensor == torch.undefined_tensor)
            continue;
        uint64_t dimensions = word_at(tensor, torch.sizes_offset - sizeof(size_t));
        const void *sizes = tensor + torch.sizes_offset;
        if (dimensions >= MAX_SHAPE_WORDS - shapes->count)
            return;
        shapes->words[shapes->count++] = (int64_t)dimensions;
        memcpy(shapes->words + shapes->count,
               dimensions > INLINE_DIMENSIONS ? *(const void *const *)sizes : sizes,
               dimensions * sizeof(int64_t));
        shapes->count += (unsigned)dimensions;
    }
}

bool torch_record_is_backward(const struct torch_record *record)
{
    return ((const char *)record)[RECORD_SCOPE] == SCOPE_BACKWARD && tail_of(record);
}

struct node_number torch_record_node(const struct torch_record *backward)
{
    const struct record_tail *tail = tail_of(backward);
    return (struct node_number){has_keywords(tail) ? tail->with_keywords.forward_thread
                                                   : tail->plain.forward_thread,
                                tail->number};
}

struct node_number torch_next_node(void)
{
    return (struct node_number){torch.this_thread(), torch.next_number()};
}
