#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/analysis/origin.h"
#include "roofline/model/columns.h"
#include "roofline/model/text.h"
#include "roofline/report/report.h"
#include "roofline/support/memory.h"

#define START_UP_LINES 3

struct point {
    struct roof_row row; /* first, so that roof_columns' offsets hold */
    struct roof_sums sums;
    double share_percent, step_share_percent, step_launches, modules;
    const char *name, *origin, *main_kernel;
    double metrics[ROOF_MAX_EXTRA_METRICS];
    const char *advice, *part, *cautions, *command, *remark, *merged;
    char remark_text[736];
};
static_assert(sizeof(struct point) <= ROOF_MAX_ITEM_SIZE, "the largest item must fit");

#define POINT(field) offsetof(struct point, field)
static const struct roof_field point_fields[] = {
    {NULL, "", POINT(name), ROOF_STYLE_NAME, 0},
    {"saving_ns", "to win", POINT(sums.saving_ns), ROOF_STYLE_DURATION, 0},
    {NULL, "time", POINT(row.total_time_ns), ROOF_STYLE_DURATION, 4},
    {"share_percent", "share", POINT(share_percent), ROOF_STYLE_PERCENT, 0},
    {NULL, "launches", POINT(row.launches), ROOF_STYLE_WHOLE, 6},
    {NULL, "FLOP/B", POINT(row.intensity), ROOF_STYLE_REAL, 2},
    {NULL, "FLOP/s", POINT(row.gflops_per_s), ROOF_STYLE_GIGA, 3},
    {NULL, "DRAM B/s", POINT(row.dram_gb_per_s), ROOF_STYLE_GIGA, 5},
    {NULL, "roof", POINT(row.roof_percent), ROOF_STYLE_PERCENT, 0},
    {NULL, "bound", POINT(row.bound), ROOF_STYLE_WORD, 1},
    {NULL, "from", POINT(origin), ROOF_STYLE_REMARK, 0},
    {NULL, "advice", POINT(remark), ROOF_STYLE_REMARK, 0},
    {"advice", NULL, POINT(advice), ROOF_STYLE_WORD, 0},
};
static const struct roof_field guidance_fields[] = {
    {"advice_part", NULL, POINT(part), ROOF_STYLE_WORD, 0},
    {"cautions", NULL, POINT(cautions), ROOF_STYLE_WORD, 0},
    {"ncu_command", NULL, POINT(command), ROOF_STYLE_COMMAND, 0},
};
static const struct roof_field origin_fields[] = {
    {"modules", NULL, POINT(modules), ROOF_STYLE_WHOLE, 0},
    {"main_kernel", NULL, POINT(main_kernel), ROOF_STYLE_WORD, 0},
};
/* What people see in the place of the whole run's figures, from the second of point_fields on. */
static const struct roof_field step_fields[] = {
    {NULL, "to win", POINT(sums.step_saving_ns), ROOF_STYLE_DURATION, 0},
    {NULL, "a step", POINT(sums.step_time_ns), ROOF_STYLE_DURATION, 1},
    {NULL, "share", POINT(step_share_percent), ROOF_STYLE_PERCENT, 0},
    {NULL, "launches", POINT(step_launches), ROOF_STYLE_REAL, 6},
};

static void write_remark(const struct roof_report *report, struct point *point)
{
    const struct roof_row *row = &point->row;
    /* Rows of one kernel have one name, so their shape and range must tell them apart. */
    char shape[160] = "";
    if (report->by == ROOF_BY_ROW && *row->grid)
        snprintf(shape, sizeof shape, "Grid %.32s%s%.*s. ", row->grid, *row->nvtx ? ", in " : "",
                 roof_text_fit(row->nvtx, 96), row->nvtx);
    bool has_part = *point->part, has_cautions = *point->cautions;
    snprintf(point->remark_text, sizeof point->remark_text, "%s%s%s%s%s%s%s%s", shape,
             has_part ? "(" : "", point->part, has_part ? ") " : "", point->advice,
             has_cautions ? " [" : "", point->cautions, has_cautions ? "]" : "");
    point->remark = point->remark_text;
}

