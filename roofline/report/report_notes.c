#include <string.h>

#include "roofline/model/names.h"
#include "roofline/report/report.h"
#include "roofline/support/memory.h"

#define UNEVEN_PERCENT 5
#define IDLE_SHARE 0.25

static struct roof_short_text share(double part, double whole)
{
    return roof_styled(ROOF_STYLE_PERCENT, 100 * part / whole);
}

static void note_savings(struct roof_report *report)
{
    struct roof_document *document = &report->document;
    const struct roof_totals *totals = &report->totals;
    if (report->points.count == 0)
        roof_document_note(document, report->row_count ? "No kernel passes the filter."
                                                       : "The run has no kernels.");
    else if (totals->time_ns < report->run.time_ns)
        roof_document_note(document,
                           "The filter keeps %s of the GPU time; shares are of all of it.",
                           share(totals->time_ns, report->run.time_ns).text);
    if (report->shows_steps && roof_known(report->sums.step_saving_ns))
        roof_document_note(document,
                           "At their roofs the kernels would save %s a step, %s of their time.",
                           roof_format_duration(report->sums.step_saving_ns).text,
                           share(report->sums.step_saving_ns, report->steady.kernel_ns).text);
    else if (roof_known(report->sums.saving_ns))
        roof_document_note(document,
                           "At their roofs the kernels would save %s, %s of the GPU time.",
                           roof_format_duration(report->sums.saving_ns).text,
                           share(report->sums.saving_ns, report->run.time_ns).text);
    if (report->sums.uncounted_ns > 0)
        roof_document_note(document, "Counts are missing or partial for %s of the GPU time.",
                           share(report->sums.uncounted_ns, report->run.time_ns).text);
    if (report->sums.unseen_ns > 0)
        roof_document_note(document,
                           "That includes %s of the GPU time whose kernels roof can't see.",
                           share(report->sums.unseen_ns, report->run.time_ns).text);
}

/* Points without a roof rank last, where --top would hide even the run's longest kernel. */
static void note_hidden_point(struct roof_report *report)
{
    struct roof_document *document = &report->document;
    const struct roof_rank *ranks = report->points.ranks, *longest = NULL;
    double all_ns = report->points.by_step ? report->steady.kernel_ns : report->run.time_ns;
    for (size_t i = roof_sheet_shown(document, document->sheets); i < report->points.count; i++) {
        if (ranks[i].time_ns > (longest ? longest->time_ns : 0.05 * all_ns))
            longest = &ranks[i];
    }
    if (!longest)
        return;
    char **name =
        roof_allocated(roof_names_shorten(&report->points.groups[longest->group].name, 1, 60));
    roof_document_note(document, "Not shown: %s takes %s of the GPU time, %s.", name[0],
                       share(longest->time_ns, all_ns).text,
                       roof_known(longest->saving_ns) ? "with less to win" : "and has no roof");
    roof_names_free(name, 1);
}

static void note_details(struct roof_report *report)
{
    if (!report->for_people || report->points.count == 0)
        return;
    if (report->by == ROOF_BY_ORIGIN)
        roof_document_note(&report->document, "`roof report FILE --details --where REGEX` shows "
                                              "the kernels of one module or operator.");
    else
        roof_document_note(&report->document, "`roof report FILE --details --kernels REGEX` shows "
                                              "one kernel's rows and its ncu command.");
}

static void note_lost(struct roof_report *report)
{
    if (report->lost & ROOF_MERGED_RANGES)
        roof_document_note(&report->document,
                           "The file is a report whose lines merge ranges: those lines count as in "
                           "no range, and useful work is left out. `--by row` would keep both.");
    if (report->lost & ROOF_MERGED_PROCESSES)
        roof_document_note(&report->document,
                           "The file is a report whose lines merge processes, so their wall time "
                           "and imbalance are left out. `--by row` would keep both.");
}

