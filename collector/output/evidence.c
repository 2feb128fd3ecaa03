#include "collector/output/evidence.h"

#include "collector/program/occupancy.h"

static void fill_from_launch(struct row *row, const struct geometry *geometry)
{
    struct roof_row *csv = &row->csv;
    const struct device *device = &row->gpu->device;
    const struct resources *resources = &row->kernel->resources;
    int threads = (int)(geometry->block[0] * geometry->block[1] * geometry->block[2]);
    csv->sm_count = geometry->sm_count ? (int)geometry->sm_count : device->sm_count;
    csv->registers = resources->registers;
    csv->local_bytes = resources->local_bytes;
    csv->shared_bytes = resources->shared_bytes + geometry->shared_bytes;
    int blocks =
        isnan(csv->registers + csv->shared_bytes)
            ? 0
            : occupancy_blocks(device, threads, (int)csv->registers, (int)csv->shared_bytes);
    if (!blocks)
        return;
    csv->possible_occupancy_percent = 100 * blocks * ceil(threads / 32.0) * 32 / device->sm.threads;
    if (*row->grid)
        csv->waves = geometry_blocks(geometry) / blocks / csv->sm_count;
}

/* Over time, if the parts that have it take most of that. */
static double mean_of(struct part *const *parts, size_t count, int quantity)
{
    double sum = 0, known_ns = 0, all_ns = 0;
    for (size_t i = 0; i < count; i++) {
        double ns = parts[i]->launches * fmax(parts[i]->mean_ns, 1);
        all_ns += ns;
        if (!isnan(parts[i]->values[quantity])) {
            sum += ns * parts[i]->values[quantity];
            known_ns += ns;
        }
    }
    return 2 * known_ns >= all_ns ? sum / known_ns : NAN;
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

/* A unit is as busy as the busier of its parts. The second alone would say too little. */
static double busier(double main_part, double other_part)
{
    return other_part > main_part ? other_part : main_part;
}

static double width_of(uint8_t width)
{
    return width && width != WIDTH_UNKNOWN ? (double)width : NAN;
}

/* A warp whose threads each move this many bytes needs as many sectors. */
static double excess_of(double sectors, double accesses, double width)
{
    return sectors == 0 ? 0 : sectors < accesses * width ? 0 : sectors - accesses * width;
}

static void fill_from_counts(struct roof_row *csv, const double *mean)
{
    csv->occupancy_percent = mean[QUANTITY_OCCUPANCY];
    csv->active_sm_percent =
        100 * ratio(mean[QUANTITY_ACTIVE_CYCLES], mean[QUANTITY_MOST_ACTIVE_CYCLES]);
    csv->active_lanes = ratio(mean[QUANTITY_THREAD_INSTRUCTIONS], mean[QUANTITY_WARP_INSTRUCTIONS]);
    csv->issue_percent = mean[QUANTITY_ISSUE_BUSY];
    csv->fp64_percent = mean[QUANTITY_FP64_BUSY];
    csv->integer_percent = mean[QUANTITY_INTEGER_BUSY];
    csv->special_percent = mean[QUANTITY_SPECIAL_BUSY];
    csv->l1_percent = busier(mean[QUANTITY_L1_BUSY], mean[QUANTITY_LOAD_STORE_BUSY]);
    csv->shared_percent = mean[QUANTITY_SHARED_BUSY];
    csv->conflict_percent = mean[QUANTITY_CONFLICT_BUSY];
    csv->l2_percent = busier(mean[QUANTITY_L2_BUSY], mean[QUANTITY_L2_OUTPUT_BUSY]);
    csv->atomic_percent = mean[QUANTITY_ATOMIC_BUSY];
    csv->shared_atomic_percent = mean[QUANTITY_SHARED_ATOMIC_BUSY];
    csv->local_percent =
        100 * ratio(mean[QUANTITY_LOCAL_ACCESSES], mean[QUANTITY_WARP_INSTRUCTIONS]);
    double sectors = mean[QUANTITY_LOAD_SECTORS] + mean[QUANTITY_STORE_SECTORS];
    double excess =
        excess_of(mean[QUANTITY_LOAD_SECTORS], mean[QUANTITY_LOADS], csv->widest_load_bytes) +
        excess_of(mean[QUANTITY_STORE_SECTORS], mean[QUANTITY_STORES], csv->widest_store_bytes);
    csv->excess_sectors_percent = 100 * ratio(excess, sectors);
    /* An access by a generic address adds its sectors, but is not counted as a global one. */
    if (roof_known(csv->widest_load_bytes))
        csv->sectors_per_load = ratio(mean[QUANTITY_LOAD_SECTORS], mean[QUANTITY_LOADS]);
    if (roof_known(csv->widest_store_bytes))
        csv->sectors_per_store = ratio(mean[QUANTITY_STORE_SECTORS], mean[QUANTITY_STORES]);
}

void evidence_fill(struct row *row, struct part *const *parts, size_t count)
{
    struct roof_row *csv = &row->csv;
    if (row->flags & flag_bit(FLAG_UNSEEN))
        return;
    fill_from_launch(row, &parts[0]->group->geometry);
    csv->widest_load_bytes = width_of(row->kernel->code.widths.load);
    csv->widest_store_bytes = width_of(row->kernel->code.widths.store);
    double mean[QUANTITY_EXTRA] = {0};
    for (int quantity = QUANTITY_ACTIVE_CYCLES; quantity < QUANTITY_EXTRA; quantity++)
        mean[quantity] = mean_of(parts, count, quantity);
    fill_from_counts(csv, mean);
    /* Each quarter of a multiprocessor issues one instruction in a cycle. */
    double slots = 4 * csv->sm_count * csv->time_ns * row->gpu->device.highest_clock_mhz / 1e3;
    if (isnan(csv->issue_percent))
        csv->issue_percent = 100 * ratio(mean[QUANTITY_WARP_INSTRUCTIONS], slots);
    if (isnan(csv->occupancy_percent))
        csv->occupancy_percent = csv->possible_occupancy_percent;
}
