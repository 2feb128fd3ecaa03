/* Short forms of kernel names, for tables and chart labels. */
#ifndef ROOF_MODEL_NAMES_H
#define ROOF_MODEL_NAMES_H

#include <stddef.h>

/*
 * Printable names of at most `width` characters. Equal names get equal short forms, and different
 * names different ones. Release the result with roof_names_free(). NULL if memory runs out.
 */
char **roof_names_shorten(const char *const *names, size_t count, size_t width);
void roof_names_free(char **short_names, size_t count);

/* A C++ function's own name, without namespaces, templates and parameters; any other name whole. */
const char *roof_name_function(const char *name, size_t *length);

#endif
