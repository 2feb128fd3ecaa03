#include "roofline/launch/watch.h"

#include <string.h>

#include "roofline/support/memory.h"

/* CUPTI_ERROR_INSUFFICIENT_PRIVILEGES; the command is built without CUPTI's headers. */
#define INSUFFICIENT_PRIVILEGES 35

static struct roof_watched_process *add_process(struct roof_watch *watch, long pid)
{
    watch->processes = roof_array_grow(watch->processes, watch->process_count,
                                       &watch->process_capacity, sizeof *watch->processes);
    watch->processes[watch->process_count] = (struct roof_watched_process){.pid = pid};
    return &watch->processes[watch->process_count++];
}

static struct roof_watched_process *latest_process(struct roof_watch *watch, long pid)
{
    for (size_t i = watch->process_count; i-- > 0;) {
        if (watch->processes[i].pid == pid)
            return &watch->processes[i];
    }
    return add_process(watch, pid);
}

static void replace(char **text, const char *value)
{
    free(*text);
    *text = value ? roof_allocated(strdup(value)) : NULL;
}

static void take_status(struct roof_watch *watch, const struct roof_status *status)
{
    watch->seen[status->event] = true;
    char *rest;
    long number = strtol(status->detail, &rest, 10);
    if (status->event == ROOF_EVENT_STARTED) {
        add_process(watch, status->pid);
    } else if (status->event == ROOF_EVENT_REFUSED) {
        watch->denied |= number == INSUFFICIENT_PRIVILEGES;
    } else if (status->event == ROOF_EVENT_OUTPUT || status->event == ROOF_EVENT_STREAMED) {
        struct roof_watched_process *process = latest_process(watch, status->pid);
        process->streamed = status->event == ROOF_EVENT_STREAMED;
        replace(&process->output, status->detail);
        replace(&process->unsaved, NULL);
    } else if (status->event == ROOF_EVENT_UNSAVED) {
        replace(&latest_process(watch, status->pid)->unsaved, status->detail);
    } else if (status->event == ROOF_EVENT_FINISHED) {
        latest_process(watch, status->pid)->finished = true;
    } else if (status->event == ROOF_EVENT_PROGRESS) {
        struct roof_watched_process *process = latest_process(watch, status->pid);
        process->complete = number;
        process->known = strtol(rest, NULL, 10);
    }
}

void roof_watch_update(struct roof_watch *watch, struct roof_inbox *inbox)
{
    for (struct roof_status status; roof_inbox_next(inbox, &status);)
        take_status(watch, &status);
}

void roof_watch_free(struct roof_watch *watch)
{
    for (size_t i = 0; i < watch->process_count; i++) {
        free(watch->processes[i].output);
        free(watch->processes[i].unsaved);
    }
    free(watch->processes);
}
