#include "roofline/chart/points.h"

#include "roofline/analysis/steady.h"

static const struct roof_spot nowhere = {{NAN, NAN, NAN}, NAN, {NAN, NAN, NAN}};

/* The colour follows the largest count, so that a point lies under the roof of its own colour. */
static int largest_kind(const struct roof_row *row)
{
    int largest = ROOF_ANY_WORK;
    double most = 0;
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (row->work[kind] > most) {
            most = row->work[kind];
            largest = kind;
        }
    }
    return largest;
}

double roof_row_operations(const struct roof_row *row)
{
    return largest_kind(row) == ROOF_TENSOR_INT8 ? row->work[ROOF_TENSOR_INT8] : row->flops;
}

static bool level_wanted(const struct roof_row *row, unsigned levels, int level)
{
    bool stands_in =
        level == ROOF_L2 && (levels & 1U << ROOF_DRAM) && !roof_known(row->bytes[ROOF_DRAM]);
    return stands_in || (levels & 1U << level);
}

static bool within_limits(struct roof_span limits, double value)
{
    return isfinite(value) && (limits.low == limits.high || roof_span_holds(limits, value));
}

static enum roof_absence check_work(const struct roof_row *row)
{
    double operations = roof_row_operations(row);
    if (!roof_known(operations)) {
        bool any_bytes = roof_known(row->bytes[ROOF_DRAM]) || roof_known(row->bytes[ROOF_L2]);
        return any_bytes ? ROOF_FLOPS_UNKNOWN : ROOF_TIMES_ONLY;
    }
    if (!(row->time_ns > 0))
        return ROOF_TIME_UNKNOWN;
    return operations > 0 ? ROOF_PRESENT : ROOF_NO_FLOPS;
}

static enum roof_absence locate_in_strip(const struct roof_row *row, unsigned levels,
                                         struct roof_spot *spot)
{
    enum roof_absence absence = ROOF_TRAFFIC_UNKNOWN;
    for (int level = 0; level < ROOF_LEVELS; level++) {
        if (!level_wanted(row, levels, level) || !roof_known(row->bytes[level]))
            continue;
        absence = ROOF_NO_TRAFFIC;
        if (isnormal(row->bytes[level] / row->time_ns))
            spot->gb_per_s[level] = row->bytes[level] / row->time_ns;
    }
    return roof_spot_strip_level(spot) >= 0 ? ROOF_NO_FLOPS : absence;
}

static enum roof_absence locate(const struct roof_row *row,
                                const struct roof_chart_options *options, struct roof_spot *spot)
{
    enum roof_absence absence = check_work(row);
    if (absence == ROOF_NO_FLOPS)
        return locate_in_strip(row, options->levels, spot);
    if (absence != ROOF_PRESENT)
        return absence;
    double operations = roof_row_operations(row);
    spot->y = log10(operations / row->time_ns);
    absence = ROOF_TRAFFIC_UNKNOWN;
    for (int level = 0; level < ROOF_LEVELS; level++) {
        if (!level_wanted(row, options->levels, level) || !roof_known(row->bytes[level]))
            continue;
        double x = log10(operations / row->bytes[level]);
        if (within_limits(options->x, x) && within_limits(options->y, spot->y))
            spot->x[level] = x;
        else if (absence != ROOF_OUTSIDE)
            absence = row->bytes[level] > 0 ? ROOF_OUTSIDE : ROOF_NO_TRAFFIC;
    }
    return roof_spot_level(spot) >= 0 ? ROOF_PRESENT : absence;
}

static double total_time(const struct roof_row *row)
{
    double total = row->total_time_ns;
    if (!roof_known(total))
        total = row->time_ns * (row->launches > 0 ? row->launches : 1);
    return isfinite(total) && total > 0 ? total : 0;
}

struct roof_entry roof_entry_locate(const struct roof_subject *subject,
                                    const struct roof_chart_options *options)
{
    struct roof_entry entry = {
        .row = subject->row ? subject->row : subject->old,
        .old = subject->row ? subject->old : NULL,
        .group = subject->group,
        .absence = ROOF_GONE,
        .spot = nowhere,
        .old_spot = nowhere,
    };
    entry.kind = largest_kind(entry.row);
    entry.time_ns = total_time(entry.row);
    if (options->by_step && roof_row_is_steady(entry.row) && entry.row->launches > 0)
        entry.time_ns *= fmin(entry.row->steady_launches / entry.row->launches, 1);
    if (subject->row)
        entry.absence =
            subject->is_start_up ? ROOF_START_UP : locate(entry.row, options, &entry.spot);
    if (entry.old && roof_entry_is_drawn(&entry))
        locate(entry.old, options, &entry.old_spot);
    return entry;
}

static int first_known(const double values[ROOF_LEVELS])
{
    for (int level = 0; level < ROOF_LEVELS; level++) {
        if (roof_known(values[level]))
            return level;
    }
    return -1;
}

int roof_spot_level(const struct roof_spot *spot)
{
    return first_known(spot->x);
}

int roof_spot_strip_level(const struct roof_spot *spot)
{
    return first_known(spot->gb_per_s);
}

int roof_entry_arrow_level(const struct roof_entry *entry)
{
    for (int level = 0; level < ROOF_LEVELS; level++) {
        if (roof_known(entry->spot.x[level]) && roof_known(entry->old_spot.x[level]))
            return level;
    }
    return -1;
}
