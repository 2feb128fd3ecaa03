#include "roofline/model/options.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "roofline/model/numbers.h"
#include "roofline/model/text.h"

#define AT(field) offsetof(struct roof_options, field)
#define QUOTE(number) #number
#define TEXT_OF(number) QUOTE(number)

const struct roof_option roof_option_table[] = {
    {"ROOF_OUTPUT", "output", 'o', ROOF_OPTION_OUTPUT, "FILE", "roofline.csv",
     "The CSV to write, or - for standard output; %p, %h and %r stand for pid, host and rank",
     AT(output)},
    {"ROOF_MODE", "mode", 0, ROOF_OPTION_CHOICE, "auto|rotate|replay|every|time", "auto",
     "How launches are counted", AT(mode)},
    {"ROOF_SOURCE", "source", 0, ROOF_OPTION_CHOICE, "auto|counters|software", "auto",
     "What counts: hardware counters, code added to a copy of each kernel, or both", AT(source)},
    {"ROOF_ORIGINS", "origins", 0, ROOF_OPTION_CHOICE, "on|off", "on",
     "Whether to find the operator, module and line that each kernel comes from", AT(origins)},
    {"ROOF_REPLAY_BUDGET", "replay-budget", 0, ROOF_OPTION_NUMBER, "SECONDS", "3",
     "The most time that auto mode spends on replays", AT(replay_budget)},
    {"ROOF_COUNTING_BUDGET", "counting-budget", 0, ROOF_OPTION_NUMBER, "PERCENT", "5",
     "The share of the run spent on counting, after the first 10 s of counting",
     AT(counting_budget)},
    {"ROOF_DELAY", "delay", 0, ROOF_OPTION_NUMBER, "SECONDS", "0",
     "Time to let pass after CUDA starts", AT(delay)},
    {"ROOF_DURATION", "duration", 0, ROOF_OPTION_NUMBER, "SECONDS", "0",
     "Time to collect for; 0 is to the end", AT(duration)},
    {"ROOF_STANDBY", "standby", 0, ROOF_OPTION_SWITCH, NULL, "0",
     "Collect nothing until `roof capture` asks", AT(standby)},
    {"ROOF_KERNELS", "kernels", 0, ROOF_OPTION_PATTERN, "REGEX", NULL,
     "Only kernels whose name matches", AT(kernels)},
    {"ROOF_EXCLUDE", "exclude", 0, ROOF_OPTION_PATTERN, "REGEX", NULL,
     "Leave out kernels whose name matches", AT(exclude)},
    {"ROOF_NVTX", "nvtx", 0, ROOF_OPTION_PATTERN, "REGEX", NULL,
     "Only launches inside a matching NVTX range", AT(nvtx)},
    {"ROOF_PROFILER_API", "profiler-api", 0, ROOF_OPTION_SWITCH, NULL, "0",
     "Only launches between cudaProfilerStart and cudaProfilerStop", AT(profiler_api)},
    {"ROOF_METRICS", "metrics", 0, ROOF_OPTION_METRICS, "NAME,...", NULL,
     "Further CUPTI metrics, each as a column of its own", AT(metrics)},
    {"ROOF_TIME_ALL", "time-all", 0, ROOF_OPTION_SWITCH, NULL, "0",
     "Time every launch, also once durations are stable", AT(time_all)},
    {"ROOF_REQUIRE_COUNTERS", "require-counters", 0, ROOF_OPTION_SWITCH, NULL, "0",
     "Fail instead of going on without hardware counters", AT(require_counters)},
    {"ROOF_CUPTI", "cupti", 0, ROOF_OPTION_TEXT, "FILE", NULL, "The CUPTI library to load",
     AT(cupti)},
    {"ROOF_BACKEND", "backend", 0, ROOF_OPTION_CHOICE, "auto|range|session", "auto",
     "The CUPTI interface that reads the counters", AT(backend)},
    {"ROOF_QUIET", "quiet", 'q', ROOF_OPTION_SWITCH, NULL, "0",
     "No progress and no summary; errors still show", AT(quiet)},
    {"ROOF_VERBOSE", "verbose", 0, ROOF_OPTION_SWITCH, NULL, "0",
     "Log each decision, with its reason and its cost", AT(verbose)},
};
const size_t roof_option_count = sizeof roof_option_table / sizeof *roof_option_table;

/* The position of `word` among words split by '|', or -1. */
static int find_word(const char *words, const char *word)
{
    for (int index = 0; *words; index++) {
        size_t length = strcspn(words, "|");
        if (length == strlen(word) && strncasecmp(words, word, length) == 0)
            return index;
        words += length + (words[length] == '|');
    }
    return -1;
}

