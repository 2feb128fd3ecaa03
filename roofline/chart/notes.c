#include "roofline/chart/notes.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/analysis/caveats.h"
#include "roofline/chart/style.h"
#include "roofline/model/numbers.h"
#include "roofline/model/text.h"
#include "roofline/support/memory.h"

char *roof_notes_heading(const struct roof_chart *chart, const struct roof_panel *panel)
{
    const char *title = chart->options.title;
    bool with_device = *panel->device && (!title || chart->panel_count > 1);
    char *text = roof_format("%s%s%s", title ? title : "Roofline", with_device ? " on " : "",
                             with_device ? panel->device : "");
    char *printable = roof_allocated(roof_text_printable(text, ""));
    free(text);
    return printable;
}

const char *roof_notes_steps(const struct roof_chart *chart, const struct roof_panel *panel)
{
    return chart->options.steps && panel == chart->panels ? chart->options.steps : "";
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

char *roof_notes_summary(const struct roof_chart *chart, const struct roof_panel *panel)
{
    return roof_format("%zu of %zu row%s drawn, %s of GPU time in %s, %s",
                       panel->plotted + panel->strip.count, panel->count, plural(panel->count),
                       roof_format_duration(panel->time_ns > 0 ? panel->time_ns : NAN).text,
                       chart->options.by_step ? "the steps" : "all",
                       roof_caption_ceilings(panel).text);
}

static void write_cautions(FILE *out, const struct roof_chart *chart,
                           const struct roof_panel *panel)
{
    size_t partial = 0, at_l2 = 0, own_roofs = 0;
    const char *old_device = NULL;
    unsigned caveats = panel->guessed ? 1U << ROOF_CAVEAT_GUESSED : 0;
    bool bytes_differ = false;
    for (size_t i = 0; i < panel->count; i++) {
        const struct roof_entry *entry = &panel->entries[i];
        if (!roof_entry_is_drawn(entry))
            continue;
        partial += entry->absence == ROOF_PRESENT && roof_row_has_flag(entry->row, "partial");
        caveats |= roof_caveats_of(entry->row);
        caveats |= entry->old ? roof_caveats_of(entry->old) & 1U << ROOF_CAVEAT_FOOTPRINT : 0;
        bytes_differ |= entry->old && roof_bytes_differ_in_kind(entry->old, entry->row);
        own_roofs += roof_known(entry->own_roof);
        at_l2 += !roof_known(entry->row->bytes[ROOF_DRAM]) &&
                 (roof_known(entry->spot.x[ROOF_L2]) || roof_known(entry->spot.gb_per_s[ROOF_L2]));
        if (entry->old && *entry->old->device && strcmp(entry->old->device, panel->device) != 0)
            old_device = entry->old->device;
    }
    for (int caveat = 0; !chart->options.follows_report && caveat < ROOF_CAVEATS; caveat++) {
        if (caveats & 1U << caveat)
            fprintf(out, "%s\n", roof_caveats[caveat].text);
    }
    if (bytes_differ)
        fputs("The arrows mislead: " ROOF_BYTES_DIFFER_IN_KIND "\n", out);
    if (own_roofs)
        fprintf(out,
                "Other ceilings apply to %zu row%s, as to sparse work or to a part of the GPU.\n",
                own_roofs, plural(own_roofs));
    if (at_l2 && (chart->options.levels & 1U << ROOF_DRAM))
        fprintf(out, "L2 stands in for DRAM in %zu row%s with no DRAM count.\n", at_l2,
                plural(at_l2));
    if (partial)
        fprintf(out, "Counts are partial in %zu row%s, which may belong higher.\n", partial,
                plural(partial));
    if (roof_panel_draws(panel, ROOF_L2) && !roof_known(panel->rates.memory[ROOF_L2]) &&
        strcmp(panel->ceilings, "theoretical") == 0)
        fputs("L2 has no theoretical roof; `roof peaks` measures one for later runs.\n", out);
    char *device = old_device ? roof_text_printable(old_device, "") : NULL;
    if (device)
        fprintf(out, "The old run was on %s; the roofs are those of the new run.\n", device);
    free(device);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void keep_name(void *name)
{
    (void)name;
}

/* Many rows may share a name; each name is given once, the longest-running first. */
static void write_names(FILE *out, const struct roof_panel *panel, enum roof_absence absence,
                        size_t most)
{
    void *seen = NULL;
    size_t names = 0;
    for (size_t i = 0; i < panel->count; i++) {
        const struct roof_entry *entry = &panel->entries[i];
        if (entry->absence != absence || tfind(entry->name, &seen, compare_names))
            continue;
        tsearch(entry->name, &seen, compare_names);
        if (++names <= most)
            fprintf(out, "%s%s", names == 1 ? ": " : "; ", entry->name);
    }
    if (most && names > most)
        fprintf(out, "; and %zu more", names - most);
    tdestroy(seen, keep_name);
}

static void write_absences(FILE *out, const struct roof_chart *chart,
                           const struct roof_panel *panel)
{
    size_t rows[ROOF_ABSENCES] = {0};
    double time_ns[ROOF_ABSENCES] = {0};
    for (size_t i = 0; i < panel->count; i++) {
        rows[panel->entries[i].absence]++;
        time_ns[panel->entries[i].absence] += panel->entries[i].time_ns;
    }
    for (enum roof_absence absence = ROOF_NO_FLOPS + 1; absence < ROOF_ABSENCES; absence++) {
        if (!rows[absence] || (absence == ROOF_START_UP && chart->options.follows_report))
            continue;
        fprintf(out, "Not drawn. %s (%zu row%s",
                roof_caption_absence(absence, chart->options.levels).text, rows[absence],
                plural(rows[absence]));
        if (absence == ROOF_START_UP && time_ns[absence] > 0)
            fprintf(out, ", %s", roof_format_duration(time_ns[absence]).text);
        if (roof_absence_counts(absence) && time_ns[absence] > 0)
            fprintf(out, ", %s of GPU time", roof_caption_share(panel, time_ns[absence]).text);
        fputc(')', out);
        write_names(out, panel, absence, chart->options.listed);
        fputc('\n', out);
    }
}

/* A row that is drawn at one level may lie off the chart at another. */
static void write_missing_levels(FILE *out, const struct roof_chart *chart,
                                 const struct roof_panel *panel)
{
    for (int level = 0; level < ROOF_LEVELS; level++) {
        size_t rows = 0;
        for (size_t i = 0; i < panel->count; i++) {
            const struct roof_entry *entry = &panel->entries[i];
            rows += entry->absence == ROOF_PRESENT && entry->row->bytes[level] > 0 &&
                    !roof_known(entry->spot.x[level]);
        }
        if (rows && chart->options.levels & 1U << level)
            fprintf(out, "The %s point is outside the axes for %zu row%s.\n",
                    roof_level_titles[level], rows, plural(rows));
    }
}

static char *notes(const struct roof_chart *chart, const struct roof_panel *panel, bool absences)
{
    char *text;
    size_t size;
    FILE *out = roof_allocated(open_memstream(&text, &size));
    write_cautions(out, chart, panel);
    if (absences) {
        write_missing_levels(out, chart, panel);
        write_absences(out, chart, panel);
    }
    return roof_allocated(fclose(out) == 0 ? text : NULL);
}

char *roof_notes_cautions(const struct roof_chart *chart, const struct roof_panel *panel)
{
    return notes(chart, panel, false);
}

char *roof_notes_all(const struct roof_chart *chart, const struct roof_panel *panel)
{
    return notes(chart, panel, true);
}
