/*
 * A process made by clone() with no exit signal is hidden from wait(), but only until it calls
 * exec. So such a process, the keeper, starts the real child and waits for it. The keeper shares
 * the program's memory, and the thread-local storage of a thread that only waits for it.
 *
 * It has descriptors of its own, and handles them by raw system calls: a preloaded library that
 * follows open() and close() would take them for the program's.
 */
#include "roofline/model/hidden_child.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_BYTES ((size_t)256 << 10)
#define SECONDS_TO_TIDY_UP 2

/* glibc's other name for clone(). ThreadSanitizer takes a call of the usual one for a fork. */
int glibc_clone(int (*run)(void *), void *stack, int flags, void *argument, ...) __asm__("__clone");

struct keeper {
    struct roof_hidden_child *child;
    char *stack;
    int error;
};

static bool close_descriptors(void)
{
    long folder = syscall(SYS_openat, AT_FDCWD, "/proc/self/fd", O_RDONLY | O_DIRECTORY);
    _Alignas(struct dirent64) char entries[4096];
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (const char *at = entries; at < entries + size;) {
            const struct dirent64 *entry = (const struct dirent64 *)at;
            long descriptor = strtol(entry->d_name, NULL, 10);
            if (*entry->d_name != '.' && descriptor != folder)
                syscall(SYS_close, descriptor);
            at += entry->d_reclen;
        }
    }
    return folder >= 0 && syscall(SYS_close, folder) == 0;
}

/* Leaves only the child's three streams, and returns the other end of its output, or -1. */
static int set_streams(void)
{
    if (!close_descriptors())
        return -1;
    for (int stream = 0; stream <= STDERR_FILENO; stream++) {
        if (syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR) != stream)
            return -1;
    }
    int ends[2] = {-1, -1};
    if (syscall(SYS_pipe2, ends, O_CLOEXEC) != 0 ||
        syscall(SYS_dup3, ends[1], STDOUT_FILENO, 0) < 0)
        return -1;
    syscall(SYS_close, ends[1]);
    return ends[0];
}

static int spawn(const struct roof_hidden_child *child, pid_t *pid)
{
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETPGROUP);
    int error = posix_spawn(pid, child->arguments[0], NULL, &attributes, child->arguments,
                            child->environment);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* Appends to the child's output. False if that has not ended in time. */
static bool read_to_end(int output, struct roof_hidden_child *child, int seconds)
{
    struct timespec left = {.tv_sec = seconds}; /* The system call counts it down. */
    struct pollfd readable = {.fd = output, .events = POLLIN};
    while (syscall(SYS_ppoll, &readable, 1, &left, NULL, 0) > 0) {
        char unwanted[512];
        size_t used = strlen(child->output), room = sizeof child->output - 1 - used;
        if (syscall(SYS_read, output, room ? child->output + used : unwanted,
                    room ? room : sizeof unwanted) <= 0)
            return true;
    }
    return false;
}

static int keep(void *argument)
{
    struct keeper *keeper = argument;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    pid_t pid = 0;
    int output = set_streams(), error = output < 0 ? errno : spawn(keeper->child, &pid);
    if (pid > 0 && !error) {
        syscall(SYS_close, STDOUT_FILENO);
        if (!read_to_end(output, keeper->child, keeper->child->seconds)) {
            error = ETIMEDOUT;
            kill(-pid, SIGTERM);
            read_to_end(output, keeper->child, SECONDS_TO_TIDY_UP);
        }
        kill(-pid, SIGKILL);
        syscall(SYS_wait4, pid, NULL, 0, NULL);
    }
    keeper->error = error;
    return 0;
}

static void *start_keeper(void *argument)
{
    struct keeper *keeper = argument;
    pid_t pid = glibc_clone(keep, keeper->stack + STACK_BYTES, CLONE_VM, keeper);
    if (pid < 0)
        keeper->error = errno;
    else
        syscall(SYS_wait4, pid, NULL, __WCLONE, NULL);
    return NULL;
}

int roof_hidden_child_run(struct roof_hidden_child *child)
{
    struct keeper keeper = {child, malloc(STACK_BYTES), ECANCELED};
    memset(child->output, 0, sizeof child->output);
    /* The thread, and so the keeper, must never run a signal handler of the program's. */
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    int error = keeper.stack ? pthread_create(&thread, NULL, start_keeper, &keeper) : ENOMEM;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (!error)
        pthread_join(thread, NULL);
    free(keeper.stack);
    return error ? error : keeper.error;
}
