#include "roofline/read/sums.h"

#include <string.h>

const char *const roof_merged_names[] = {"", "ranges", "processes", "ranges processes"};

#define AT(field) offsetof(struct roof_sums, field)
const struct roof_sum_column roof_sum_columns[] = {
    {"saving_ns", AT(saving_ns)},           {"uncounted_ns", AT(uncounted_ns)},
    {"unseen_ns", AT(unseen_ns)},           {"total_flops", AT(flops)},
    {"total_dram_bytes", AT(dram_bytes)},   {"executed_flops", AT(executed_flops)},
    {"executed_bytes", AT(executed_bytes)}, {"step_time_ns", AT(step_time_ns)},
    {"step_saving_ns", AT(step_saving_ns)}, {"step_flops", AT(step_flops)},
};

double roof_row_saving_ns(const struct roof_row *row)
{
    if (!roof_known(row->roof_percent))
        return NAN;
    return row->total_time_ns * fmax(0, 1 - row->roof_percent / 100);
}

struct roof_sums roof_sums_none(void)
{
    return (struct roof_sums){NAN, NAN, NAN, 0, 0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, 0};
}

struct roof_sums roof_sums_of_row(const struct roof_row *row)
{
    struct roof_sums sums = roof_sums_none();
    sums.flops = row->flops * row->launches;
    sums.dram_bytes = row->bytes[ROOF_DRAM] * row->launches;
    sums.saving_ns = roof_row_saving_ns(row);
    bool partial = roof_row_has_flag(row, "partial");
    if (partial || !roof_known(sums.flops + sums.dram_bytes))
        roof_add_known(&sums.uncounted_ns, row->total_time_ns);
    if (roof_row_has_flag(row, "unseen"))
        roof_add_known(&sums.unseen_ns, row->total_time_ns);

    double in_step =
        row->run_steps > 0 ? fmin(row->steady_launches / row->launches, 1) / row->run_steps : NAN;
    if (roof_known(row->steady_launches)) {
        sums.step_time_ns = in_step * row->total_time_ns;
        sums.step_saving_ns = in_step * sums.saving_ns;
        sums.step_flops = in_step * sums.flops;
    }

    sums.useful_flops = row->useful_flops * row->launches;
    sums.useful_bytes = row->useful_bytes * row->launches;
    /* A declared row's counts are the useful work itself. */
    if (roof_known(sums.useful_flops) && !partial && strcmp(row->source, "declared") != 0)
        sums.executed_flops = sums.flops;
    if (roof_known(sums.useful_bytes) && strcmp(row->source, "declared") != 0)
        sums.executed_bytes = sums.dram_bytes;
    return sums;
}

static void add_useful(double *useful, double *executed, double more_useful, double more_executed)
{
    if (roof_known(more_useful))
        *executed = (roof_known(*useful) ? *executed : 0) + more_executed;
    roof_add_known(useful, more_useful);
}

void roof_sums_add(struct roof_sums *sums, const struct roof_sums *more)
{
    roof_add_known(&sums->flops, more->flops);
    roof_add_known(&sums->dram_bytes, more->dram_bytes);
    roof_add_known(&sums->saving_ns, more->saving_ns);
    roof_add_known(&sums->uncounted_ns, more->uncounted_ns);
    roof_add_known(&sums->unseen_ns, more->unseen_ns);
    roof_add_known(&sums->step_time_ns, more->step_time_ns);
    roof_add_known(&sums->step_saving_ns, more->step_saving_ns);
    roof_add_known(&sums->step_flops, more->step_flops);
    add_useful(&sums->useful_flops, &sums->executed_flops, more->useful_flops,
               more->executed_flops);
    add_useful(&sums->useful_bytes, &sums->executed_bytes, more->useful_bytes,
               more->executed_bytes);
    sums->merged |= more->merged;
}