/* The rest of a line's origin stands under it, which leaves the first column to the module. */
static void name_point(struct roof_report *report, struct point *point)
{
    struct roof_row origin = point->row;
    point->name = origin.kernel;
    if (report->by == ROOF_BY_ORIGIN && roof_origin_names(&origin))
        point->name = *origin.module ? origin.module : origin.operation;
    /* A member of a Sequential has only a number. */
    if (!point->name[strspn(point->name, "0123456789*.")])
        point->name = origin.kernel;
    bool is_named_by_module = report->by == ROOF_BY_ORIGIN || report->by == ROOF_BY_MODULE;
    origin.operation =
        strcmp(point->name, origin.operation) == 0 && !*origin.shapes ? "" : origin.operation;
    origin.line = report->by == ROOF_BY_LINE ? "" : origin.line;
    char *text = roof_origin_text(&origin);
    free(report->origin);
    point->origin = report->origin =
        roof_format("%s%s%s", is_named_by_module ? "" : origin.module,
                    is_named_by_module || !*origin.module || !*text ? "" : " ", text);
    free(text);
}

static void fill_point(void *context, size_t index, void *item)
{
    struct roof_report *report = context;
    struct point *point = item;
    roof_ranked_point(&report->points, index, &point->row);
    point->sums = roof_ranked_sums(&report->points, index);
    point->merged = roof_merged_names[point->sums.merged];
    point->share_percent = 100 * point->row.total_time_ns / report->run.time_ns;
    point->step_share_percent = 100 * point->sums.step_time_ns / report->steady.kernel_ns;
    point->step_launches = point->row.steady_launches / report->steady.steps;
    point->modules = *point->row.module ? fmax(point->row.modules, 1) : NAN;
    const struct roof_table *table = report->points.table;
    for (size_t i = 0; i < table->metric_count; i++)
        point->metrics[i] = roof_row_metric(&point->row, table->metrics[i]);
    struct roof_guidance *guidance = &report->guidance;
    free(guidance->command);
    *guidance = roof_guidance_of(&point->row, roof_ranked_group(&report->points, index));
    point->advice = guidance->advice.text;
    point->part = guidance->part.text;
    point->cautions = guidance->cautions;
    point->command = guidance->command ? guidance->command : "";
    const struct roof_row *lead = guidance->lead;
    point->main_kernel = lead->advice ? lead->advice->kernel : lead->kernel;
    if (report->for_people) {
        name_point(report, point);
        write_remark(report, point);
    }
}

static size_t list_sums(struct roof_field *fields, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        *fields++ =
            (struct roof_field){roof_sum_columns[i].name, NULL,
                                POINT(sums) + roof_sum_columns[i].offset, ROOF_STYLE_WHOLE, 0};
    return end - first;
}

static size_t list_figures(struct roof_field *fields, const struct roof_report *report)
{
    size_t count = 0;
    for (size_t i = 0; i < ROOF_COUNT(point_fields); i++) {
        if (report->has_origins || point_fields[i].offset != POINT(origin))
            fields[count++] = point_fields[i];
    }
    if (report->shows_steps)
        memcpy(fields + 1, step_fields, sizeof step_fields);
    return count;
}

static size_t list_columns(struct roof_field *fields, size_t first, size_t end)
{
    static const enum roof_style styles[] = {[ROOF_COLUMN_TEXT] = ROOF_STYLE_WORD,
                                             [ROOF_COLUMN_WHOLE] = ROOF_STYLE_WHOLE,
                                             [ROOF_COLUMN_REAL] = ROOF_STYLE_REAL};
    for (const struct roof_column *column = roof_columns + first; column < roof_columns + end;
         column++)
        *fields++ =
            (struct roof_field){column->name, NULL, column->offset, styles[column->type], 0};
    return end - first;
}

/*
 * Programs get all of the CSV's own columns, so that a report can be read as a run. They and the
 * report's own stand in the order of their age, so that no column moves. Metrics come last.
 */
