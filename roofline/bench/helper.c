#include "roofline/bench/helper.h"

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "roofline/model/status.h"

#define ENDING_SIGNALS 3

static const int ending_signals[ENDING_SIGNALS] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction previous[ENDING_SIGNALS];
static pid_t helper;
static const char *helper_path;

static void forward(int number)
{
    int saved = errno;
    kill(helper, number);
    errno = saved;
}

bool roof_helper_start(char *const *argv, int output, int errors)
{
    signal(SIGCHLD, SIG_DFL); /* Inherited as ignored, it would lose the exit status. */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    int error = posix_spawn(&helper, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) {
        warnx("can't run %s: %s", argv[0], strerror(error));
        return false;
    }
    helper_path = argv[0];
    struct sigaction action = {.sa_handler = forward, .sa_flags = SA_RESTART};
    for (int i = 0; i < ENDING_SIGNALS; i++)
        sigaction(ending_signals[i], &action, &previous[i]);
    return true;
}

int roof_helper_wait(void)
{
    int status = 0;
    pid_t ended = waitpid(helper, &status, 0);
    for (int i = 0; i < ENDING_SIGNALS; i++)
        sigaction(ending_signals[i], &previous[i], NULL);
    if (ended < 0) {
        warn("waiting for %s", helper_path);
        return ROOF_EXIT_UNAVAILABLE;
    }
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    if (WTERMSIG(status) != SIGINT)
        warnx("%s ended by a signal: %s", helper_path, strsignal(WTERMSIG(status)));
    return 128 + WTERMSIG(status);
}

int roof_helper_missing(const char *name)
{
    warnx("%s is not installed beside this command; it is built only where CMake finds a CUDA "
          "toolkit (-DROOF_TOOLKIT=DIR)",
          name);
    return ROOF_EXIT_UNAVAILABLE;
}
