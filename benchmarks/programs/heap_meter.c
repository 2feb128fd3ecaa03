/*
 * Preloaded beside libroof.so, it tells roof's memory from CUPTI's by who calls the allocator. At
 * exit it prints the size of roof's image plus the most that roof had allocated at once, touched or
 * not. What glibc allocates, as in strdup, is charged to roof whoever asked: it is an upper bound.
 */
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)
#define BUCKET_BITS 15
#define BUCKET_SLOTS 16

/* glibc's allocator under its second names. */
void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *block, size_t size) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void real_free(void *block) __asm__("__libc_free");

static struct image {
    uintptr_t start, size;
} roof, libc;

/* The blocks that are charged. One that finds no slot stays charged for good. */
static void *_Atomic charged[1 << BUCKET_BITS][BUCKET_SLOTS];
static atomic_size_t live_bytes, peak_bytes;

static bool replace(void *block, void *old, void *new)
{
    void *_Atomic *slots =
        charged[(uint64_t)(uintptr_t)block * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS)];
    for (int i = 0; i < BUCKET_SLOTS; i++) {
        void *expected = old;
        if (slots[i] == old && atomic_compare_exchange_strong(&slots[i], &expected, new))
            return true;
    }
    return false;
}

static void *charge(void *block, const void *caller)
{
    uintptr_t at = (uintptr_t)caller;
    if (block && (at - roof.start < roof.size || at - libc.start < libc.size)) {
        replace(block, NULL, block);
        size_t size = malloc_usable_size(block), peak = atomic_load(&peak_bytes);
        size_t live = atomic_fetch_add(&live_bytes, size) + size;
        while (live > peak && !atomic_compare_exchange_weak(&peak_bytes, &peak, live))
            continue;
    }
    return block;
}

static void discharge(void *block)
{
    if (block && replace(block, block, NULL))
        live_bytes -= malloc_usable_size(block);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved names.
EXPORT void *malloc(size_t size)
{
    return charge(real_malloc(size), CALLER);
}

EXPORT void *calloc(size_t count, size_t size)
{
    return charge(real_calloc(count, size), CALLER);
}

EXPORT void *realloc(void *block, size_t size)
{
    discharge(block);
    return charge(real_realloc(block, size), CALLER);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    return charge(real_memalign(alignment, size), CALLER);
}

EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = charge(real_memalign(alignment, size), CALLER);
    return *block ? 0 : ENOMEM;
}

EXPORT void free(void *block)
{
    discharge(block);
    real_free(block);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static int find_images(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct image *image = strstr(object->dlpi_name, "/libroof.so") ? &roof
                          : strstr(object->dlpi_name, "/libc.so")  ? &libc
                                                                   : NULL;
    for (int i = 0; image && i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD) /* in rising order */
            *image = (struct image){object->dlpi_addr, segment->p_vaddr + segment->p_memsz};
    }
    return 0;
}

__attribute__((constructor)) static void start(void)
{
    dl_iterate_phdr(find_images, NULL);
}

__attribute__((destructor)) static void finish(void)
{
    if (roof.size)
        dprintf(2, "heap_meter: roof_bytes=%zu\n", roof.size + peak_bytes);
}
