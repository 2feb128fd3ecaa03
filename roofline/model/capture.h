/*
 * How `roof capture` asks a process in standby. The process listens on an abstract socket that is
 * named after its pid, and answers with one byte. The capture lasts until the command shuts down
 * its writing side, or until either of them ends. The process then sends its CSV and a NUL.
 */
#ifndef ROOF_MODEL_CAPTURE_H
#define ROOF_MODEL_CAPTURE_H

#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

enum roof_capture_answer {
    ROOF_CAPTURE_BEGUN = 'y',
    ROOF_CAPTURE_BUSY = 'b',
    ROOF_CAPTURE_DENIED = 'n',
};

struct sockaddr_un roof_capture_address(pid_t pid);

/* Whether the other end belongs to this process's user. */
bool roof_capture_is_own(int connection);

#endif
