#include "collector/output/summary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/log.h"
#include "collector/base/settings.h"
#include "collector/output/file.h"
#include "roofline/model/names.h"
#include "roofline/model/numbers.h"

#define TOP_ROWS 8
#define NAME_WIDTH 30

static const struct {
    enum flag flag;
    const char *text;
} reasons[] = {
    {FLAG_NO_TWIN,
     "they have no twin, or one that can't follow all their memory; ROOF_VERBOSE=1 says why"},
    {FLAG_REFUSED, "counters were refused, as said above"},
    {FLAG_WAITS,
     "they may wait for other work, or ran beside such a kernel, and counting could hang them"},
    {FLAG_HOST_MEMORY,
     "they reach memory that a replay can't restore; more launches of them complete them"},
    {FLAG_SIDE_EFFECTS,
     "a replay would repeat their printf or malloc; more launches of them complete them"},
    {FLAG_NO_MEMORY, "too little memory was free for a replay or for the counters; more launches, "
                     "or more free memory, complete them"},
    {FLAG_BUSY, "another process or thread had the GPU; a longer run, or one process at a time, "
                "completes them"},
    {FLAG_BUDGET, NULL},
    {FLAG_CHANGED, "they took another time than the launches that were counted, and so may have "
                   "done other work; a longer run completes them"},
    {FLAG_UNSEEN, "their kernels are launched from the device, where roof can't see them"},
    {FLAG_RARE, "they ran too seldom; ROOF_MODE=replay or a longer run completes them"},
    {FLAG_UNCOUNTABLE, "CUPTI gave no counts for them; another ROOF_BACKEND or ROOF_CUPTI may"},
    {FLAG_NO_COUNTER, "this GPU lacks a counter"},
    {FLAG_GRAPH,
     "their CUDA graph can't be run node by node; a few launches outside the graph complete them"},
};

static double time_of(const struct row *row)
{
    return fmax(row->csv.total_time_ns, 0);
}

static void print_cell(FILE *out, int width, const char *format, double value)
{
    char text[32] = "-";
    if (roof_known(value))
        snprintf(text, sizeof text, format, value);
    fprintf(out, " %*s", width, text);
}

static void print_table(FILE *out, const struct rows *rows, double total_ns)
{
    size_t count = rows->count < TOP_ROWS ? rows->count : TOP_ROWS;
    const char *names[TOP_ROWS];
    for (size_t i = 0; i < count; i++)
        names[i] = rows->at[i]->csv.kernel;
    char **short_names = roof_names_shorten(names, count, NAME_WIDTH);
    if (!short_names)
        return;
    fprintf(out, "  %6s %8s %9s %8s %7s %7s %5s %-7s  %s\n", "share", "launches", "each", "GFLOP/s",
            "GB/s", "FLOP/B", "roof", "bound", "kernel");
    for (size_t i = 0; i < count; i++) {
        const struct roof_row *row = &rows->at[i]->csv;
        fputc(' ', out);
        print_cell(out, 6, "%.1f%%", 100 * row->total_time_ns / total_ns);
        print_cell(out, 8, "%.0f", row->launches);
        fprintf(out, " %9s", roof_format_duration(row->time_ns).text);
        print_cell(out, 8, "%.0f", row->gflops_per_s);
        print_cell(out, 7, "%.0f", row->dram_gb_per_s);
        print_cell(out, 7, row->intensity < 100 ? "%.3g" : "%.0f", row->intensity);
        print_cell(out, 5, "%.0f%%", row->roof_percent);
        fprintf(out, " %-7s  %s\n", *row->bound ? row->bound : "-", short_names[i]);
    }
    roof_names_free(short_names, count);
}

static const char *budget_advice(const struct rows *rows)
{
    return rows->out_of_budget
               ? "the time for counting ran out; a higher ROOF_COUNTING_BUDGET completes them"
               : "the time for replays ran out; a higher ROOF_REPLAY_BUDGET completes them";
}

/* Each incomplete row is listed under its first reason. */
static void print_reasons(FILE *out, const struct rows *rows, double total_ns)
{
    unsigned earlier = 0;
    for (size_t reason = 0; reason < sizeof reasons / sizeof *reasons; reason++) {
        size_t count = 0;
        double time_ns = 0;
        for (size_t i = 0; i < rows->count; i++) {
            const struct row *row = rows->at[i];
            if (!roof_row_complete(&row->csv) && row->flags & flag_bit(reasons[reason].flag) &&
                !(row->flags & earlier)) {
                count++;
                time_ns += time_of(row);
            }
        }
        earlier |= flag_bit(reasons[reason].flag);
        if (count)
            fprintf(out, "roof: %zu incomplete %s (%.1f%% of GPU time): %s\n", count,
                    count == 1 ? "row" : "rows", total_ns > 0 ? 100 * time_ns / total_ns : 0,
                    reasons[reason].text ? reasons[reason].text : budget_advice(rows));
    }
}

static void print_rows(FILE *out, const struct rows *rows)
{
    double total_ns = 0, complete_ns = 0;
    unsigned flags = 0;
    for (size_t i = 0; i < rows->count; i++) {
        flags |= rows->at[i]->flags;
        total_ns += time_of(rows->at[i]);
        complete_ns += roof_row_complete(&rows->at[i]->csv) ? time_of(rows->at[i]) : 0;
    }
    const struct roof_row *first = &rows->at[0]->csv;
    fprintf(out, "roof: %zu %s on %s, against its %s ceilings\n", rows->count,
            rows->count == 1 ? "row" : "rows", first->device, first->ceilings);
    print_table(out, rows, total_ns);
    if (settings.options.mode == ROOF_MODE_TIME) {
        fputs("roof: times only; ROOF_MODE=auto adds the counts\n", out);
        return;
    }
    if (total_ns > 0)
        fprintf(out, "roof: complete counts for %.1f%% of GPU time\n",
                floor(1000 * complete_ns / total_ns + 1e-6) / 10);
    if (flags & flag_bit(FLAG_FOOTPRINT))
        fputs("roof: in rows flagged `footprint`, bytes are the distinct ones that a kernel "
              "touched, and not DRAM traffic\n",
              out);
    print_reasons(out, rows, total_ns);
}

void summary_print(const struct rows *rows)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return;
    locale_t previous = uselocale(roof_c_locale());
    if (rows->count)
        print_rows(out, rows);
    else
        fputs("roof: no launch passed the filters\n", out);
    file_describe(out);
    uselocale(previous);
    if (fclose(out) == 0)
        log_text(text);
    free(text);
}
