/* Reading the script, and its loops and threads. */
#include "tests/sim/program/script.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_THREADS 64
#define MAX_WORDS 32
#define SCRIPT_FAILED 99

_Thread_local uint64_t loop_index;

void script_fail(const char *problem, const char *subject)
{
    fprintf(stderr, "program: %s: %s\n", problem, subject);
    exit(SCRIPT_FAILED);
}

void check_result(CUresult result, const char *call)
{
    if (result == CUDA_SUCCESS)
        return;
    char problem[32];
    snprintf(problem, sizeof problem, "error %d", result);
    script_fail(problem, call);
}

static const struct verb *find_verb(const char *name)
{
    const struct verb *const tables[] = {control_verbs, gpu_verbs,     launch_verbs, graph_verbs,
                                         range_verbs,   process_verbs, NULL};
    for (const struct verb *const *table = tables; *table; table++) {
        for (const struct verb *verb = *table; verb->name; verb++) {
            if (strcmp(verb->name, name) == 0)
                return verb;
        }
    }
    script_fail("no such statement", name);
}

/* NOLINTNEXTLINE(misc-no-recursion): bodies nest. */
struct statement *script_parse(char ***words)
{
    struct statement *first = NULL, **link = &first;
    while (**words) {
        char **start = *words;
        while (**words && strcmp(**words, ";") != 0)
            ++*words;
        if (!**words)
            script_fail("no \";\" after", *start);
        if (*words == start)
            script_fail("an empty statement", *start);
        const char *name = *start;
        *(*words)++ = NULL;
        if (strcmp(name, "end") == 0)
            break;
        struct statement *statement = *link = malloc(sizeof *statement);
        if (!statement)
            script_fail("out of memory", name);
        *statement = (struct statement){.words = start + 1, .verb = find_verb(name)};
        statement->body = statement->verb->has_body ? script_parse(words) : NULL;
        link = &statement->next;
    }
    return first;
}

void script_run(const struct statement *first)
{
    for (const struct statement *statement = first; statement; statement = statement->next)
        statement->verb->run(statement);
}

uint64_t script_number(const char *text)
{
    char *end;
    uint64_t base = strtoull(text, &end, 10), step = *end == '+' ? strtoull(end, &end, 10) : 0;
    end += *end == 'i';
    uint64_t period = *end == '%' ? strtoull(end + 1, &end, 10) : 0;
    if (*end)
        script_fail("not a number", text);
    return base + step * (period ? loop_index % period : loop_index);
}

const char *script_option(const struct statement *statement, const char *name,
                          const char *otherwise)
{
    size_t length = strlen(name);
    for (char **word = statement->words; *word; word++) {
        if (strncmp(*word, name, length) == 0 && (*word)[length] == '=')
            return *word + length + 1;
    }
    return otherwise;
}

static void repeat(const struct statement *statement)
{
    uint64_t outer = loop_index, count = script_number(statement->words[0]);
    for (loop_index = 0; loop_index < count; loop_index++)
        script_run(statement->body);
    loop_index = outer;
}

struct worker {
    pthread_t thread;
    const struct statement *statement;
    uint64_t number;
};

static void *work(void *argument)
{
    const struct worker *worker = argument;
    pthread_setname_np(pthread_self(), script_option(worker->statement, "name", "worker"));
    loop_index = worker->number;
    script_run(worker->statement->body);
    return NULL;
}

static void threads(const struct statement *statement)
{
    struct worker workers[MAX_THREADS];
    uint64_t count = script_number(statement->words[0]);
    if (count > MAX_THREADS)
        script_fail("too many threads", statement->words[0]);
    for (uint64_t i = 0; i < count; i++) {
        workers[i] = (struct worker){.statement = statement, .number = i};
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    }
    for (uint64_t i = 0; i < count; i++)
        pthread_join(workers[i].thread, NULL);
}

/* Each line of the file is a statement without a body. */
static void run_file(const struct statement *statement)
{
    FILE *file = fopen(statement->words[0], "r");
    if (!file)
        script_fail("no such file", statement->words[0]);
    char *line = NULL, *words[MAX_WORDS + 1];
    for (size_t size = 0; getline(&line, &size, file) > 0;) {
        char *rest, *verb = strtok_r(line, " \n", &rest);
        size_t count = 0;
        while (count < MAX_WORDS && (words[count] = strtok_r(NULL, " \n", &rest)))
            count++;
        words[count] = NULL;
        script_run(&(struct statement){.words = words, .verb = find_verb(verb)});
    }
    free(line);
    fclose(file);
}

const struct verb control_verbs[] = {
    {"run", run_file, false}, {"repeat", repeat, true}, {"threads", threads, true}, {0}};
