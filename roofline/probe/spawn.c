#include "roofline/probe/spawn.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "roofline/support/clock.h"

enum {
    CANNOT_RUN = 127
};

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};
#define ENDING_SIGNALS (sizeof ending_signals / sizeof *ending_signals)

void roof_spawn_hold_signals(sigset_t *before)
{
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < ENDING_SIGNALS; i++) {
        struct sigaction action;
        /* One that is ignored, as under nohup, would become pending if it were blocked. */
        if (sigaction(ending_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, ending_signals[i]);
    }
    sigprocmask(SIG_BLOCK, &held, before);
}

static bool interrupted(void)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < ENDING_SIGNALS; i++) {
        if (sigismember(&pending, ending_signals[i]))
            return true;
    }
    return false;
}

static bool wait_for(pid_t child, double seconds, bool interruptible, int *status)
{
    double deadline = roof_clock_seconds() + seconds;
    while (waitpid(child, status, WNOHANG) != child) {
        if (roof_clock_seconds() > deadline || (interruptible && interrupted()))
            return false;
        usleep(1000);
    }
    return true;
}

static void become(const char *const arguments[], const char *log)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    int file = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file >= 0 && dup2(file, STDOUT_FILENO) >= 0 && dup2(file, STDERR_FILENO) >= 0)
        execv(arguments[0], (char *const *)arguments);
    perror(arguments[0]);
    _exit(CANNOT_RUN);
}

struct roof_ending roof_spawn(const char *const arguments[], const char *log, double seconds,
                              void (*prepare)(const void *), const void *data)
{
    signal(SIGCHLD, SIG_DFL); /* If it came ignored, the status would be lost. */
    pid_t child = interrupted() ? -1 : fork();
    if (child < 0)
        return (struct roof_ending){ROOF_ENDED_EXITED, CANNOT_RUN};
    if (child == 0) {
        if (prepare)
            prepare(data);
        become(arguments, log);
    }
    int status;
    if (!wait_for(child, seconds, true, &status)) {
        kill(child, SIGKILL);
        wait_for(child, 1, false, &status); /* A process stuck in the driver may never die. */
        return (struct roof_ending){ROOF_ENDED_HUNG, 0};
    }
    if (WIFSIGNALED(status))
        return (struct roof_ending){ROOF_ENDED_CRASHED, WTERMSIG(status)};
    return (struct roof_ending){ROOF_ENDED_EXITED, WEXITSTATUS(status)};
}
