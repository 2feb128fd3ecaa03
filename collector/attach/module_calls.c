/* The calls that may load a module. They show which handle its code belongs to. */
#include "collector/attach/driver_calls.h"
#include "collector/program/modules.h"

static void enter(const struct call_site *site)
{
    (void)site;
    modules_expect();
}

static void exit_giving_module(const struct call_site *site, bool succeeded)
{
    if (succeeded)
        modules_note_handle(*((const cuModuleLoad_params *)site->parameters)->module);
}

static void exit_giving_kernel(const struct call_site *site, bool succeeded)
{
    if (succeeded)
        modules_note_kernel(*((const cuModuleGetFunction_params *)site->parameters)->hfunc);
}

#define DEFINE_EXIT(call, field)                                                                   \
    static void exit_##call(const struct call_site *site, bool succeeded)                          \
    {                                                                                              \
        if (succeeded)                                                                             \
            modules_note_kernel((CUfunction)((const call##_params *)site->parameters)->field);     \
    }

DEFINE_EXIT(cuFuncGetAttribute, hfunc)
DEFINE_EXIT(cuFuncSetAttribute, hfunc)
DEFINE_EXIT(cuKernelSetAttribute, kernel)
DEFINE_EXIT(cuOccupancyMaxActiveClusters, func)

const struct driver_call module_calls[] = {
    {"cu@(ModuleLoad*|LibraryGetModule)", enter, exit_giving_module, 0, DEFAULT_STREAM},
    {"cu@(ModuleGetFunction|KernelGetFunction|LibraryGetKernel)", enter, exit_giving_kernel, 0,
     DEFAULT_STREAM},
    {"cu@(Func|Kernel)GetAttribute", enter, exit_cuFuncGetAttribute, 0, DEFAULT_STREAM},
    {"cuFuncSetAttribute", enter, exit_cuFuncSetAttribute, 0, DEFAULT_STREAM},
    {"cuKernelSetAttribute", enter, exit_cuKernelSetAttribute, 0, DEFAULT_STREAM},
    {"cuOccupancyMaxActive*", enter, exit_cuOccupancyMaxActiveClusters, 0, DEFAULT_STREAM},
    {0},
};
