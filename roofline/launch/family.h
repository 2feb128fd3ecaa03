/* A process and all that descend from it. */
#ifndef ROOF_LAUNCH_FAMILY_H
#define ROOF_LAUNCH_FAMILY_H

#include <stddef.h>
#include <sys/types.h>

/* Returns their pids, which the caller frees. There are none if the process does not exist. */
pid_t *roof_family_of(pid_t ancestor, size_t *count);

#endif
