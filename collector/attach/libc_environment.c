/*
 * A program may export a getenv and a setenv of its own. bash's work on its shell variables, which
 * it replaces once its main() starts. These two stand in for them within libroof.so alone, since
 * libroof.map does not export them.
 */
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *getenv(const char *name)
{
    size_t length = strlen(name);
    for (char **entry = environ; entry && *entry; entry++) {
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    }
    return NULL;
}

int setenv(const char *name, const char *value, int replace)
{
    void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    __typeof__(setenv) *of_libc = libc ? dlsym(libc, "setenv") : NULL;
    return of_libc ? of_libc(name, value, replace) : -1;
}
