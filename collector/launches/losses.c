#include "collector/launches/losses.h"

#include <stdatomic.h>

#include "collector/base/log.h"
#include "collector/launches/activity.h"

static atomic_size_t without_times, graph_launches, graph_launches_seen;
static atomic_bool ending;

void losses_note_graph_launch(void)
{
    graph_launches++;
}

/* Where threads' records alternate, a launch is seen twice. That can hide a loss, but makes none.
 */
void losses_note_graph_record(uint32_t correlation)
{
    static uint32_t last;
    graph_launches_seen += correlation != last;
    last = correlation;
}

void losses_note_record_without_times(void)
{
    without_times += !ending;
}

void losses_note_ending(void)
{
    ending = true;
}

void losses_report(void)
{
    if (activity_dropped())
        log_message("CUPTI dropped %zu activity records: those launches have no time of their own, "
                    "and any in graphs are not counted",
                    activity_dropped());
    if (without_times)
        log_message("CUPTI gave no times for %zu launches: the others of their rows stand for them",
                    (size_t)without_times);
    if (graph_launches > graph_launches_seen)
        log_message("CUPTI gave no records for %zu launches of graphs: the rows lack their kernels",
                    graph_launches - graph_launches_seen);
}
