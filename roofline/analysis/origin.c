#include "roofline/analysis/origin.h"

#include <stdio.h>
#include <string.h>

#include "roofline/support/memory.h"

#define PHASES 3
#define SHAPES_WIDTH 48

/* At the sum of their bits. */
static const struct {
    const char *cell, *words;
} phases[1 << PHASES] = {
    {"", ""},
    {"forward", "forward"},
    {"backward", "backward"},
    {"forward backward", "forward and backward"},
    {"optimizer", "optimizer"},
    {"forward optimizer", "forward and optimizer"},
    {"backward optimizer", "backward and optimizer"},
    {"forward backward optimizer", "forward, backward and optimizer"},
};

static unsigned phases_of(const struct roof_row *row)
{
    unsigned found = 0;
    for (unsigned bit = 1; *row->phase && bit < 1U << PHASES; bit <<= 1)
        found |= strstr(row->phase, phases[bit].cell) ? bit : 0;
    return found;
}

/*
 * JAX's operators are paths, such as jit(step)/dot_general. A C function or a compiled graph holds
 * all sorts of work, so its kernels say more.
 */
bool roof_origin_names(const struct roof_row *row)
{
    const char *operation = row->operation;
    return *row->module || strchr(operation, '/') || strncmp(operation, "aten::", 6) == 0 ||
           (strstr(operation, "::") && (*row->shapes || *row->phase));
}

bool roof_origin_names_any(const struct roof_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        if (roof_origin_names(&table->rows[i]))
            return true;
    }
    return false;
}

char *roof_origin_name(const struct roof_row *row, bool lasting)
{
    const char *first = *row->module ? row->module : row->operation;
    const char *second = *row->module ? row->operation : lasting ? "" : row->line;
    return roof_format("%s%s%s", first, *second ? " " : "", second);
}

/* Whole inputs, as many as fit. The first ones are the large ones. */
static char *first_shapes(const char *shapes)
{
    const char *end = NULL;
    for (const char *at = shapes; strlen(shapes) > SHAPES_WIDTH && (at = strstr(at, "]x[")); at++)
        end = !end || at - shapes < SHAPES_WIDTH - 2 ? at + 2 : end;
    return end ? roof_format("%.*s~", (int)(end - shapes), shapes) : roof_format("%s", shapes);
}

char *roof_origin_text(const struct roof_row *row)
{
    char modules[32] = "", *text = roof_format("%s", row->operation);
    char *shapes = first_shapes(row->shapes);
    if (row->modules > 1)
        snprintf(modules, sizeof modules, "%.6g modules", row->modules);
    const char *words[] = {shapes, phases_of(row) ? phases[phases_of(row)].words : row->phase,
                           row->line, modules};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        char *longer = roof_format("%s%s%s", text,
                                   !*text || !*words[i] ? ""
                                   : i                  ? ", "
                                                        : " ",
                                   words[i]);
        free(text);
        text = longer;
    }
    free(shapes);
    return text;
}

static void agree(const char **common, const char *text)
{
    *common = !*common || strcmp(*common, text) == 0 ? text : "";
}

/* Start-up has a say only where nothing else has. */
static int say_of(const struct roof_row *row)
{
    return 2 * (row->steady_launches != 0) + (int)(phases_of(row) & 1);
}

void roof_origin_merge(const struct roof_row *const *parts, size_t count, struct roof_row *merged)
{
    const char *shapes = NULL, *line = NULL;
    unsigned all = 0;
    int most = 0;
    merged->modules = 0;
    for (size_t i = 0; i < count; i++)
        most = say_of(parts[i]) > most ? say_of(parts[i]) : most;
    for (size_t i = 0; i < count; i++) {
        all |= say_of(parts[i]) / 2 == most / 2 ? phases_of(parts[i]) : 0;
        merged->modules = *merged->module ? fmax(merged->modules, parts[i]->modules) : 0;
        if (say_of(parts[i]) == most) {
            agree(&shapes, parts[i]->shapes);
            agree(&line, parts[i]->line);
        }
    }
    merged->phase = all ? phases[all].cell : merged->phase;
    merged->shapes = *merged->operation && shapes ? shapes : "";
    merged->line = line && (*merged->operation || *merged->module) ? line : merged->line;
}
