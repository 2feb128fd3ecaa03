#include "roofline/analysis/advice.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/model/numbers.h"

#define NEAR_ROOF_PERCENT 80
#define BUSY_CACHE_PERCENT 60
#define SHORT_LAUNCH_NS 10e3
/* Fewer than any current data-centre GPU has multiprocessors. */
#define FEW_BLOCKS 40

__attribute__((format(printf, 1, 2))) static struct roof_advice say(const char *format, ...)
{
    struct roof_advice advice;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(advice.text, sizeof advice.text, format, arguments);
    va_end(arguments);
    return advice;
}

static struct roof_advice without_verdict(const struct roof_row *row)
{
    static const char *const reasons[][2] = {
        {"unseen", "roof can't see the kernels of this time, as in a graph's while node: launch "
                   "them directly."},
        {"waits", "It waits for other kernels or GPUs, so it is only timed: look at those."},
        {"no-twin", "No twin could count all of it, so it needs counters: see `roof doctor`."},
        {"refused", "Counters were refused, and no twin counted it: `roof doctor` says why."},
        {"busy", "Another process held the counters: run it alone on the GPU."},
        {"host-memory", "It uses host memory, which a replay can't restore: launch it more often."},
        {"side-effects", "A replay could repeat its printf or malloc: launch it more often."},
        {"no-memory",
         "Too little memory was free to count it: free some, or launch it more often."},
        {"changed",
         "Its work may have changed after it was counted: a longer run counts it again."},
        {"uncountable", "CUPTI gave no counts for it: try another --backend or --cupti."},
        {"budget", "The counting budget ran out: raise --counting-budget or --replay-budget."},
        {"rare", "It ran too seldom to be counted in place: try --mode replay."},
        {"no-counter", "This GPU lacks a counter that its roof needs."},
    };
    for (size_t i = 0; !roof_row_complete(row) && i < sizeof reasons / sizeof *reasons; i++) {
        if (roof_row_has_flag(row, reasons[i][0]))
            return say("%s", reasons[i][1]);
    }
    if (!(row->time_ns > 0))
        return say("It has no time, so it has no place under a roof.");
    if (roof_known(row->flops) && roof_known(row->bytes[ROOF_DRAM]))
        return say("The file has no ceiling for this work, so its distance is unknown.");
    if (roof_known(row->flops) || roof_known(row->bytes[ROOF_DRAM]))
        return say("Its %s were not counted.", roof_known(row->flops) ? "DRAM bytes" : "FLOPs");
    return say("It was only timed.");
}

/* 0 where the grid is unknown. */
static double block_count(const char *grid)
{
    double blocks = 1;
    char *end;
    do {
        blocks *= (double)strtoul(grid, &end, 10);
        grid = end + 1;
    } while (*end == 'x');
    return blocks;
}

static struct roof_advice far_from_roof(const struct roof_row *row)
{
    double blocks = block_count(row->grid);
    if (row->time_ns < SHORT_LAUNCH_NS)
        return say("A launch takes only %s: fuse it with its neighbours, or batch the work.",
                   roof_format_duration(row->time_ns).text);
    if (blocks > 0 && blocks < FEW_BLOCKS)
        return say("A grid of %.0f leaves most of the GPU idle: use more blocks.", blocks);
    if (roof_row_has_flag(row, "cached"))
        return say("Its data stays in L2, so the DRAM roof is not its limit: check occupancy.");
    if (row->flops == 0 && !(row->work[ROOF_TENSOR_INT8] > 0))
        return say("No FLOPs and little traffic: look at integer work, atomics and stalls.");
    return say("Far from both roofs: look at occupancy, stalls and divergence.");
}

static struct roof_advice bound_by_memory(const struct roof_row *row)
{
    double l2_ratio = row->bytes[ROOF_L2] / row->bytes[ROOF_DRAM];
    if (row->roof_percent >= NEAR_ROOF_PERCENT)
        return say("Near the memory roof: only fewer bytes help, so fuse or use narrower types.");
    if (l2_ratio > 3 && isfinite(l2_ratio))
        return say("L2 moves %.0f times the DRAM bytes: coalesce, or reuse data on chip.",
                   l2_ratio);
    return say("Bandwidth is left over: use wider loads, and keep more of them in flight.");
}

static struct roof_advice bound_by_compute(const struct roof_row *row)
{
    int kind = roof_row_main_work(row);
    if (kind >= 0 && !roof_work_is_tensor(kind)) {
        static const int faster_kinds[] = {[ROOF_FP64] = ROOF_FP32,
                                           [ROOF_FP32] = ROOF_TENSOR_TF32,
                                           [ROOF_FP16] = ROOF_TENSOR_FP16};
        double gain = row->peak.gflops_per_s[faster_kinds[kind]] / row->peak.gflops_per_s[kind];
        if (gain >= 1.5 && kind == ROOF_FP64)
            return say("fp64 limits it: fp32 has %.0f times the rate, if it is exact enough.",
                       gain);
        if (gain >= 1.5)
            return say("%s limits it: if it multiplies matrices, %s has %.0f times the rate.",
                       roof_work_names[kind], roof_work_names[faster_kinds[kind]], gain);
    }
    const char *name = kind < 0 ? "compute" : roof_work_names[kind];
    if (row->roof_percent >= NEAR_ROOF_PERCENT)
        return say("Near the %s roof: only less arithmetic or a narrower type helps.", name);
    if (roof_work_is_tensor(kind))
        return say("The tensor cores idle in part: try larger sizes that fill whole tiles.");
    return say("Below the %s roof: use fused multiply-adds and independent chains.", name);
}

struct roof_advice roof_advise(const struct roof_row *row)
{
    if (!roof_known(row->roof_percent))
        return without_verdict(row);
    if (row->roof_percent > ROOF_ABOVE_PERCENT && strcmp(row->bound, "memory") == 0 &&
        roof_row_has_flag(row, ROOF_FLAG_FOOTPRINT))
        return say(
            "L2 already held much of its data, so it beats the DRAM roof: only fewer bytes help.");
    if (row->roof_percent > ROOF_ABOVE_PERCENT)
        return say("Above its roof, so a count, the time or a ceiling is off: try `roof peaks`.");
    if (roof_row_has_flag(row, "partial") && row->roof_percent < ROOF_LATENCY_PERCENT)
        return say("Some of its work was not counted, so it may be nearer its roof than shown.");
    double l2_percent = 100 * row->bytes[ROOF_L2] / row->time_ns / row->peak.gb_per_s[ROOF_L2];
    if (l2_percent >= BUSY_CACHE_PERCENT && l2_percent > row->roof_percent &&
        row->roof_percent < NEAR_ROOF_PERCENT && isfinite(l2_percent))
        return say("L2 runs at %.0f%% of its bandwidth: reuse data in shared memory or registers.",
                   l2_percent);
    if (strcmp(row->bound, "memory") == 0)
        return bound_by_memory(row);
    return strcmp(row->bound, "compute") == 0 ? bound_by_compute(row) : far_from_roof(row);
}
