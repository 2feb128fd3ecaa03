#include "roofline/launch/family.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "roofline/support/memory.h"

struct process {
    pid_t pid, parent;
};

/* The line is "PID (NAME) STATE PARENT ...", and a name can hold anything. Zeros if it has ended.
 */
static struct process read_process(const char *path)
{
    char line[256] = "";
    FILE *file = fopen(path, "re");
    if (file) {
        line[fread(line, 1, sizeof line - 1, file)] = '\0';
        fclose(file);
    }
    const char *end = strrchr(line, ')');
    if (!end || strlen(end) < sizeof ") S ")
        return (struct process){0};
    return (struct process){(pid_t)strtol(line, NULL, 10),
                            (pid_t)strtol(end + strlen(") S "), NULL, 10)};
}

pid_t *roof_family_of(pid_t ancestor, size_t *count)
{
    glob_t paths = {0};
    glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &paths);
    size_t all = paths.gl_pathc;
    struct process *processes = roof_array(all, sizeof *processes);
    pid_t *family = roof_array(all, sizeof *family);
    *count = 0;
    for (size_t i = 0; i < all; i++) {
        processes[i] = read_process(paths.gl_pathv[i]);
        if (processes[i].pid == ancestor)
            family[(*count)++] = ancestor;
    }
    for (size_t next = 0; next < *count; next++) {
        for (size_t i = 0; i < all; i++) {
            if (processes[i].parent == family[next] && processes[i].pid != ancestor)
                family[(*count)++] = processes[i].pid;
        }
    }
    free(processes);
    globfree(&paths);
    return family;
}
