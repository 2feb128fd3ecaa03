#include "roofline/report/difference.h"

#include <stdlib.h>
#include <string.h>

#include "roofline/analysis/caveats.h"
#include "roofline/analysis/change.h"
#include "roofline/analysis/steady.h"
#include "roofline/analysis/totals.h"
#include "roofline/model/text.h"

#define SAME_CLOCK 0.02
#define SAME_LENGTH 0.005
/* A step's time hangs on the host, which varies far more than a GPU. */
#define STEP_NOISE_PERCENT 10

struct difference {
    struct roof_comparison all;
    struct roof_steady before, after;
    double step_percent;
    bool step_regression;
};

struct side {
    double launches, time_ns, flops, dram_bytes, intensity;
    const char *cause;
};

struct line {
    struct roof_change change;
    struct side before, after;
    double regression;
    const char *nvtx, *grid, *block, *shape, *causes;
    char shape_text[256], causes_text[128];
};

#define LINE(field) offsetof(struct line, field)
static const struct roof_field line_fields[] = {
    {"name", "", LINE(change.name), ROOF_STYLE_NAME, 0},
    {"verdict", "verdict", LINE(change.verdict), ROOF_STYLE_WORD, 0},
    {"regression", NULL, LINE(regression), ROOF_STYLE_WHOLE, 0},
    {"effect_ns", "effect", LINE(change.effect_ns), ROOF_STYLE_DURATION_CHANGE, 1},
    {"old_time_ns", "old", LINE(before.time_ns), ROOF_STYLE_DURATION, 6},
    {"new_time_ns", "new", LINE(after.time_ns), ROOF_STYLE_DURATION, 5},
    {"time_percent", "time", LINE(change.time_percent), ROOF_STYLE_PERCENT_CHANGE, 0},
    {"noise_percent", NULL, LINE(change.noise_percent), ROOF_STYLE_REAL, 0},
    {"old_flops", NULL, LINE(before.flops), ROOF_STYLE_WHOLE, 0},
    {"new_flops", NULL, LINE(after.flops), ROOF_STYLE_WHOLE, 0},
    {"flops_percent", "FLOPs", LINE(change.flops_percent), ROOF_STYLE_PERCENT_CHANGE, 4},
    {"old_dram_bytes", NULL, LINE(before.dram_bytes), ROOF_STYLE_WHOLE, 0},
    {"new_dram_bytes", NULL, LINE(after.dram_bytes), ROOF_STYLE_WHOLE, 0},
    {"dram_bytes_percent", "bytes", LINE(change.bytes_percent), ROOF_STYLE_PERCENT_CHANGE, 3},
    {"old_intensity", NULL, LINE(before.intensity), ROOF_STYLE_REAL, 0},
    {"new_intensity", NULL, LINE(after.intensity), ROOF_STYLE_REAL, 0},
    {"intensity_percent", "FLOP/B", LINE(change.intensity_percent), ROOF_STYLE_PERCENT_CHANGE, 7},
    {"old_launches", NULL, LINE(before.launches), ROOF_STYLE_WHOLE, 0},
    {"new_launches", NULL, LINE(after.launches), ROOF_STYLE_WHOLE, 0},
    {"launches_percent", "launches", LINE(change.launches_percent), ROOF_STYLE_PERCENT_CHANGE, 2},
};
/* They tell apart the lines of one kernel, with --by row. */
static const struct roof_field shape_fields[] = {
    {"nvtx", NULL, LINE(nvtx), ROOF_STYLE_WORD, 0},
    {"grid", NULL, LINE(grid), ROOF_STYLE_WORD, 0},
    {"block", NULL, LINE(block), ROOF_STYLE_WORD, 0},
    {NULL, "shape", LINE(shape), ROOF_STYLE_REMARK, 0},
};
static const struct roof_field cause_fields[] = {
    {"old_cause", NULL, LINE(before.cause), ROOF_STYLE_WORD, 0},
    {"new_cause", NULL, LINE(after.cause), ROOF_STYLE_WORD, 0},
    {NULL, "cause", LINE(causes), ROOF_STYLE_REMARK, 0},
};

