#include "roofline/model/status.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "roofline/model/write_signals.h"

/* How long a process waits for a command that is stopped, or far behind. */
#define PATIENCE_SECONDS 1

static const char *const event_names[ROOF_EVENTS] = {
    "loaded",   "no-driver", "started",  "cupti",    "output",
    "progress", "refused",   "finished", "streamed", "unsaved",
};

const char *roof_status_socket(const char *path, struct sockaddr_un *address)
{
    const char *name = basename(path), *dot = strchr(name, '.');
    if (!dot)
        return NULL;
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "roof-run-%.*s",
             (int)(dot - name), name);
    return dot + 1;
}

/* Returns a descriptor or -1. `key` is NULL for the file. */
static int open_channel(const char **key)
{
    const char *path = getenv(ROOF_STATUS_VARIABLE);
    struct sockaddr_un address;
    if (!path)
        return -1;
    *key = roof_status_socket(path, &address);
    int channel = *key ? socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0) : -1;
    if (channel >= 0) {
        if (connect(channel, (struct sockaddr *)&address, sizeof address) == 0)
            return channel;
        close(channel);
    }
    *key = NULL;
    return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

bool roof_status_wanted(void)
{
    const char *key;
    int channel = open_channel(&key);
    if (channel >= 0)
        close(channel);
    return channel >= 0;
}

static void send_datagram(int channel, enum roof_event event, const char *text)
{
    /* These two come often, and the next one makes up for one that is lost. */
    bool may_drop = event == ROOF_EVENT_LOADED || event == ROOF_EVENT_PROGRESS;
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(channel, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    for (int tries = 0; tries < 3; tries++) {
        if (send(channel, text, strlen(text), MSG_NOSIGNAL | (may_drop ? MSG_DONTWAIT : 0)) >= 0 ||
            errno != EINTR)
            return;
    }
}

void roof_status_send(enum roof_event event, const char *format, ...)
{
    const char *key;
    int channel = open_channel(&key);
    if (channel < 0)
        return;
    char line[ROOF_STATUS_MAX_BYTES];
    int used = snprintf(line, sizeof line, "%.64s%ld\t%s\t", key ? key : "", (long)getpid(),
                        event_names[event]);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + used, sizeof line - (size_t)used - 1, format, arguments);
    va_end(arguments);
    memcpy(line + strlen(line), "\n", sizeof "\n");
    if (key) {
        send_datagram(channel, event, line);
    } else {
        sigset_t signals = roof_write_signals_hold();
        dprintf(channel, "%s", line);
        roof_write_signals_drop(&signals);
    }
    close(channel);
}

bool roof_status_parse(char *line, struct roof_status *status)
{
    char *last = strrchr(line, '\n');
    if (last && !last[1])
        *last = '\0';
    const char *pid = strsep(&line, "\t");
    const char *name = strsep(&line, "\t");
    for (int event = 0; line && event < ROOF_EVENTS; event++) {
        if (strcmp(name, event_names[event]) == 0) {
            *status = (struct roof_status){strtol(pid, NULL, 10), event, line};
            return true;
        }
    }
    return false;
}
