#include "roofline/analysis/advice.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/analysis/library.h"
#include "roofline/model/numbers.h"

#define NEAR_ROOF_PERCENT 80
/* As for the flag `short`: the launch itself sets such a time. */
#define SHORT_LAUNCH_NS 5e3
/* 128 lanes of fused multiply-adds at 2 GHz. Most multiprocessors do less. */
#define MULTIPROCESSOR_GFLOPS 512

__attribute__((format(printf, 1, 2))) static struct roof_advice say(const char *format, ...)
{
    struct roof_advice advice = {.needs_ncu = false};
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

static double level_percent(const struct roof_row *row, int level)
{
    return 100 * row->bytes[level] / row->time_ns / row->peak.gb_per_s[level];
}

/* Also for a row that is far from its roof, and so has the bound `latency`. */
static bool has_compute_roof(const struct roof_row *row)
{
    int level = roof_known(row->bytes[ROOF_DRAM]) ? ROOF_DRAM : ROOF_L2;
    return !(level_percent(row, level) >= 0.999 * row->roof_percent);
}

static const char *roof_name(const struct roof_row *row)
{
    if (!has_compute_roof(row))
        return roof_known(row->bytes[ROOF_DRAM]) ? "DRAM" : "L2";
    int kind = roof_row_main_work(row);
    return kind < 0 ? "compute" : roof_work_names[kind];
}

/* How many times faster the type is that could stand in for the row's; NaN if none is much so. */
static double gain_of(const struct roof_row *row, int kind, int faster_kind)
{
    double gain = row->peak.gflops_per_s[faster_kind] / row->peak.gflops_per_s[kind];
    bool applies = has_compute_roof(row) && roof_row_main_work(row) == kind;
    return applies && gain >= 1.5 && isfinite(gain) ? gain : NAN;
}

static bool uses_tensor_cores(const struct roof_row *row)
{
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (roof_work_is_tensor(kind) && row->work[kind] > 0)
            return true;
    }
    return false;
}

static struct roof_advice near_roof(const struct roof_row *row, enum roof_library_job job)
{
    if (!has_compute_roof(row))
        return say("Near the memory roof: only fewer bytes help, so fuse or use narrower types.");
    double gain = gain_of(row, ROOF_FP64, ROOF_FP32);
    if (roof_known(gain))
        return say("fp64 limits it: fp32 has %.0f times the rate, if it is exact enough.", gain);
    int kind = roof_row_main_work(row);
    int tensor_kind = kind == ROOF_FP16 ? ROOF_TENSOR_FP16 : ROOF_TENSOR_TF32;
    gain = gain_of(row, kind == ROOF_FP16 ? ROOF_FP16 : ROOF_FP32, tensor_kind);
    if (roof_known(gain) && job == ROOF_OWN_KERNEL && !uses_tensor_cores(row))
        return say("%s limits it: if it multiplies matrices, %s has %.0f times the rate.",
                   roof_work_names[kind], roof_work_names[tensor_kind], gain);
    return say("Near the %s roof: only less arithmetic or a narrower type helps.", roof_name(row));
}

static struct roof_advice short_launches(const struct roof_row *row)
{
    struct roof_short_text time = roof_format_duration(row->time_ns);
    if (!(row->launches > 1))
        return say("The launch takes only %s: if there are many like it, batch or fuse them.",
                   time.text);
    return say("%.0f launches take only %s each: batch or fuse them%s.", row->launches, time.text,
               roof_row_has_flag(row, "graph") ? "" : ", or capture a graph");
}

/* The row does not say how many multiprocessors there are, but its fp32 ceiling does, roughly. */
static bool has_small_grid(const struct roof_row *row)
{
    double blocks = block_count(row->grid);
    return blocks > 0 && 2 * blocks <= row->peak.gflops_per_s[ROOF_FP32] / MULTIPROCESSOR_GFLOPS;
}

/* What is known, where that is no cause. A library's caller may still have a way around it. */
static struct roof_advice open_case(const struct roof_row *row, enum roof_library_job job)
{
    char l2[48] = "";
    double l2_percent = level_percent(row, ROOF_L2);
    if (l2_percent > row->roof_percent + 1 && l2_percent < NEAR_ROOF_PERCENT)
        snprintf(l2, sizeof l2, " and %.0f%% of L2's bandwidth", l2_percent);
    const char *rest = "; the counts show no cause";
    if (job == ROOF_LIBRARY_COPY)
        rest = ", and only copies or casts: avoid that, or fuse it";
    else if (job == ROOF_LIBRARY_ELEMENTWISE && !has_compute_roof(row))
        rest = ", and is elementwise: fuse it with its neighbours";
    struct roof_advice advice = say("It reaches %.*f%% of the %s roof%s%s.", row->roof_percent < 1,
                                    row->roof_percent, roof_name(row), l2, rest);
    advice.needs_ncu = job == ROOF_OWN_KERNEL;
    return advice;
}

static struct roof_advice under_roof(const struct roof_row *row, enum roof_library_job job)
{
    double l2_percent = level_percent(row, ROOF_L2);
    if (l2_percent >= NEAR_ROOF_PERCENT && isfinite(l2_percent))
        return say("L2 runs at %.0f%% of its bandwidth: only fewer bytes through it help, so %s.",
                   l2_percent,
                   job == ROOF_OWN_KERNEL ? "coalesce or reuse data on chip"
                                          : "fuse or use narrower types");
    if (has_small_grid(row))
        return say("A grid of %.0f leaves much of the GPU idle: %s.", block_count(row->grid),
                   job == ROOF_OWN_KERNEL ? "use more blocks"
                                          : "batch calls, if there are several");
    if (roof_row_has_flag(row, "partial") && row->roof_percent < ROOF_LATENCY_PERCENT)
        return say("Some of its work was not counted, so it may be nearer its roof than shown.");
    return open_case(row, job);
}

static struct roof_advice above_roof(const struct roof_row *row)
{
    if (strcmp(row->bound, "memory") == 0 && roof_row_has_flag(row, ROOF_FLAG_FOOTPRINT))
        return say(
            "L2 already held much of its data, so it beats the DRAM roof: only fewer bytes help.");
    return say("Above its roof, so a count, the time or a ceiling is off: try `roof peaks`.");
}

struct roof_advice roof_advise(const struct roof_row *row)
{
    if (row->roof_percent > ROOF_ABOVE_PERCENT)
        return above_roof(row);
    bool is_near = row->roof_percent >= NEAR_ROOF_PERCENT,
         is_short = row->time_ns < SHORT_LAUNCH_NS;
    /* The name is the evidence here, so this needs no counts. */
    struct roof_alignment alignment = roof_library_alignment(row);
    if (alignment.has > 0 && alignment.has < alignment.needs && !is_near && !is_short)
        return say("The library fell back to an align%ld kernel: pad the matrices' dimensions to "
                   "a multiple of %ld.",
                   alignment.has, alignment.needs);
    if (!roof_known(row->roof_percent))
        return without_verdict(row);
    if (is_short && !is_near)
        return short_launches(row);
    enum roof_library_job job = roof_library_job_of(row->kernel);
    double gain = gain_of(row, ROOF_FP32, ROOF_TENSOR_TF32);
    if (job == ROOF_LIBRARY_PRODUCT && roof_known(gain) && !uses_tensor_cores(row) &&
        !roof_row_has_flag(row, "partial") && !has_small_grid(row))
        return say("This fp32 product uses no tensor cores: allow TF32, whose roof is %.0f times "
                   "as high, or use bf16.",
                   gain);
    return is_near ? near_roof(row, job) : under_roof(row, job);
}