static size_t choose_fields(struct roof_field fields[ROOF_MAX_FIELDS], bool by_row)
{
    struct roof_field *end = mempcpy(fields, line_fields, sizeof line_fields);
    end = mempcpy(end, shape_fields, by_row ? sizeof shape_fields : 0);
    end = mempcpy(end, cause_fields, sizeof cause_fields);
    return (size_t)(end - fields);
}

static struct side side_of(const struct roof_row *row)
{
    if (!row)
        return (struct side){NAN, NAN, NAN, NAN, NAN, ""};
    return (struct side){row->launches,         row->time_ns,   row->flops,
                         row->bytes[ROOF_DRAM], row->intensity, row->cause};
}

/* An empty cause may only lack its evidence, and a rule may tip with noise. So the time must move.
 */
static void describe_causes(struct line *line)
{
    const char *before = line->before.cause, *after = line->after.cause;
    const char *verdict = line->change.verdict;
    if (strcmp(before, after) != 0 &&
        (strcmp(verdict, "faster") == 0 || strcmp(verdict, "slower") == 0))
        snprintf(line->causes_text, sizeof line->causes_text,
                 "Its cause was %.32s, and is now %.32s.", *before ? before : "unknown",
                 *after ? after : "unknown");
}

static void fill_line(void *context, size_t index, void *item)
{
    const struct roof_change *change = &((const struct difference *)context)->all.changes[index];
    const struct roof_row *row = roof_change_row(change);
    struct line *line = item;
    *line = (struct line){.change = *change,
                          .before = side_of(change->pair.before),
                          .after = side_of(change->pair.after),
                          .regression = change->regression,
                          .nvtx = row->nvtx,
                          .grid = row->grid,
                          .block = row->block,
                          .shape = line->shape_text,
                          .causes = line->causes_text};
    describe_causes(line);
    snprintf(line->shape_text, sizeof line->shape_text, "Grid %.32s, block %.32s%s%.*s.",
             *row->grid ? row->grid : "-", *row->block ? row->block : "-",
             *row->nvtx ? ", in " : "", roof_text_fit(row->nvtx, 160), row->nvtx);
}

struct summary {
    struct roof_comparison is;
    double regressions, old_step_ms, new_step_ms, step_percent;
};

static const struct roof_field summary_fields[] = {
    {"old_time_ns", NULL, offsetof(struct summary, is.before_ns), ROOF_STYLE_WHOLE, 0},
    {"new_time_ns", NULL, offsetof(struct summary, is.after_ns), ROOF_STYLE_WHOLE, 0},
    {"length_ratio", NULL, offsetof(struct summary, is.length_ratio), ROOF_STYLE_REAL, 0},
    {"time_percent", NULL, offsetof(struct summary, is.total_percent), ROOF_STYLE_REAL, 0},
    {"regressions", NULL, offsetof(struct summary, regressions), ROOF_STYLE_WHOLE, 0},
    {"old_step_ms", NULL, offsetof(struct summary, old_step_ms), ROOF_STYLE_REAL, 0},
    {"new_step_ms", NULL, offsetof(struct summary, new_step_ms), ROOF_STYLE_REAL, 0},
    {"step_percent", NULL, offsetof(struct summary, step_percent), ROOF_STYLE_REAL, 0},
};

static void fill_summary(void *context, size_t index, void *item)
{
    (void)index;
    const struct difference *runs = context;
    *(struct summary *)item = (struct summary){
        runs->all,
        (double)runs->all.regressions + runs->all.total_regression + runs->step_regression,
        runs->before.step_ns / 1e6, runs->after.step_ns / 1e6, runs->step_percent};
}

