/* A module has its own variables, but a twin must use the original's. */
#ifndef ROOF_TWINS_VARIABLES_H
#define ROOF_TWINS_VARIABLES_H

#include "collector/twins/module/module.h"
#include "collector/twins/stubs/weave.h"

/* Asks the loaded original. find() returns 0 if it has no variable of that name and size. */
struct variables {
    uint64_t (*find)(void *original, const char *name, uint64_t size);
    void *original;
};

/* `__constant__` data, which must be copied to the twin's before each launch. */
struct constant {
    uint64_t from, size;
    uint64_t to;   /* left for the loader */
    uint32_t name; /* an offset in `names` */
};

struct constants {
    struct buffer list, names;
};

/* Writes the original's addresses where the relocations would put the twin's own. */
bool variables_bind(struct module *module, const struct twin_code *twin, struct variables variables,
                    struct why *why);
/* Writes the relocations that are left. Call after module_number(). */
bool variables_relocate(struct module *module, const struct twin_code *twin, struct why *why);

bool variables_list_constants(const struct module *module, struct variables variables,
                              struct constants *constants, struct why *why);

#endif
