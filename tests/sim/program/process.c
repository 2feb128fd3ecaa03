/* Statements about the process: its time, its children, its surroundings and its end. */
#include <dlfcn.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/loading.h"
#include "tests/sim/program/script.h"

static void say(const struct statement *statement)
{
    puts(statement->words[0]);
}

/* Says "ready", and waits for a line from the test. */
static void await(const struct statement *statement)
{
    (void)statement;
    char letter = 0;
    puts("ready");
    while (letter != '\n' && read(STDIN_FILENO, &letter, 1) == 1)
        continue;
}

static void skip(const struct statement *statement)
{
    sim_skip_seconds(strtod(statement->words[0], NULL));
    sim_run_due_thread();
}

static void pause_for(const struct statement *statement)
{
    usleep((useconds_t)(1000 * script_number(statement->words[0])));
}

static void tick(const struct statement *statement)
{
    (void)statement;
    sim_await_flush();
}

static void end_with(const struct statement *statement)
{
    const char *how = statement->verb->name;
    if (strcmp(how, "abort") == 0)
        abort();
    (strcmp(how, "exit") == 0 ? exit : _exit)((int)script_number(statement->words[0]));
}

static void in_child(const struct statement *statement)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        script_run(statement->body);
        exit(0);
    }
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
        script_fail("the child failed", statement->verb->name);
}

/* Runs this program again. A "," ends each statement of its script. */
static void execute(const struct statement *statement)
{
    for (char **word = statement->words; *word; word++) {
        if (strcmp(*word, ",") == 0)
            **word = ';';
    }
    execv("/proc/self/exe", statement->words - 1);
    script_fail("exec failed", "/proc/self/exe");
}

static void change_folder(const struct statement *statement)
{
    if (chdir(statement->words[0]) != 0)
        script_fail("no such folder", statement->words[0]);
}

static void use_locale(const struct statement *statement)
{
    if (!setlocale(LC_ALL, statement->words[0]))
        script_fail("no such locale", statement->words[0]);
    printf("%.1f\n", 0.5);
}

/* The library is opened privately, as Python opens its own. */
static void subscribe(const struct statement *statement)
{
    (void)statement;
    void *library = dlopen("libother_profiler.so", RTLD_NOW | RTLD_LOCAL);
    int (*start)(void) = library ? dlsym(library, "other_profiler_start") : NULL;
    if (!start)
        script_fail("no other profiler", dlerror());
    printf("subscribe %d\n", start());
}

static const struct statement *constructor;

void run_in_constructor(void)
{
    script_run(constructor);
}

static void while_loading(const struct statement *statement)
{
    constructor = statement->body;
    if (!dlopen("libloading.so", RTLD_NOW | RTLD_LOCAL))
        script_fail("nothing to load", dlerror());
}

const struct verb process_verbs[] = {
    {"say", say, false},
    {"await", await, false},
    {"skip", skip, false},
    {"tick", tick, false},
    {"sleep", pause_for, false},
    {"exit", end_with, false},
    {"_exit", end_with, false},
    {"abort", end_with, false},
    {"fork", in_child, true},
    {"loading", while_loading, true},
    {"exec", execute, false},
    {"cd", change_folder, false},
    {"locale", use_locale, false},
    {"subscribe", subscribe, false},
    {0},
};
