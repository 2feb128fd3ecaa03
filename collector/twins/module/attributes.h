/* What a cubin says about its kernels, in its lists of attributes and its call graph. */
#ifndef ROOF_TWINS_ATTRIBUTES_H
#define ROOF_TWINS_ATTRIBUTES_H

#include "collector/twins/module/module.h"
#include "collector/twins/stubs/weave.h"

/* Free the kernel's entrances whatever it returns. */
bool attributes_read(const struct module *module, struct kernel *kernel, struct why *why);

/* Makes them true of the twin. Call after module_number(). */
bool attributes_rewrite(struct module *module, const struct twin_code *twin, struct why *why);

#endif
