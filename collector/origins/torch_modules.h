/* The names of PyTorch's modules, as named_modules() gives them. Safe from any thread. */
#ifndef ROOF_COLLECTOR_TORCH_MODULES_H
#define ROOF_COLLECTOR_TORCH_MODULES_H

#include "collector/origins/python_frames.h"

/* Once, after python_find(). */
void torch_modules_find(void);

/*
 * Names the modules on this thread's stack. That takes the GIL if one of them is new, so the thread
 * must hold no lock. It runs no Python code.
 */
void torch_modules_name(void);

/* The module that this frame is a call of; NULL for any other frame. */
struct python_object *torch_module_called(struct python_frame at);
/* NULL for a model's root, and for a module that has not been named. */
const char *torch_module_name(const struct python_object *module);

#endif
