/* The program's modules: their code, as CUPTI shows it when they are loaded. Without the lock. */
#ifndef ROOF_COLLECTOR_MODULES_H
#define ROOF_COLLECTOR_MODULES_H

#include "collector/base/libraries.h"

/* Starts to keep their code for twins, unless the options rule those out. */
void modules_start(void);
bool modules_are_kept(void);
/* Modules may have come and gone unseen; or no twin will be needed, and none is kept any more. */
void modules_note_gap(void);
void modules_stop(void);

/* For the driver's own callbacks. With a NULL module, the whole context has ended. */
void modules_note_load(CUcontext context, const CUpti_ModuleResourceData *module);
void modules_note_unload(CUcontext context, const CUpti_ModuleResourceData *module);

/* Around a call that may load a module, which gives that module's handle or a kernel of it. */
void modules_expect(void);
void modules_note_handle(CUmodule module);
void modules_note_kernel(CUfunction handle);

/* With lazy loading, a kernel's code is seen only once something has asked about it. It takes a
 * CUkernel too, and returns the current context's function. */
CUfunction modules_load(CUfunction handle);

#endif
