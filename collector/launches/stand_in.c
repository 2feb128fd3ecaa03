#include "collector/launches/stand_in.h"

#include "collector/base/clock.h"
#include "collector/base/log.h"
#include "collector/launches/executables.h"
#include "collector/launches/node_by_node.h"
#include "collector/program/captures.h"
#include "collector/program/rebuild.h"
#include "collector/program/waiting.h"

/* Beyond this many kernel nodes, the stand-ins that were used longest ago are given up. */
#define MOST_NODES 16384
#define BYTES_OF_NODE 8e3
#define SPARE_BYTES 64e6

static struct executable *latest_used;
static unsigned stretch = 1; /* of time in which launches are followed */

void stand_in_begin(struct executable *executable)
{
    executable->stand_in =
        (struct stand_in){.ordered_in = stretch, .launching = PTHREAD_MUTEX_INITIALIZER};
}

static void take_off_list(const struct executable *executable)
{
    struct executable **link = &latest_used;
    while (*link && *link != executable)
        link = &(*link)->stand_in.next;
    if (*link)
        *link = executable->stand_in.next;
}

static void give_up(struct executable *executable)
{
    struct stand_in *self = &executable->stand_in;
    if (self->handle && !self->context->ended)
        driver.cuGraphExecDestroy(self->handle);
    self->handle = NULL;
    take_off_list(executable);
}

static bool has_ended(const struct stand_in *self)
{
    return !self->ran_last || self->context->ended ||
           driver.cuEventQuery(self->fence) != CUDA_ERROR_NOT_READY;
}

static void make_room(size_t nodes)
{
    for (struct executable *other = latest_used, *next; other; other = next) {
        next = other->stand_in.next;
        nodes += other->facts.kernels;
        if (nodes > MOST_NODES && pthread_mutex_trylock(&other->stand_in.launching) == 0) {
            if (has_ended(&other->stand_in))
                give_up(other);
            pthread_mutex_unlock(&other->stand_in.launching);
        }
    }
}

static bool has_fence(struct stand_in *self, struct context *context)
{
    if (!self->fence && driver.cuEventCreate(&self->fence, CU_EVENT_DISABLE_TIMING) == CUDA_SUCCESS)
        self->context = context;
    return self->context == context;
}

static bool make(struct executable *executable, struct context *context, CUstream stream)
{
    struct stand_in *self = &executable->stand_in;
    size_t nodes = executable->facts.kernels;
    double start = clock_seconds();
    make_room(nodes);
    if (counters_memory().free < SPARE_BYTES + BYTES_OF_NODE * (double)nodes)
        return false;
    executables_index_rebuilt(executable, false);
    self->handle = rebuild_graph(executable->graph, context->handle);
    if (self->handle && driver.cuGraphUpload(self->handle, stream) != CUDA_SUCCESS)
        give_up(executable);
    executables_index_rebuilt(executable, true);
    context->gpu->spent += clock_seconds() - start;
    log_detail("%s for a graph of %zu kernels, in %.1f ms",
               self->handle ? "a stand-in" : "no stand-in", nodes, 1e3 * (clock_seconds() - start));
    return self->handle != NULL;
}

/* Making one may wait for the GPU. And once no work may wait, none that went unseen still runs. */
enum stand_in_state stand_in_prepare(struct executable *executable, struct context *context,
                                     CUstream stream)
{
    struct stand_in *self = &executable->stand_in;
    if (self->is_ruled_out)
        return STAND_IN_NEVER;
    if (captures_any())
        return STAND_IN_LATER;
    bool is_ordered = self->ordered_in == stretch;
    if (!(self->handle && is_ordered) && !waiting_clear_soon())
        return is_ordered ? STAND_IN_NEVER : STAND_IN_LATER;
    if (!node_by_node_can_replace(context, stream) || !has_fence(self, context) ||
        !(self->handle || make(executable, context, stream)))
        return STAND_IN_NEVER;
    take_off_list(executable);
    self->next = latest_used;
    latest_used = executable;
    return STAND_IN_READY;
}

void stand_in_before_launch(struct executable *executable, struct queue queue, bool stands_in)
{
    const struct stand_in *self = &executable->stand_in;
    if (stands_in != self->ran_last)
        driver.cuStreamWaitEvent(queue.stream, self->fence, 0);
}

void stand_in_after_launch(struct executable *executable, struct context *context,
                           struct queue queue, bool stood_in)
{
    struct stand_in *self = &executable->stand_in;
    self->is_ruled_out = (self->is_ruled_out && !stood_in) || !has_fence(self, context) ||
                         driver.cuEventRecord(self->fence, queue.stream) != CUDA_SUCCESS;
    self->ran_last = stood_in;
    self->ordered_in = stretch;
}

void stand_in_end(struct executable *executable)
{
    struct stand_in *self = &executable->stand_in;
    give_up(executable);
    if (self->fence && !self->context->ended)
        driver.cuEventDestroy_v2(self->fence);
}

bool stand_ins_release(void)
{
    while (latest_used && !captures_any() && has_ended(&latest_used->stand_in))
        give_up(latest_used);
    return !latest_used;
}

void stand_ins_note_gap(void)
{
    stretch++;
}
