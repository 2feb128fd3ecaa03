#include "roofline/analysis/ncu_command.h"

#include <string.h>

#include "roofline/model/names.h"
#include "roofline/support/memory.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define START "ncu --set full --filter-mode per-launch-config -c 1 "
#define BY_SYMBOL "--kernel-name-base mangled "
#define NAME "-k '"
#define END "' PROGRAM"

char *roof_ncu_command(const struct roof_row *row)
{
    size_t length = strlen(row->symbol);
    const char *start = length ? row->symbol : roof_name_function(row->kernel, &length);
    char *name = roof_allocated(strndup(start, length));
    /* Any other character becomes a wildcard, which neither the shell nor ncu can misread. */
    bool plain = strspn(name, PLAIN) == length;
    for (char *at = name; *(at += strspn(at, PLAIN)); at++)
        *at = '.';
    char *command = roof_format(START "%s" NAME "%s%s%s" END,
                                strncmp(row->symbol, "_Z", 2) == 0 ? BY_SYMBOL : "",
                                plain ? "" : "regex:^", name, plain ? "" : "$");
    free(name);
    return command;
}

static bool skip(const char **text, const char *start)
{
    bool found = strncmp(*text, start, strlen(start)) == 0;
    *text += found ? strlen(start) : 0;
    return found;
}

bool roof_ncu_command_is_sound(const char *text)
{
    if (!skip(&text, START))
        return false;
    skip(&text, BY_SYMBOL);
    return skip(&text, NAME) && strcmp(text + strspn(text, PLAIN ".:^$"), END) == 0;
}
