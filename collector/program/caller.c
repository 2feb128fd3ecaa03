#include "collector/program/caller.h"

#include <execinfo.h>
#include <fnmatch.h>
#include <link.h>
#include <string.h>

#define MAX_FRAMES 48

static const char *const trusted[] = {"libcublas.so*",
                                      "libcublasLt.so*",
                                      "libcudnn*.so*",
                                      "libcufft.so*",
                                      "libcurand.so*",
                                      "libcusolver.so*",
                                      "libcusparse*.so*",
                                      "libtorch_cuda*.so",
                                      "flash_attn*.so",
                                      "_vllm_fa?_C.*so",
                                      NULL};
/* The driver and the runtime, which only pass a launch on. Wheels add a hash to the name. */
static const char *const carriers[] = {"libcuda.so*", "libcudart[.-]*", NULL};

struct search {
    uintptr_t address;
    const char *path;
};

static int find_file(struct dl_phdr_info *file, size_t size, void *argument)
{
    (void)size;
    struct search *search = argument;
    for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
         part++) {
        if (part->p_type == PT_LOAD &&
            search->address - file->dlpi_addr - part->p_vaddr < part->p_memsz)
            search->path = file->dlpi_name;
    }
    return search->path != NULL;
}

/* dladdr() would search the symbols too, which takes milliseconds, under the loader's lock. */
static bool is_in(const void *frame, const char *const *patterns)
{
    struct search search = {(uintptr_t)frame, NULL};
    if (!dl_iterate_phdr(find_file, &search))
        return false;
    while (*patterns && fnmatch(*patterns, basename(search.path), 0) != 0)
        patterns++;
    return *patterns != NULL;
}

bool caller_is_trusted_library(void)
{
    void *frames[MAX_FRAMES];
    int count = backtrace(frames, MAX_FRAMES), at = 0;
    while (at < count && !is_in(frames[at], carriers))
        at++;
    while (at < count && is_in(frames[at], carriers))
        at++;
    return at < count && is_in(frames[at], trusted);
}
