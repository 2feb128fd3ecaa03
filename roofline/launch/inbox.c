#include "roofline/launch/inbox.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "roofline/support/memory.h"
#include "roofline/support/say.h"

static bool open_socket(struct roof_inbox *inbox)
{
    struct sockaddr_un address;
    inbox->key = roof_status_socket(inbox->path, &address);
    inbox->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (inbox->socket < 0 || bind(inbox->socket, (struct sockaddr *)&address, sizeof address) != 0)
        return false;
    fcntl(inbox->socket, F_SETSIG, ROOF_INBOX_SIGNAL);
    fcntl(inbox->socket, F_SETOWN, getpid());
    fcntl(inbox->socket, F_SETFL, O_ASYNC);
    return true;
}

static bool open_file(struct roof_inbox *inbox)
{
    int file = open(inbox->path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    inbox->file = file >= 0 ? fdopen(file, "r") : NULL;
    return inbox->file != NULL;
}

bool roof_inbox_open(struct roof_inbox *inbox, const char *folder)
{
    *inbox = (struct roof_inbox){.socket = -1};
    uint64_t random[2];
    if (getentropy(random, sizeof random) == 0) {
        inbox->path = roof_format("%s/%016" PRIx64 ".%016" PRIx64, folder, random[0], random[1]);
        bool has_file = open_file(inbox);
        if (open_socket(inbox) || has_file)
            return setenv(ROOF_STATUS_VARIABLE, inbox->path, 1) == 0;
    }
    roof_say("can't make a socket, or a file in %s, for the collector's reports: %s", folder,
             strerror(errno));
    return false;
}

static char *next_datagram(struct roof_inbox *inbox)
{
    size_t key_length = strlen(inbox->key);
    for (ssize_t length;
         (length = recv(inbox->socket, inbox->line, sizeof inbox->line - 1, MSG_DONTWAIT)) >= 0;) {
        inbox->line[length] = '\0';
        if (strncmp(inbox->line, inbox->key, key_length) == 0)
            return inbox->line + key_length;
    }
    return NULL;
}

/* A line that is still being written is left for the next call. */
static char *next_line(struct roof_inbox *inbox)
{
    if (!inbox->file)
        return NULL;
    clearerr(inbox->file);
    long start = ftell(inbox->file);
    if (fgets(inbox->line, sizeof inbox->line, inbox->file) && !feof(inbox->file))
        return inbox->line;
    fseek(inbox->file, start, SEEK_SET);
    return NULL;
}

bool roof_inbox_next(struct roof_inbox *inbox, struct roof_status *status)
{
    for (char *line; (line = next_datagram(inbox)) || (line = next_line(inbox));) {
        if (roof_status_parse(line, status))
            return true;
    }
    return false;
}

void roof_inbox_close(struct roof_inbox *inbox)
{
    if (inbox->socket >= 0)
        close(inbox->socket);
    if (inbox->file) {
        fclose(inbox->file);
        unlink(inbox->path);
    }
    free(inbox->path);
    *inbox = (struct roof_inbox){.socket = -1};
}
