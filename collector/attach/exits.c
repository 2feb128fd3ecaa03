/*
 * _exit and exec end a process without its exit handlers, as the workers of a pool do. With
 * LD_PRELOAD they pass through here, and wait for the last rows to be written. The C library's own
 * calls of one of these from another do not come back here, so each is covered.
 */
#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collector/attach/lifecycle.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved. */
#pragma GCC visibility push(default)
#if !__GLIBC_PREREQ(2, 34)
int execveat(int folder, const char *path, char *const arguments[], char *const environment[],
             int flags);
#endif

static struct {
    __typeof__(_exit) *exit;
    __typeof__(execve) *execve, *execvpe;
    __typeof__(fexecve) *fexecve;
    __typeof__(execveat) *execveat;
} real;

/* Looking them up is not safe in a signal handler or after vfork(), so it is done at the start. */
__attribute__((constructor)) static void find_real(void)
{
    *(void **)&real.exit = dlsym(RTLD_NEXT, "_exit");
    *(void **)&real.execve = dlsym(RTLD_NEXT, "execve");
    *(void **)&real.execvpe = dlsym(RTLD_NEXT, "execvpe");
    *(void **)&real.fexecve = dlsym(RTLD_NEXT, "fexecve");
    *(void **)&real.execveat = dlsym(RTLD_NEXT, "execveat");
}

/* Another library's constructor may come before this one's. */
static void before_ending(void)
{
    if (!real.exit)
        find_real();
    lifecycle_end_abruptly();
}

void _exit(int status)
{
    before_ending();
    real.exit(status);
    abort();
}

void _Exit(int status)
{
    _exit(status);
}

int execve(const char *path, char *const arguments[], char *const environment[])
{
    before_ending();
    return real.execve(path, arguments, environment);
}

int execvpe(const char *file, char *const arguments[], char *const environment[])
{
    before_ending();
    return real.execvpe(file, arguments, environment);
}

int fexecve(int file, char *const arguments[], char *const environment[])
{
    before_ending();
    return real.fexecve(file, arguments, environment);
}

int execveat(int folder, const char *path, char *const arguments[], char *const environment[],
             int flags)
{
    before_ending();
    return real.execveat ? real.execveat(folder, path, arguments, environment, flags)
                         : (int)syscall(SYS_execveat, folder, path, arguments, environment, flags);
}

int execv(const char *path, char *const arguments[])
{
    return execve(path, arguments, environ);
}

int execvp(const char *file, char *const arguments[])
{
    return execvpe(file, arguments, environ);
}

static int execute_list(__typeof__(execve) *execute, const char *path, const char *first,
                        va_list rest, bool with_environment)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);
    const char *arguments[count];
    arguments[0] = first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(rest, const char *);
    return execute(path, (char *const *)arguments,
                   with_environment ? va_arg(rest, char *const *) : environ);
}

#define DEFINE_WITH_LIST(name, execute, with_environment)                                          \
    int name(const char *path, const char *first, ...)                                             \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = execute_list(execute, path, first, rest, with_environment);                   \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

DEFINE_WITH_LIST(execl, execve, false)
DEFINE_WITH_LIST(execle, execve, true)
DEFINE_WITH_LIST(execlp, execvpe, false)
#pragma GCC visibility pop
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
