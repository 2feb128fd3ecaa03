#include "collector/base/host_memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The number after `label` in a short file. NaN if there is none, as for the limit "max". */
static double number_in(const char *path, const char *label)
{
    char text[1024] = "", *end;
    FILE *file = fopen(path, "re");
    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        fclose(file);
    }
    const char *at = strstr(text, label);
    double number = at ? (double)strtoull(at += strlen(label), &end, 10) : NAN;
    return at && end > at ? number : NAN;
}

double host_memory_available(void)
{
    double machine = fmax(1024 * number_in("/proc/meminfo", "MemAvailable:"), 0);
    double second =
        number_in("/sys/fs/cgroup/memory.max", "") - number_in("/sys/fs/cgroup/memory.current", "");
    double first = number_in("/sys/fs/cgroup/memory/memory.limit_in_bytes", "") -
                   number_in("/sys/fs/cgroup/memory/memory.usage_in_bytes", "");
    return fmin(machine, fmin(first, second));
}
