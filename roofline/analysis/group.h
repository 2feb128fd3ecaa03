/* Merges rows into one roofline point for each origin, kernel, NVTX range or rank. */
#ifndef ROOF_ANALYSIS_GROUP_H
#define ROOF_ANALYSIS_GROUP_H

#include <stdbool.h>
#include <stddef.h>

#include "roofline/analysis/merge.h"
#include "roofline/read/pool.h"

/* Those by the user's code come first. */
enum roof_grouping {
    ROOF_BY_ORIGIN, /* by kernel where roof_origin_names() says no */
    ROOF_BY_MODULE,
    ROOF_BY_OPERATOR,
    ROOF_BY_LINE,
    ROOF_BY_KERNEL,
    ROOF_BY_NVTX, /* by the whole path, so a nested range is not part of its parent */
    ROOF_BY_RANK, /* by process where there is no rank */
    ROOF_BY_ROW,  /* merges nothing */
    ROOF_GROUPINGS,
    /* Not for --by. It stands for a row from one run to the next: kernel, range, grid and block. */
    ROOF_BY_SHAPE,
    ROOF_BY_LASTING_ORIGIN /* likewise for an origin, whose line may move */
};

extern const char *const roof_grouping_names[ROOF_GROUPINGS];

#define ROOF_GROUPING_CHOICES "origin|module|operator|line|kernel|nvtx|rank|row"

/* What the names of its groups are. */
static inline const char *roof_grouping_title(enum roof_grouping by)
{
    by = by == ROOF_BY_LASTING_ORIGIN ? ROOF_BY_ORIGIN : by;
    return roof_grouping_names[by >= ROOF_BY_ROW ? ROOF_BY_KERNEL : by];
}

/* For --by. On another word it says on standard error which there are, and returns false. */
bool roof_grouping_parse(const char *word, enum roof_grouping *by);

/* Makes ranges, or with ROOF_BY_MODULE modules, that are nested deeper than `depth` part of their
 * parents; 0 changes nothing. */
void roof_paths_cut(struct roof_table *table, enum roof_grouping by, size_t depth,
                    struct roof_pool *texts);

/* Such as the kernel, the range or "(no range)", "rank 3" or "host:pid". A new string goes into
 * `texts`. */
const char *roof_group_name(const struct roof_row *row, enum roof_grouping by,
                            struct roof_pool *texts);

/* Orders rows by range, grid and block, as for qsort(). */
int roof_shape_order(const struct roof_row *a, const struct roof_row *b);

/* A pointer to each row. The caller frees the list. */
const struct roof_row **roof_rows_list(const struct roof_row *rows, size_t count);

struct roof_group {
    const char *name;
    const struct roof_row **parts;
    size_t count;
};

/*
 * Sorts the list so that the parts of each group follow one another, and returns the groups in the
 * order of their names. The caller frees them; they point into the list.
 */
struct roof_group *roof_groups_find(const struct roof_row **rows, size_t count,
                                    enum roof_grouping by, struct roof_pool *texts,
                                    size_t *group_count);

/* The groups as points, merged as merge.h says. Each has the group's name as its `kernel`. */
struct roof_groups {
    struct roof_row *rows;
    struct roof_group *of_rows;
    const struct roof_row **list;
    size_t count;
    enum roof_grouping by;
    struct roof_pool texts;
};

/* The result points into `rows`. */
struct roof_groups roof_groups_make(const struct roof_row *rows, size_t count,
                                    enum roof_grouping by);
void roof_groups_free(struct roof_groups *groups);

#endif
