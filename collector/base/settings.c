#include "collector/base/settings.h"

#include <pthread.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>

struct settings settings;

static struct roof_option_error error;
static regex_t kernels, exclude, nvtx;

static void compile(regex_t *pattern, const char **text)
{
    if (*text && regcomp(pattern, *text, REG_EXTENDED | REG_NOSUB) != 0)
        *text = NULL;
}

static void split_metrics(const char *list)
{
    static char names[ROOF_MAX_OPTION_LENGTH + 1];
    snprintf(names, sizeof names, "%s", list);
    char *rest;
    for (char *name = strtok_r(names, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest)) {
        bool repeated = false;
        for (size_t i = 0; i < settings.metric_count; i++)
            repeated |= strcmp(settings.metrics[i], name) == 0;
        if (!repeated)
            settings.metrics[settings.metric_count++] = name;
    }
}

static void load(void)
{
    struct roof_options *options = &settings.options;
    if (!roof_options_from_environment(options, &error))
        return;
    if (options->mode == ROOF_MODE_TIME && options->require_counters)
        snprintf(error.message, sizeof error.message,
                 "ROOF_MODE=time uses no counters, so it does not go with ROOF_REQUIRE_COUNTERS");
    compile(&kernels, &options->kernels);
    compile(&exclude, &options->exclude);
    compile(&nvtx, &options->nvtx);
    if (options->metrics)
        split_metrics(options->metrics);
}

const char *settings_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return *error.message ? error.message : NULL;
}

/* A mistake in the variables is not kept, so that it can be put right in the same process. */
const char *settings_load_for_blocks(void)
{
    static struct roof_option_error mistake;
    struct roof_options *options = &settings.options, tried;
    if (!roof_options_from_environment(&tried, &mistake))
        return mistake.message;
    const char *problem = settings_load();
    settings.blocks_need_counters |= options->require_counters;
    options->standby = options->quiet = true;
    options->require_counters = options->profiler_api = false;
    options->delay = options->duration = 0;
    return problem;
}

static bool matches(const regex_t *pattern, const char *text)
{
    return regexec(pattern, text, 0, NULL, 0) == 0;
}

bool settings_exclude_kernel(const char *name)
{
    return settings.options.exclude && matches(&exclude, name);
}

bool settings_select_kernel(const char *name)
{
    return (!settings.options.kernels || matches(&kernels, name)) && !settings_exclude_kernel(name);
}

bool settings_select_range(const char *name)
{
    return settings.options.nvtx && matches(&nvtx, name);
}
