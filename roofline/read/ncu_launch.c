#include "roofline/read/ncu_launch.h"

#include <string.h>

#include "roofline/support/memory.h"

static void forget(double values[ROOF_NCU_FORMS])
{
    for (int form = 0; form < ROOF_NCU_FORMS; form++)
        values[form] = NAN;
}

void roof_ncu_launch_begin(struct roof_ncu_launch *launch)
{
    *launch = (struct roof_ncu_launch){.row = roof_row_empty()};
    for (int counter = 0; counter < ROOF_NCU_WORK; counter++)
        forget(launch->values[counter]);
}

static double *work_values(struct roof_ncu_launch *launch, const struct roof_ncu_work *work)
{
    for (size_t i = 0; i < launch->work_count; i++) {
        const struct roof_ncu_work *known = &launch->work[i].of;
        if (known->instruction == work->instruction &&
            memcmp(known->path, work->path, sizeof work->path) == 0)
            return launch->work[i].values;
    }
    launch->work = roof_array_grow(launch->work, launch->work_count, &launch->work_capacity,
                                   sizeof *launch->work);
    struct roof_ncu_count *count = &launch->work[launch->work_count++];
    count->of = *work;
    forget(count->values);
    return count->values;
}

void roof_ncu_launch_set(struct roof_ncu_launch *launch, const struct roof_ncu_metric *metric,
                         double value)
{
    double *values = metric->counter == ROOF_NCU_WORK ? work_values(launch, &metric->work)
                                                      : launch->values[metric->counter];
    if (roof_known(value) && !(metric->indirect && roof_known(values[metric->form])))
        values[metric->form] = value * metric->factor;
}

static double first_known(double first, double second)
{
    return isfinite(first) ? first : isfinite(second) ? second : NAN;
}

/* A count from whichever form of it was collected, given the cycles of its unit's clock. */
static double total(const struct roof_ncu_launch *launch, const double *values, double cycles)
{
    double from_rate = first_known(values[ROOF_NCU_PER_SECOND] * launch->row.time_ns / 1e9,
                                   values[ROOF_NCU_PER_CYCLE] * cycles);
    return round(first_known(values[ROOF_NCU_TOTAL], from_rate));
}

static void count_bytes(struct roof_ncu_launch *launch)
{
    struct roof_row *row = &launch->row;
    for (int level = 0; level < ROOF_LEVELS; level++)
        row->bytes[level] = total(launch, launch->values[ROOF_NCU_DRAM_BYTES + level], NAN);
    row->dram_read_bytes = total(launch, launch->values[ROOF_NCU_DRAM_READ_BYTES], NAN);
    row->dram_write_bytes = total(launch, launch->values[ROOF_NCU_DRAM_WRITE_BYTES], NAN);
    row->bytes[ROOF_DRAM] =
        first_known(row->dram_read_bytes + row->dram_write_bytes, row->bytes[ROOF_DRAM]);
}

/* Only chips of compute capability 10 have FADD2, FMUL2 and FFMA2. */
static bool chip_has(const struct roof_ncu_launch *launch, const struct metric *instruction)
{
    return launch->major == 10 || !strstr(instruction->names, "2_pred_on");
}

/* Returns whether every arithmetic instruction of the chip was counted. */
static bool count_arithmetic(struct roof_ncu_launch *launch, double cycles, double gigahertz)
{
    struct roof_row *row = &launch->row;
    bool all = true;
    for (const struct metric *entry = metrics; entry < metrics + metric_count; entry++) {
        int kind = entry->quantity;
        if (entry->role != ROLE_ARITHMETIC || kind >= ROOF_WORK_KINDS)
            continue;
        const double *values =
            work_values(launch, &(struct roof_ncu_work){.kind = kind, .instruction = entry});
        double flops = entry->weight * total(launch, values, cycles);
        all &= roof_known(flops) || !chip_has(launch, entry);
        if (roof_known(flops))
            row->work[kind] = first_known(row->work[kind], 0) + flops;
        if (strstr(entry->names, "fma_pred_on"))
            row->peak.gflops_per_s[kind] =
                entry->weight * values[ROOF_NCU_PEAK_PER_CYCLE] * gigahertz;
    }
    return all;
}

static bool path_has(const struct roof_ncu_work *work, enum roof_ncu_field field, const char *value)
{
    return !value || strcmp(work->path[field], value) == 0;
}

static int fields_given(const struct roof_ncu_work *work)
{
    int count = 0;
    for (int field = 0; field < ROOF_NCU_FIELDS; field++)
        count += *work->path[field] != '\0';
    return count;
}

