/* Groups in the order of the time that they would save at their roofs. */
#ifndef ROOF_ANALYSIS_RANKED_H
#define ROOF_ANALYSIS_RANKED_H

#include "roofline/analysis/group.h"

/* In one step if the ranking is `by_step`, and else in the whole run. */
struct roof_rank {
    double saving_ns, time_ns;
    size_t group;
};

/* It copies no row that is a group by itself, since there may be millions. */
struct roof_ranked {
    const struct roof_table *table;
    const struct roof_row **list;
    struct roof_group *groups;
    struct roof_row **merged; /* for each group; NULL where it has one part */
    struct roof_rank *ranks;  /* the most to save first, then the longest */
    size_t count;
    bool by_step;
    struct roof_pool texts;
};

/* `rows` are some of the table's. The result points into the table, but not into `rows`. */
struct roof_ranked roof_ranked_make(const struct roof_table *table,
                                    const struct roof_row *const *rows, size_t count,
                                    enum roof_grouping by, bool by_step);
void roof_ranked_free(struct roof_ranked *ranked);

static inline const struct roof_group *roof_ranked_group(const struct roof_ranked *ranked,
                                                         size_t place)
{
    return &ranked->groups[ranked->ranks[place].group];
}

/* The group in that place as a point, with the group's name as its `kernel`. */
void roof_ranked_point(const struct roof_ranked *ranked, size_t place, struct roof_row *point);
struct roof_sums roof_ranked_sums(const struct roof_ranked *ranked, size_t place);

#endif
