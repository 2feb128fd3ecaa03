/* One capture over all of a job's processes that stand by. */
#ifndef ROOF_LAUNCH_CAPTURE_H
#define ROOF_LAUNCH_CAPTURE_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

struct roof_capture {
    struct roof_captured_process {
        pid_t pid;
        int connection;
        char *csv; /* NULL until it has come whole */
    } * processes;
    size_t count;
};

/* Asks the process and its descendants. Returns 0, or says why not and returns the exit status. */
int roof_capture_begin(struct roof_capture *capture, pid_t pid);

/* Returns after that time, which 0 makes endless; at SIGINT or SIGTERM; or once all have ended. */
void roof_capture_wait(const struct roof_capture *capture, double seconds, bool quiet);

/* Takes in the rows, and names the processes that gave none. Returns how many did. */
size_t roof_capture_end(struct roof_capture *capture);

/* A roof_output_writer: all rows, under one header if they have the same columns. */
bool roof_capture_write(FILE *out, const void *capture);

void roof_capture_free(struct roof_capture *capture);

#endif
