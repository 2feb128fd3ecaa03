#include "collector/attach/standby.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "collector/base/claim.h"
#include "collector/base/log.h"
#include "collector/base/thread.h"
#include "collector/launches/period.h"
#include "collector/launches/sampling.h"
#include "collector/launches/timing.h"
#include "collector/origins/origins.h"
#include "collector/output/file.h"
#include "collector/thresholds.h"
#include "roofline/model/capture.h"
#include "roofline/model/write_signals.h"

#define BACKLOG 16

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct claim listener, asker;
static enum stage {
    IDLE,
    WAKING, /* for one tick, in which the launches that were not followed reach the driver */
    CAPTURING,
    DRAINING,
    LENT, /* to a block of the program's own */
} stage;

static void move_to(enum stage next)
{
    stage = next;
    period_set_capture(next != IDLE, next == CAPTURING);
}

void standby_start(void)
{
    struct sockaddr_un address = roof_capture_address(getpid());
    int file = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (bind(file, (struct sockaddr *)&address, sizeof address) == 0 &&
        listen(file, BACKLOG) == 0) {
        listener = claim_of_socket(file);
        return;
    }
    log_message("can't listen for `roof capture`: %s", strerror(errno));
    close(file);
}

static void answer(int connection, enum roof_capture_answer what)
{
    send(connection, &(char){(char)what}, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void take_requests(void)
{
    for (int i = 0; i < BACKLOG && claim_contested(&listener); i++) {
        int connection = accept4(listener.socket, NULL, NULL, SOCK_CLOEXEC);
        if (connection < 0)
            return;
        bool is_own = roof_capture_is_own(connection);
        if (is_own && stage == IDLE) {
            asker = claim_of_socket(connection);
            move_to(WAKING);
        } else {
            answer(connection, is_own ? ROOF_CAPTURE_BUSY : ROOF_CAPTURE_DENIED);
            close(connection);
        }
    }
}

void standby_forget_launches(void)
{
    LOCKED;
    timing_forget();
    ranges_forget_declared();
    origins_restart();
    for (struct gpu *gpu = gpus; gpu; gpu = gpu->next)
        gpu_restart(gpu);
}

/* The first launch may need a replay, which gives no counts if records are off when it begins. */
void standby_open_period(void)
{
    LOCKED;
    sampling_hold(true);
    sampling_let_go();
    period_set_capture(true, true);
}

static void begin(void)
{
    standby_forget_launches();
    standby_open_period();
    move_to(CAPTURING);
    if (claim_is_intact(&asker))
        answer(asker.socket, ROOF_CAPTURE_BEGUN);
}

static void end_if_asked(void)
{
    if (claim_is_intact(&asker) && !claim_contested(&asker))
        return;
    LOCKED;
    move_to(DRAINING);
    for (struct gpu *gpu = gpus; gpu; gpu = gpu->next)
        gpu_mark_now(gpu);
}

static void deliver(void)
{
    struct rows rows = {0};
    int file = claim_is_intact(&asker) ? fcntl(asker.socket, F_DUPFD_CLOEXEC, 0) : -1;
    FILE *out = file >= 0 ? fdopen(file, "w") : NULL;
    if (out) {
        struct timeval patience = {.tv_sec = (time_t)EXIT_PATIENCE_SECONDS};
        setsockopt(file, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
        sigset_t signals = roof_write_signals_hold();
        if (rows_take(&rows, EXIT_PATIENCE_SECONDS) && file_print(out, &rows))
            send(file, "", 1, MSG_NOSIGNAL);
        shutdown(file, SHUT_RDWR);
        fclose(out);
        roof_write_signals_drop(&signals);
    }
    rows_free(&rows);
    claim_release(&asker);
    move_to(IDLE);
}

void standby_tend(void)
{
    pthread_mutex_lock(&lock);
    if (stage == WAKING)
        begin();
    else if (stage == CAPTURING)
        end_if_asked();
    else if (stage == DRAINING && timing_is_drained())
        deliver();
    take_requests();
    pthread_mutex_unlock(&lock);
}

void standby_finish(void)
{
    pthread_mutex_lock(&lock);
    if (stage == CAPTURING || stage == DRAINING)
        deliver();
    pthread_mutex_unlock(&lock);
}

bool standby_lend(bool lent)
{
    pthread_mutex_lock(&lock);
    bool possible = stage == (lent ? IDLE : LENT);
    if (possible)
        move_to(lent ? LENT : IDLE);
    pthread_mutex_unlock(&lock);
    return possible;
}

void standby_forget(void)
{
    claim_release(&listener);
    claim_release(&asker);
}
