#include "roofline/analysis/totals.h"

#include <stdlib.h>
#include <string.h>

#include "roofline/analysis/caveats.h"
#include "roofline/analysis/group.h"

static void agree(const char **common, const char *text, const char *if_they_differ)
{
    if (*text && strcmp(text, *common) != 0)
        *common = **common ? if_they_differ : text;
}

struct roof_totals roof_totals_of(const struct roof_row *const *rows, size_t count)
{
    struct roof_totals totals = {.device = "", .device_uuid = "", .ceilings = "", .time_ns = NAN};
    double clocked_ns = 0;
    for (size_t i = 0; i < count; i++) {
        const struct roof_row *row = rows[i];
        agree(&totals.device, row->device, "several GPUs");
        agree(&totals.device_uuid, row->device_uuid, "several GPUs");
        bool has_ceilings =
            roof_known(row->roof_percent) || roof_known(row->peak.gb_per_s[ROOF_DRAM]);
        agree(&totals.ceilings, has_ceilings && !*row->ceilings ? "unstated" : row->ceilings,
              "mixed");
        totals.caveats |= roof_caveats_of(row);
        roof_add_known(&totals.launches, row->launches);
        roof_add_known(&totals.time_ns, row->total_time_ns);
        if (roof_known(row->sm_clock_mhz * row->total_time_ns)) {
            totals.sm_clock_mhz += row->sm_clock_mhz * row->total_time_ns;
            clocked_ns += row->total_time_ns;
        }
    }
    totals.sm_clock_mhz /= clocked_ns;
    totals.ceilings = *totals.ceilings ? totals.ceilings : "no";
    return totals;
}

struct roof_totals roof_totals_of_table(const struct roof_table *table)
{
    const struct roof_row **rows = roof_rows_list(table->rows, table->count);
    struct roof_totals totals = roof_totals_of(rows, table->count);
    free(rows);
    return totals;
}