/* The narrowest other path that takes in the one at `index`, or else `work_count`. */
static size_t wider_path(const struct roof_ncu_launch *launch, size_t index)
{
    const struct roof_ncu_work *part = &launch->work[index].of;
    size_t found = launch->work_count;
    int most = 0;
    for (size_t i = 0; i < launch->work_count; i++) {
        const struct roof_ncu_work *whole = &launch->work[i].of;
        bool takes_in = i != index && fields_given(whole) > most;
        for (int field = 0; takes_in && field < ROOF_NCU_FIELDS; field++)
            takes_in = !*whole->path[field] || strcmp(whole->path[field], part->path[field]) == 0;
        if (takes_in) {
            found = i;
            most = fields_given(whole);
        }
    }
    return found;
}

/*
 * The same operations are counted by type alone and split by instruction, result and sparsity.
 * From the narrowest paths up, each stands for its own count or its parts' sum, whichever is more.
 * Unless `value` is NULL, only the paths that have it in `field` count. NaN if none was collected.
 */
static double tensor_operations(const struct roof_ncu_launch *launch, int kind, double cycles,
                                enum roof_ncu_field field, const char *value)
{
    size_t count = launch->work_count;
    double *sums = roof_array(count + 1, sizeof *sums);
    bool any = false;
    for (int given = ROOF_NCU_FIELDS; given > 0; given--) {
        for (size_t i = 0; i < count; i++) {
            const struct roof_ncu_work *work = &launch->work[i].of;
            if (work->kind != kind || fields_given(work) != given)
                continue;
            bool wanted = path_has(work, field, value);
            double own = wanted ? total(launch, launch->work[i].values, cycles) : NAN;
            any |= roof_known(own);
            sums[wider_path(launch, i)] += fmax(own, sums[i]);
        }
    }
    double sum = any ? sums[count] : NAN;
    free(sums);
    return sum;
}

/* For dense operands, in operations a cycle. */
static double path_peak(const struct roof_ncu_launch *launch, const struct roof_ncu_count *count)
{
    /* From Ampere on, a path that sparse operands can take has their doubled rate as its peak. */
    bool doubled = launch->major >= 8 && count->of.kind != ROOF_TENSOR_FP64 &&
                   strcmp(count->of.path[ROOF_NCU_SPARSITY], "off") != 0;
    return count->values[ROOF_NCU_PEAK_PER_CYCLE] / (doubled ? 2 : 1);
}

/* Of the paths with this instruction and type of result; NULL stands for any. */
static double highest_peak(const struct roof_ncu_launch *launch, int kind, const char *op,
                           const char *result)
{
    double peak = NAN;
    for (size_t i = 0; i < launch->work_count; i++) {
        const struct roof_ncu_work *work = &launch->work[i].of;
        if (work->kind == kind && path_has(work, ROOF_NCU_OP, op) &&
            path_has(work, ROOF_NCU_RESULT, result))
            peak = fmax(peak, path_peak(launch, &launch->work[i]));
    }
    return peak;
}

/* How many times as fast as fp32 sums the fastest sums are, by the peaks that were collected. */
static double gain_of_fast_sums(const struct roof_ncu_launch *launch, int kind)
{
    double gain = 1;
    for (size_t i = 0; i < launch->work_count; i++) {
        const char *op = launch->work[i].of.path[ROOF_NCU_OP];
        double slow = launch->work[i].of.kind == kind ? highest_peak(launch, kind, op, "fp32") : 0;
        if (slow > 0)
            gain = fmax(gain, highest_peak(launch, kind, op, NULL) / slow);
    }
    return gain;
}

/* Of the row's work, `operations` run `gain` times as fast as the rest. */
static void raise_ceiling(struct roof_row *row, int kind, double operations, double gain)
{
    if (operations > 0 && gain > 1)
        row->peak.gflops_per_s[kind] *=
            row->work[kind] / (row->work[kind] - operations * (1 - 1 / gain));
}

