#include "roofline/launch/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "roofline/launch/inbox.h"
#include "roofline/support/say.h"

enum {
    CANNOT_EXECUTE = 126,
    NOT_FOUND = 127,
    KILLED = 128
};

/* With SIGPIPE and SIGXFSZ held back, a closed or full stderr can't change the exit status. */
static sigset_t held_signals(void)
{
    static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT,          SIGTERM, SIGUSR1,
                                  SIGUSR2, SIGALRM, SIGABRT,          SIGXCPU, SIGCHLD,
                                  SIGPIPE, SIGXFSZ, ROOF_INBOX_SIGNAL};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaddset(&set, numbers[i]);
    return set;
}

/* Returns errno if the program could not be started. */
static int become_program(char *const *argv, pid_t parent)
{
    /* SIGKILL can't be passed on, and the program must not outlive it on the GPU. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        return ESRCH;
    execvp(argv[0], argv);
    return errno;
}

static int cannot_start(const char *program, int error)
{
    roof_say("can't run %s: %s", program, strerror(error));
    return error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE;
}

int roof_child_start(char *const *argv, pid_t *child)
{
    int channel[2];
    if (pipe2(channel, O_CLOEXEC) != 0)
        return cannot_start(argv[0], errno);
    sigset_t held = held_signals(), inherited;
    sigprocmask(SIG_BLOCK, &held, &inherited);
    /* An inherited SIG_IGN would discard the child's status. */
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid();
    *child = fork();
    int error = *child < 0 ? errno : 0;
    if (*child == 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &inherited, NULL);
        error = become_program(argv, parent);
        _exit(write(channel[1], &error, sizeof error) < 0 ? CANNOT_EXECUTE : NOT_FOUND);
    }
    close(channel[1]);
    if (read(channel[0], &error, sizeof error) > 0)
        waitpid(*child, NULL, 0);
    close(channel[0]);
    return error ? cannot_start(argv[0], error) : 0;
}

/* The terminal signals the whole group itself, but a hang-up only to the session's leader. */
static bool child_missed(const siginfo_t *info, pid_t child)
{
    if (info->si_signo == SIGCHLD || info->si_signo == SIGPIPE || info->si_signo == SIGXFSZ ||
        info->si_signo == ROOF_INBOX_SIGNAL)
        return false;
    if (info->si_code != SI_KERNEL)
        return info->si_pid != child;
    if (info->si_signo == SIGHUP)
        return getsid(0) == getpid();
    return (info->si_signo != SIGINT && info->si_signo != SIGQUIT) || getpgid(child) != getpgrp();
}

bool roof_child_wait(pid_t child, int *wait_status)
{
    sigset_t held = held_signals();
    siginfo_t info;
    if (sigtimedwait(&held, &info, &(struct timespec){.tv_nsec = 100000000}) > 0 &&
        child_missed(&info, child))
        kill(child, info.si_signo);
    return waitpid(child, wait_status, WNOHANG) != 0;
}

int roof_child_mirror(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    int number = WTERMSIG(wait_status);
    /* A core of roof's own would overwrite the program's. */
    prctl(PR_SET_DUMPABLE, 0);
    fflush(NULL);
    signal(number, SIG_DFL);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, number);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(number);
    return KILLED + number;
}
