#include "collector/launches/graph_calls.h"

#include "collector/base/thread.h"
#include "collector/launches/counted_graph.h"
#include "collector/launches/losses.h"
#include "collector/launches/sampling.h"
#include "collector/launches/stretch.h"
#include "collector/launches/timing.h"
#include "collector/program/calls.h"
#include "collector/program/waiting.h"

static _Thread_local struct call {
    struct graph *graph;
    struct queue queue;
    struct range *range;
    uint32_t correlation;
    enum graph_launch treatment;
    bool prepared, followed, watched, owes_records;
} call;

void instantiation_enter(CUcontext context, CUgraph source)
{
    pthread_mutex_lock(&collector_lock);
    sampling_stop(); /* A graph's launches are counted by their records. */
    call = (struct call){.graph = graphs_describe(context, source)};
    call.prepared = call.graph && counted_graph_prepare(call.graph, context);
    if (call.prepared)
        return;
    calls_enter();
    pthread_mutex_unlock(&collector_lock);
}

void instantiation_note_clone(CUgraphNode original, CUgraphNode clone)
{
    if (call.graph && !call.followed)
        graphs_note_clone(call.graph, original, clone);
}

void instantiation_exit(CUgraphExec executable)
{
    if (call.prepared) {
        counted_graph_prepared(call.graph);
    } else {
        calls_leave();
        pthread_mutex_lock(&collector_lock);
    }
    if (call.graph)
        graphs_add(executable, call.graph);
    pthread_mutex_unlock(&collector_lock);
    call = (struct call){0};
}

void graph_launch_enter(CUgraphExec executable, struct queue queue, uint32_t correlation)
{
    struct position position = ranges_position();
    bool collected = stretch_includes_now(), selected = collected && position.selected;
    call = (struct call){.queue = queue, .range = position.range, .correlation = correlation};
    if (captures_include(queue))
        return;
    pthread_mutex_lock(&collector_lock);
    call.followed = true;
    call.graph = graphs_find(executable);
    waiting_note_submission(queue);
    sampling_stop();
    struct device *device = device_of_context(queue.context);
    if (device && collected && device->launches++ == 0)
        device_mark_now(device);
    if (call.graph && selected)
        call.treatment = counted_graph_begin(call.graph, queue);
    if (selected && call.treatment != GRAPH_COUNTED)
        timing_expect_several(correlation, position.range);
    else if (collected && !selected)
        timing_expect_unselected(correlation);
    call.owes_records =
        selected && call.graph && call.graph->node_count && call.treatment != GRAPH_COUNTED;
    if (call.treatment != GRAPH_LEFT_ALONE)
        return;
    if (device)
        counting_pause(device->counting);

    call.watched = counting_anywhere() && (!call.graph || counted_graph_may_wait(call.graph));
    calls_enter();
    pthread_mutex_unlock(&collector_lock);
}

void graph_launch_exit(bool launched)
{
    if (launched && call.owes_records)
        losses_note_graph_launch();
    if (call.treatment == GRAPH_COUNTED) {
        counted_graph_end(call.graph, call.range, launched);
        pthread_mutex_unlock(&collector_lock);
    } else if (call.treatment == GRAPH_REHEARSED) {
        counted_graph_rehearsed(call.graph, call.correlation, launched);
        pthread_mutex_unlock(&collector_lock);
    } else if (call.followed && call.watched && launched) {
        pthread_mutex_lock(&collector_lock);
        calls_leave();
        waiting_watch(call.queue, NULL);
        pthread_mutex_unlock(&collector_lock);
    } else if (call.followed) {
        calls_leave();
    }
    call = (struct call){0};
}
