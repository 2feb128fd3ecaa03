/* What the collectors have reported so far. */
#ifndef ROOF_LAUNCH_WATCH_H
#define ROOF_LAUNCH_WATCH_H

#include "roofline/launch/inbox.h"

struct roof_watched_process {
    long pid;
    long complete, known; /* groups of launches */
    char *output;         /* where its rows were last written, or NULL */
    bool streamed;        /* that place can't be read back */
    char *unsaved;        /* why it lacks the latest rows, or NULL */
    bool finished;
};

/* Start from all zeros. */
struct roof_watch {
    bool seen[ROOF_EVENTS];
    bool denied;                            /* counters were refused for lack of permission */
    struct roof_watched_process *processes; /* those that got as far as CUDA; one more after exec */
    size_t process_count, process_capacity;
};

/* Takes in what has come since the last call. */
void roof_watch_update(struct roof_watch *watch, struct roof_inbox *inbox);

void roof_watch_free(struct roof_watch *watch);

#endif
