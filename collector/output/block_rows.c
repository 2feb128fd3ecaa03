#include "collector/output/block_rows.h"

#include <stdlib.h>
#include <string.h>

#include "collector/base/settings.h"
#include "collector/base/thread.h"
#include "collector/profile/samples.h"
#include "collector/program/ranges.h"

/* What follows that name in a path of ranges, or NULL if it is not among them. */
static const char *path_below(const char *path, const char *name)
{
    for (const char *at = path; (at = strstr(at, name)); at++) {
        const char *end = at + strlen(name);
        if ((at == path || at[-1] == '/') && (!*end || *end == '/'))
            return end + (*end == '/');
    }
    return NULL;
}

bool block_rows_select(struct rows *rows, const char *name)
{
    bool is_whole = true;
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        struct row *row = rows->at[i];
        is_whole &= row->range != ranges_overflow();
        if ((row->csv.nvtx = path_below(row->csv.nvtx, name)))
            rows->at[kept++] = row;
        else
            free(row);
    }
    rows->count = kept;
    return is_whole;
}

void block_rows_drop_timeline(struct rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        struct roof_row *csv = &rows->at[i]->csv;
        csv->run_wall_ns = csv->run_kernel_ns = csv->run_copy_ns = csv->run_counting_ns = NAN;
        csv->steady_launches = csv->run_steps = csv->run_step_ns = NAN;
    }
}

/* A kernel that may wait shows that it does not by ending alone, which it can't do in a graph. A
 * row that is only `changed` may be a stray slow launch, which need never come again. */
static bool is_pending(const struct row *row)
{
    if (row->flags & flag_bit(FLAG_WAITS))
        return row->kernel->waiting != WAITS_ON_OTHERS && !(row->flags & flag_bit(FLAG_GRAPH));
    return row->flags & (flag_bit(FLAG_RARE) | flag_bit(FLAG_BUSY) | flag_bit(FLAG_HOST_MEMORY) |
                         flag_bit(FLAG_SIDE_EFFECTS));
}

static bool may_be_unknown(const struct row *row)
{
    return !roof_row_complete(&row->csv) && settings.options.mode != ROOF_MODE_TIME &&
           (!row->kernel->code.versions ||
            row->flags & (flag_bit(FLAG_GRAPH) | flag_bit(FLAG_NO_TWIN)));
}

struct block_progress block_rows_progress(const struct rows *rows)
{
    struct block_progress progress = {.rows = rows->count};
    LOCKED;
    for (size_t i = 0; i < rows->count; i++) {
        progress.pending += is_pending(rows->at[i]);
        progress.unknown += may_be_unknown(rows->at[i]);
        progress.inflated +=
            !rows->at[i]->kernel->code.versions && rows->at[i]->csv.work[ROOF_FP16] > 0;
        progress.lacks_counters |=
            settings.blocks_need_counters && rows->at[i]->gpu->counters.stopped;
    }
    for (const struct gpu *gpu = gpus; gpu; gpu = gpu->next) {
        for (const struct group *group = gpu->profile.groups; group; group = group->next) {
            for (const struct sample *sample = group->samples; sample; sample = sample->next)
                progress.samples++;
        }
    }
    return progress;
}
