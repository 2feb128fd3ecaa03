#include "collector/output/steady.h"

#include "collector/base/settings.h"
#include "collector/thresholds.h"

static double steady_ns(const struct roof_row *csv)
{
    return fmax(csv->total_time_ns, 0) * csv->steady_launches / csv->launches;
}

/*
 * A model's step may follow long autotuning, and its sizes may change. A loop of a few kernels may
 * be one case of a benchmark or a sweep, so it must be nearly the whole run, and always the same.
 */
static bool is_steady_state(struct row *const *rows, size_t count, double steps)
{
    double all = 0, repeated = 0, in_every_step = 0;
    size_t kernels = 0;
    const struct kernel *last = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct roof_row *csv = &rows[i]->csv;
        all += fmax(csv->total_time_ns, 0);
        if (!(csv->steady_launches > 1))
            continue;
        repeated += steady_ns(csv);
        in_every_step += csv->steady_launches >= MOST_OF_RUN * steps ? csv->total_time_ns : 0;
        kernels += rows[i]->kernel != last;
        last = rows[i]->kernel;
    }
    return kernels >= KERNELS_OF_MODEL ? repeated > MODEL_SHARE_OF_RUN * all
                                       : in_every_step > MOST_OF_RUN * all;
}

/*
 * The host may run far ahead of the GPU, but no step is shorter than its kernels. If the GPU's wait
 * could be all roof's doing, the step's own time is not known.
 */
static double step_ns(struct row *const *rows, size_t count, struct steady_state loop)
{
    double all = 0, steady = 0;
    for (size_t i = 0; i < count; i++) {
        all += fmax(rows[i]->csv.total_time_ns, 0);
        steady += steady_ns(&rows[i]->csv);
    }
    double busy = steady * fmin(rows[0]->csv.run_kernel_ns / all, 1) / (double)loop.steps;
    double wait = loop.host_ns - busy;
    if (wait > NOTABLE_SHARE * loop.host_ns && wait < loop.watching_ns)
        return NAN;
    return round(busy > loop.host_ns ? busy : loop.host_ns);
}

/* Launches that make no row, or that are not in the log, would pass for idle time. */
static bool has_all_launches(struct row *const *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (rows[i]->flags & flag_bit(FLAG_UNSEEN))
            return false;
    }
    return !settings.options.kernels && !settings.options.exclude && !settings.options.nvtx;
}

void steady_fill(struct row *const *rows, size_t count, struct steady_state loop)
{
    bool found = loop.steps && has_all_launches(rows, count) &&
                 is_steady_state(rows, count, (double)loop.steps);
    double nanoseconds = found ? step_ns(rows, count, loop) : NAN;
    for (size_t i = 0; i < count; i++) {
        struct roof_row *csv = &rows[i]->csv;
        csv->steady_launches = found ? round(csv->steady_launches) : NAN;
        csv->run_steps = found ? (double)loop.steps : NAN;
        csv->run_step_ns = nanoseconds;
    }
}