/* Fills in ceilings that were not collected, and rules out work for which the GPU has no unit. */
static void apply_gpu_spec(struct roof_ncu_launch *launch, double gains[ROOF_WORK_KINDS])
{
    struct roof_row *row = &launch->row;
    struct roof_gpu_spec gpu = {
        .name = row->device,
        .major = launch->major,
        .minor = launch->minor,
        .sm_count = 1,
        .sm_clock_mhz = 1000,
        .memory_clock_mhz = launch->values[ROOF_NCU_MEMORY_KHZ][ROOF_NCU_TOTAL] / 1e3,
        .memory_bus_bits = (int)fmin(1e6, first_known(launch->values[ROOF_NCU_BUS_BITS][0], 0)),
    };
    struct roof_ceilings one = roof_ceilings_theoretical(&gpu);
    struct roof_ceilings fast =
        roof_ceilings_of_kernel(&one, (struct roof_kernel_facts){.fast_sums = true});
    double megahertz = first_known(row->sm_clock_mhz, launch->values[ROOF_NCU_SM_KHZ][0] / 1e3);
    double scale = launch->values[ROOF_NCU_SM_COUNT][ROOF_NCU_TOTAL] * megahertz / 1e3;
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        double *peak = &row->peak.gflops_per_s[kind];
        if (!isfinite(*peak) && one.gflops_per_s[kind] * scale > 0) {
            row->peak.guessed |= one.guessed & 1U << kind;
            gains[kind] = fast.gflops_per_s[kind] / one.gflops_per_s[kind];
        }
        *peak = first_known(*peak, one.gflops_per_s[kind] * scale);
        if (roof_known(row->work[ROOF_FP32]) && roof_known(one.gflops_per_s[ROOF_FP32]) &&
            !roof_known(one.gflops_per_s[kind]))
            row->work[kind] = first_known(row->work[kind], 0);
    }
    const double *dram = launch->values[ROOF_NCU_DRAM_BYTES];
    double collected = dram[ROOF_NCU_PEAK_PER_CYCLE] *
                       launch->values[ROOF_NCU_DRAM_CYCLES][ROOF_NCU_PER_SECOND] / 1e9;
    /* The percentage has two decimals, too few when it is small. */
    double percent = dram[ROOF_NCU_PERCENT_OF_PEAK] >= 0.5 ? dram[ROOF_NCU_PERCENT_OF_PEAK] : NAN;
    double implied = 100 * row->bytes[ROOF_DRAM] / row->time_ns / percent;
    row->peak.gb_per_s[ROOF_DRAM] =
        first_known(collected, first_known(one.gb_per_s[ROOF_DRAM], implied));
}

void roof_ncu_launch_finish(struct roof_ncu_launch *launch)
{
    struct roof_row *row = &launch->row;
    const double *sm_cycles = launch->values[ROOF_NCU_SM_CYCLES];
    row->time_ns =
        round(first_known(launch->values[ROOF_NCU_TIME][ROOF_NCU_TOTAL],
                          1e9 * sm_cycles[ROOF_NCU_TOTAL] / sm_cycles[ROOF_NCU_PER_SECOND]));
    double cycles =
        first_known(sm_cycles[ROOF_NCU_TOTAL], sm_cycles[ROOF_NCU_PER_SECOND] * row->time_ns / 1e9);
    double gigahertz = first_known(sm_cycles[ROOF_NCU_PER_SECOND] / 1e9, cycles / row->time_ns);
    row->sm_clock_mhz = 1e3 * gigahertz;

    count_bytes(launch);
    bool all_instructions = count_arithmetic(launch, cycles, gigahertz);
    double gains[ROOF_WORK_KINDS] = {0};
    for (int kind = ROOF_TENSOR_FP64; kind < ROOF_WORK_KINDS; kind++) {
        gains[kind] = gain_of_fast_sums(launch, kind);
        row->work[kind] = tensor_operations(launch, kind, cycles, 0, NULL);
        row->peak.gflops_per_s[kind] =
            highest_peak(launch, kind, NULL, NULL) / gains[kind] * gigahertz;
    }
    /* Work on a type that has no column, such as int4, is missing from the row. */
    bool all_work = all_instructions && !(tensor_operations(launch, -1, cycles, 0, NULL) > 0);
    apply_gpu_spec(launch, gains);
    for (int kind = ROOF_TENSOR_FP64; kind < ROOF_WORK_KINDS; kind++) {
        raise_ceiling(row, kind, tensor_operations(launch, kind, cycles, ROOF_NCU_SPARSITY, "on"),
                      2);
        raise_ceiling(row, kind, tensor_operations(launch, kind, cycles, ROOF_NCU_RESULT, "fp16"),
                      gains[kind]);
    }
    free(launch->work);
    roof_row_derive(row);

    bool counted = roof_known(roof_row_known_flops(row)) || roof_known(row->bytes[ROOF_DRAM]);
    row->launches = row->timed_launches = 1;
    row->source = counted ? "replayed" : "timed";
    static const char *const flags[2][2] = {{"", ROOF_FLAG_GUESSED},
                                            {"partial", "partial " ROOF_FLAG_GUESSED}};
    row->flags =
        flags[counted && !(all_work && roof_row_complete(row))][roof_row_roof_is_guessed(row)];
    if (roof_known(row->peak.gb_per_s[ROOF_DRAM]) || roof_known(row->peak.gflops_per_s[ROOF_FP32]))
        row->ceilings = "theoretical";
}
