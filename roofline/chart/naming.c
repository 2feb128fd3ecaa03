#include "roofline/chart/naming.h"

#include <string.h>

#include "roofline/analysis/variant.h"
#include "roofline/model/names.h"
#include "roofline/support/memory.h"

#define BRACKETS (sizeof " []" - 1)

/* The length of the outer modules that all paths have, such as PEFT's base_model.model. */
static size_t wrapper_length(const struct roof_entry *entries, size_t count)
{
    const char *first = NULL;
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        const char *module = entries[i].row->module;
        if (!*module)
            continue;
        length = first ? length : strlen(module);
        first = first ? first : module;
        while (length && (strncmp(first, module, length) != 0 || !strchr(".", module[length]) ||
                          !strchr(".", first[length])))
            length--;
    }
    return length;
}

static char **shorten_kernels(const struct roof_entry *entries, size_t count, size_t width)
{
    const char **kernels = roof_array(count, sizeof *kernels);
    struct roof_pool origins = {0};
    size_t wrapper = wrapper_length(entries, count);
    for (size_t i = 0; i < count; i++) {
        const struct roof_row *row = entries[i].row;
        /* A group's row has its name as the kernel. */
        bool is_row = !entries[i].group && entries[i].absence != ROOF_GONE;
        kernels[i] =
            roof_group_name(row, is_row ? ROOF_BY_LASTING_ORIGIN : ROOF_BY_KERNEL, &origins);
        if (wrapper && *row->module && strncmp(kernels[i], row->module, wrapper) == 0 &&
            kernels[i][wrapper] == '.')
            kernels[i] += wrapper + 1;
    }
    char **names = roof_allocated(roof_names_shorten(kernels, count, width));
    roof_pool_free(&origins);
    free(kernels);
    return names;
}

void roof_chart_name_entries(struct roof_chart *chart)
{
    char **names = shorten_kernels(chart->entries, chart->count, chart->options.name_width);
    for (size_t i = 0; i < chart->count; i++)
        chart->entries[i].name = chart->entries[i].label = roof_pool_add(&chart->texts, names[i]);
    roof_names_free(names, chart->count);
}

static bool may_be_of_sweep(const struct roof_entry *entry)
{
    return !entry->group && roof_absence_counts(entry->absence);
}

static char **shorten_variants(const struct roof_panel *panel, size_t width)
{
    const struct roof_row **rows = roof_array(panel->count, sizeof(const struct roof_row *));
    const char **texts = roof_array(panel->count, sizeof *texts);
    size_t count = 0;
    for (size_t i = 0; i < panel->count; i++) {
        if (may_be_of_sweep(&panel->entries[i]))
            rows[count++] = panel->entries[i].row;
    }
    struct roof_variant *variants = roof_variants_of(rows, count);
    for (size_t i = 0, next = 0; i < panel->count; i++)
        texts[i] = may_be_of_sweep(&panel->entries[i]) ? variants[next++].text : "";
    char **forms = roof_allocated(roof_names_shorten(texts, panel->count, width));
    free(variants);
    free(texts);
    free(rows);
    return forms;
}

void roof_panel_label_sweeps(struct roof_chart *chart, struct roof_panel *panel)
{
    size_t width = chart->options.label_width;
    char **variants = shorten_variants(panel, (width - BRACKETS) / 2);
    /* The names at each width that a variant leaves them, made when they are first needed. */
    char ***narrow = roof_array(width, sizeof *narrow);
    for (size_t i = 0; i < panel->count; i++) {
        struct roof_entry *entry = &panel->entries[i];
        if (!*variants[i])
            continue;
        size_t room = width - BRACKETS - strlen(variants[i]);
        bool fits = strlen(entry->name) <= room;
        if (!fits && !narrow[room])
            narrow[room] = shorten_kernels(panel->entries, panel->count, room);
        entry->label = roof_pool_take(
            &chart->texts, roof_format(*variants[i] == '[' ? "%s %s" : "%s [%s]",
                                       fits ? entry->name : narrow[room][i], variants[i]));
    }
    for (size_t room = 0; room < width; room++)
        roof_names_free(narrow[room], panel->count);
    free(narrow);
    roof_names_free(variants, panel->count);
}
