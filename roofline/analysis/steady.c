#include "roofline/analysis/steady.h"

#include <stdio.h>
#include <string.h>

#include "roofline/analysis/group.h"
#include "roofline/analysis/processes.h"
#include "roofline/model/numbers.h"
#include "roofline/support/memory.h"

#define TELLING_SHARE 0.05

/* Sums over the processes that have steps. Those from `timed` on are over the ones with a time. */
struct tally {
    double processes, steps, kernel_ns, busy_ns, steady_ns, uncounted_ns, all_ns;
    double work[ROOF_WORK_KINDS], least_ns[ROOF_WORK_KINDS];
    double timed, step_ns, timed_busy_ns, copy_ns, flops;
};

static void add_work(struct tally *tally, const struct roof_row *row)
{
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        double work = row->work[kind] * row->steady_launches;
        if (kind != ROOF_TENSOR_INT8 && work > 0) {
            tally->work[kind] += work;
            tally->least_ns[kind] += work / row->peak.gflops_per_s[kind];
        }
    }
}

static void add_process(struct tally *tally, const struct roof_table *table,
                        const struct roof_row *const *rows, size_t count)
{
    const struct roof_row *run = rows[0];
    double all_ns = 0, kernel_ns = 0, flops = NAN;
    for (size_t i = 0; i < count; i++) {
        struct roof_sums sums = roof_table_sums(table, rows[i]);
        all_ns += fmax(rows[i]->total_time_ns, 0);
        if (!roof_row_is_steady(rows[i]))
            continue;
        kernel_ns += fmax(sums.step_time_ns, 0);
        roof_add_known(&flops, sums.step_flops);
        tally->uncounted_ns +=
            fmax(sums.step_time_ns * sums.uncounted_ns / rows[i]->total_time_ns, 0);
        add_work(tally, rows[i]);
    }
    double busy_ns = kernel_ns * fmin(run->run_kernel_ns / all_ns, 1);
    tally->processes++;
    tally->steps += run->run_steps;
    tally->all_ns += all_ns;
    tally->kernel_ns += kernel_ns;
    tally->busy_ns += busy_ns;
    tally->steady_ns += kernel_ns * run->run_steps;
    if (!(run->run_step_ns > 0))
        return;
    tally->timed++;
    tally->step_ns += run->run_step_ns;
    tally->timed_busy_ns += fmin(busy_ns, run->run_step_ns);
    tally->copy_ns += fmax(run->run_copy_ns / run->run_steps, 0);
    roof_add_known(&tally->flops, flops);
}

static struct tally tally_of(const struct roof_table *table)
{
    struct tally tally = {.flops = NAN};
    const struct roof_row **rows = roof_array(table->count, sizeof(const struct roof_row *));
    size_t count = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (table->rows[i].run_steps > 0 && roof_known(table->rows[i].steady_launches))
            rows[count++] = &table->rows[i];
    }
    qsort(rows, count, sizeof(const struct roof_row *), roof_processes_compare);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && roof_processes_order(rows[first], rows[end]) == 0)
            end++;
        add_process(&tally, table, rows + first, end - first);
    }
    free(rows);
    return tally;
}

struct roof_steady roof_steady_of(const struct roof_table *table)
{
    struct tally tally = tally_of(table);
    double all_ns = 0;
    unsigned merged = 0;
    for (size_t i = 0; i < table->count; i++)
        all_ns += fmax(table->rows[i].total_time_ns, 0);
    for (size_t i = 0; i < table->stated_count; i++)
        merged |= table->stated[i].sums.merged;
    if (!(tally.kernel_ns > 0 && 2 * tally.all_ns > all_ns) || merged & ROOF_MERGED_PROCESSES)
        return (struct roof_steady){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, 0, false, NAN, NAN};
    int kind = 0;
    for (int other = 1; other < ROOF_WORK_KINDS; other++)
        kind = tally.work[other] > tally.work[kind] ? other : kind;
    double rate = tally.flops / tally.step_ns;
    return (struct roof_steady){
        .steps = round(tally.steps / tally.processes),
        .processes = tally.processes,
        .step_ns = tally.step_ns / tally.timed,
        .busy_ns = tally.busy_ns / tally.processes,
        .copy_ns = tally.copy_ns / tally.timed,
        .busy_percent = 100 * tally.timed_busy_ns / tally.step_ns,
        .gflops_per_s = rate,
        .peak_percent = rate == 0 ? 0 : 100 * rate * tally.least_ns[kind] / tally.work[kind],
        .kind = kind,
        .is_partial = tally.uncounted_ns > TELLING_SHARE * tally.kernel_ns,
        .kernel_ns = tally.kernel_ns,
        .outside_ns = fmax(all_ns - tally.steady_ns, 0),
    };
}

void roof_steady_forget(struct roof_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        struct roof_row *row = &table->rows[i];
        row->steady_launches = row->run_steps = row->run_step_ns = NAN;
    }
}

void roof_steady_keep(struct roof_table *table)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        struct roof_row row = table->rows[i];
        if (!roof_row_is_steady(&row))
            continue;
        row.total_time_ns *= row.steady_launches / row.launches;
        row.launches = row.steady_launches;
        table->rows[kept++] = row;
    }
    table->count = kept;
    table->stated_count = 0;
}

static void write_rate(FILE *out, const struct roof_steady *steady)
{
    fprintf(out, " It achieves %s%s", steady->is_partial ? "at least " : "",
            roof_format_si(1e9 * steady->gflops_per_s, "FLOP/s").text);
    if (!roof_known(steady->peak_percent)) {
        fputc('.', out);
        return;
    }
    const char *name = roof_work_names[steady->kind], *bar = strchr(name, '_');
    fprintf(out,
            ", %.*f%% of the %s%s peak. MFU is lower where work is padded or recomputed, since it "
            "counts only the FLOPs that the model needs.",
            steady->peak_percent < 9.95, steady->peak_percent, bar ? "tensor " : "",
            bar ? bar + 1 : name);
}

char *roof_steady_text(const struct roof_steady *steady)
{
    char *text;
    size_t size;
    FILE *out = roof_allocated(open_memstream(&text, &size));
    if (roof_known(steady->step_ns))
        fprintf(out, "A step takes %s, and the GPU is busy for %.*f%% of it",
                roof_format_duration(steady->step_ns).text, steady->busy_percent < 9.95,
                steady->busy_percent);
    else
        fprintf(out, "A step keeps the GPU busy for %s",
                roof_format_duration(steady->busy_ns).text);
    if (steady->processes > 1)
        fprintf(out, ", in the mean of %.0f processes", steady->processes);
    fputc('.', out);
    if (!roof_known(steady->step_ns))
        fputs(" Counting slowed these steps, so their whole time needs a longer run.", out);
    if (steady->gflops_per_s > 0)
        write_rate(out, steady);
    return roof_allocated(fclose(out) == 0 ? text : NULL);
}
