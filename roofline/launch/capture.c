#include "roofline/launch/capture.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "roofline/launch/family.h"
#include "roofline/model/capture.h"
#include "roofline/model/status.h"
#include "roofline/support/clock.h"
#include "roofline/support/memory.h"
#include "roofline/support/say.h"

/* For a process that is stopped, or whose driver is. */
#define PATIENCE_SECONDS 15
#define LOOKING_NS 50000000

static int connect_to(pid_t pid)
{
    struct sockaddr_un address = roof_capture_address(pid);
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (connect(connection, (struct sockaddr *)&address, sizeof address) == 0)
        return connection;
    close(connection);
    return -1;
}

static int await_answer(const struct roof_captured_process *process)
{
    char answer = ROOF_CAPTURE_DENIED;
    if (roof_capture_is_own(process->connection) && read(process->connection, &answer, 1) != 1)
        answer = 0;
    if (answer == ROOF_CAPTURE_BEGUN)
        return 0;
    roof_say("process %ld %s", (long)process->pid,
             answer == ROOF_CAPTURE_DENIED ? "is another user's, and only that user can capture it"
             : answer == ROOF_CAPTURE_BUSY ? "is being captured already"
                                           : "does not answer: it is stopped, or has just ended");
    return answer == ROOF_CAPTURE_DENIED ? ROOF_EXIT_DENIED : ROOF_EXIT_UNAVAILABLE;
}

int roof_capture_begin(struct roof_capture *capture, pid_t pid)
{
    size_t count;
    pid_t *family = roof_family_of(pid, &count);
    *capture = (struct roof_capture){roof_array(count, sizeof *capture->processes), 0};
    for (size_t i = 0; i < count; i++) {
        int connection = connect_to(family[i]);
        if (connection >= 0)
            capture->processes[capture->count++] =
                (struct roof_captured_process){family[i], connection, NULL};
    }
    free(family);
    if (!count)
        roof_say("there is no process %ld", (long)pid);
    else if (!capture->count)
        roof_say("neither process %ld nor one that it started is in standby. Start the job with "
                 "`roof run --standby`, wait until it has started CUDA, and capture from the same "
                 "container",
                 (long)pid);
    int status = capture->count ? 0 : ROOF_EXIT_UNAVAILABLE;
    for (size_t i = 0; i < capture->count && !status; i++)
        status = await_answer(&capture->processes[i]);
    return status;
}

/* A process sends nothing during a capture, unless it ends. Its rows must not wait for long. */
static bool has_ended(const struct roof_captured_process *process)
{
    return poll(&(struct pollfd){process->connection, POLLIN, 0}, 1, 0) > 0;
}

static void receive(struct roof_captured_process *process)
{
    FILE *in = roof_allocated(fdopen(process->connection, "r"));
    ssize_t length = getdelim(&process->csv, &(size_t){0}, '\0', in);
    if (length <= 0 || process->csv[length - 1] != '\0') {
        free(process->csv);
        process->csv = NULL;
    }
    fclose(in);
    process->connection = -1;
}

void roof_capture_wait(const struct roof_capture *capture, double seconds, bool quiet)
{
    sigset_t endings, before;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigprocmask(SIG_BLOCK, &endings, &before);
    if (!quiet)
        roof_say("capturing %zu process%s", capture->count, capture->count == 1 ? "" : "es");
    double end = roof_clock_seconds() + seconds;
    for (size_t left = capture->count; left && (seconds == 0 || roof_clock_seconds() < end);) {
        if (sigtimedwait(&endings, NULL, &(struct timespec){.tv_nsec = LOOKING_NS}) > 0)
            break;
        for (size_t i = 0; i < capture->count; i++) {
            if (has_ended(&capture->processes[i])) {
                receive(&capture->processes[i]);
                left--;
            }
        }
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
}

size_t roof_capture_end(struct roof_capture *capture)
{
    struct roof_captured_process *first = capture->processes, *end = first + capture->count;
    size_t whole = 0;
    for (struct roof_captured_process *process = first; process < end; process++)
        shutdown(process->connection, SHUT_WR);
    for (struct roof_captured_process *process = first; process < end; process++) {
        if (process->connection >= 0)
            receive(process);
        if (!process->csv)
            roof_say(
                "process %ld was killed or stopped during the capture, so its rows are missing",
                (long)process->pid);
        whole += process->csv != NULL;
    }
    return whole;
}

bool roof_capture_write(FILE *out, const void *content)
{
    const struct roof_capture *capture = content;
    const char *header = "";
    for (size_t i = 0; i < capture->count; i++) {
        const char *csv = capture->processes[i].csv;
        if (!csv)
            continue;
        size_t length = strcspn(csv, "\n") + 1;
        fputs(strncmp(csv, header, length) == 0 ? csv + length : csv, out);
        header = csv;
    }
    return true;
}

void roof_capture_free(struct roof_capture *capture)
{
    for (size_t i = 0; i < capture->count; i++) {
        close(capture->processes[i].connection);
        free(capture->processes[i].csv);
    }
    free(capture->processes);
}
