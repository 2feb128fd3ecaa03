#include "roofline/model/cause.h"

#include <stdlib.h>
#include <string.h>

#include "roofline/model/library.h"

/* A unit that works for this share of the time sets the pace. Few ever reach 90 %. */
#define BUSY_PERCENT 60
/* The same where L1's load is not known, so that the unit may only be keeping up with L1. */
#define SURELY_BUSY_PERCENT 70
/* A waste is named if it is this share of the work of the unit that sets the pace. */
#define WASTE_PERCENT 40
/* Those of shared memory are measured as time, and so are sure to be won. */
#define WASTED_TIME_PERCENT 25
/* Of the instructions. */
#define LOCAL_PERCENT 10
/* The multiprocessors are unevenly used if the mean one works for no more than this. */
#define UNEVEN_PERCENT 70
/* So few warps can't hide the memory's latency. */
#define FEW_WARPS_PERCENT 30
/* 128 lanes of fused multiply-adds at 2 GHz. Most multiprocessors do less. */
#define MULTIPROCESSOR_GFLOPS 512

const char *roof_cause_name(enum roof_finding finding)
{
    static const char *const names[ROOF_FINDINGS] = {
        [ROOF_FOUND_NOTHING] = "",
        [ROOF_FOUND_ROOF] = "at-roof",
        [ROOF_FOUND_SHORT_LAUNCH] = "launch",
        [ROOF_FOUND_MISALIGNMENT] = "misaligned",
        [ROOF_FOUND_NO_TENSOR_CORES] = "no-tensor-cores",
        [ROOF_FOUND_FEW_BLOCKS] = "small-grid",
        [ROOF_FOUND_FEW_THREADS] = "small-grid",
        [ROOF_FOUND_LAST_WAVE] = "tail",
        [ROOF_FOUND_UNEVEN_BLOCKS] = "tail",
        [ROOF_FOUND_FEW_WARPS] = "occupancy",
        [ROOF_FOUND_SCATTERED_LOADS] = "uncoalesced",
        [ROOF_FOUND_SCATTERED_STORES] = "uncoalesced",
        [ROOF_FOUND_BANK_CONFLICTS] = "bank-conflicts",
        [ROOF_FOUND_GLOBAL_ATOMICS] = "atomics",
        [ROOF_FOUND_SHARED_ATOMICS] = "atomics",
        [ROOF_FOUND_LOCAL_MEMORY] = "local-memory",
        [ROOF_FOUND_L1] = "l1",
        [ROOF_FOUND_L2] = "l2",
        [ROOF_FOUND_DIVERGENCE] = "divergence",
        [ROOF_FOUND_FP64] = "fp64",
        [ROOF_FOUND_CONVERSIONS] = "fp64",
        [ROOF_FOUND_ISSUE] = "instructions",
        [ROOF_FOUND_INTEGERS] = "instructions",
        [ROOF_FOUND_SPECIAL_FUNCTIONS] = "instructions",
    };
    return names[finding];
}

static double product_of(const char *size)
{
    double product = 1;
    char *end;
    do {
        product *= (double)strtoul(size, &end, 10);
        size = end + 1;
    } while (*end == 'x');
    return product > 0 ? product : NAN;
}

double roof_row_blocks(const struct roof_row *row)
{
    return product_of(row->grid);
}

double roof_row_block_threads(const struct roof_row *row)
{
    return product_of(row->block);
}

double roof_row_l2_busy_percent(const struct roof_row *row)
{
    double of_bandwidth = roof_row_level_percent(row, ROOF_L2);
    return fmax(row->l2_percent, isfinite(of_bandwidth) ? of_bandwidth : NAN);
}

double roof_row_load_fill(const struct roof_row *row)
{
    return 32 * row->widest_load_bytes / row->sectors_per_load;
}

double roof_row_store_fill(const struct roof_row *row)
{
    return 32 * row->widest_store_bytes / row->sectors_per_store;
}

double roof_row_gain_of_type(const struct roof_row *row, enum roof_work kind, enum roof_work faster)
{
    double gain = row->peak.gflops_per_s[faster] / row->peak.gflops_per_s[kind];
    bool applies = roof_row_has_compute_roof(row) && roof_row_main_work(row) == (int)kind;
    return applies && gain >= 1.5 && isfinite(gain) ? gain : NAN;
}

bool roof_row_uses_tensor_cores(const struct roof_row *row)
{
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (roof_work_is_tensor(kind) && row->work[kind] > 0)
            return true;
    }
    return false;
}

