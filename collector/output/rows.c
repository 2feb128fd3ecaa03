#include "collector/output/rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/base/job.h"
#include "collector/base/thread.h"
#include "collector/code/traits.h"
#include "collector/origins/origin.h"
#include "collector/output/declared.h"
#include "collector/output/evidence.h"
#include "collector/output/split.h"
#include "collector/output/steady.h"
#include "collector/program/ranges.h"
#include "collector/thresholds.h"
#include "roofline/model/cause.h"

static const char *const origin_names[] = {"instrumented", "counted",  "replayed",
                                           "matched",      "declared", "timed"};

static bool near(double one, double other, double tolerance, double noise)
{
    return isnan(one) ? isnan(other) : fabs(one - other) <= tolerance * fmax(one, other) + noise;
}

static double dram_bytes(const struct part *part)
{
    return part->values[QUANTITY_DRAM_READ] + part->values[QUANTITY_DRAM_WRITE];
}

/* For two parts with one range, origin and geometry, whose arguments may differ in what does not
 * matter. */
static bool are_one_row(const struct part *one, const struct part *other, size_t group_count)
{
    if (one->complete != other->complete || (one->flags ^ other->flags) & flag_bit(FLAG_FOOTPRINT))
        return false;
    if (one->group == other->group)
        return !(one->mean_ns > 0 && other->mean_ns > 0) ||
               durations_within(one->mean_ns, other->mean_ns, SPLIT_RATIO);
    bool same =
        (one->origin == ORIGIN_MATCHED) == (other->origin == ORIGIN_MATCHED) &&
        !((one->flags ^ other->flags) & flag_bit(FLAG_SCALED)) &&
        (one->complete || group_count > 2 * MANY_GROUPS) &&
        near(one->median_ns, other->median_ns, 3 * JITTER_SHARE, 2 * JITTER_NS) &&
        near(one->values[QUANTITY_BRANCHES], other->values[QUANTITY_BRANCHES], SAME_BYTES_TOLERANCE,
             0) &&
        near(dram_bytes(one), dram_bytes(other), SAME_BYTES_TOLERANCE, TRAFFIC_NOISE_BYTES / 16);
    for (int kind = 0; same && kind < ROOF_WORK_KINDS; kind++)
        same = near(one->values[kind], other->values[kind], SAME_WORK_TOLERANCE, 0);
    return same;
}

static int compare_places(const struct part *one, const struct part *other)
{
    if (one->range != other->range)
        return (uintptr_t)one->range < (uintptr_t)other->range ? -1 : 1;
    if (one->launched_by != other->launched_by)
        return (uintptr_t)one->launched_by < (uintptr_t)other->launched_by ? -1 : 1;
    return memcmp(&one->group->geometry, &other->group->geometry, sizeof(struct geometry));
}

static int by_place_and_time(const void *left, const void *right)
{
    const struct part *one = *(struct part *const *)left, *other = *(struct part *const *)right;
    int order = compare_places(one, other);
    double ours = fmax(one->median_ns, 0), theirs = fmax(other->median_ns, 0);
    return order ? order : (ours > theirs) - (ours < theirs);
}

static double combine(struct part *const *parts, size_t count, int quantity)
{
    enum roof_combination combination = quantity_combination(quantity);
    double first = parts[0]->values[quantity], most = first, sum = 0, weights = 0;
    for (size_t i = 0; i < count; i++) {
        double weight = parts[i]->launches *
                        (combination == ROOF_COMBINE_RATIO ? fmax(parts[i]->mean_ns, 1) : 1);
        sum += weight * (parts[i]->values[quantity] - first);
        weights += weight;
        most = fmax(most, parts[i]->values[quantity]);
    }
    return combination == ROOF_COMBINE_MAXIMUM && !isnan(sum) ? most : first + sum / weights;
}

static void fill_counts(struct row *row, struct part *const *parts, size_t count)
{
    struct roof_row *csv = &row->csv;
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++)
        csv->work[kind] = combine(parts, count, kind);
    csv->dram_read_bytes = round(combine(parts, count, QUANTITY_DRAM_READ));
    csv->dram_write_bytes = round(combine(parts, count, QUANTITY_DRAM_WRITE));
    csv->footprint_bytes = round(combine(parts, count, QUANTITY_FOOTPRINT_READ)) +
                           round(combine(parts, count, QUANTITY_FOOTPRINT_WRITE));
    csv->bytes[ROOF_L2] = combine(parts, count, QUANTITY_L2);
    csv->bytes[ROOF_L1] = combine(parts, count, QUANTITY_L1);
    for (int quantity = QUANTITY_EXTRA; quantity < quantity_count(); quantity++)
        row->extras[quantity - QUANTITY_EXTRA] = combine(parts, count, quantity);
}

