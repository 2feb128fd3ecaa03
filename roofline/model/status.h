/*
 * How collectors report to the command that started them. The command names a file in
 * ROOF_STATUS_FILE, and every collector sends lines: pid, event and detail, split by tabs.
 * A collector that reports this way leaves the progress line and the table to the command.
 *
 * If the file is called NAME.KEY, the command also has an abstract socket named after NAME, which
 * needs neither permission nor room on a disk. Each line goes there as a datagram that starts with
 * KEY, so that other users can't report. Where the socket is out of reach, as in another network
 * namespace, lines are appended to the file.
 */
#ifndef ROOF_MODEL_STATUS_H
#define ROOF_MODEL_STATUS_H

#include <limits.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

#define ROOF_STATUS_VARIABLE "ROOF_STATUS_FILE"
#define ROOF_STATUS_MAX_BYTES (PATH_MAX + 512)

enum roof_exit_status {
    ROOF_EXIT_FAILED_CHECK = 1,
    ROOF_EXIT_USAGE = 2,
    ROOF_EXIT_UNAVAILABLE = 69,
    ROOF_EXIT_DENIED = 77,
};

enum roof_event {
    ROOF_EVENT_LOADED,    /* the library is in a process; no detail */
    ROOF_EVENT_NO_DRIVER, /* the process tried CUDA, which did not start; no detail */
    ROOF_EVENT_STARTED,   /* CUDA has started; no detail */
    ROOF_EVENT_CUPTI,     /* "VERSION PATH", the version as cuptiGetVersion gives it */
    ROOF_EVENT_OUTPUT,    /* the absolute path of the file that now has this process's rows */
    ROOF_EVENT_PROGRESS,  /* "COMPLETE KNOWN": groups of launches */
    ROOF_EVENT_REFUSED,   /* "CUPTI_RESULT CALL"; the result is 0 where no call failed */
    ROOF_EVENT_FINISHED,  /* the CSV is final; no detail */
    ROOF_EVENT_STREAMED,  /* the pipe, device or descriptor that has got the rows */
    ROOF_EVENT_UNSAVED,   /* a sentence on the rows that are not written, until they are */
    ROOF_EVENTS
};

struct roof_status {
    long pid;
    enum roof_event event;
    const char *detail;
};

/* Returns the key, and fills in the address, if the file's name gives a socket; else NULL. */
const char *roof_status_socket(const char *path, struct sockaddr_un *address);

/* Whether a command is listening. */
bool roof_status_wanted(void);

void roof_status_send(enum roof_event event, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Splits one line in place, with or without its newline. False if it is no status line. */
bool roof_status_parse(char *line, struct roof_status *status);

#endif
