#include "collector/launches/losses.h"

#include <stdatomic.h>

#include "collector/base/clock.h"
#include "collector/base/log.h"
#include "collector/launches/activity.h"

#define GROWTH_WORTH_TELLING 10
/* After this long, a graph's first record is taken to be lost. */
#define LONGEST_GRAPH_SECONDS 30.0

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

/* A loss is told when it begins, and again once it has grown this much. */
static bool is_news(size_t lost, atomic_size_t *told, size_t growth)
{
    bool news = lost > growth * *told;
    if (news)
        *told = lost;
    return news;
}

static void report(size_t graphs_due, size_t growth)
{
    static atomic_size_t told[3];
    size_t dropped = activity_dropped(), untimed = without_times, seen = graph_launches_seen;
    if (is_news(dropped, &told[0], growth))
        log_message("CUPTI dropped %zu activity records: those launches have no time of their own, "
                    "and some in graphs may not be counted",
                    dropped);
    if (is_news(untimed, &told[1], growth))
        log_message("CUPTI gave no times for %zu launches: their rows have the times of the others",
                    untimed);
    if (graphs_due > seen && is_news(graphs_due - seen, &told[2], growth))
        log_message("CUPTI gave no records for %zu launches of graphs: the rows lack their times, "
                    "and may lack their kernels",
                    graphs_due - seen);
}

void losses_tend(void)
{
    static size_t due, due_next;
    static double counted_at;
    if (clock_seconds() > counted_at + LONGEST_GRAPH_SECONDS) {
        counted_at = clock_seconds();
        due = due_next;
        due_next = graph_launches;
    }
    report(due, GROWTH_WORTH_TELLING);
}

void losses_report(void)
{
    report(graph_launches, 1);
}
