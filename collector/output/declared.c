#include "collector/output/declared.h"

#include <stdlib.h>

#include "collector/code/traits.h"
#include "collector/program/ranges.h"

/* Totals over a region's rows; NaN if one of them lacks the value. */
struct region {
    struct declared_work declared;
    double time_ns, flops, bytes;
    size_t rows;
};

static double share_of(const struct region *region, const struct roof_row *row, double executed,
                       double all_executed)
{
    if (region->rows == 1)
        return 1 / row->launches;
    if (all_executed > 0)
        return executed / all_executed;
    return row->total_time_ns / row->launches / region->time_ns;
}

static void give_share(const struct region *region, struct row *row)
{
    struct roof_row *csv = &row->csv;
    csv->useful_flops = region->declared.flops * share_of(region, csv, csv->flops, region->flops);
    csv->useful_bytes =
        region->declared.bytes * share_of(region, csv, csv->bytes[ROOF_DRAM], region->bytes);
    row->flags |= region->rows > 1 ? flag_bit(FLAG_APPORTIONED) : 0;
    if (row->origin != ORIGIN_TIMED || !roof_known(csv->useful_flops))
        return;
    /* A declaration names no precision, so the roof is that of the units which the code uses. */
    const struct kernel_code *code = &row->kernel->code;
    row->origin = ORIGIN_DECLARED;
    csv->flops = csv->useful_flops;
    csv->bytes[ROOF_DRAM] = csv->useful_bytes;
    csv->peak_gflops_per_s =
        csv->peak.gflops_per_s[code->versions && code->traits & TRAIT_TENSOR ? ROOF_TENSOR_FP16
                                                                             : ROOF_FP32];
    roof_row_derive(csv);
}

bool declared_share_out(struct rows *rows)
{
    struct region *regions = calloc(rows->count + 1, sizeof *regions);
    struct region **of_row = calloc(rows->count + 1, sizeof(struct region *));
    struct map by_range = {0};
    bool shared = regions && of_row;
    for (size_t i = 0; shared && i < rows->count; i++) {
        const struct roof_row *csv = &rows->at[i]->csv;
        struct range *range = ranges_declarer(rows->at[i]->range, &regions[i].declared);
        if (!range)
            continue;
        struct region *region = map_get(&by_range, (uintptr_t)range);
        if (!region) {
            region = &regions[i];
            shared = map_put(&by_range, (uintptr_t)range, region);
        }
        region->rows++;
        region->time_ns += csv->total_time_ns;
        region->flops += csv->flops * csv->launches;
        region->bytes += csv->bytes[ROOF_DRAM] * csv->launches;
        of_row[i] = region;
    }
    for (size_t i = 0; shared && i < rows->count; i++) {
        if (of_row[i])
            give_share(of_row[i], rows->at[i]);
    }
    map_clear(&by_range, NULL);
    free(of_row);
    free(regions);
    return shared;
}
