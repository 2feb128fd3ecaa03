/* The result of checking twins on a GPU. As one line, it is kept and passed between processes. */
#ifndef ROOF_MODEL_TWIN_VERDICT_H
#define ROOF_MODEL_TWIN_VERDICT_H

#include <stdbool.h>

/*
 * Set in the processes of a check, to the name of its GPU. `roof selftest --source software`, if
 * started with it, shares its check with others of that name and prints only the verdict.
 */
#define ROOF_TWIN_CHECK_VARIABLE "ROOF_TWIN_CHECK"
/* A verdict holds for all GPUs of one name: a compute capability under one driver's CUDA. */
#define ROOF_TWIN_GPU_NAME "sm%d%d-cuda%d"

enum roof_twin_outcome {
    ROOF_TWINS_UNKNOWN, /* never checked, or the check could not run */
    ROOF_TWINS_PASSED,
    ROOF_TWINS_FAILED,
    ROOF_TWIN_OUTCOMES
};

struct roof_twin_verdict {
    enum roof_twin_outcome outcome;
    char reason[200]; /* printable */
};

struct roof_twin_line {
    char text[256];
};

struct roof_twin_verdict roof_twin_verdict_make(enum roof_twin_outcome outcome, const char *reason,
                                                ...) __attribute__((format(printf, 2, 3)));

struct roof_twin_line roof_twin_verdict_line(const struct roof_twin_verdict *verdict);

/* Leaves `verdict` alone, and is false, if `text` does not start with such a line. */
bool roof_twin_verdict_parse(const char *text, struct roof_twin_verdict *verdict);

/* Where this version of roof keeps the verdict, as roof_cache_path() gives it. */
char *roof_twin_verdict_path(const char *gpu_name);

struct roof_twin_verdict roof_twin_verdict_load(const char *gpu_name);

#endif