static size_t list_point_fields(struct roof_field *fields, const struct roof_report *report)
{
    const struct roof_table *table = report->points.table;
    assert(ROOF_COUNT(origin_fields) + roof_column_count + ROOF_COUNT(point_fields) +
               ROOF_COUNT(guidance_fields) + ROOF_SUM_COLUMNS + ROOF_MAX_EXTRA_METRICS <=
           ROOF_MAX_FIELDS);
    size_t first_newer = (size_t)(roof_column_find("footprint_bytes") - roof_columns);
    size_t count = list_columns(fields, 0, first_newer);
    count += list_figures(fields + count, report);
    /* The first of the sums, the saving, is among the fields above. */
    count += list_sums(fields + count, 1, ROOF_FIRST_STEP_SUM);
    fields[count++] = (struct roof_field){"merged", NULL, POINT(merged), ROOF_STYLE_WORD, 0};
    count += list_columns(fields + count, first_newer, first_newer + 1);
    memcpy(fields + count, guidance_fields, sizeof guidance_fields);
    count += ROOF_COUNT(guidance_fields);
    count += list_columns(fields + count, first_newer + 1, roof_column_count);
    count += list_sums(fields + count, ROOF_FIRST_STEP_SUM, ROOF_SUM_COLUMNS);
    memcpy(fields + count, origin_fields, sizeof origin_fields);
    count += ROOF_COUNT(origin_fields);
    for (size_t i = 0; i < table->metric_count; i++)
        fields[count++] =
            (struct roof_field){table->metrics[i], table->metrics[i],
                                POINT(metrics) + i * sizeof(double), ROOF_STYLE_METRIC, 0};
    return count;
}

struct start_up {
    const char *name;
    double time_ns, launches;
};

static const struct roof_field start_up_fields[] = {
    {"name", "", offsetof(struct start_up, name), ROOF_STYLE_NAME, 0},
    {"total_time_ns", "time", offsetof(struct start_up, time_ns), ROOF_STYLE_DURATION, 0},
    {"launches", "launches", offsetof(struct start_up, launches), ROOF_STYLE_WHOLE, 1},
};

static void fill_start_up(void *context, size_t index, void *item)
{
    const struct roof_ranked *lines = &((const struct roof_report *)context)->start_up;
    struct roof_row row;
    roof_ranked_point(lines, index, &row);
    *(struct start_up *)item = (struct start_up){row.kernel, lines->ranks[index].time_ns,
                                                 row.launches - fmax(row.steady_launches, 0)};
}

struct useful {
    const char *range;
    struct roof_sums sums;
    double time_ns, flops_percent, bytes_percent, gflops_per_s;
};

#define USEFUL(field) offsetof(struct useful, field)
static const struct roof_field useful_fields[] = {
    {"nvtx", "", USEFUL(range), ROOF_STYLE_NAME, 0},
    {"total_time_ns", "time", USEFUL(time_ns), ROOF_STYLE_DURATION, 6},
    {"useful_flops", "useful FLOP", USEFUL(sums.useful_flops), ROOF_STYLE_SI, 0},
    {"executed_flops", "executed", USEFUL(sums.executed_flops), ROOF_STYLE_SI, 1},
    {"useful_flops_percent", "ratio", USEFUL(flops_percent), ROOF_STYLE_PERCENT, 4},
    {"useful_bytes", "useful B", USEFUL(sums.useful_bytes), ROOF_STYLE_SI, 2},
    {"executed_bytes", "moved", USEFUL(sums.executed_bytes), ROOF_STYLE_SI, 3},
    {"useful_bytes_percent", "ratio", USEFUL(bytes_percent), ROOF_STYLE_PERCENT, 5},
    {"useful_gflops_per_s", "useful FLOP/s", USEFUL(gflops_per_s), ROOF_STYLE_GIGA, 7},
};

static void fill_useful(void *context, size_t index, void *item)
{
    const struct roof_report *report = context;
    struct roof_row row;
    roof_ranked_point(&report->ranges, report->useful[index], &row);
    struct roof_sums sums = roof_ranked_sums(&report->ranges, report->useful[index]);
    *(struct useful *)item = (struct useful){
        .range = row.kernel,
        .sums = sums,
        .time_ns = row.total_time_ns,
        .flops_percent = 100 * sums.useful_flops / sums.executed_flops,
        .bytes_percent = 100 * sums.useful_bytes / sums.executed_bytes,
        .gflops_per_s = sums.useful_flops / row.total_time_ns,
    };
}

struct process {
    struct roof_process is;
    double excess_percent;
};

