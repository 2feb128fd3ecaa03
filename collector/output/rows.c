#include "collector/output/rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "collector/base/job.h"
#include "collector/output/declared.h"
#include "collector/program/ranges.h"
#include "collector/sources/counting.h"

static const char *const source_names[] = {"counted", "replayed", "matched", "declared", "timed"};

/* The cells that make up one row. */
struct sum {
    struct sum *next;
    const struct estimate *first;
    struct range *range;
    double launches, timed_launches, total_ns;
    struct durations durations;
    double values[QUANTITIES];
    enum source source;
    unsigned flags;
};

static void add_cell(struct sum *sum, const struct estimate *estimate, const struct cell *cell)
{
    const struct durations *own =
        cell->durations.count ? &cell->durations : &cell->group->durations;
    double launches = (double)cell->launches;
    sum->launches += launches;
    sum->timed_launches += (double)cell->durations.count;
    sum->total_ns +=
        launches * (own->count ? own->sum_ns / (double)own->count : estimate->duration_ns);
    durations_add_sample_of(&sum->durations, &cell->durations);
    for (int quantity = 0; quantity < QUANTITIES; quantity++)
        sum->values[quantity] += launches * estimate->values[quantity];
    sum->source = estimate->source > sum->source ? estimate->source : sum->source;
    sum->flags |= cell->timings_skipped ? flag_bit(FLAG_SAMPLED) : 0;
}

static void write_size(char *text, size_t room, const uint32_t *size)
{
    snprintf(text, room, "%ux%ux%u", size[0], size[1], size[2]);
}

static void fill_counts(struct row *row, const struct sum *sum)
{
    struct roof_row *csv = &row->csv;
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++)
        csv->work[kind] = sum->values[kind] / sum->launches;
    csv->dram_read_bytes = round(sum->values[QUANTITY_DRAM_READ] / sum->launches);
    csv->dram_write_bytes = round(sum->values[QUANTITY_DRAM_WRITE] / sum->launches);
    csv->bytes[ROOF_L2] = sum->values[QUANTITY_L2] / sum->launches;
    csv->bytes[ROOF_L1] = sum->values[QUANTITY_L1] / sum->launches;
    for (int i = 0; i < ROOF_MAX_EXTRA_METRICS; i++)
        row->extras[i] = sum->values[QUANTITY_EXTRA + i] / sum->launches;
}

static bool add_row(struct rows *rows, const struct device *device, const struct sum *sum)
{
    if (rows->count == rows->capacity) {
        struct row **grown = realloc(rows->at, (2 * rows->capacity + 64) * sizeof(struct row *));
        if (!grown)
            return false;
        rows->at = grown;
        rows->capacity = 2 * rows->capacity + 64;
    }
    struct row *row = rows->at[rows->count] = malloc(sizeof *row);
    if (!row)
        return false;
    rows->count++;
    const struct group *group = sum->first->group;
    *row = (struct row){.csv = roof_row_empty(),
                        .device = device,
                        .function = group->function,
                        .range = sum->range,
                        .source = sum->source,
                        .flags = sum->flags};
    if (!group->mixed_grids)
        write_size(row->grid, sizeof row->grid, group->geometry.grid);
    write_size(row->block, sizeof row->block, group->geometry.block);
    row->csv.launches = sum->launches;
    row->csv.timed_launches = sum->timed_launches;
    row->csv.time_ns =
        sum->durations.count ? durations_median(&sum->durations) : sum->first->duration_ns;
    row->csv.total_time_ns = sum->total_ns;
    fill_counts(row, sum);
    row->csv.peak = device->ceilings;
    roof_row_derive(&row->csv);
    return true;
}

/* Adds a group's cells to the sums of the first estimate with the same work, one for each range. */
static bool add_group(const struct device *device, const struct estimate *estimate,
                      const struct estimate *first, struct map *sums_by_key, struct sum **sums)
{
    unsigned flags = flags_of_group(device, estimate);
    for (const struct cell *cell = estimate->group->cells; cell; cell = cell->next) {
        if (!cell->launches)
            continue;
        struct range *range = ranges_reported(cell->range);
        uint64_t key = hash_add(hash_add(0, (uintptr_t)first), (uintptr_t)range);
        struct sum *sum = map_get(sums_by_key, key);
        if (!sum) {
            sum = malloc(sizeof *sum);
            if (!sum || !map_put(sums_by_key, key, sum)) {
                free(sum);
                return false;
            }
            *sum = (struct sum){.next = *sums, .first = first, .range = range};
            *sums = sum;
        }
        sum->flags |= flags;
        add_cell(sum, estimate, cell);
    }
    return true;
}

