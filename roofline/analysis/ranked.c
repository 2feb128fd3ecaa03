#include "roofline/analysis/ranked.h"

#include <stdlib.h>
#include <string.h>

#include "roofline/analysis/order.h"
#include "roofline/support/memory.h"

#define CACHE_LINE 64

static int compare_ranks(const void *left, const void *right)
{
    const struct roof_rank *a = left, *b = right;
    int order = roof_order_falling(a->saving_ns, b->saving_ns);
    order = order ? order : roof_order_falling(a->time_ns, b->time_ns);
    return order ? order : (a->group > b->group) - (a->group < b->group);
}

static const struct roof_row *row_of(const struct roof_ranked *ranked, size_t group)
{
    return ranked->merged[group] ? ranked->merged[group] : ranked->groups[group].parts[0];
}

struct roof_ranked roof_ranked_make(const struct roof_table *table,
                                    const struct roof_row *const *rows, size_t count,
                                    enum roof_grouping by, bool by_step)
{
    struct roof_ranked ranked = {.table = table,
                                 .by_step = by_step,
                                 .list = roof_array(count, sizeof(const struct roof_row *))};
    memcpy(ranked.list, rows, count * sizeof(const struct roof_row *));
    ranked.groups = roof_groups_find(ranked.list, count, by, &ranked.texts, &ranked.count);
    ranked.merged = roof_array(ranked.count, sizeof(struct roof_row *));
    ranked.ranks = roof_array(ranked.count, sizeof *ranked.ranks);
    for (size_t i = 0; i < ranked.count; i++) {
        const struct roof_group *group = &ranked.groups[i];
        if (group->count > 1) {
            ranked.merged[i] = roof_allocated(malloc(sizeof(struct roof_row)));
            *ranked.merged[i] = roof_merge_rows(group->parts, group->count, &ranked.texts);
        }
        /* Rounded as in the CSV, so that a report keeps its order when it is read again. */
        struct roof_sums sums = roof_merge_sums(table, group->parts, group->count);
        ranked.ranks[i] =
            (struct roof_rank){round(sums.saving_ns), round(row_of(&ranked, i)->total_time_ns), i};
        if (by_step)
            ranked.ranks[i] =
                sums.step_time_ns > 0
                    ? (struct roof_rank){round(sums.step_saving_ns), round(sums.step_time_ns), i}
                    : (struct roof_rank){NAN, NAN, i};
    }
    qsort(ranked.ranks, ranked.count, sizeof *ranked.ranks, compare_ranks);
    return ranked;
}

void roof_ranked_free(struct roof_ranked *ranked)
{
    for (size_t i = 0; i < ranked->count; i++)
        free(ranked->merged[i]);
    free(ranked->merged);
    free(ranked->ranks);
    free(ranked->groups);
    free(ranked->list);
    roof_pool_free(&ranked->texts);
}

/*
 * Ranks jump about in the table, and waiting for memory would take much of a long listing's
 * time. So each link from a rank to its row's texts is fetched some places before it is needed.
 * GCC drops a call of a function that only does this.
 */
__attribute__((always_inline)) static inline void fetch_ahead(const struct roof_ranked *ranked,
                                                              size_t place)
{
    if (place + 4 >= ranked->count)
        return;
    const struct roof_rank *ranks = &ranked->ranks[place];
    __builtin_prefetch(&ranked->groups[ranks[4].group]);
    __builtin_prefetch(&ranked->merged[ranks[4].group]);
    __builtin_prefetch(ranked->groups[ranks[3].group].parts);
    for (size_t at = 0; at < sizeof(struct roof_row); at += CACHE_LINE)
        __builtin_prefetch((const char *)row_of(ranked, ranks[2].group) + at);
    const struct roof_row *next = row_of(ranked, ranks[1].group);
    __builtin_prefetch(next->grid);
    for (size_t at = 0; at < 3 * CACHE_LINE; at += CACHE_LINE)
        __builtin_prefetch(next->kernel + at);
}

void roof_ranked_point(const struct roof_ranked *ranked, size_t place, struct roof_row *point)
{
    size_t group = ranked->ranks[place].group;
    fetch_ahead(ranked, place);
    *point = *row_of(ranked, group);
    point->kernel = ranked->groups[group].name;
}

struct roof_sums roof_ranked_sums(const struct roof_ranked *ranked, size_t place)
{
    const struct roof_group *group = roof_ranked_group(ranked, place);
    return roof_merge_sums(ranked->table, group->parts, group->count);
}