#define PROCESS(field) offsetof(struct process, field)
static const struct roof_field process_fields[] = {
    {"name", "", PROCESS(is.name), ROOF_STYLE_NAME, 0},
    {"rank", NULL, PROCESS(is.rank), ROOF_STYLE_WHOLE, 0},
    {"host", NULL, PROCESS(is.host), ROOF_STYLE_WORD, 0},
    {"pid", NULL, PROCESS(is.pid), ROOF_STYLE_WHOLE, 0},
    {"device_uuid", "GPU", PROCESS(is.device_uuid), ROOF_STYLE_WORD, 6},
    {"work_ns", "work", PROCESS(is.work_ns), ROOF_STYLE_DURATION, 0},
    {"excess_percent", "to mean", PROCESS(excess_percent), ROOF_STYLE_PERCENT_CHANGE, 0},
    {"waiting_ns", "waiting", PROCESS(is.waiting_ns), ROOF_STYLE_DURATION, 1},
    {"kernel_ns", NULL, PROCESS(is.split.kernel_ns), ROOF_STYLE_DURATION, 0},
    {"copy_ns", "copies", PROCESS(is.split.copy_ns), ROOF_STYLE_DURATION, 4},
    {"counting_ns", "counting", PROCESS(is.split.counting_ns), ROOF_STYLE_DURATION, 5},
    {"idle_ns", "idle", PROCESS(is.split.idle_ns), ROOF_STYLE_DURATION, 2},
    {"wall_ns", "wall", PROCESS(is.split.wall_ns), ROOF_STYLE_DURATION, 3},
};

static void fill_process(void *context, size_t index, void *item)
{
    const struct roof_processes *all = &((const struct roof_report *)context)->processes;
    *(struct process *)item = (struct process){
        all->items[index], 100 * (all->items[index].work_ns / all->mean_work_ns - 1)};
}

struct summary {
    struct roof_totals totals;
    struct roof_sums sums;
    struct roof_time_split split;
    double imbalance_percent;
    struct roof_steady steady;
    double step_ms;
};

static const struct roof_field summary_fields[] = {
#define SUMMARY(key, style, field)                                                                 \
    {                                                                                              \
        key, NULL, offsetof(struct summary, field), ROOF_STYLE_##style, 0                          \
    }
    SUMMARY("device", WORD, totals.device),
    SUMMARY("ceilings", WORD, totals.ceilings),
    SUMMARY("launches", WHOLE, totals.launches),
    SUMMARY("total_time_ns", WHOLE, totals.time_ns),
    SUMMARY("flops", WHOLE, sums.flops),
    SUMMARY("dram_bytes", WHOLE, sums.dram_bytes),
    SUMMARY("saving_ns", WHOLE, sums.saving_ns),
    SUMMARY("uncounted_ns", WHOLE, sums.uncounted_ns),
    SUMMARY("unseen_ns", WHOLE, sums.unseen_ns),
    SUMMARY("wall_ns", WHOLE, split.wall_ns),
    SUMMARY("kernel_ns", WHOLE, split.kernel_ns),
    SUMMARY("copy_ns", WHOLE, split.copy_ns),
    SUMMARY("counting_ns", WHOLE, split.counting_ns),
    SUMMARY("idle_ns", WHOLE, split.idle_ns),
    SUMMARY("imbalance_percent", REAL, imbalance_percent),
    SUMMARY("steps", WHOLE, steady.steps),
    SUMMARY("step_ms", REAL, step_ms),
    SUMMARY("busy_percent", REAL, steady.busy_percent),
    SUMMARY("peak_percent", REAL, steady.peak_percent),
    SUMMARY("start_up_ns", WHOLE, steady.outside_ns),
};

static void fill_summary(void *context, size_t index, void *item)
{
    (void)index;
    const struct roof_report *report = context;
    *(struct summary *)item =
        (struct summary){report->totals,          report->sums,
                         report->processes.split, report->processes.imbalance_percent,
                         report->steady,          report->steady.step_ns / 1e6};
}

void roof_report_add_sheets(struct roof_report *report)
{
    const struct roof_sheet sheets[] = {
        {"rows", roof_grouping_title(report->by), report->point_fields,
         list_point_fields(report->point_fields, report), report->points.count, fill_point, false,
         0},
        {"start_up", report->shows_steps ? "outside the steps" : NULL, start_up_fields,
         ROOF_COUNT(start_up_fields), report->start_up.count, fill_start_up, false,
         report->for_people && report->document.top ? START_UP_LINES : 0},
        {"useful", "declared in", useful_fields, ROOF_COUNT(useful_fields), report->useful_count,
         fill_useful, false, 0},
        {"processes", report->processes.count > 1 ? "process" : NULL, process_fields,
         ROOF_COUNT(process_fields), report->processes.count, fill_process, false, 0},
        {"totals", NULL, summary_fields, ROOF_COUNT(summary_fields), 1, fill_summary, true, 0},
    };
    memcpy(report->document.sheets, sheets, sizeof sheets);
    report->document.sheet_count = ROOF_COUNT(sheets);
}
