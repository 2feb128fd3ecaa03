/* Sets the variables that bring the collector into the program and its children. */
#ifndef ROOF_LAUNCH_ENVIRONMENT_H
#define ROOF_LAUNCH_ENVIRONMENT_H

#include <stdbool.h>

/* A temporary folder, for the status file and perhaps a link to the library. */
struct roof_environment {
    char *folder, *link_path;
};

/* Says why on failure. Call roof_environment_remove() in either case. */
bool roof_environment_prepare(struct roof_environment *environment, const char *library,
                              const char *output, const char *cupti);
void roof_environment_remove(struct roof_environment *environment);

#endif