/* Where a file lacks the number of multiprocessors, its fp32 ceiling gives it roughly. */
static bool has_few_blocks(const struct roof_row *row)
{
    double multiprocessors = roof_known(row->sm_count)
                                 ? row->sm_count
                                 : row->peak.gflops_per_s[ROOF_FP32] / MULTIPROCESSOR_GFLOPS;
    return 2 * roof_row_blocks(row) <= multiprocessors;
}

/* Each SM takes whole blocks, so the busiest has their mean number, rounded up. */
static double active_percent_of_equal_blocks(const struct roof_row *row)
{
    double blocks = roof_row_blocks(row) / row->sm_count;
    return 100 * blocks / ceil(blocks);
}

double roof_row_active_sm_percent(const struct roof_row *row)
{
    return roof_known(row->active_sm_percent) ? row->active_sm_percent
                                              : active_percent_of_equal_blocks(row);
}

static enum roof_finding scattered_accesses(const struct roof_row *row)
{
    if (!(row->excess_sectors_percent >= WASTE_PERCENT))
        return ROOF_FOUND_NOTHING;
    return roof_row_store_fill(row) < fmin(roof_row_load_fill(row), 32)
               ? ROOF_FOUND_SCATTERED_STORES
               : ROOF_FOUND_SCATTERED_LOADS;
}

static enum roof_finding needless_traffic(const struct roof_row *row)
{
    return row->local_percent >= LOCAL_PERCENT ? ROOF_FOUND_LOCAL_MEMORY : scattered_accesses(row);
}

static enum roof_finding either(enum roof_finding first, enum roof_finding second)
{
    return first != ROOF_FOUND_NOTHING ? first : second;
}

static enum roof_finding at_roof(const struct roof_row *row)
{
    if (roof_known(roof_row_gain_of_type(row, ROOF_FP64, ROOF_FP32)))
        return ROOF_FOUND_FP64;
    /* Scattered accesses cost DRAM nothing if the caches put the rest of each sector to use. */
    double used_bytes = row->bytes[ROOF_L1] * (1 - row->excess_sectors_percent / 100);
    if (used_bytes <= row->bytes[ROOF_DRAM] * (1 - WASTE_PERCENT / 100.0))
        return either(scattered_accesses(row), ROOF_FOUND_ROOF);
    return row->roof_percent > ROOF_ABOVE_PERCENT ? ROOF_FOUND_NOTHING : ROOF_FOUND_ROOF;
}

static enum roof_finding in_l1(const struct roof_row *row)
{
    double waste = row->l1_percent * WASTED_TIME_PERCENT / 100;
    if (row->shared_atomic_percent >= waste)
        return ROOF_FOUND_SHARED_ATOMICS;
    if (row->conflict_percent >= waste)
        return ROOF_FOUND_BANK_CONFLICTS;
    /* Without the figures that would show a waste, a busy L1 may be only its symptom. */
    if (!roof_known(row->conflict_percent + row->excess_sectors_percent))
        return ROOF_FOUND_NOTHING;
    return 2 * row->shared_percent > row->l1_percent ? ROOF_FOUND_L1
                                                     : either(needless_traffic(row), ROOF_FOUND_L1);
}

/*
 * Doubles bring further instructions with them, which can outnumber their own. FLOPs bound the load
 * of their pipe where it is not known: it is their share of the peak if all are multiply-adds, and
 * twice that if none is.
 */
static enum roof_finding in_issue(const struct roof_row *row)
{
    double waste = row->issue_percent * WASTE_PERCENT / 100;
    double of_peak = 100 * row->work[ROOF_FP64] / row->time_ns / row->peak.gflops_per_s[ROOF_FP64];
    if (fmax(row->fp64_percent, of_peak) >= waste)
        return row->special_percent > row->fp64_percent ? ROOF_FOUND_CONVERSIONS : ROOF_FOUND_FP64;
    return !roof_known(row->fp64_percent) && 2 * of_peak >= waste ? ROOF_FOUND_NOTHING
                                                                  : ROOF_FOUND_ISSUE;
}

static bool is_divergent(const struct roof_row *row)
{
    return row->active_lanes <= 32 * (1 - WASTE_PERCENT / 100.0);
}

