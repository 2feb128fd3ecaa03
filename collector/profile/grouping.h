/* Sorts one GPU's launches into groups and cells. Nothing here calls CUDA. */
#ifndef ROOF_COLLECTOR_GROUPING_H
#define ROOF_COLLECTOR_GROUPING_H

#include "collector/profile/group.h"

#define MAX_GROUPS_OF_KERNEL 512
#define MAX_GROUPS 8192
#define MAX_CELLS 32768

/* Finds or makes the group. It may overwrite the addresses in `arguments`. NULL if memory runs out.
 */
struct group *grouping_find(struct profile *profile, struct kernel *kernel,
                            const struct geometry *geometry, struct arguments *arguments);

/* Past MAX_CELLS, new ranges give way to `overflow`. */
struct cell *grouping_cell(struct profile *profile, struct group *group, struct range *range,
                           struct range *overflow);

/* The arguments so far no longer count towards rounding, as those of a sweep's earlier sizes. */
void grouping_forget_values(struct profile *profile);

#endif
