#include "roofline/report/ranking.h"

#include <stdlib.h>

#include "roofline/analysis/layers.h"
#include "roofline/analysis/order.h"
#include "roofline/analysis/origin.h"
#include "roofline/report/report.h"
#include "roofline/support/memory.h"

static bool has_useful_work(struct roof_sums sums)
{
    return roof_known(sums.useful_flops) || roof_known(sums.useful_bytes);
}

/* Lines of an earlier report that merge ranges matter only where this one looks at ranges. */
static unsigned find_lost(const struct roof_table *table, const struct roof_request *request)
{
    bool by_range = request->by == ROOF_BY_NVTX || request->filter.nvtx;
    unsigned lost = 0;
    for (size_t i = 0; i < table->stated_count; i++) {
        struct roof_sums sums = table->stated[i].sums;
        lost |= sums.merged &
                (by_range || has_useful_work(sums) ? ROOF_MERGED_ALL : ROOF_MERGED_PROCESSES);
    }
    return lost;
}

static void find_useful_work(struct roof_report *report, const struct roof_table *table,
                             const struct roof_row *const *rows, size_t count)
{
    if (!has_useful_work(report->sums) || report->lost & ROOF_MERGED_RANGES)
        return;
    report->ranges = roof_ranked_make(table, rows, count, ROOF_BY_NVTX, false);
    report->useful = roof_array(report->ranges.count, sizeof *report->useful);
    for (size_t place = 0; place < report->ranges.count; place++) {
        if (has_useful_work(roof_ranked_sums(&report->ranges, place)))
            report->useful[report->useful_count++] = place;
    }
}

static int longest_first(const void *left, const void *right)
{
    const struct roof_rank *a = left, *b = right;
    int order = roof_order_falling(a->time_ns, b->time_ns);
    return order ? order : (a->group > b->group) - (a->group < b->group);
}

static double outside_ns(const struct roof_table *table, const struct roof_row *row)
{
    return row->total_time_ns - fmax(roof_table_sums(table, row).step_time_ns * row->run_steps, 0);
}

/* A row that is in the steps too, as a kernel is that won the autotuning, has only its rest here.
 */
static void set_start_up_apart(struct roof_report *report, const struct roof_table *table,
                               const struct roof_row *const *rows, size_t count)
{
    const struct roof_row **apart = roof_array(count, sizeof(const struct roof_row *));
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        if (!roof_row_is_steady(rows[i]) || 2 * rows[i]->steady_launches < rows[i]->launches)
            apart[found++] = rows[i];
    }
    struct roof_ranked *lines = &report->start_up;
    *lines = roof_ranked_make(table, apart, found, report->by, false);
    for (size_t place = 0; place < lines->count; place++) {
        const struct roof_group *group = roof_ranked_group(lines, place);
        lines->ranks[place].time_ns = NAN;
        for (size_t i = 0; i < group->count; i++)
            roof_add_known(&lines->ranks[place].time_ns, outside_ns(table, group->parts[i]));
    }
    qsort(lines->ranks, lines->count, sizeof *lines->ranks, longest_first);
    free(apart);
}

/* Programs and --details get whole runs, with one line for each name. This reorders `rows`. */
static void rank_points(struct roof_report *report, const struct roof_table *table,
                        const struct roof_row **rows, size_t count, bool details)
{
    size_t steady = 0;
    if (roof_steady_is_found(&report->steady)) {
        set_start_up_apart(report, table, rows, count);
        for (size_t i = 0; i < count; i++) {
            const struct roof_row *row = rows[i];
            if (roof_row_is_steady(row)) {
                rows[i] = rows[steady];
                rows[steady++] = row;
            }
        }
    }
    report->shows_steps = steady > 0 && report->for_people && !details;
    report->points =
        roof_ranked_make(table, rows, report->shows_steps ? steady : count, report->by, steady > 0);
}

bool roof_ranking_print_table(FILE *out, struct roof_table *table,
                              const struct roof_request *request)
{
    if (request->whole_run)
        roof_steady_forget(table);
    if (request->by != ROOF_BY_ROW)
        roof_layers_fold(table);
    size_t count = table->count;
    const struct roof_row **rows = roof_filter_select(&request->filter, table->rows, &count);
    if (!rows)
        return false;
    struct roof_report report = {
        .document = {.top = request->top, .context = &report},
        .by = request->by == ROOF_BY_ORIGIN && !roof_origin_names_any(table) ? ROOF_BY_KERNEL
                                                                             : request->by,
        .steady = roof_steady_of(table),
        .steps_were_sought = table->steps_were_sought,
        .for_people = roof_request_is_for_people(request),
        .row_count = table->count,
        .lost = find_lost(table, request),
        .totals = roof_totals_of(rows, count)};
    struct roof_pool *texts = &report.document.texts;
    report.run = count == table->count ? report.totals : roof_totals_of_table(table);
    report.processes = roof_processes_find(
        table->rows, report.lost & ROOF_MERGED_PROCESSES ? 0 : table->count, texts);
    roof_paths_cut(table, request->by, request->depth, texts);
    report.sums = roof_merge_sums(table, rows, count);
    for (size_t i = 0; i < count; i++)
        report.has_origins |= *rows[i]->operation || *rows[i]->line;
    rank_points(&report, table, rows, count, request->details);
    find_useful_work(&report, table, rows, count);
    roof_report_add_sheets(&report);
    roof_report_add_notes(&report);
    if (request->details && report.points.count > 0) {
        /* What is said of the whole run would only stand between a line and its details. */
        report.document.sheet_count = 1;
        report.document.note_count = report.document.opening_count = 0;
    }
    roof_request_note_caveats(request, &report.document, report.totals.caveats);
    request->print(out, &report.document);
    if (request->details)
        roof_report_print_details(out, &report);

    free(rows);
    free(report.guidance.command);
    free(report.processes.items);
    free(report.useful);
    free(report.origin);
    roof_ranked_free(&report.start_up);
    roof_ranked_free(&report.points);
    roof_ranked_free(&report.ranges);
    roof_pool_free(texts);
    return true;
}