static enum roof_finding of_busiest_unit(const struct roof_row *row)
{
    bool converts = row->work[ROOF_FP64] > 0;
    const struct unit {
        double percent;
        enum roof_finding finding;
        bool takes_warps; /* as long for one active lane as for all */
    } units[] = {
        {row->atomic_percent, ROOF_FOUND_GLOBAL_ATOMICS, false},
        {roof_row_l2_busy_percent(row), either(needless_traffic(row), ROOF_FOUND_L2), false},
        {row->l1_percent, in_l1(row), false},
        {row->fp64_percent, ROOF_FOUND_FP64, true},
        {row->special_percent, converts ? ROOF_FOUND_CONVERSIONS : ROOF_FOUND_SPECIAL_FUNCTIONS,
         true},
        {row->integer_percent, ROOF_FOUND_INTEGERS, true},
        {row->issue_percent, in_issue(row), true},
    };
    /* A unit that is less busy than that of the roof only keeps up with it. */
    double least = roof_known(row->l1_percent) ? BUSY_PERCENT : SURELY_BUSY_PERCENT;
    struct unit busiest = {fmax(least, row->roof_percent), ROOF_FOUND_NOTHING, false};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        busiest = units[i].percent > busiest.percent ? units[i] : busiest;
    return busiest.takes_warps && is_divergent(row) ? ROOF_FOUND_DIVERGENCE : busiest.finding;
}

/*
 * Scattered accesses queue up before they fill a cache, and so do atomics on one address. Local
 * memory is slow at any rate.
 */
static enum roof_finding of_waiting_for_memory(const struct roof_row *row)
{
    double caches = fmax(row->l1_percent, roof_row_l2_busy_percent(row));
    double loaded = fmax(ROOF_LATENCY_PERCENT, row->issue_percent);
    if (row->atomic_percent >= fmax(fmax(loaded, caches), row->roof_percent))
        return ROOF_FOUND_GLOBAL_ATOMICS;
    return caches >= loaded || row->local_percent >= LOCAL_PERCENT ? needless_traffic(row)
                                                                   : ROOF_FOUND_NOTHING;
}

static enum roof_finding of_idle_sms(const struct roof_row *row)
{
    if (has_few_blocks(row))
        return ROOF_FOUND_FEW_BLOCKS;
    if (!(roof_row_active_sm_percent(row) <= UNEVEN_PERCENT))
        return ROOF_FOUND_NOTHING;
    return active_percent_of_equal_blocks(row) <= UNEVEN_PERCENT ? ROOF_FOUND_LAST_WAVE
                                                                 : ROOF_FOUND_UNEVEN_BLOCKS;
}

/*
 * Kernels for the tensor cores are made to run with few warps. More threads help only if they would
 * fit, and more room only if there are threads to fill it.
 */
static enum roof_finding of_few_warps(const struct roof_row *row)
{
    if (roof_row_uses_tensor_cores(row) ||
        !(fmin(row->waves, 1) * row->possible_occupancy_percent <= FEW_WARPS_PERCENT))
        return ROOF_FOUND_NOTHING;
    if (2 * row->waves <= 1)
        return ROOF_FOUND_FEW_THREADS;
    return row->waves < 1 ? ROOF_FOUND_NOTHING : ROOF_FOUND_FEW_WARPS;
}

static bool could_use_tensor_cores(const struct roof_row *row)
{
    return roof_library_job_of(row->kernel) == ROOF_LIBRARY_PRODUCT &&
           roof_known(roof_row_gain_of_type(row, ROOF_FP32, ROOF_TENSOR_TF32)) &&
           !roof_row_uses_tensor_cores(row) && !roof_row_has_flag(row, "partial") &&
           !has_few_blocks(row);
}

enum roof_finding roof_finding_of(const struct roof_row *row)
{
    bool is_near = row->roof_percent >= ROOF_NEAR_PERCENT;
    bool is_short = row->time_ns < ROOF_SHORT_NS;
    /* The name is the evidence here, so this needs no counts. */
    struct roof_alignment alignment = roof_library_alignment(row);
    if (alignment.has > 0 && alignment.has < alignment.needs && !is_near && !is_short)
        return ROOF_FOUND_MISALIGNMENT;
    if (!roof_known(row->roof_percent))
        return ROOF_FOUND_NOTHING;
    if (is_short && !is_near)
        return ROOF_FOUND_SHORT_LAUNCH;
    if (could_use_tensor_cores(row))
        return ROOF_FOUND_NO_TENSOR_CORES;
    if (is_near)
        return at_roof(row);
    return either(either(of_idle_sms(row), of_busiest_unit(row)),
                  either(of_waiting_for_memory(row), of_few_warps(row)));
}
