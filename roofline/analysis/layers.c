#include "roofline/analysis/layers.h"

#include <string.h>

#include "roofline/analysis/group.h"
#include "roofline/analysis/order.h"
#include "roofline/analysis/processes.h"
#include "roofline/read/reader.h"
#include "roofline/support/memory.h"

/* Launches of two layers are alike if their times and counts are within this ratio. */
#define ALIKE_RATIO 1.3

struct module {
    const char *name, *pattern; /* which has a star for every number */
    /* The members of a Sequential have only numbers, so one of their operators tells them apart. */
    const char *operation, *shapes;
    struct roof_row **rows;
    size_t count;
};

static bool is_number(const char *part)
{
    size_t digits = strspn(part, "0123456789");
    return digits > 0 && (!part[digits] || part[digits] == '.');
}

/* With a star for each number that `other` does not have in the same place. */
static char *starred(const char *name, const char *other)
{
    char *text = roof_allocated(strdup(name)), *end = text;
    while (*name) {
        size_t length = strcspn(name, "."), others = strcspn(other, ".");
        bool differs = length != others || strncmp(name, other, length) != 0;
        end = differs && is_number(name) ? mempcpy(end, "*", 1) : mempcpy(end, name, length);
        name += length;
        other += others + (other[others] == '.');
        if (*name)
            *end++ = *name++;
    }
    *end = '\0';
    return text;
}

static int compare_work(const char *operation, const char *shapes, const struct module *other)
{
    int order = strcmp(operation, other->operation);
    return order ? order : strcmp(shapes, other->shapes);
}

static struct module module_of(struct roof_row **rows, size_t count, struct roof_pool *texts)
{
    const char *name = rows[0]->module, *dot = strrchr(name, '.');
    struct module module = {name, roof_pool_take(texts, starred(name, "")), "", "", rows, count};
    for (size_t i = 0; is_number(dot ? dot + 1 : name) && i < count; i++) {
        const struct roof_row *row = rows[i];
        if (strcmp(row->phase, "backward") != 0 && row->steady_launches != 0 &&
            compare_work(row->operation, row->shapes, &module) > 0) {
            module.operation = row->operation;
            module.shapes = row->shapes;
        }
    }
    return module;
}

static int by_likeness(const void *left, const void *right)
{
    const struct module *a = left, *b = right;
    int order = strcmp(a->pattern, b->pattern);
    return order ? order : compare_work(a->operation, a->shapes, b);
}

static void rename_alike(const struct module *modules, size_t count, struct roof_pool *texts)
{
    const char *name = modules[0].name;
    for (size_t i = 1; i < count; i++)
        name = roof_pool_take(texts, starred(name, modules[i].name));
    for (const struct module *module = modules; module < modules + count; module++) {
        for (size_t i = 0; i < module->count; i++) {
            module->rows[i]->module = name;
            module->rows[i]->modules = (double)count;
        }
    }
}

static int by_module(const void *left, const void *right)
{
    return strcmp((*(struct roof_row *const *)left)->module,
                  (*(struct roof_row *const *)right)->module);
}

/* Returns whether any are alike. */
static bool rename_layers(struct roof_row **rows, size_t count, struct roof_pool *texts)
{
    struct module *modules = roof_array(count, sizeof *modules);
    size_t found = 0;
    bool any = false;
    qsort(rows, count, sizeof(struct roof_row *), by_module);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && by_module(rows + first, rows + end) == 0)
            end++;
        modules[found++] = module_of(rows + first, end - first, texts);
    }
    qsort(modules, found, sizeof *modules, by_likeness);
    for (size_t first = 0, end = 1; first < found; first = end++) {
        while (end < found && by_likeness(modules + first, modules + end) == 0)
            end++;
        if (end - first > 1)
            rename_alike(modules + first, end - first, texts);
        any |= end - first > 1;
    }
    free(modules);
    return any;
}

static int compare_places(const struct roof_row *a, const struct roof_row *b)
{
    const char *const texts[][2] = {{a->module, b->module}, {a->operation, b->operation},
                                    {a->shapes, b->shapes}, {a->phase, b->phase},
                                    {a->line, b->line},     {a->kernel, b->kernel},
                                    {a->device, b->device}};
    int order = 0;
    for (size_t i = 0; !order && i < sizeof texts / sizeof *texts; i++)
        order = strcmp(texts[i][0], texts[i][1]);
    order = order ? order : roof_shape_order(a, b);
    order = order ? order : roof_processes_order(a, b);
    order = order ? order : (a->steady_launches == 0) - (b->steady_launches == 0);
    order = order ? order : roof_row_complete(a) - roof_row_complete(b);
    return order ? order : roof_known(a->roof_percent) - roof_known(b->roof_percent);
}

static int by_place_and_time(const void *left, const void *right)
{
    const struct roof_row *a = *(struct roof_row *const *)left,
                          *b = *(struct roof_row *const *)right;
    int order = compare_places(a, b);
    order = order ? order : roof_order_falling(a->time_ns, b->time_ns);
    return order ? order : (a > b) - (a < b);
}

static bool is_near(double one, double other)
{
    return roof_known(one) == roof_known(other) &&
           !(fmax(one, other) > ALIKE_RATIO * fmin(one, other));
}

static bool are_alike(const struct roof_row *a, const struct roof_row *b)
{
    return compare_places(a, b) == 0 && is_near(a->time_ns, b->time_ns) &&
           is_near(a->flops, b->flops);
}

/* Flags, the cause and its evidence differ a little among layers, so they are the busiest one's. */
static void take_usual(struct roof_row *merged, struct roof_row *const *rows, size_t count)
{
    const struct roof_row *layer = rows[0];
    for (size_t i = 1; i < count; i++)
        layer = rows[i]->launches > layer->launches ? rows[i] : layer;
    merged->flags = layer->flags;
    for (const struct roof_column *column = roof_column_find("registers");
         column < roof_columns + roof_column_count; column++) {
        if (column->type == ROOF_COLUMN_TEXT)
            roof_column_set_text(column, merged, roof_column_text(column, layer));
        else
            roof_column_set_number(column, merged, roof_column_number(column, layer));
    }
}

/* The rows that have gone into another are left without a kernel. */
static void join_alike(struct roof_row **rows, size_t count, struct roof_pool *texts)
{
    qsort(rows, count, sizeof(struct roof_row *), by_place_and_time);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (rows[first]->modules > 1 && end < count && are_alike(rows[first], rows[end]))
            end++;
        struct roof_row *earliest = rows[first];
        struct roof_row merged =
            roof_merge_rows((const struct roof_row *const *)rows + first, end - first, texts);
        take_usual(&merged, rows + first, end - first);
        for (size_t i = first; i < end; i++) {
            earliest = rows[i] < earliest ? rows[i] : earliest;
            rows[i]->kernel = NULL;
        }
        *earliest = merged;
    }
}

void roof_layers_fold(struct roof_table *table)
{
    struct roof_row **rows = roof_array(table->count, sizeof(struct roof_row *));
    size_t count = 0, kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (strpbrk(table->rows[i].module, "0123456789"))
            rows[count++] = &table->rows[i];
    }
    bool has_layers = count && rename_layers(rows, count, &table->storage->texts);
    /* A report's merged lines must stay in their places, where their sums are found. */
    if (has_layers && !table->has_merged_lines)
        table->stated_count = 0;
    if (count && !table->stated_count) {
        join_alike(rows, count, &table->storage->texts);
        for (size_t i = 0; i < table->count; i++) {
            if (table->rows[i].kernel)
                table->rows[kept++] = table->rows[i];
        }
        table->count = kept;
    }
    free(rows);
}
