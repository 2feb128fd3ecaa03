#include "roofline/analysis/merge.h"

#include <string.h>

#include "roofline/analysis/lead.h"
#include "roofline/analysis/order.h"
#include "roofline/analysis/origin.h"
#include "roofline/analysis/processes.h"
#include "roofline/model/columns.h"
#include "roofline/model/metrics.h"

/* Every flag that the collector writes fits many times over. */
#define MAX_FLAGS_LENGTH 512

struct parts {
    const struct roof_row *const *rows;
    size_t count;
    int knowledge; /* the most that any part has; those with as much make the point */
};

static int knowledge(const struct roof_row *row)
{
    if (!(row->launches > 0))
        return 0;
    return 1 + 4 * roof_known(row->time_ns) + 2 * roof_known(row->flops) +
           roof_known(row->bytes[ROOF_DRAM]);
}

static bool makes_point(const struct parts *parts, size_t i)
{
    return knowledge(parts->rows[i]) == parts->knowledge;
}

static void keep_common_fields(const struct parts *parts, struct roof_row *merged)
{
    for (size_t i = 1; i < parts->count; i++) {
        for (size_t c = 0; c < roof_column_count; c++) {
            const struct roof_column *column = &roof_columns[c];
            if (roof_same_cell(column, merged, parts->rows[i]))
                continue;
            if (column->type == ROOF_COLUMN_TEXT)
                roof_column_set_text(column, merged, "");
            else
                roof_column_set_number(column, merged, NAN);
        }
    }
}

static double field_of(const struct roof_row *row, const struct roof_row *merged,
                       const double *field)
{
    return *(const double *)((const char *)row + ((const char *)field - (const char *)merged));
}

/* Sets a field of `merged` to its mean per launch; it is unknown if it is for any part. */
static void average_count(const struct parts *parts, struct roof_row *merged, double *field)
{
    double sum = 0, launches = 0;
    for (size_t i = 0; i < parts->count; i++) {
        if (makes_point(parts, i)) {
            sum += field_of(parts->rows[i], merged, field) * parts->rows[i]->launches;
            launches += parts->rows[i]->launches;
        }
    }
    *field = sum / launches;
}

/* Sets a field on which the parts differ to its mean over the time for which it is known. */
static void average_rate(const struct parts *parts, struct roof_row *merged, double *field)
{
    if (roof_known(*field))
        return;
    double sum = 0, time = 0;
    for (size_t i = 0; i < parts->count; i++) {
        const struct roof_row *part = parts->rows[i];
        double product = field_of(part, merged, field) * part->total_time_ns;
        if (roof_known(product)) {
            sum += product;
            time += part->total_time_ns;
        }
    }
    *field = sum / time;
}

/*
 * Sets a ceiling on which the parts differ to the rate at which their `amount` takes as long as it
 * does at each part's own. Where they have none of that amount, it is the mean over the time.
 */
static void average_ceiling(const struct parts *parts, struct roof_row *merged, double *ceiling,
                            const double *amount)
{
    if (roof_known(*ceiling))
        return;
    double sum = 0, least_ns = 0;
    for (size_t i = 0; i < parts->count; i++) {
        const struct roof_row *part = parts->rows[i];
        double total = field_of(part, merged, amount) * part->launches;
        double rate = field_of(part, merged, ceiling);
        if (makes_point(parts, i) && total > 0 && rate > 0) {
            sum += total;
            least_ns += total / rate;
        }
    }
    *ceiling = sum / least_ns;
    average_rate(parts, merged, ceiling);
}

/* As in a partial row, a type of work sums what is known of it. */
static void average_work(const struct parts *parts, struct roof_row *merged)
{
    double launches = 0;
    bool split = true;
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++)
        merged->work[kind] = NAN;
    for (size_t i = 0; i < parts->count; i++) {
        const struct roof_row *part = parts->rows[i];
        if (!makes_point(parts, i))
            continue;
        launches += part->launches;
        split &= !(part->flops > 0) || roof_row_main_work(part) >= 0;
        for (int kind = 0; kind < ROOF_WORK_KINDS; kind++)
            roof_add_known(&merged->work[kind], part->work[kind] * part->launches);
    }
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++)
        merged->work[kind] = split ? merged->work[kind] / launches : NAN;
}