static void note_steps(struct roof_report *report)
{
    struct roof_document *document = &report->document;
    const struct roof_steady *steady = &report->steady;
    if (!roof_steady_is_found(steady))
        return;
    char *text = roof_steady_text(steady);
    roof_document_note(document, "%s", text);
    free(text);
    double idle_ns = steady->step_ns * (1 - steady->busy_percent / 100);
    if (idle_ns - steady->copy_ns > IDLE_SHARE * steady->step_ns)
        roof_document_note(document,
                           "The host is the limit: the GPU waits for %s of each step. "
                           "Look at input, synchronisation and launch overhead first.",
                           roof_format_duration(idle_ns).text);
    else if (idle_ns > IDLE_SHARE * steady->step_ns)
        roof_document_note(document,
                           "For %s of each step, the GPU waits for copies or for the host.",
                           roof_format_duration(idle_ns).text);
    document->opening_count = document->note_count;
    roof_document_note(document,
                       "The steady state has %.0f steps. Start-up and other work outside them took "
                       "%s, %s of the GPU time.",
                       steady->steps, roof_format_duration(steady->outside_ns).text,
                       share(steady->outside_ns, report->run.time_ns).text);
}

static void note_wall_time(struct roof_report *report)
{
    struct roof_document *document = &report->document;
    const struct roof_time_split *split = &report->processes.split;
    if (!(split->wall_ns > 0))
        return;
    roof_document_note(document,
                       "Wall time %s%s: kernels %s, copies %s, idle %s, roof's own counting %s.",
                       roof_format_duration(split->wall_ns).text,
                       report->processes.count > 1 ? ", summed over processes" : "",
                       share(split->kernel_share_ns, split->wall_ns).text,
                       share(split->copy_share_ns, split->wall_ns).text,
                       share(split->idle_ns, split->wall_ns).text,
                       share(split->counting_share_ns, split->wall_ns).text);
    double beside_ns = fmax(split->copy_ns - split->copy_share_ns, 0) +
                       fmax(split->counting_ns - split->counting_share_ns, 0);
    if (beside_ns > 0)
        roof_document_note(document, "Another %s of copies or counting overlapped those.",
                           roof_format_duration(beside_ns).text);
    if (roof_steady_is_found(&report->steady))
        return;
    bool idles = split->idle_ns > split->kernel_ns + fmax(split->copy_ns, 0);
    if (idles && report->steps_were_sought)
        roof_document_note(document,
                           "Without a steady state, roof can't tell start-up from a slow host.");
    else if (idles)
        roof_document_note(document, "The host is the limit: the GPU idles longer than it works. "
                                     "Look at start-up, input and launch overhead first.");
    else if (split->copy_ns > split->kernel_ns)
        roof_document_note(document, "Copies take longer than kernels: keep data on the GPU, or "
                                     "overlap the two.");
}

static void note_imbalance(struct roof_report *report)
{
    const struct roof_processes *all = &report->processes;
    if (all->imbalance_percent >= UNEVEN_PERCENT)
        roof_document_note(
            &report->document, "Imbalance: %.80s has %s more kernel time than the mean.",
            all->items[0].name, roof_styled(ROOF_STYLE_PERCENT, all->imbalance_percent).text);
    else if (roof_known(all->imbalance_percent))
        roof_document_note(&report->document, "The work is even: no process is %d%% over the mean.",
                           UNEVEN_PERCENT);
}

static void write_heading(struct roof_report *report)
{
    struct roof_document *document = &report->document;
    /* If the filter leaves nothing, the heading is the whole run's. */
    const struct roof_totals *totals = report->points.count ? &report->totals : &report->run;
    const char *time = "Unknown";
    if (roof_known(totals->time_ns))
        time = roof_document_text(document, "%s of", roof_format_duration(totals->time_ns).text);
    document->heading = roof_document_text(
        document, "%.80s%s%s GPU time in %.0f launch%s, %.20s ceilings", totals->device,
        *totals->device ? ": " : "", report->row_count ? time : "No", totals->launches,
        totals->launches == 1 ? "" : "es", totals->ceilings);
}

void roof_report_add_notes(struct roof_report *report)
{
    write_heading(report);
    note_steps(report);
    note_savings(report);
    note_hidden_point(report);
    note_wall_time(report);
    note_imbalance(report);
    note_lost(report);
    if (strcmp(report->totals.ceilings, "theoretical") == 0)
        roof_document_note(&report->document,
                           "Theoretical ceilings are out of reach; after `roof peaks`, roof's runs "
                           "use measured ones.");
    note_details(report);
}
