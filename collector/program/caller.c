#include "collector/program/caller.h"

#include <execinfo.h>
#include <fnmatch.h>
#include <string.h>

#include "collector/base/loaded_file.h"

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

static bool is_in(const void *frame, const char *const *patterns)
{
    struct loaded_file file;
    if (!loaded_file_at((uintptr_t)frame, &file))
        return false;
    while (*patterns && fnmatch(*patterns, basename(file.path), 0) != 0)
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
