#include "roofline/report/ranking.h"

#include <stdlib.h>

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
    report->ranges = roof_ranked_make(table, rows, count, ROOF_BY_NVTX);
    report->useful = roof_array(report->ranges.count, sizeof *report->useful);
    for (size_t place = 0; place < report->ranges.count; place++) {
        if (has_useful_work(roof_ranked_sums(&report->ranges, place)))
            report->useful[report->useful_count++] = place;
    }
}

bool roof_ranking_print_table(FILE *out, struct roof_table *table,
                              const struct roof_request *request)
{
    size_t count = table->count;
    const struct roof_row **rows = roof_filter_select(&request->filter, table->rows, &count);
    if (!rows)
        return false;
    struct roof_report report = {.document = {.top = request->top, .context = &report},
                                 .by = request->by,
                                 .for_people = roof_request_is_for_people(request),
                                 .row_count = table->count,
                                 .lost = find_lost(table, request),
                                 .totals = roof_totals_of(rows, count)};
    struct roof_pool *texts = &report.document.texts;
    report.run = count == table->count ? report.totals : roof_totals_of_table(table);
    report.processes = roof_processes_find(
        table->rows, report.lost & ROOF_MERGED_PROCESSES ? 0 : table->count, texts);
    roof_ranges_cut(table->rows, table->count, request->depth, texts);
    report.sums = roof_merge_sums(table, rows, count);
    report.points = roof_ranked_make(table, rows, count, request->by);
    find_useful_work(&report, table, rows, count);
    roof_report_add_sheets(&report);
    roof_report_add_notes(&report);
    if (request->details && report.points.count > 0) {
        /* What is said of the whole run would only stand between a line and its details. */
        report.document.sheet_count = 1;
        report.document.note_count = 0;
    }
    roof_request_note_caveats(request, &report.document, report.totals.caveats);
    request->print(out, &report.document);
    if (request->details)
        roof_report_print_details(out, &report);

    free(rows);
    free(report.guidance.command);
    free(report.processes.items);
    free(report.useful);
    roof_ranked_free(&report.points);
    roof_ranked_free(&report.ranges);
    roof_pool_free(texts);
    return true;
}