static bool add_function(struct rows *rows, const struct device *device,
                         const struct function *function)
{
    const struct plan *plan = device->counting ? device->counting->plan : NULL;
    struct estimate *firsts = malloc(function->group_count * sizeof *firsts);
    struct map sums_by_key = {0};
    struct sum *sums = NULL;
    size_t count = 0;
    bool added = firsts != NULL;
    for (const struct group *group = function->groups; added && group;
         group = group->next_of_function) {
        if (!group->cells)
            continue;
        struct estimate *estimate = &firsts[count], *first = firsts;
        *estimate = estimate_of(plan, group);
        while (first < estimate && !estimate_same_work(first, estimate))
            first++;
        count += first == estimate;
        added = add_group(device, estimate, first, &sums_by_key, &sums);
    }
    for (struct sum *next; sums; sums = next) {
        next = sums->next;
        added = added && add_row(rows, device, sums);
        free(sums);
    }
    map_clear(&sums_by_key);
    free(firsts);
    return added;
}

/* NVML's mean over the run, or for a short run the cycles that the longest counted kernel took. */
static double sm_clock_mhz(const struct device *device)
{
    const struct plan *plan = device->counting ? device->counting->plan : NULL;
    if (device->clock.count)
        return device->clock.sum_mhz / device->clock.count;
    double longest = 0, mhz = NAN;
    for (const struct group *group = device->grouping.groups; plan && group; group = group->next) {
        double duration = tally_value(plan, group, QUANTITY_DURATION);
        if (duration > longest) {
            longest = duration;
            mhz = 1e3 * tally_value(plan, group, QUANTITY_CYCLES) / duration;
        }
    }
    return mhz;
}

/* Launches without a record are taken to overlap as much as those with one. */
static double kernel_ns(const struct device *device, struct row *const *rows, size_t count)
{
    const struct timeline *timeline = &device->timeline;
    double untimed_ns = -device->grouping.timed_ns;
    for (size_t i = 0; i < count; i++)
        untimed_ns += roof_known(rows[i]->csv.total_time_ns) ? rows[i]->csv.total_time_ns : 0;
    return timeline->busy_ns +
           fmax(untimed_ns, 0) *
               (timeline->summed_ns > 0 ? timeline->busy_ns / timeline->summed_ns : 1);
}

static void add_run(const struct device *device, struct row *const *rows, size_t count)
{
    const struct timeline *timeline = &device->timeline;
    double clock = sm_clock_mhz(device), busy_ns = kernel_ns(device, rows, count);
    for (size_t i = 0; i < count; i++) {
        struct roof_row *csv = &rows[i]->csv;
        csv->sm_clock_mhz = clock;
        csv->device = device->name;
        csv->device_uuid = device->uuid;
        csv->ceilings = device->ceilings_measured ? "measured" : "theoretical";
        csv->run_wall_ns =
            timeline->began_ns ? (double)(timeline->ended_ns - timeline->began_ns) : NAN;
        csv->run_kernel_ns = busy_ns > 0 ? busy_ns : NAN;
        csv->run_copy_ns = timeline->copy_ns;
        csv->run_counting_ns = device->counting ? 1e9 * device->counting->spent : 0;
    }
}

static void finish_row(struct row *row)
{
    struct roof_row *csv = &row->csv;
    csv->schema = ROOF_SCHEMA;
    csv->kernel = row->function->name;
    csv->symbol = row->function->symbol;
    csv->nvtx = ranges_path(row->range);
    csv->grid = row->grid;
    csv->block = row->block;
    csv->source = source_names[row->source];
    csv->host = job.host;
    csv->pid = getpid();
    csv->rank = job.rank >= 0 ? (double)job.rank : NAN;
    row->flags |= flags_of_row(row->device, csv);
    flags_write(row->flags, row->flags_text);
    csv->flags = row->flags_text;
}

static int by_time(const void *left, const void *right)
{
    double one = fmax((*(struct row *const *)left)->csv.total_time_ns, 0);
    double other = fmax((*(struct row *const *)right)->csv.total_time_ns, 0);
    return (one < other) - (one > other);
}

bool rows_take(struct rows *rows)
{
    *rows = (struct rows){0};
    for (const struct device *device = devices; device; device = device->next) {
        size_t first = rows->count;
        for (const struct group *group = device->grouping.groups; group; group = group->next) {
            if (group == group->function->groups && !add_function(rows, device, group->function))
                return false;
        }
        if (rows->count > first)
            add_run(device, rows->at + first, rows->count - first);
        rows->out_of_budget |= device->counting && device->counting->out_of_budget;
    }
    if (!declared_share_out(rows))
        return false;
    for (size_t i = 0; i < rows->count; i++)
        finish_row(rows->at[i]);
    if (rows->count)
        qsort(rows->at, rows->count, sizeof(struct row *), by_time);
    return true;
}

void rows_free(struct rows *rows)
{
    for (size_t i = 0; i < rows->count; i++)
        free(rows->at[i]);
    free(rows->at);
    *rows = (struct rows){0};
}