static void average_fields(const struct parts *parts, struct roof_row *merged)
{
    double *counts[] = {&merged->time_ns, &merged->flops, &merged->dram_read_bytes,
                        &merged->dram_write_bytes, &merged->footprint_bytes};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        average_count(parts, merged, counts[i]);
    for (int level = 0; level < ROOF_LEVELS; level++) {
        average_count(parts, merged, &merged->bytes[level]);
        average_ceiling(parts, merged, &merged->peak.gb_per_s[level], &merged->bytes[level]);
    }
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++)
        average_ceiling(parts, merged, &merged->peak.gflops_per_s[kind], &merged->work[kind]);
    average_ceiling(parts, merged, &merged->peak_gflops_per_s, &merged->flops);
    average_rate(parts, merged, &merged->sm_clock_mhz);
    average_work(parts, merged);
}

/* As with a count, it is unknown if it is for any part that makes the point. */
static double combine_metric(const struct parts *parts, const char *name)
{
    enum roof_combination combination = roof_metric_combination(name);
    double sum = 0, weights = 0, most = NAN;
    for (size_t i = 0; i < parts->count; i++) {
        if (!makes_point(parts, i))
            continue;
        const struct roof_row *part = parts->rows[i];
        double value = roof_row_metric(part, name), weight = part->launches;
        if (combination == ROOF_COMBINE_RATIO)
            weight = fmax(part->total_time_ns, part->launches);
        sum += weight * value;
        weights += weight;
        most = fmax(most, value);
    }
    return combination == ROOF_COMBINE_MAXIMUM && roof_known(sum) ? most : sum / weights;
}

static const struct roof_metric_cell *merge_metrics(const struct parts *parts,
                                                    struct roof_pool *texts)
{
    size_t first = 0, count = 0;
    while (!makes_point(parts, first))
        first++;
    struct roof_metric_cell cells[ROOF_MAX_EXTRA_METRICS + 1] = {0};
    for (const struct roof_metric_cell *cell = parts->rows[first]->metrics; cell && cell->name;
         cell++) {
        double value = combine_metric(parts, cell->name);
        if (roof_known(value))
            cells[count++] = (struct roof_metric_cell){cell->name, value};
    }
    return count ? roof_pool_copy(texts, cells, (count + 1) * sizeof *cells) : NULL;
}

static void add_launches(const struct parts *parts, struct roof_row *merged)
{
    merged->launches = merged->timed_launches = merged->total_time_ns = NAN;
    merged->steady_launches = merged->useful_flops = merged->useful_bytes = NAN;
    for (size_t i = 0; i < parts->count; i++) {
        const struct roof_row *part = parts->rows[i];
        roof_add_known(&merged->launches, part->launches);
        roof_add_known(&merged->timed_launches, part->timed_launches);
        roof_add_known(&merged->steady_launches, part->steady_launches);
        roof_add_known(&merged->total_time_ns, part->total_time_ns);
        roof_add_known(&merged->useful_flops, part->useful_flops * part->launches);
        roof_add_known(&merged->useful_bytes, part->useful_bytes * part->launches);
    }
    merged->useful_flops /= merged->launches;
    merged->useful_bytes /= merged->launches;
}

