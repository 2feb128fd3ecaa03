#include "roofline/chart/naming.h"

#include <string.h>

#include "roofline/analysis/variant.h"
#include "roofline/model/names.h"
#include "roofline/support/memory.h"

#define BRACKETS (sizeof " []" - 1)

static char **shorten_kernels(const struct roof_entry *entries, size_t count, size_t width)
{
    const char **kernels = roof_array(count, sizeof *kernels);
    for (size_t i = 0; i < count; i++)
        kernels[i] = entries[i].row->kernel;
    char **names = roof_allocated(roof_names_shorten(kernels, count, width));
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

static char **shorten_variants(const struct roof_panel *panel, size_t width)
{
    const struct roof_row **rows = roof_array(panel->count, sizeof(const struct roof_row *));
    const char **texts = roof_array(panel->count, sizeof *texts);
    for (size_t i = 0; i < panel->count; i++)
        rows[i] = panel->entries[i].row;
    struct roof_variant *variants = roof_variants_of(rows, panel->count);
    for (size_t i = 0; i < panel->count; i++)
        texts[i] = variants[i].text;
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
            &chart->texts,
            roof_format("%s [%s]", fits ? entry->name : narrow[room][i], variants[i]));
    }
    for (size_t room = 0; room < width; room++)
        roof_names_free(narrow[room], panel->count);
    free(narrow);
    roof_names_free(variants, panel->count);
}
