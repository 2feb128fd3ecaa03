#include "roofline/model/twin_verdict.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/model/cache.h"
#include "roofline/model/text.h"

static const char *const line_starts[ROOF_TWIN_OUTCOMES] = {"unknown: ", "passed: ", "failed: "};

struct roof_twin_verdict roof_twin_verdict_make(enum roof_twin_outcome outcome, const char *reason,
                                                ...)
{
    struct roof_twin_verdict verdict = {.outcome = outcome};
    va_list arguments;
    va_start(arguments, reason);
    vsnprintf(verdict.reason, sizeof verdict.reason, reason, arguments);
    va_end(arguments);
    char *shown = roof_text_printable(verdict.reason, "");
    snprintf(verdict.reason, sizeof verdict.reason, "%s", shown ? shown : "");
    free(shown);
    return verdict;
}

struct roof_twin_line roof_twin_verdict_line(const struct roof_twin_verdict *verdict)
{
    struct roof_twin_line line;
    snprintf(line.text, sizeof line.text, "%s%s\n", line_starts[verdict->outcome], verdict->reason);
    return line;
}

bool roof_twin_verdict_parse(const char *text, struct roof_twin_verdict *verdict)
{
    const char *end = strchr(text, '\n');
    for (int outcome = 0; end && outcome < ROOF_TWIN_OUTCOMES; outcome++) {
        size_t length = strlen(line_starts[outcome]);
        if (strncmp(text, line_starts[outcome], length) == 0) {
            *verdict =
                roof_twin_verdict_make(outcome, "%.*s", (int)(end - text - length), text + length);
            return true;
        }
    }
    return false;
}

char *roof_twin_verdict_path(const char *gpu_name)
{
    char name[NAME_MAX];
    snprintf(name, sizeof name, "twins-%.64s-roof" ROOF_VERSION ".txt", gpu_name);
    return roof_cache_path(name);
}

struct roof_twin_verdict roof_twin_verdict_load(const char *gpu_name)
{
    struct roof_twin_verdict verdict = {.outcome = ROOF_TWINS_UNKNOWN};
    char *path = roof_twin_verdict_path(gpu_name);
    FILE *in = path ? fopen(path, "re") : NULL;
    free(path);
    if (in) {
        struct roof_twin_line line;
        if (fgets(line.text, sizeof line.text, in))
            roof_twin_verdict_parse(line.text, &verdict);
        fclose(in);
    }
    return verdict;
}