static bool is_pattern(const char *value)
{
    regex_t pattern;
    if (regcomp(&pattern, value, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    regfree(&pattern);
    return true;
}

static bool is_metric_list(const char *value)
{
    int count = 0;
    while (*(value += strspn(value, ", "))) {
        size_t length = strspn(value, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                      "0123456789_.");
        if (length == 0)
            return false;
        value += length;
        count++;
    }
    return count >= 1 && count <= ROOF_MAX_EXTRA_METRICS;
}

static bool is_output_pattern(const char *value)
{
    for (const char *mark = value; (mark = strchr(mark, '%')); mark += 2) {
        if (!mark[1] || !strchr("phr%", mark[1]))
            return false;
    }
    return *value != '\0';
}

/* Returns NULL, or what the option takes if `value` is not that. */
static const char *store(const struct roof_option *option, const char *value, void *field)
{
    if (strlen(value) > ROOF_MAX_OPTION_LENGTH)
        return "at most " TEXT_OF(ROOF_MAX_OPTION_LENGTH) " bytes";
    switch (option->type) {
    case ROOF_OPTION_SWITCH: {
        int index = find_word("0|1|no|yes|false|true|off|on", value);
        *(bool *)field = index % 2 == 1;
        return index < 0 ? "1 or 0" : NULL;
    }
    case ROOF_OPTION_CHOICE:
        *(int *)field = find_word(option->value_name, value);
        return *(int *)field < 0 ? option->value_name : NULL;
    case ROOF_OPTION_NUMBER:
        return roof_parse_number(value, field) && *(double *)field >= 0 && *(double *)field <= 1e9
                   ? NULL
                   : "a number from 0 to 1e9, such as 2.5";
    case ROOF_OPTION_PATTERN:
        *(const char **)field = value;
        return is_pattern(value) ? NULL : "a POSIX extended regular expression";
    case ROOF_OPTION_METRICS:
        *(const char **)field = value;
        return is_metric_list(value)
                   ? NULL
                   : "1 to " TEXT_OF(ROOF_MAX_EXTRA_METRICS) " metric names split by commas";
    case ROOF_OPTION_OUTPUT:
        *(const char **)field = strcmp(value, "-") == 0 ? "/dev/stdout" : value;
        return is_output_pattern(value) ? NULL : "a path, in which % starts %p, %h, %r or %%";
    case ROOF_OPTION_TEXT:
        *(const char **)field = value;
        return NULL;
    }
    return NULL;
}

bool roof_option_parse(const struct roof_option *option, const char *value,
                       struct roof_options *options, struct roof_option_error *error)
{
    const char *takes = store(option, value, (char *)options + option->offset);
    if (!takes)
        return true;
    char *shown = roof_text_printable(value, "");
    snprintf(error->message, sizeof error->message, "%s (--%s) takes %s, not \"%.100s\"",
             option->variable, option->flag, takes, shown ? shown : "");
    free(shown);
    return false;
}

static bool is_consistent(const struct roof_options *options, struct roof_option_error *error)
{
    if (options->standby && (options->delay > 0 || options->duration > 0)) {
        snprintf(error->message, sizeof error->message,
                 "ROOF_STANDBY (--standby) leaves it to `roof capture` when to collect, so it does "
                 "not go with ROOF_DELAY (--delay) or ROOF_DURATION (--duration)");
        return false;
    }
    if (options->source != ROOF_SOURCE_SOFTWARE || !(options->require_counters || options->metrics))
        return true;
    snprintf(error->message, sizeof error->message,
             "ROOF_SOURCE=software (--source) uses no hardware counters, so it does not go with %s",
             options->require_counters ? "ROOF_REQUIRE_COUNTERS (--require-counters)"
                                       : "ROOF_METRICS (--metrics)");
    return false;
}

bool roof_options_from_environment(struct roof_options *options, struct roof_option_error *error)
{
    *options = (struct roof_options){0};
    bool good = true;
    for (size_t i = 0; i < roof_option_count; i++) {
        const struct roof_option *option = &roof_option_table[i];
        const char *value = getenv(option->variable);
        if (!value || !*value)
            value = option->default_value;
        good &= !value || roof_option_parse(option, value, options, error);
    }
    return good && is_consistent(options, error);
}

int roof_output_descriptor(const char *path)
{
    static const char *const standard[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (int descriptor = 0; descriptor <= 2; descriptor++) {
        if (strcmp(path, standard[descriptor]) == 0)
            return descriptor;
    }
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        if (strncmp(path, folders[i], strlen(folders[i])) != 0)
            continue;
        const char *number = path + strlen(folders[i]);
        size_t digits = strspn(number, "0123456789");
        if (digits >= 1 && digits <= 9 && !number[digits])
            return (int)strtol(number, NULL, 10);
    }
    return -1;
}
