#include "tests/gpu/cases/driver.h"

#include <dlfcn.h>
#include <err.h>
#include <stdio.h>

#include "kernels/common/program.h"

void *driver_find(const char *symbol)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    void *function = library ? dlsym(library, symbol) : NULL;
    if (!function)
        errx(ROOF_EXIT_UNAVAILABLE, "the driver has no %s", symbol);
    return function;
}

void driver_check(CUresult result, const char *call)
{
    if (result != CUDA_SUCCESS)
        errx(ROOF_EXIT_UNAVAILABLE, "%s returned %d", call, (int)result);
}

const char *count_up_ptx(int extra_rounds)
{
    static char ptx[1024];
    snprintf(
        ptx, sizeof ptx,
        ".version 7.0\n.target sm_70\n.address_size 64\n"
        ".visible .entry count_up_ptx(.param .u64 values, .param .u32 count, .param .u32 rounds) "
        "{\n"
        "  .reg .u64 at; .reg .u32 i, block, size, left; .reg .f32 value; .reg .pred more;\n"
        "  ld.param.u64 at, [values]; ld.param.u32 left, [rounds]; add.u32 left, left, %d;\n"
        "  mov.u32 i, %%tid.x; mov.u32 block, %%ctaid.x; mov.u32 size, %%ntid.x;\n"
        "  mad.lo.u32 i, block, size, i; cvta.to.global.u64 at, at; mad.wide.u32 at, i, 4, at;\n"
        "  ld.global.f32 value, [at];\n"
        "again:\n"
        "  add.rn.f32 value, value, 0f3F800000;\n"
        "  sub.u32 left, left, 1; setp.ne.u32 more, left, 0; @more bra again;\n"
        "  st.global.f32 [at], value; ret;\n"
        "}\n",
        extra_rounds);
    return ptx;
}

CUfunction driver_count_up(int extra_rounds)
{
    CUmodule module = NULL;
    CUfunction function = NULL;
    DRIVER(cuModuleLoadData, &module, count_up_ptx(extra_rounds));
    DRIVER(cuModuleGetFunction, &function, module, "count_up_ptx");
    return function;
}