static void note_conditions(struct roof_document *document, struct roof_totals old,
                            struct roof_totals new, double length_ratio)
{
    if (*old.device && *new.device && strcmp(old.device, new.device) != 0)
        roof_document_note(document, "Warning: the GPUs differ: %.80s, then %.80s.", old.device,
                           new.device);
    else if (*old.device_uuid && *new.device_uuid && strcmp(old.device_uuid, new.device_uuid) != 0)
        roof_document_note(document,
                           "Warning: the GPUs differ, though not in kind: %.80s, then %.80s.",
                           old.device_uuid, new.device_uuid);
    if (fabs(new.sm_clock_mhz / old.sm_clock_mhz - 1) > SAME_CLOCK)
        roof_document_note(document, "Warning: the clocks differ: %.0f MHz, then %.0f MHz.",
                           old.sm_clock_mhz, new.sm_clock_mhz);
    if (fabs(length_ratio - 1) > SAME_LENGTH)
        roof_document_note(document,
                           "Warning: most kernels were launched %.3g times as often, so effects "
                           "and the total's change are for runs of equal length.",
                           length_ratio);
}

static void note_sources(struct roof_document *document, const struct roof_comparison *all)
{
    bool bytes = false, times = false;
    for (size_t i = 0; i < all->count; i++) {
        const struct roof_row *before = all->changes[i].pair.before,
                              *after = all->changes[i].pair.after;
        if (!before || !after)
            continue;
        bytes |= roof_bytes_differ_in_kind(before, after);
        times |= roof_row_has_flag(before, ROOF_FLAG_TWIN_TIME) !=
                 roof_row_has_flag(after, ROOF_FLAG_TWIN_TIME);
    }
    if (bytes)
        roof_document_note(document, "Warning: " ROOF_BYTES_DIFFER_IN_KIND);
    if (times)
        roof_document_note(document, "Warning: in only one of the runs, some kernels were timed "
                                     "with counting added (`twin-time`), which is slower.");
}

/* Warnings stay in view when the output goes to a file or a pipe, and come once on a terminal. */
static void move_warnings(struct roof_document *document, const struct roof_request *request)
{
    for (size_t i = 0; i < document->note_count; i++)
        fprintf(stderr, "roof: %s\n", document->notes[i]);
    if (request->print == roof_print_table)
        document->note_count = 0;
}

static void note_steps(struct roof_document *document, const struct difference *runs)
{
    if (!roof_known(runs->step_percent))
        return;
    roof_document_note(document,
                       "A step took %s, then %s: %s. The GPU was busy for %s of it, then %s.",
                       roof_format_duration(runs->before.step_ns).text,
                       roof_format_duration(runs->after.step_ns).text,
                       roof_styled(ROOF_STYLE_PERCENT_CHANGE, runs->step_percent).text,
                       roof_styled(ROOF_STYLE_PERCENT, runs->before.busy_percent).text,
                       roof_styled(ROOF_STYLE_PERCENT, runs->after.busy_percent).text);
    const char *note = document->notes[document->note_count - 1];
    memmove(document->notes + 1, document->notes, (document->note_count - 1) * sizeof note);
    document->notes[0] = note;
    document->opening_count = 1;
}

static void note_outcome(struct roof_document *document, const struct difference *runs,
                         double limit)
{
    const struct roof_comparison *all = &runs->all;
    static const char *const verdicts[] = {"slower", "faster", "same", "came",
                                           "went",   "more",   "fewer"};
    size_t tally[ROOF_COUNT(verdicts)] = {0};
    for (size_t i = 0; i < all->count; i++) {
        for (size_t v = 0; v < ROOF_COUNT(verdicts); v++)
            tally[v] += strcmp(all->changes[i].verdict, verdicts[v]) == 0;
    }
    roof_document_note(document, "%zu slower, %zu faster, %zu within noise, %zu came, %zu went.",
                       tally[0], tally[1], tally[2], tally[3], tally[4]);
    if (tally[5] || tally[6])
        roof_document_note(document, "At the same speed, %zu had more launches and %zu fewer.",
                           tally[5], tally[6]);
    if (all->regressions)
        roof_document_note(document, "Regression: the first %zu listed slowed by more than %g%%.",
                           all->regressions, limit);
    if (all->total_regression)
        roof_document_note(document, "Regression: the GPU time grew by more than %g%%.", limit);
    if (runs->step_regression)
        roof_document_note(document, "Regression: the step's time grew by more than %g%%.", limit);
    if (roof_known(limit) && !all->regressions && !all->total_regression && !runs->step_regression)
        roof_document_note(document, "No regression above %g%%.", limit);
}

