#include "collector/base/thread.h"

#include <signal.h>

#include "collector/base/clock.h"

#define GATE_SECONDS 0.02
#define GATE_RETRY_SECONDS 0.2

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static _Thread_local bool inside_gate;
static _Thread_local unsigned closings;

_Thread_local bool inside_collector;

bool collector_lock(double seconds)
{
    if (seconds < 0)
        return pthread_mutex_lock(&lock) == 0;
    struct timespec deadline = clock_deadline(seconds);
    return pthread_mutex_timedlock(&lock, &deadline) == 0;
}

void collector_unlock(const bool *locked)
{
    if (*locked)
        pthread_mutex_unlock(&lock);
}

void gate_enter(void)
{
    inside_gate = pthread_rwlock_rdlock(&gate) == 0;
}

bool gate_enter_within(double seconds)
{
    struct timespec deadline = clock_deadline(seconds);
    return inside_gate = pthread_rwlock_timedrdlock(&gate, &deadline) == 0;
}

void gate_leave(void)
{
    inside_gate = false;
    pthread_rwlock_unlock(&gate);
}

bool gate_close(double seconds)
{
    if (closings++)
        return true;
    if (inside_gate)
        pthread_rwlock_unlock(&gate);
    struct timespec deadline = clock_deadline(seconds);
    closings = pthread_rwlock_timedwrlock(&gate, &deadline) == 0;
    if (!closings && inside_gate)
        gate_enter();
    return closings;
}

bool gate_try_to_close(bool for_launch)
{
    static _Atomic double retry_at[2];
    if (!closings && clock_seconds() < retry_at[for_launch])
        return false;
    bool closed = gate_close(GATE_SECONDS);
    retry_at[for_launch] = closed ? 0 : clock_seconds() + GATE_RETRY_SECONDS;
    return closed;
}

void gate_open(void)
{
    if (--closings)
        return;
    pthread_rwlock_unlock(&gate);
    if (inside_gate)
        gate_enter();
}

bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument)
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (started)
        pthread_setname_np(*thread, name);
    return started;
}
