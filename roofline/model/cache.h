/* What roof keeps between runs is in $XDG_CACHE_HOME/roof, or else in ~/.cache/roof. */
#ifndef ROOF_MODEL_CACHE_H
#define ROOF_MODEL_CACHE_H

/* The caller frees it. NULL for a user without a home, or a name with a slash. */
char *roof_cache_path(const char *name);

#endif
