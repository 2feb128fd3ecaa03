/*
 * A graph that has once run with activity records must always run with them. So a graph is timed
 * through a stand-in: a second instance, which is launched in its place at a sample of its
 * launches. The program's own instance then never has a record. Under the collector's lock.
 */
#ifndef ROOF_COLLECTOR_STAND_IN_H
#define ROOF_COLLECTOR_STAND_IN_H

#include <pthread.h>

#include "collector/launches/gpus.h"

struct executable;

struct stand_in {
    CUgraphExec handle;      /* or NULL */
    struct executable *next; /* of those with a handle, the latest used first */

    /* The driver runs one graph's launches in order, whatever their streams. This event follows the
     * latest, and keeps that order between the two instances. */
    CUevent fence;
    struct context *context;
    bool ran_last;       /* the stand-in did, and not the program's instance */
    unsigned ordered_in; /* the stretch in which all launches have had a fence */

    bool is_ruled_out; /* as by a change to the graph, which would have to be made to both */
    pthread_mutex_t launching; /* from a launch's entry to its exit; taken before the lock */
};

enum stand_in_state {
    STAND_IN_READY,
    STAND_IN_LATER,
    STAND_IN_NEVER,
};

void stand_in_begin(struct executable *executable);
/* For a graph that is known in full, and does not wait. It makes the stand-in if there is none. */
enum stand_in_state stand_in_prepare(struct executable *executable, struct context *context,
                                     CUstream stream);

/* Around each launch, of either instance. */
void stand_in_before_launch(struct executable *executable, struct queue queue, bool stands_in);
void stand_in_after_launch(struct executable *executable, struct context *context,
                           struct queue queue, bool stood_in);

/* The program is destroying its instance. */
void stand_in_end(struct executable *executable);

/* Before launches stop being followed. False while a stand-in still runs. */
bool stand_ins_release(void);
/* They are followed again. */
void stand_ins_note_gap(void);

#endif
