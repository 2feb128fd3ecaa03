#include "collector/program/modules.h"

#include <stdatomic.h>

#include "collector/base/settings.h"
#include "collector/program/kernel.h"
#include "collector/twins/twins.h"

static atomic_bool kept;

void modules_start(void)
{
    const struct roof_options *options = &settings.options;
    kept = options->mode != ROOF_MODE_TIME && options->source != ROOF_SOURCE_COUNTERS &&
           !twin_driver_bind(libraries.driver);
}

bool modules_are_kept(void)
{
    return kept;
}

void modules_note_gap(void)
{
    twins_note_gap();
}

void modules_stop(void)
{
    if (atomic_exchange(&kept, false))
        twins_note_gap();
}

void modules_note_load(CUcontext context, const CUpti_ModuleResourceData *module)
{
    if (twins_are_loading())
        return;
    cubin_read(module->pCubin, module->cubinSize);
    if (kept)
        twins_remember(context, module->moduleId, module->pCubin, module->cubinSize);
}

void modules_note_unload(CUcontext context, const CUpti_ModuleResourceData *module)
{
    if (twins_are_loading())
        return;
    kernel_note_unload();
    if (module)
        twins_forget_module(context, module->moduleId);
    else
        twins_forget_context(context);
}

void modules_expect(void)
{
    twins_expect_module();
}

void modules_note_handle(CUmodule module)
{
    twins_name_module(module);
}

static CUfunction load_and_name(CUfunction handle)
{
    CUfunction loaded = handle;
    CUmodule module;
    int registers;
    if (driver.cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, handle) != CUDA_SUCCESS &&
        driver.cuKernelGetFunction(&loaded, (CUkernel)handle) == CUDA_SUCCESS)
        driver.cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, loaded);
    if (twins_module_was_loaded() && twin_driver.cuFuncGetModule(&module, loaded) == CUDA_SUCCESS)
        twins_name_module(module);
    return loaded;
}

void modules_note_kernel(CUfunction handle)
{
    if (twins_module_was_loaded())
        load_and_name(handle);
}

CUfunction modules_load(CUfunction handle)
{
    twins_expect_module();
    return load_and_name(handle);
}
