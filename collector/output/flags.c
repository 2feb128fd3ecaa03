#include "collector/output/flags.h"

#include <string.h>

#include "collector/profile/matching.h"
#include "collector/sources/counting.h"

#define WORK_SPREAD 0.02
#define TRAFFIC_SPREAD 0.1
#define CACHED_SHARE 0.25
/* Of the timed launches that overlapped another, and of the clock samples that were throttled. */
#define NOTABLE_SHARE 0.1

static const char *const names[FLAGS] = {
    "partial",     "varies",    "short",       "cold",         "cached", "concurrent",
    "above-roof",  "throttled", "sampled",     "graph",        "mixed",  "scaled",
    "apportioned", "waits",     "host-memory", "side-effects", "rare",   "budget",
    "busy",        "refused",   "uncountable", "no-counter",
};

static unsigned flag_if(bool condition, enum flag flag)
{
    return condition ? flag_bit(flag) : 0;
}

static unsigned reason_for_missing_counts(const struct counting *counting,
                                          const struct group *group)
{
    static const enum flag of_obstacle[] = {
        [OBSTACLE_NONE] = FLAG_RARE,
        [OBSTACLE_WAITS] = FLAG_WAITS,
        [OBSTACLE_HOST_MEMORY] = FLAG_HOST_MEMORY,
        [OBSTACLE_SIDE_EFFECTS] = FLAG_SIDE_EFFECTS,
        [OBSTACLE_BUDGET] = FLAG_BUDGET,
        [OBSTACLE_BUSY] = FLAG_BUSY,
        [OBSTACLE_UNCOUNTABLE] = FLAG_UNCOUNTABLE,
    };
    if (group->function->waiting == WAITS_ON_OTHERS)
        return flag_bit(FLAG_WAITS);
    if (!counting)
        return 0;
    if (counting->stopped)
        return flag_bit(counting->faulted ? FLAG_UNCOUNTABLE : FLAG_REFUSED);
    if (group->failed_windows)
        return flag_bit(FLAG_UNCOUNTABLE);
    return group->in_graph && !group->obstacle ? 0 : flag_bit(of_obstacle[group->obstacle]);
}

unsigned flags_of_group(const struct device *device, const struct estimate *estimate)
{
    const struct group *group = estimate->group, *counted = estimate->counted;
    unsigned flags =
        flag_if(durations_spread(&group->durations), FLAG_VARIES) |
        flag_if(!group->durations.count && !isnan(estimate->duration_ns), FLAG_COLD) |
        flag_if((double)group->overlapped > NOTABLE_SHARE * (double)group->durations.count,
                FLAG_CONCURRENT) |
        flag_if(group->in_graph, FLAG_GRAPH) | flag_if(group->mixed, FLAG_MIXED) |
        flag_if(estimate->scaled, FLAG_SCALED);
    if (!estimate->complete)
        flags |= reason_for_missing_counts(device->counting, group);
    if (!counted)
        return flags;
    const struct plan *plan = device->counting->plan;
    enum quality traffic = tally_quality(plan, counted, ROLE_TRAFFIC);
    return flags |
           flag_if(traffic == QUALITY_REPLAYED || traffic == QUALITY_FIRST_LAUNCH, FLAG_COLD) |
           flag_if(tally_spread(plan, counted, ROLE_ARITHMETIC) > WORK_SPREAD ||
                       tally_spread(plan, counted, ROLE_TENSOR) > WORK_SPREAD ||
                       tally_spread(plan, counted, ROLE_TRAFFIC) > TRAFFIC_SPREAD,
                   FLAG_VARIES) |
           flag_if(!plan->of_quantity[QUANTITY_DRAM_READ] ||
                       (!plan->of_role[ROLE_TENSOR] && isnan(estimate->values[ROOF_TENSOR_FP16])),
                   FLAG_NO_COUNTER);
}

unsigned flags_of_row(const struct device *device, const struct roof_row *row)
{
    double dram = row->bytes[ROOF_DRAM];
    bool counted = roof_known(row->flops) || roof_known(dram) || roof_known(row->bytes[ROOF_L2]);
    return flag_if(counted && !roof_row_complete(row) && strcmp(row->source, "declared") != 0,
                   FLAG_PARTIAL) |
           flag_if(row->time_ns < SHORT_KERNEL_NS, FLAG_SHORT) |
           flag_if(dram < CACHED_SHARE * row->bytes[ROOF_L2] && dram < device->l2_size,
                   FLAG_CACHED) |
           flag_if(row->roof_percent > ROOF_ABOVE_PERCENT, FLAG_ABOVE_ROOF) |
           flag_if(device->clock.throttled > NOTABLE_SHARE * device->clock.count, FLAG_THROTTLED);
}

void flags_write(unsigned flags, char text[MAX_FLAGS_TEXT])
{
    char *end = text;
    *end = '\0';
    for (enum flag flag = 0; flag < FLAGS; flag++) {
        if (flags & flag_bit(flag))
            end = stpcpy(stpcpy(end, end > text ? " " : ""), names[flag]);
    }
}
