/*
 * XLA puts a range around each operation, "Thunk:#name=jit(step)/mlp/dot_general,hlo_op=dot.3#",
 * inside one around the module, which has the start of the name that all of its operations share.
 */
#include "collector/origins/xla.h"

#include <stdio.h>
#include <string.h>

#include "collector/origins/origin.h"

struct field {
    const char *text;
    int length;
};

/* `key` has its "=". */
static struct field field_of(const char *range, const char *key)
{
    const char *end = range ? strchrnul(strchr(range, '#') + 1, '#') : NULL;
    const char *found = range ? memmem(range, (size_t)(end - range), key, strlen(key)) : NULL;
    if (!found)
        return (struct field){"", 0};
    found += strlen(key);
    const char *next = memmem(found, (size_t)(end - found), ",hlo_", strlen(",hlo_"));
    return (struct field){found, (int)((next ? next : end) - found)};
}

static const char *innermost(const char *path, const char *kind)
{
    const char *last = NULL;
    for (const char *found = path; (found = strstr(found, kind)); found++)
        last = found;
    return last;
}

const char *xla_operation(const struct range *range)
{
    const char *path = ranges_path(range), *thunk = innermost(path, "Thunk:#");
    if (!thunk)
        return NULL;
    struct field prefix = field_of(innermost(path, "XlaModule:#"), "#prefix=");
    struct field name = field_of(thunk, "#name=");
    if (!name.length && !prefix.length)
        name = field_of(thunk, "hlo_op=");
    char text[2 * MAX_RANGE_NAME + 2];
    snprintf(text, sizeof text, "%.*s%s%.*s", prefix.length, prefix.text,
             prefix.length && name.length ? "/" : "", name.length, name.text);
    return origin_text(text);
}
