/*
 * Stands in front of glibc's clock, so that delays and budgets can be tested without waiting.
 *
 * With SIM_TIME=modelled, real time does not count at all. The clock moves only when the script
 * skips, when a call has a modelled cost, or when the host waits for the GPU, so the host runs
 * ahead of the GPU as a real one does. The collector's thread then runs in step with the script.
 */
#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "tests/sim/driver/driver.h"

#define BILLION 1000000000

int skipping_clock(clockid_t clock, struct timespec *now) __asm__("clock_gettime");
int skipping_sleep(const struct timespec *length, struct timespec *left) __asm__("nanosleep");
int stepped_wait(sem_t *semaphore, const struct timespec *deadline) __asm__("sem_timedwait");

static atomic_llong skipped_ns;
static bool modelled;
static int (*real_clock)(clockid_t, struct timespec *);
static int (*real_wait)(sem_t *, const struct timespec *);

/* When the other thread's wait ends: 0 before its first, and -1 while it runs. */
static atomic_llong wakes_at;

__attribute__((constructor)) static void find_real_clock(void)
{
    *(void **)&real_clock = dlsym(RTLD_NEXT, "clock_gettime");
    *(void **)&real_wait = dlsym(RTLD_NEXT, "sem_timedwait");
    modelled = knob_is("SIM_TIME", "modelled");
}

static void really_sleep(const struct timespec *length)
{
    syscall(SYS_nanosleep, length, NULL);
}

static void nap(void)
{
    really_sleep(&(struct timespec){.tv_nsec = 100000});
}

void sim_skip_seconds(double seconds)
{
    atomic_fetch_add_explicit(&skipped_ns, (long long)(seconds * BILLION), memory_order_relaxed);
}

void sim_spend_seconds(double seconds)
{
    if (modelled)
        sim_skip_seconds(seconds);
}

void clock_await_thread(void)
{
    for (int naps = 0; modelled && !wakes_at && naps < 10000; naps++)
        nap();
}

void sim_run_due_thread(void)
{
    if (wakes_at <= 0 || skipped_ns < wakes_at)
        return;
    wakes_at = -1;
    while (wakes_at < 0)
        nap();
}

uint64_t clock_modelled_ns(void)
{
    return modelled ? FIRST_TIMESTAMP + (uint64_t)skipped_ns : 0;
}

/* A sanitizer's runtime may call it before it has started. */
__attribute__((no_sanitize("address", "thread", "undefined"))) int
skipping_clock(clockid_t clock, struct timespec *now)
{
    int result = real_clock ? real_clock(clock, now) : (int)syscall(SYS_clock_gettime, clock, now);
    if (result == 0 && clock == CLOCK_MONOTONIC) {
        if (modelled)
            *now = (struct timespec){0};
        long long ns = now->tv_nsec + atomic_load_explicit(&skipped_ns, memory_order_relaxed);
        now->tv_sec += ns / BILLION;
        now->tv_nsec = ns % BILLION;
    }
    return result;
}

static double seconds_of(const struct timespec *time)
{
    return (double)time->tv_sec + (double)time->tv_nsec / BILLION;
}

int skipping_sleep(const struct timespec *length, struct timespec *left)
{
    (void)left;
    if (modelled)
        sim_skip_seconds(seconds_of(length));
    else
        really_sleep(length);
    return 0;
}

int stepped_wait(sem_t *semaphore, const struct timespec *deadline)
{
    if (!modelled || syscall(SYS_gettid) == getpid())
        return real_wait(semaphore, deadline);
    struct timespec now;
    real_clock(CLOCK_REALTIME, &now);
    /* Rounding keeps the real clock out of it. */
    double tenths = fmax(1, round(10 * (seconds_of(deadline) - seconds_of(&now))));
    for (wakes_at = skipped_ns + (long long)tenths * (BILLION / 10); wakes_at > 0; nap()) {
        if (sem_trywait(semaphore) == 0) {
            wakes_at = 0;
            return 0;
        }
    }
    errno = ETIMEDOUT;
    return -1;
}
