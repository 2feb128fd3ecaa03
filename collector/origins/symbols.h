/* Fills a struct of functions from libraries that the program has loaded. */
#ifndef ROOF_COLLECTOR_SYMBOLS_H
#define ROOF_COLLECTOR_SYMBOLS_H

#include <dlfcn.h>
#include <stdbool.h>

#define FIND_AS(library, pointer, symbol) ((*(void **)&(pointer) = dlsym(library, symbol)) != NULL)
/* For a member that has the symbol's name. */
#define FIND(table, name) FIND_AS(RTLD_DEFAULT, (table).name, #name)

#endif