/* Kernels run one after another, so one part's spare bandwidth is no use to another. */
static void merge_standing(const struct parts *parts, struct roof_row *merged)
{
    static const char *const bounds[] = {"memory", "compute", "latency"};
    double time[3] = {0};
    merged->roof_percent = NAN;
    average_rate(parts, merged, &merged->roof_percent);
    merged->bound = "";
    double most = 0;
    for (int b = 0; b < 3; b++) {
        for (size_t i = 0; i < parts->count; i++) {
            if (strcmp(parts->rows[i]->bound, bounds[b]) == 0 && parts->rows[i]->total_time_ns > 0)
                time[b] += parts->rows[i]->total_time_ns;
        }
        if (time[b] > most) {
            most = time[b];
            merged->bound = bounds[b];
        }
    }
}

static void merge_sources(const struct parts *parts, struct roof_row *merged)
{
    static const char *const sources[] = {"counted", "instrumented", "replayed",
                                          "matched", "declared",     "timed"};
    for (size_t s = 0; s < sizeof sources / sizeof *sources; s++) {
        for (size_t i = 0; i < parts->count; i++) {
            if (makes_point(parts, i) && strcmp(parts->rows[i]->source, sources[s]) == 0)
                merged->source = sources[s];
        }
    }
    for (size_t i = 0; i < parts->count; i++) {
        const char *ceilings = parts->rows[i]->ceilings;
        if (*ceilings && strcmp(ceilings, merged->ceilings) != 0)
            merged->ceilings = *merged->ceilings ? "mixed" : ceilings;
    }
}

static void add_flags(char joined[MAX_FLAGS_LENGTH], const char *flags)
{
    while (*(flags += strspn(flags, " "))) {
        char flag[MAX_FLAGS_LENGTH];
        size_t length = strcspn(flags, " "), used = strlen(joined);
        if (used + length + 2 > MAX_FLAGS_LENGTH)
            return;
        *(char *)mempcpy(flag, flags, length) = '\0';
        if (!roof_row_has_flag(&(struct roof_row){.flags = joined}, flag)) {
            if (used)
                joined[used++] = ' ';
            memcpy(joined + used, flag, length + 1);
        }
        flags += length;
    }
}

static const char *join_flags(const struct parts *parts, struct roof_pool *texts)
{
    char joined[MAX_FLAGS_LENGTH] = "";
    for (size_t i = 0; i < parts->count; i++) {
        if (!makes_point(parts, i) && parts->rows[i]->launches > 0)
            add_flags(joined, "partial");
        add_flags(joined, parts->rows[i]->flags);
    }
    return roof_pool_add(texts, joined);
}

struct roof_row roof_merge_rows(const struct roof_row *const *rows, size_t count,
                                struct roof_pool *texts)
{
    struct roof_row merged = *rows[0];
    if (count == 1)
        return merged;
    struct parts parts = {rows, count, 0};
    for (size_t i = 0; i < count; i++) {
        if (knowledge(rows[i]) > parts.knowledge)
            parts.knowledge = knowledge(rows[i]);
    }
    keep_common_fields(&parts, &merged);
    add_launches(&parts, &merged);
    average_fields(&parts, &merged);
    merged.flags = join_flags(&parts, texts);
    merged.advice = NULL;
    merged.metrics = merge_metrics(&parts, texts);
    roof_row_derive(&merged);
    merge_standing(&parts, &merged);
    merge_sources(&parts, &merged);
    merged.cause = roof_lead_of(rows, count)->cause;
    roof_origin_merge(rows, count, &merged);
    return merged;
}

struct roof_sums roof_merge_sums(const struct roof_table *table,
                                 const struct roof_row *const *parts, size_t count)
{
    struct roof_sums sums = roof_sums_none();
    for (size_t i = 0; i < count; i++) {
        struct roof_sums own = roof_table_sums(table, parts[i]);
        roof_sums_add(&sums, &own);
        if (i > 0 && strcmp(parts[i]->nvtx, parts[0]->nvtx) != 0)
            sums.merged |= ROOF_MERGED_RANGES;
        if (i > 0 && roof_processes_order(parts[i], parts[0]) != 0)
            sums.merged |= ROOF_MERGED_PROCESSES;
    }
    return sums;
}
