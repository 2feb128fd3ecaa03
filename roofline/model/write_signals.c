#include "roofline/model/write_signals.h"

#include <pthread.h>

sigset_t roof_write_signals_hold(void)
{
    sigset_t held, previous;
    sigemptyset(&held);
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &held, &previous);
    return previous;
}

void roof_write_signals_drop(const sigset_t *previous)
{
    sigset_t ours;
    sigemptyset(&ours);
    if (!sigismember(previous, SIGPIPE))
        sigaddset(&ours, SIGPIPE);
    if (!sigismember(previous, SIGXFSZ))
        sigaddset(&ours, SIGXFSZ);
    while (sigtimedwait(&ours, NULL, &(struct timespec){0}) > 0)
        continue;
    pthread_sigmask(SIG_SETMASK, previous, NULL);
}
