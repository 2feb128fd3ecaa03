/* One roofline point, and what follows from its counts. */
#ifndef ROOF_MODEL_ROW_H
#define ROOF_MODEL_ROW_H

#include <math.h>
#include <stdbool.h>

#include "roofline/model/ceilings.h"

#define ROOF_SCHEMA 1
#define ROOF_FLAG_GUESSED "guessed-roof"
#define ROOF_FLAG_FOOTPRINT "footprint"
#define ROOF_FLAG_TWIN_TIME "twin-time"

/* Below this share of its roof a kernel is bound by neither memory nor arithmetic. */
#define ROOF_LATENCY_PERCENT 30.0
/* From this share on it is at its roof. */
#define ROOF_NEAR_PERCENT 80.0
/* Above this share the counts, the time or the ceilings must be in doubt. */
#define ROOF_ABOVE_PERCENT 105.0
/* A launch under this is `short`: the launch itself sets such a time. */
#define ROOF_SHORT_NS 5e3

/* A column that ROOF_METRICS added. */
struct roof_metric_cell {
    const char *name;
    double value;
};

/* What an earlier report said about a line that stands for other rows. */
struct roof_stated_advice {
    const char *text, *part, *cautions, *command, *kernel;
};

/*
 * Each field up to `metrics` is the CSV column of the same name. A number that was not measured is
 * NaN, and a missing text is "". The row owns none of its strings.
 */
struct roof_row {
    double schema;
    const char *kernel, *symbol, *nvtx, *grid, *block;
    double launches, time_ns, total_time_ns;
    double flops, work[ROOF_WORK_KINDS];
    double dram_read_bytes, dram_write_bytes, bytes[ROOF_LEVELS];
    double intensity, gflops_per_s, dram_gb_per_s;
    double peak_gflops_per_s, roof_percent;
    const char *bound, *source, *flags;
    double sm_clock_mhz;
    const char *device, *device_uuid, *host;
    double pid, rank;
    double timed_launches;
    double useful_flops, useful_bytes;
    const char *ceilings; /* "measured" or "theoretical" */
    struct roof_ceilings peak;
    /* Of the whole run on this device, the same in each of its rows. */
    double run_wall_ns, run_kernel_ns, run_copy_ns, run_counting_ns;
    double footprint_bytes;
    const char *operation /* the column `operator` */, *shapes, *module, *phase, *line;
    double steady_launches, run_steps, run_step_ns;
    double registers, shared_bytes, occupancy_percent;
    const char *cause;
    /* The evidence for it. The first four and the last two need no counters. */
    double sm_count, local_bytes, possible_occupancy_percent, waves;
    double active_sm_percent, active_lanes;
    double issue_percent, fp64_percent, integer_percent, special_percent;
    double l1_percent, shared_percent, conflict_percent, l2_percent;
    double atomic_percent, shared_atomic_percent, local_percent;
    double sectors_per_load, sectors_per_store, excess_sectors_percent;
    double widest_load_bytes, widest_store_bytes;
    /* Only in a row that was read: the metrics that it has values for, up to a NULL name. */
    const struct roof_metric_cell *metrics;  /* or NULL */
    const struct roof_stated_advice *advice; /* NULL unless it is such a line */
    double modules;                          /* how many `module` stands for, if it has a star */
};

static inline bool roof_known(double value)
{
    return !isnan(value);
}

/* A row with nothing measured. */
struct roof_row roof_row_empty(void);

/*
 * Computes the sums, intensity, rates, peak_gflops_per_s, roof_percent and bound from the counts,
 * time_ns and the ceilings. A field whose inputs are unknown keeps the value that it has.
 * 0 FLOPs of some types are unknown FLOPs while others are uncounted, unless `flops` is given and
 * the row is not flagged partial.
 */
void roof_row_derive(struct roof_row *row);

/* The sum over the types that were counted; NaN if none was. */
double roof_row_known_flops(const struct roof_row *row);

/* Whether every type of work and the DRAM bytes are known. */
bool roof_row_complete(const struct roof_row *row);

/* Of that level's bandwidth. */
double roof_row_level_percent(const struct roof_row *row, enum roof_level level);

/* Also for a row that is far from its roof, and so has the bound `latency`. */
bool roof_row_has_compute_roof(const struct roof_row *row);

/* The type of work that takes longest at its ceiling, else the largest; -1 if there is none. */
int roof_row_main_work(const struct roof_row *row);

/* Whether a row that is being made needs ROOF_FLAG_GUESSED: a ceiling of its work is a guess. */
bool roof_row_roof_is_guessed(const struct roof_row *row);

bool roof_row_has_flag(const struct roof_row *row, const char *flag);

/* NaN if the row has no value for it. */
double roof_row_metric(const struct roof_row *row, const char *name);

#endif