static void write_size(char *text, size_t room, const uint32_t *size)
{
    if (size[0])
        snprintf(text, room, "%ux%ux%u", size[0], size[1], size[2]);
}

/* A few first launches do not make a whole row cold, nor its time a twin's. */
static unsigned flags_of_parts(struct part *const *parts, size_t count, double launches)
{
    unsigned flags = 0;
    for (enum flag flag = 0; flag < FLAGS; flag++) {
        double flagged = 0, least = flag == FLAG_COLD || flag == FLAG_TWIN_TIME ? NOTABLE_SHARE : 0;
        for (size_t i = 0; i < count; i++)
            flagged += parts[i]->flags & flag_bit(flag) ? parts[i]->launches : 0;
        flags |= flag_if(flagged > least * launches, flag);
    }
    return flags;
}

/* The parts are in the order of their durations. */
static void fill_row(struct row *row, struct part *const *parts, size_t count)
{
    struct roof_row *csv = &row->csv;
    const struct geometry *geometry = &parts[0]->group->geometry;
    bool mixed_grids = false;
    csv->launches = csv->timed_launches = csv->total_time_ns = csv->steady_launches = 0;
    for (size_t i = 0; i < count; i++) {
        csv->launches += parts[i]->launches;
        csv->timed_launches += parts[i]->timed_launches;
        csv->steady_launches += parts[i]->launches * parts[i]->steady_share;
        row->origin = parts[i]->origin > row->origin ? parts[i]->origin : row->origin;
        mixed_grids |= parts[i]->mixed_grids;
    }
    double below = 0, usual = parts[count - 1]->mean_ns;
    for (size_t i = 0; i < count; i++) {
        csv->total_time_ns +=
            parts[i]->launches * (isnan(parts[i]->mean_ns) ? usual : parts[i]->mean_ns);
        csv->time_ns =
            2 * below < csv->launches || isnan(csv->time_ns) ? parts[i]->median_ns : csv->time_ns;
        below += parts[i]->launches;
    }
    row->flags = flags_of_parts(parts, count, csv->launches);
    if (!mixed_grids)
        write_size(row->grid, sizeof row->grid, geometry->grid);
    write_size(row->block, sizeof row->block, geometry->block);
    fill_counts(row, parts, count);
    unsigned traits = row->kernel->code.traits;
    csv->peak = roof_ceilings_of_kernel(
        &row->gpu->device.ceilings,
        (struct roof_kernel_facts){traits & TRAIT_TENSOR_SPARSE, traits & TRAIT_TENSOR_FAST_SUMS,
                                   (double)geometry->sm_count / row->gpu->device.sm_count});
    roof_row_derive(csv);
    evidence_fill(row, parts, count);
}

static struct row *add_row(struct rows *rows)
{
    if (rows->count == rows->capacity) {
        struct row **grown = realloc(rows->at, (2 * rows->capacity + 64) * sizeof(struct row *));
        if (!grown)
            return NULL;
        rows->at = grown;
        rows->capacity = 2 * rows->capacity + 64;
    }
    struct row *row = rows->at[rows->count] = malloc(sizeof *row);
    rows->count += row != NULL;
    return row;
}

static bool add_kernel(struct rows *rows, const struct gpu *gpu, const struct kernel *kernel,
                       struct snapshot *snapshot)
{
    size_t count = snapshot->count;
    struct part **left = malloc((2 * count + 1) * sizeof(struct part *)), **same = left + count;
    for (size_t i = 0; left && i < count; i++) {
        left[i] = &snapshot->parts[i];
        left[i]->range = ranges_reported(left[i]->range);
    }
    if (left)
        qsort(left, count, sizeof(struct part *), by_place_and_time);
    bool added = left != NULL;
    for (size_t first = 0; added && first < count; first++) {
        const struct part *part = left[first];
        size_t found = 0;
        for (size_t i = first; part && i < count && (!left[i] || !compare_places(part, left[i]));
             i++) {
            if (left[i] && (i == first || are_one_row(part, left[i], snapshot->group_count))) {
                same[found++] = left[i];
                left[i] = NULL;
            }
        }
        struct row *row = found ? add_row(rows) : NULL;
        added = row || !found;
        if (row) {
            *row = (struct row){.csv = roof_row_empty(),
                                .gpu = gpu,
                                .kernel = kernel,
                                .range = part->range,
                                .launched_by = part->launched_by};
            fill_row(row, same, found);
        }
    }
    free(left);
    return added;
}

/* What each row says about the whole run on its GPU. */
struct run {
    const struct family *families;
    struct timeline timeline;
    double timed_ns, counting_ns, clock_mhz;
    bool out_of_budget;
    struct steady_state loop;
};

