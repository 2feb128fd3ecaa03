/* The page in page/, with the chart's rows as JSON in it. Text reaches the page in no other way. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/analysis/guidance.h"
#include "roofline/analysis/order.h"
#include "roofline/analysis/origin.h"
#include "roofline/chart/formats.h"
#include "roofline/chart/notes.h"
#include "roofline/chart/points.h"
#include "roofline/chart/style.h"
#include "roofline/model/columns.h"
#include "roofline/model/text.h"
#include "roofline/support/memory.h"

#define DATA_MARK "@DATA@"

extern const unsigned char roof_chart_page[]; /* made by embed_page.cmake */

/* Rows repeat long names, so they hold an index into one list of texts. */
struct texts {
    json_t *list, *index;
};

/* With no "<" in the data, nothing in it can end its script element. */
static int write_chunk(const char *chunk, size_t size, void *out)
{
    for (const char *end = chunk + size; chunk < end; chunk++) {
        if (*chunk == '<')
            fputs("\\u003c", out);
        else
            fputc_unlocked(*chunk, out);
    }
    return 0;
}

/* Writes `prefix` and the value, which it releases. */
static void write_json(FILE *out, const char *prefix, json_t *value)
{
    fputs(prefix, out);
    json_dump_callback(roof_allocated(value), write_chunk, out,
                       JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(7));
    json_decref(value);
}

static json_t *number(double value)
{
    if (!isfinite(value))
        return json_null();
    return fabs(value) < 1e15 && value == floor(value) ? json_integer((json_int_t)value)
                                                       : json_real(value);
}

static json_t *numbers(const double *values, int count)
{
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, number(values[i]));
    return array;
}

static json_t *taken_string(char *text)
{
    json_t *string = json_string(roof_allocated(text));
    free(text);
    return string;
}

static json_t *text_index(struct texts *texts, const char *text)
{
    json_t *index = json_object_get(texts->index, text);
    if (!index) {
        index = json_integer((json_int_t)json_array_size(texts->list));
        json_object_set_new_nocheck(texts->index, text, index);
        json_array_append_new(texts->list, taken_string(roof_text_printable(text, "")));
    }
    return json_incref(index);
}

static json_t *counts_json(const struct roof_row *row)
{
    if (!row)
        return json_null();
    return json_pack("[ooo]", number(row->time_ns), number(roof_row_operations(row)),
                     numbers(row->bytes, ROOF_LEVELS));
}

/* The CSV's columns that the page's own facts don't give. */
struct further {
    const struct roof_column **columns;
    size_t count;
};

static struct further find_further(void)
{
    static const struct roof_row given = {
        .flags = "schema kernel nvtx grid block launches time_ns total_time_ns flops dram_bytes "
                 "l2_bytes l1_bytes intensity gflops_per_s dram_gb_per_s roof_percent bound source "
                 "flags"};
    struct further further = {roof_array(roof_column_count, sizeof(const struct roof_column *)), 0};
    for (size_t i = 0; i < roof_column_count; i++) {
        if (!roof_row_has_flag(&given, roof_columns[i].name))
            further.columns[further.count++] = &roof_columns[i];
    }
    return further;
}

/*
 * A name and a value in turn, with a text's index in brackets. Most cells are the same in every
 * row, so only those are given that differ from `usual`, if there is one.
 */
static json_t *cells_json(const struct roof_row *row, const struct roof_row *usual,
                          const struct further *further, struct texts *texts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < further->count; i++) {
        const struct roof_column *column = further->columns[i];
        if (usual && roof_same_cell(column, row, usual))
            continue;
        json_array_append_new(array, text_index(texts, column->name));
        json_array_append_new(
            array, column->type == ROOF_COLUMN_TEXT
                       ? json_pack("[o]", text_index(texts, roof_column_text(column, row)))
                       : number(roof_column_number(column, row)));
    }
    return array;
}

static json_t *metrics_json(const struct roof_row *row, struct texts *texts)
{
    json_t *array = json_array();
    for (const struct roof_metric_cell *cell = row->metrics; cell && cell->name; cell++) {
        json_array_append_new(array, text_index(texts, cell->name));
        json_array_append_new(array, number(cell->value));
    }
    return array;
}

static void add_words(json_t *array, const struct roof_entry *entry, bool has_modules,
                      struct texts *texts)
{
    const struct roof_row *row = entry->row;
    char *origin = roof_origin_text(row);
    struct roof_group alone = {row->kernel, &row, 1};
    struct roof_guidance guidance = roof_guidance_of(row, entry->group ? entry->group : &alone);
    char *command = roof_guidance_any_command(&guidance);
    bool gone = entry->absence == ROOF_GONE;
    const char *words[] = {entry->label,
                           row->kernel,
                           row->nvtx,
                           row->grid,
                           row->block,
                           row->bound,
                           row->source,
                           row->flags,
                           guidance.cautions,
                           guidance.part.text,
                           gone ? "" : guidance.advice.text,
                           gone ? "" : command,
                           origin,
                           has_modules ? row->module : ""};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        json_array_append_new(array, text_index(texts, words[i]));
    free(origin);
    free(command);
    free(guidance.command);
}

