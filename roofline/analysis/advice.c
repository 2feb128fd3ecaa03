#include "roofline/analysis/advice.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "roofline/analysis/cures.h"
#include "roofline/model/library.h"

#define say roof_advice_say

struct roof_advice roof_advice_say(const char *format, ...)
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

static const char *roof_name(const struct roof_row *row)
{
    if (!roof_row_has_compute_roof(row))
        return roof_known(row->bytes[ROOF_DRAM]) ? "DRAM" : "L2";
    int kind = roof_row_main_work(row);
    return kind < 0 ? "compute" : roof_work_names[kind];
}

static struct roof_advice near_roof(const struct roof_row *row, enum roof_library_job job)
{
    if (!roof_row_has_compute_roof(row))
        return say("Near the memory roof: only fewer bytes help, so fuse or use narrower types.");
    int kind = roof_row_main_work(row);
    int tensor_kind = kind == ROOF_FP16 ? ROOF_TENSOR_FP16 : ROOF_TENSOR_TF32;
    double gain =
        roof_row_gain_of_type(row, kind == ROOF_FP16 ? ROOF_FP16 : ROOF_FP32, tensor_kind);
    if (roof_known(gain) && job == ROOF_OWN_KERNEL && !roof_row_uses_tensor_cores(row))
        return say("%s limits it: if it multiplies matrices, %s has %.0f times the rate.",
                   roof_work_names[kind], roof_work_names[tensor_kind], gain);
    return say("Near the %s roof: only less arithmetic or a narrower type helps.", roof_name(row));
}

/* What is known, where that is no cause. A library's caller may still have a way around it. */
static struct roof_advice open_case(const struct roof_row *row, enum roof_library_job job)
{
    char l2[48] = "";
    double l2_percent = roof_row_level_percent(row, ROOF_L2);
    if (l2_percent > row->roof_percent + 1 && l2_percent < ROOF_NEAR_PERCENT)
        snprintf(l2, sizeof l2, " and %.0f%% of L2's bandwidth", l2_percent);
    const char *rest = "; the counts show no cause";
    if (job == ROOF_LIBRARY_COPY)
        rest = ", and only copies or casts: avoid that, or fuse it";
    else if (job == ROOF_LIBRARY_ELEMENTWISE && !roof_row_has_compute_roof(row))
        rest = ", and is elementwise: fuse it with its neighbours";
    struct roof_advice advice = say("It reaches %.*f%% of the %s roof%s%s.", row->roof_percent < 1,
                                    row->roof_percent, roof_name(row), l2, rest);
    advice.needs_ncu = job == ROOF_OWN_KERNEL;
    return advice;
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
    enum roof_finding finding = roof_finding_of(row);
    enum roof_library_job job = roof_library_job_of(row->kernel);
    if (finding != ROOF_FOUND_NOTHING && finding != ROOF_FOUND_ROOF)
        return roof_cure(row, finding);
    if (row->roof_percent > ROOF_ABOVE_PERCENT)
        return above_roof(row);
    if (!roof_known(row->roof_percent))
        return without_verdict(row);
    if (finding == ROOF_FOUND_ROOF)
        return near_roof(row, job);
    if (roof_row_has_flag(row, "partial") && row->roof_percent < ROOF_LATENCY_PERCENT)
        return say("Some of its work was not counted, so it may be nearer its roof than shown.");
    return open_case(row, job);
}
