#include "tests/twins/fixtures.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct bytes fixture_read(const char *path)
{
    FILE *file = fopen(path, "r");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0)
        err(1, "%s", path);
    uint8_t *data = malloc((size_t)status.st_size);
    if (!data || fread(data, 1, (size_t)status.st_size, file) != (size_t)status.st_size)
        err(1, "%s", path);
    fclose(file);
    return (struct bytes){data, (size_t)status.st_size};
}

uint64_t fixture_variable(void *unused, const char *name, uint64_t size)
{
    (void)unused;
    (void)size;
    if (*name == '$' || strncmp(name, "hidden", strlen("hidden")) == 0)
        return 0;
    uint64_t sum = 0;
    for (; *name; name++)
        sum += (uint8_t)*name;
    return UINT64_C(0x7e0000000000) + 4096 * sum;
}
