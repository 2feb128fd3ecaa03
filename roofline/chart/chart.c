#include "roofline/chart/chart.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/chart/naming.h"
#include "roofline/chart/points.h"
#include "roofline/chart/rates.h"
#include "roofline/chart/roofs.h"
#include "roofline/chart/strip.h"
#include "roofline/support/memory.h"

/* A GPU gets a panel at its first row. A row of the old run alone opens none but the first. */
static bool assign_panels(struct roof_chart *chart, bool gone)
{
    for (size_t i = 0; i < chart->count; i++) {
        struct roof_entry *entry = &chart->entries[i];
        if ((entry->absence == ROOF_GONE) != gone)
            continue;
        size_t at = 0;
        while (at < chart->panel_count && strcmp(chart->panels[at].device, entry->row->device) != 0)
            at++;
        if (at == chart->panel_count && gone)
            at = 0;
        if (at == ROOF_CHART_MAX_PANELS)
            return false;
        if (at == chart->panel_count)
            chart->panels[chart->panel_count++].device = entry->row->device;
        entry->panel = (int)at;
        chart->panels[at].count++;
    }
    return true;
}

static int by_panel_and_time(const void *left, const void *right)
{
    const struct roof_entry *a = left, *b = right;
    if (a->panel != b->panel)
        return a->panel - b->panel;
    if (a->time_ns != b->time_ns)
        return a->time_ns > b->time_ns ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void sum_up(struct roof_panel *panel)
{
    for (size_t i = 0; i < panel->count; i++) {
        const struct roof_entry *entry = &panel->entries[i];
        if (roof_absence_counts(entry->absence)) {
            panel->time_ns += entry->time_ns;
            panel->guessed |= roof_row_has_flag(entry->row, ROOF_FLAG_GUESSED);
        }
        if (roof_entry_is_drawn(entry))
            panel->longest_ns = fmax(panel->longest_ns, entry->time_ns);
        if (entry->absence != ROOF_PRESENT)
            continue;
        panel->plotted++;
        panel->has_kind[entry->kind] = true;
        panel->has_arrows |= roof_entry_arrow_level(entry) >= 0;
        for (int level = 0; level < ROOF_LEVELS; level++)
            panel->has_level[level] |= roof_known(entry->spot.x[level]);
    }
}

/* Fitted axes may leave points out, which are then listed like those beyond a chosen range. */
static void cut_to_axes(struct roof_panel *panel, const struct roof_chart_options *options)
{
    struct roof_chart_options fitted = *options;
    fitted.x = panel->x;
    fitted.y = panel->y;
    for (size_t i = 0; i < panel->count; i++) {
        struct roof_entry *entry = &panel->entries[i];
        if (entry->absence != ROOF_PRESENT)
            continue;
        struct roof_entry cut = roof_entry_locate(
            &(struct roof_subject){.row = entry->row, .old = entry->old}, &fitted);
        entry->absence = cut.absence;
        entry->spot = cut.spot;
        entry->old_spot = cut.old_spot;
        panel->plotted -= cut.absence != ROOF_PRESENT;
    }
}

bool roof_chart_build(struct roof_chart *chart, const struct roof_subject *subjects, size_t count,
                      const struct roof_chart_options *options)
{
    *chart = (struct roof_chart){.options = *options, .count = count};
    chart->entries = roof_array(count, sizeof *chart->entries);
    for (size_t i = 0; i < count; i++)
        chart->entries[i] = roof_entry_locate(&subjects[i], options);
    roof_chart_name_entries(chart);
    if (!assign_panels(chart, false) || !assign_panels(chart, true)) {
        fputs(ROOF_CHART_TOO_MANY_GPUS, stderr);
        roof_chart_free(chart);
        return false;
    }

    qsort(chart->entries, count, sizeof *chart->entries, by_panel_and_time);
    struct roof_entry *next = chart->entries;
    for (size_t i = 0; i < chart->panel_count; i++) {
        struct roof_panel *panel = &chart->panels[i];
        panel->entries = next;
        next += panel->count;
        roof_panel_label_sweeps(chart, panel);
        sum_up(panel);
        roof_panel_choose_rates(panel);
        roof_panel_fit_roofs(panel, options);
        cut_to_axes(panel, options);
        roof_panel_fit_strip(panel, options);
    }
    return true;
}

void roof_chart_free(struct roof_chart *chart)
{
    roof_pool_free(&chart->texts);
    free(chart->entries);
    *chart = (struct roof_chart){0};
}
