#include "roofline/model/row.h"

#include <string.h>

#include "roofline/model/columns.h"

struct roof_row roof_row_empty(void)
{
    struct roof_row row = {0};
    for (size_t i = 0; i < roof_column_count; i++) {
        if (roof_columns[i].type == ROOF_COLUMN_TEXT)
            roof_column_set_text(&roof_columns[i], &row, "");
        else
            roof_column_set_number(&roof_columns[i], &row, NAN);
    }
    return row;
}

double roof_row_known_flops(const struct roof_row *row)
{
    double flops = NAN;
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (kind != ROOF_TENSOR_INT8 && roof_known(row->work[kind]))
            flops = (roof_known(flops) ? flops : 0) + row->work[kind];
    }
    return flops;
}

static void derive_sums(struct roof_row *row)
{
    double flops = roof_row_known_flops(row);
    if (roof_known(flops))
        row->flops = flops;
    if (roof_known(row->dram_read_bytes) && roof_known(row->dram_write_bytes))
        row->bytes[ROOF_DRAM] = row->dram_read_bytes + row->dram_write_bytes;
}

/* Chips without fp64 tensor cores run those instructions on the fp64 pipe. */
static int unit_of(const struct roof_row *row, int kind)
{
    return kind == ROOF_TENSOR_FP64 && !roof_known(row->peak.gflops_per_s[kind]) ? ROOF_FP64 : kind;
}

/*
 * The least time that the arithmetic can take. The tensor cores work beside the ordinary pipes, so
 * the slower of the two decides; within each, the types take turns. NaN without a needed ceiling.
 */
static double least_compute_ns(const struct roof_row *row)
{
    double ordinary = 0, tensor = 0;
    bool any = false;
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        any |= roof_known(row->work[kind]);
        if (!(row->work[kind] > 0))
            continue;
        int unit = unit_of(row, kind);
        if (!(row->peak.gflops_per_s[unit] > 0))
            return NAN;
        *(roof_work_is_tensor(unit) ? &tensor : &ordinary) +=
            row->work[kind] / row->peak.gflops_per_s[unit];
    }
    return any ? fmax(ordinary, tensor) : NAN;
}

static void derive_standing(struct roof_row *row)
{
    double compute_ns = least_compute_ns(row);
    if (compute_ns > 0 && row->flops > 0)
        row->peak_gflops_per_s = row->flops / compute_ns;
    if (!roof_known(compute_ns) && row->peak_gflops_per_s > 0)
        compute_ns = row->flops / row->peak_gflops_per_s;
    if (!roof_known(compute_ns) && row->flops == 0)
        compute_ns = 0;

    double memory_ns = row->bytes[ROOF_DRAM] / row->peak.gb_per_s[ROOF_DRAM];
    if (!roof_known(row->bytes[ROOF_DRAM]))
        memory_ns = row->bytes[ROOF_L2] / row->peak.gb_per_s[ROOF_L2];
    if (!isfinite(memory_ns) || !(row->time_ns > 0))
        return;
    /* With the arithmetic unknown, only a kernel that nearly fills the memory bus has a verdict. */
    if (!roof_known(compute_ns) && memory_ns < 0.7 * row->time_ns)
        return;

    row->roof_percent = 100 * fmax(compute_ns, memory_ns) / row->time_ns;
    if (row->roof_percent < ROOF_LATENCY_PERCENT)
        row->bound = "latency";
    else
        row->bound = compute_ns > memory_ns ? "compute" : "memory";
}

static bool lacks_a_type(const struct roof_row *row)
{
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (kind != ROOF_TENSOR_INT8 && !roof_known(row->work[kind]))
            return true;
    }
    return false;
}

void roof_row_derive(struct roof_row *row)
{
    bool has_total = roof_known(row->flops) && !roof_row_has_flag(row, "partial");
    derive_sums(row);
    double dram_bytes = row->bytes[ROOF_DRAM];
    if (roof_known(row->flops) && roof_known(dram_bytes))
        row->intensity = dram_bytes > 0 ? row->flops / dram_bytes : NAN;
    if (row->time_ns > 0 && roof_known(row->flops))
        row->gflops_per_s = row->flops / row->time_ns;
    if (row->time_ns > 0 && roof_known(dram_bytes))
        row->dram_gb_per_s = dram_bytes / row->time_ns;
    derive_standing(row);
    if (row->flops == 0 && !has_total && lacks_a_type(row))
        row->flops = row->intensity = row->gflops_per_s = NAN;
}

bool roof_row_complete(const struct roof_row *row)
{
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (!roof_known(row->work[kind]))
            return false;
    }
    return roof_known(row->bytes[ROOF_DRAM]);
}

double roof_row_level_percent(const struct roof_row *row, enum roof_level level)
{
    return 100 * row->bytes[level] / row->time_ns / row->peak.gb_per_s[level];
}

bool roof_row_has_compute_roof(const struct roof_row *row)
{
    enum roof_level level = roof_known(row->bytes[ROOF_DRAM]) ? ROOF_DRAM : ROOF_L2;
    return !(roof_row_level_percent(row, level) >= 0.999 * row->roof_percent);
}

int roof_row_main_work(const struct roof_row *row)
{
    bool have_ceilings = roof_known(least_compute_ns(row));
    int main_kind = -1;
    double most = 0;
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        double weight =
            row->work[kind] / (have_ceilings ? row->peak.gflops_per_s[unit_of(row, kind)] : 1);
        if (weight > most) {
            most = weight;
            main_kind = kind;
        }
    }
    return main_kind;
}

bool roof_row_roof_is_guessed(const struct roof_row *row)
{
    if (roof_row_main_work(row) < 0)
        return row->flops > 0 && row->peak.guessed;
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (row->work[kind] > 0 && row->peak.guessed & 1U << unit_of(row, kind))
            return true;
    }
    return false;
}

bool roof_row_has_flag(const struct roof_row *row, const char *flag)
{
    size_t length = strlen(flag);
    for (const char *word = row->flags; *word; word += strspn(word, " ")) {
        size_t word_length = strcspn(word, " ");
        if (word_length == length && memcmp(word, flag, length) == 0)
            return true;
        word += word_length;
    }
    return false;
}

double roof_row_metric(const struct roof_row *row, const char *name)
{
    for (const struct roof_metric_cell *cell = row->metrics; cell && cell->name; cell++) {
        if (strcmp(cell->name, name) == 0)
            return cell->value;
    }
    return NAN;
}
