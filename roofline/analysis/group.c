#include "roofline/analysis/group.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "roofline/analysis/origin.h"
#include "roofline/support/memory.h"

const char *const roof_grouping_names[ROOF_GROUPINGS] = {"origin", "module", "operator", "line",
                                                         "kernel", "nvtx",   "rank",     "row"};

bool roof_grouping_parse(const char *word, enum roof_grouping *by)
{
    for (int i = 0; i < ROOF_GROUPINGS; i++) {
        if (strcasecmp(word, roof_grouping_names[i]) == 0) {
            *by = i;
            return true;
        }
    }
    fputs("roof: --by takes origin, module, operator, line, kernel, nvtx, rank or row\n", stderr);
    return false;
}

static const char *cut(const char *path, char separator, size_t depth, struct roof_pool *texts)
{
    const char *end = strchrnul(path, separator);
    for (size_t level = 1; level < depth && *end; level++)
        end = strchrnul(end + 1, separator);
    return *end ? roof_pool_take(texts, roof_format("%.*s", (int)(end - path), path)) : path;
}

void roof_paths_cut(struct roof_table *table, enum roof_grouping by, size_t depth,
                    struct roof_pool *texts)
{
    for (size_t i = 0; depth > 0 && i < table->count; i++) {
        struct roof_row *row = &table->rows[i];
        const char *module = row->module;
        if (by == ROOF_BY_MODULE)
            row->module = cut(module, '.', depth, texts);
        else
            row->nvtx = cut(row->nvtx, '/', depth, texts);
        /* The count is of all the stars together. */
        if (strchr(module + strlen(row->module), '*'))
            row->modules = 0;
    }
}

/* The optimizer's kernels work on all modules at once. */
static const char *module_name(const struct roof_row *row)
{
    if (*row->module)
        return row->module;
    return strcmp(row->phase, "optimizer") == 0 ? "(optimizer)" : "(no module)";
}

const char *roof_group_name(const struct roof_row *row, enum roof_grouping by,
                            struct roof_pool *texts)
{
    if ((by == ROOF_BY_ORIGIN || by == ROOF_BY_LASTING_ORIGIN) && roof_origin_names(row))
        return roof_pool_take(texts, roof_origin_name(row, by == ROOF_BY_LASTING_ORIGIN));
    if (by == ROOF_BY_MODULE)
        return module_name(row);
    if (by == ROOF_BY_OPERATOR)
        return *row->operation ? row->operation : "(no operator)";
    if (by == ROOF_BY_LINE)
        return *row->line ? row->line : "(no line)";
    if (by == ROOF_BY_NVTX)
        return *row->nvtx ? row->nvtx : "(no range)";
    if (by != ROOF_BY_RANK)
        return row->kernel;
    if (roof_known(row->rank))
        return roof_pool_take(texts, roof_format("rank %.0f", row->rank));
    if (roof_known(row->pid))
        return roof_pool_take(texts, roof_format("%s:%.0f", row->host, row->pid));
    return "(no rank)";
}

struct member {
    const char *name;
    const struct roof_row *row;
};

int roof_shape_order(const struct roof_row *a, const struct roof_row *b)
{
    int order = strcmp(a->nvtx, b->nvtx);
    order = order ? order : strcmp(a->grid, b->grid);
    return order ? order : strcmp(a->block, b->block);
}

static int compare_groups(const struct member *a, const struct member *b, enum roof_grouping by)
{
    int order = a->name == b->name ? 0 : strcmp(a->name, b->name);
    return order || by != ROOF_BY_SHAPE ? order : roof_shape_order(a->row, b->row);
}

static int compare_members(const void *left, const void *right, void *by)
{
    const struct member *a = left, *b = right;
    int order = compare_groups(a, b, *(enum roof_grouping *)by);
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

const struct roof_row **roof_rows_list(const struct roof_row *rows, size_t count)
{
    const struct roof_row **list = roof_array(count, sizeof(const struct roof_row *));
    for (size_t i = 0; i < count; i++)
        list[i] = &rows[i];
    return list;
}

struct roof_group *roof_groups_find(const struct roof_row **rows, size_t count,
                                    enum roof_grouping by, struct roof_pool *texts,
                                    size_t *group_count)
{
    struct member *members = roof_array(count, sizeof *members);
    for (size_t i = 0; i < count; i++)
        members[i] = (struct member){roof_group_name(rows[i], by, texts), rows[i]};
    qsort_r(members, count, sizeof *members, compare_members, &by);

    /* Room for the most groups there can be; pages that stay untouched cost nothing. */
    struct roof_group *groups = roof_array(count, sizeof *groups);
    *group_count = 0;
    for (size_t i = 0; i < count; i++) {
        rows[i] = members[i].row;
        if (i == 0 || by == ROOF_BY_ROW || compare_groups(&members[i], &members[i - 1], by) != 0)
            groups[(*group_count)++] = (struct roof_group){members[i].name, &rows[i], 0};
        groups[*group_count - 1].count++;
    }
    free(members);
    return groups;
}

struct roof_groups roof_groups_make(const struct roof_row *rows, size_t count,
                                    enum roof_grouping by)
{
    struct roof_groups groups = {.by = by};
    groups.list = roof_rows_list(rows, count);
    groups.of_rows = roof_groups_find(groups.list, count, by, &groups.texts, &groups.count);
    groups.rows = roof_array(groups.count, sizeof *groups.rows);
    for (size_t i = 0; i < groups.count; i++) {
        const struct roof_group *group = &groups.of_rows[i];
        groups.rows[i] = roof_merge_rows(group->parts, group->count, &groups.texts);
        groups.rows[i].kernel = group->name;
    }
    return groups;
}

void roof_groups_free(struct roof_groups *groups)
{
    free(groups->of_rows);
    free(groups->list);
    free(groups->rows);
    roof_pool_free(&groups->texts);
    *groups = (struct roof_groups){0};
}
