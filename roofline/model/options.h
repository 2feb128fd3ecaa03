/* The collector's options: one table gives each its variable, flag, default and help. */
#ifndef ROOF_MODEL_OPTIONS_H
#define ROOF_MODEL_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#define ROOF_MAX_EXTRA_METRICS 32
#define ROOF_MAX_OPTION_LENGTH 4000

enum roof_mode {
    ROOF_MODE_AUTO,
    ROOF_MODE_ROTATE,
    ROOF_MODE_REPLAY,
    ROOF_MODE_EVERY,
    ROOF_MODE_TIME,
};

enum roof_source {
    ROOF_SOURCE_AUTO,
    ROOF_SOURCE_COUNTERS,
    ROOF_SOURCE_SOFTWARE,
};

enum roof_origins {
    ROOF_ORIGINS_ON,
    ROOF_ORIGINS_OFF,
};

/* Texts point into the environment or the table; one that is not set is NULL. */
struct roof_options {
    const char *output;
    int mode, source, origins;
    double replay_budget, counting_budget, delay, duration;
    const char *kernels, *exclude, *nvtx, *metrics;
    bool standby, profiler_api, time_all, require_counters;
    int backend;
    const char *cupti;
    bool quiet, verbose;
};

enum roof_backend_choice {
    ROOF_BACKEND_AUTO,
    ROOF_BACKEND_RANGE,
    ROOF_BACKEND_SESSION,
};

enum roof_option_type {
    ROOF_OPTION_SWITCH, /* its flag takes no value and sets the variable to 1 */
    ROOF_OPTION_CHOICE, /* one of the words in `value_name` */
    ROOF_OPTION_NUMBER,
    ROOF_OPTION_PATTERN,
    ROOF_OPTION_METRICS,
    ROOF_OPTION_OUTPUT,
    ROOF_OPTION_TEXT,
};

struct roof_option {
    const char *variable;
    const char *flag;
    char letter; /* the short flag, or 0 */
    enum roof_option_type type;
    const char *value_name;
    const char *default_value;
    const char *help;
    size_t offset;
};

extern const struct roof_option roof_option_table[];
extern const size_t roof_option_count;

struct roof_option_error {
    char message[512];
};

/* Stores one value. On a bad one, returns false with a message that names what the option takes. */
bool roof_option_parse(const struct roof_option *option, const char *value,
                       struct roof_options *options, struct roof_option_error *error);

/* The defaults, overridden by the variables that are set and not empty. False on a conflict too. */
bool roof_options_from_environment(struct roof_options *options, struct roof_option_error *error);

/* The descriptor that a path such as /dev/stdout or /dev/fd/3 stands for, or -1. */
int roof_output_descriptor(const char *path);

#endif