/* The clock is NVML's mean, or for a short run from the cycles of the longest counted kernel. */
static bool take_run(struct run *run, struct gpu *gpu, double patience)
{
    LOCKED_WITHIN(patience);
    const struct readings *readings = &gpu->counters.window.readings;
    if (locked)
        *run = (struct run){gpu->profile.families,
                            gpu->profile.timeline,
                            gpu->profile.timed_ns,
                            1e9 * gpu->spent,
                            gpu->clock.count       ? gpu->clock.sum_mhz / gpu->clock.count
                            : readings->longest_ns ? readings->clock_mhz
                                                   : NAN,
                            gpu->out_of_budget,
                            steps_take(&gpu->profile)};
    return locked;
}

/* Launches without a record are taken to overlap as much as those with one. */
static void add_run(const struct run *run, struct row *const *rows, size_t count)
{
    const struct timeline *timeline = &run->timeline;
    double untimed_ns = -run->timed_ns;
    for (size_t i = 0; i < count; i++)
        untimed_ns += fmax(rows[i]->csv.total_time_ns, 0);
    double busy_ns = timeline->busy_ns +
                     fmax(untimed_ns, 0) *
                         (timeline->summed_ns > 0 ? timeline->busy_ns / timeline->summed_ns : 1);
    for (size_t i = 0; i < count; i++) {
        struct roof_row *csv = &rows[i]->csv;
        csv->sm_clock_mhz = run->clock_mhz;
        csv->run_wall_ns =
            timeline->began_ns ? (double)(timeline->ended_ns - timeline->began_ns) : NAN;
        csv->run_kernel_ns = busy_ns > 0 ? busy_ns : NAN;
        csv->run_copy_ns = timeline->copy_ns;
        csv->run_counting_ns = run->counting_ns;
    }
    steady_fill(rows, count, run->loop);
}

static bool add_gpu(struct rows *rows, struct gpu *gpu, double patience)
{
    struct run run;
    struct snapshot snapshot = {0};
    size_t first = rows->count;
    if (!take_run(&run, gpu, patience))
        return false;
    bool added = true;
    for (const struct family *family = run.families; added && family; family = family->next)
        added = snapshot_take(&snapshot, gpu, family, patience) &&
                split_by_origin(&snapshot, family->kernel) &&
                add_kernel(rows, gpu, family->kernel, &snapshot);
    free(snapshot.parts);
    if (rows->count > first)
        add_run(&run, rows->at + first, rows->count - first);
    rows->out_of_budget |= run.out_of_budget;
    return added;
}

static void fill_origin(struct roof_row *csv, const struct launch_origin *origin)
{
    csv->operation = origin->operation ? origin->operation : "";
    csv->shapes = origin->shapes ? origin->shapes : "";
    csv->module = origin->module ? origin->module : "";
    csv->phase = origin->phase ? origin->phase : "";
    csv->line = origin->line ? origin->line : "";
}

static void finish_row(struct row *row, pid_t pid)
{
    struct roof_row *csv = &row->csv;
    const struct device *device = &row->gpu->device;
    csv->schema = ROOF_SCHEMA;
    csv->kernel = row->kernel->name;
    csv->symbol = row->flags & flag_bit(FLAG_UNSEEN) ? "" : row->kernel->symbol;
    csv->nvtx = ranges_path(row->range);
    fill_origin(csv, row->launched_by ? row->launched_by : &NO_ORIGIN);
    csv->grid = row->grid;
    csv->block = row->block;
    csv->source = origin_names[row->origin];
    csv->device = device->name;
    csv->device_uuid = device->uuid;
    csv->ceilings = device->ceilings_measured ? "measured" : "theoretical";
    csv->host = job.host;
    csv->pid = pid;
    csv->rank = job.rank >= 0 ? (double)job.rank : NAN;
    row->flags |= flags_of_row(row->gpu, csv, row->flags);
    flags_write(row->flags, row->flags_text);
    csv->flags = row->flags_text;
    csv->cause = roof_cause_name(roof_finding_of(csv));
}

static int by_time(const void *left, const void *right)
{
    double one = fmax((*(struct row *const *)left)->csv.total_time_ns, 0);
    double other = fmax((*(struct row *const *)right)->csv.total_time_ns, 0);
    return (one < other) - (one > other);
}

bool rows_take(struct rows *rows, double patience)
{
    *rows = (struct rows){0};
    for (struct gpu *gpu = gpus; gpu; gpu = gpu->next) {
        if (!add_gpu(rows, gpu, patience))
            return false;
    }
    if (!declared_share_out(rows))
        return false;
    pid_t pid = getpid();
    for (size_t i = 0; i < rows->count; i++)
        finish_row(rows->at[i], pid);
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