/* In the order in which page/model.js reads them. */
static json_t *entry_json(const struct roof_entry *entry, json_t *cells, bool has_modules,
                          struct texts *texts)
{
    const struct roof_row *row = entry->row;
    /* The page's own switches decide the other absences. */
    bool lasting = entry->absence != ROOF_NO_FLOPS && entry->absence != ROOF_NO_TRAFFIC &&
                   entry->absence != ROOF_TRAFFIC_UNKNOWN && entry->absence != ROOF_OUTSIDE;
    json_t *array =
        json_pack("[iioooooooo]", entry->kind, lasting ? (int)entry->absence : ROOF_PRESENT,
                  number(row->launches), number(entry->time_ns), number(row->roof_percent),
                  number(entry->own_roof), counts_json(row), counts_json(entry->old), cells,
                  metrics_json(row, texts));
    add_words(array, entry, has_modules, texts);
    return array;
}

/* Row by row, so that a large run is never in memory as JSON. */
static void write_panel(FILE *out, const struct roof_chart *chart, const struct roof_panel *panel,
                        struct texts *texts)
{
    struct further further = find_further();
    const struct roof_row *usual = panel->entries[0].row;
    write_json(out, "{\"about\":",
               json_pack("{ss so so ss so so so so}", "steps", roof_notes_steps(chart, panel),
                         "heading", taken_string(roof_notes_heading(chart, panel)), "cautions",
                         taken_string(roof_notes_cautions(chart, panel)), "ceilings",
                         roof_caption_ceilings(panel).text, "time", number(panel->time_ns), "work",
                         numbers(panel->rates.work, ROOF_CHART_KINDS), "memory",
                         numbers(panel->rates.memory, ROOF_LEVELS), "cells",
                         cells_json(usual, NULL, &further, texts)));
    fputs(",\"rows\":[", out);
    for (size_t i = 0; i < panel->count; i++) {
        const struct roof_entry *entry = &panel->entries[i];
        json_t *cells = cells_json(entry->row, usual, &further, texts);
        write_json(out, i ? ",\n" : "\n",
                   entry_json(entry, cells, chart->options.has_modules, texts));
    }
    fputs("]}", out);
    free(further.columns);
}

static json_t *span_json(struct roof_span span)
{
    return span.low < span.high ? json_pack("[ff]", span.low, span.high) : json_null();
}

static json_t *settings_json(const struct roof_chart_options *options)
{
    json_t *kinds = json_array(), *absences = json_array();
    for (int kind = 0; kind < ROOF_CHART_KINDS; kind++) {
        const struct roof_kind_style *style = &roof_kind_styles[kind];
        json_array_append_new(kinds, json_pack("{ss ss ss ss ss}", "name", style->name, "roof",
                                               roof_flat_roof_name(kind), "light", style->on_light,
                                               "dark", style->on_dark, "unit",
                                               kind == ROOF_TENSOR_INT8 ? "OP" : "FLOP"));
    }
    for (enum roof_absence absence = 0; absence < ROOF_ABSENCES; absence++)
        json_array_append_new(absences, json_string(roof_caption_absence(absence, 0).text));
    return json_pack("{sb so so si si si so so so}", "byStep", options->by_step, "kinds", kinds,
                     "absences", absences, "gone", ROOF_GONE, "startUp", ROOF_START_UP, "levels",
                     (int)options->levels, "labels", number(fmin(300, (double)options->labels)),
                     "x", span_json(options->x), "y", span_json(options->y));
}

bool roof_chart_write_html(FILE *out, const struct roof_chart *chart)
{
    const char *page = (const char *)roof_chart_page, *mark = strstr(page, DATA_MARK);
    struct texts texts = {roof_allocated(json_array()), roof_allocated(json_object())};
    fwrite(page, 1, (size_t)(mark - page), out);
    write_json(out, "{\"settings\":", settings_json(&chart->options));
    fputs(",\"panels\":[", out);
    for (size_t i = 0; i < chart->panel_count; i++) {
        fputs(i ? "," : "", out);
        write_panel(out, chart, &chart->panels[i], &texts);
    }
    write_json(out, "],\"texts\":", texts.list);
    fprintf(out, "}%s", mark + strlen(DATA_MARK));
    json_decref(texts.index);
    return true;
}