/* A filter leaves a part of each step, whose time is not known. */
static struct difference compare_steps(struct roof_table *before, struct roof_table *after,
                                       const struct roof_request *request)
{
    struct difference runs = {.before = roof_steady_of(before), .after = roof_steady_of(after)};
    if (roof_filter_is_set(&request->filter))
        runs.before.step_ns = runs.after.step_ns = NAN;
    runs.step_percent = 100 * (runs.after.step_ns / runs.before.step_ns - 1);
    runs.step_regression =
        runs.step_percent > request->fail_above && runs.step_percent > STEP_NOISE_PERCENT;
    return runs;
}

bool roof_difference_print(FILE *out, struct roof_table *before, struct roof_table *after,
                           const struct roof_request *request)
{
    struct roof_pool ranges = {0};
    struct difference steps = compare_steps(before, after, request);
    if (roof_steady_is_found(&steps.before) && roof_steady_is_found(&steps.after)) {
        roof_steady_keep(before);
        roof_steady_keep(after);
    }
    roof_paths_cut(before, request->by, request->depth, &ranges);
    roof_paths_cut(after, request->by, request->depth, &ranges);
    struct roof_field fields[ROOF_MAX_FIELDS];
    size_t field_count = choose_fields(fields, request->by == ROOF_BY_ROW);
    enum roof_grouping by = roof_pairs_grouping(request->by, before, after);
    struct roof_groups old = roof_groups_make(before->rows, before->count, by);
    struct roof_groups new = roof_groups_make(after->rows, after->count, by);
    struct roof_comparison all = steps.all = roof_compare(&old, &new, request->fail_above);
    struct roof_document document = {
        .sheets = {{"rows", roof_grouping_title(by), fields, field_count, all.count, fill_line,
                    false, 0},
                   {"totals", NULL, summary_fields, ROOF_COUNT(summary_fields), 1, fill_summary,
                    true, 0}},
        .sheet_count = 2,
        .top = request->top,
        .context = &steps,
    };
    document.heading = roof_document_text(
        &document, "GPU time %s, then %s: %s%s", roof_format_duration(all.before_ns).text,
        roof_format_duration(all.after_ns).text,
        roof_styled(ROOF_STYLE_PERCENT_CHANGE, all.total_percent).text,
        fabs(all.length_ratio - 1) > SAME_LENGTH ? " for equal length" : "");
    if (all.count == 0)
        document.heading = roof_filter_is_set(&request->filter) ? "No kernel passes the filter"
                                                                : "Neither run has a kernel";
    struct roof_totals runs[] = {roof_totals_of_table(before), roof_totals_of_table(after)};
    note_conditions(&document, runs[0], runs[1], all.length_ratio);
    note_sources(&document, &all);
    move_warnings(&document, request);
    note_steps(&document, &steps);
    note_outcome(&document, &steps, request->fail_above);
    roof_request_note_caveats(request, &document,
                              (runs[0].caveats | runs[1].caveats) & 1U << ROOF_CAVEAT_FOOTPRINT);
    request->print(out, &document);

    roof_pool_free(&document.texts);
    roof_pool_free(&ranges);
    free(all.changes);
    roof_groups_free(&old);
    roof_groups_free(&new);
    return all.regressions > 0 || all.total_regression || steps.step_regression;
}
