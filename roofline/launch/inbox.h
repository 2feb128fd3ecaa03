/* The command's end of the socket and the file that roofline/model/status.h describes. */
#ifndef ROOF_LAUNCH_INBOX_H
#define ROOF_LAUNCH_INBOX_H

#include <signal.h>
#include <stdio.h>

#include "roofline/model/status.h"

/* Raised when a datagram comes. A process that does not wait for it ignores it. */
#define ROOF_INBOX_SIGNAL SIGURG

struct roof_inbox {
    char *path;
    const char *key;
    int socket;
    FILE *file;
    char line[ROOF_STATUS_MAX_BYTES];
};

/* Sets the variable that leads collectors here. Says why on failure. Close it in either case. */
bool roof_inbox_open(struct roof_inbox *inbox, const char *folder);

/* Never waits. The detail is valid until the next call. */
bool roof_inbox_next(struct roof_inbox *inbox, struct roof_status *status);

/* It may be called again. */
void roof_inbox_close(struct roof_inbox *inbox);

#endif
