/*
 * The calls behind roof.profile() and roof.measure(): blocks of the program that give rows of their
 * own. They are for the Python package of the same release, which makes one at a time.
 *
 * In standby a block is a capture. In a run that collects all the time it is a range, so that the
 * run's own rows stay whole.
 */
#include <stdlib.h>

#include "collector/attach/idle.h"
#include "collector/attach/lifecycle.h"
#include "collector/attach/monitor.h"
#include "collector/attach/standby.h"
#include "collector/base/settings.h"
#include "collector/base/thread.h"
#include "collector/launches/period.h"
#include "collector/launches/upkeep.h"
#include "collector/origins/learning.h"
#include "collector/origins/origins.h"
#include "collector/output/block_rows.h"
#include "collector/output/file.h"
#include "collector/profile/grouping.h"
#include "collector/profile/profile.h"
#include "collector/program/ranges.h"
#include "collector/thresholds.h"

#pragma GCC visibility push(default)
/* Those that return a text return NULL, or else why they failed. */
const char *roof_block_attach(void);
const char *roof_block_detach(void);

/* A block begins paused. With `is_one_stretch` it will be resumed only once. */
const char *roof_block_begin(bool is_one_stretch);
/* What follows is a new subject, as worthy of counts as a program of its own. Its launches go into
 * a range of that name, unless it is empty. */
void roof_block_turn_to(const char *name);
void roof_block_resume(void);
/* Also while paused. */
void roof_block_pause(void);
/* Whether the work from before the latest pause has ended within that time. */
bool roof_block_wait(double seconds);
/* While paused: the CSV, which lasts until the next call, or NULL if it can't be had. */
const char *roof_block_rows(struct block_progress *progress);
/* In any state, and also without a block. */
void roof_block_end(void);
#pragma GCC visibility pop

static struct {
    bool is_open, is_one_stretch, is_running;
    char name[32], subject[MAX_RANGE_NAME + 1];
    uint64_t range, subject_range;
    char *csv;
} block;

static void leave_collector(const bool *was_inside)
{
    inside_collector = *was_inside;
}

#define INSIDE_COLLECTOR                                                                           \
    __attribute__((cleanup(leave_collector), unused)) const bool was_inside = inside_collector;    \
    inside_collector = true

static bool is_capture(void)
{
    return settings.options.standby;
}

const char *roof_block_attach(void)
{
    INSIDE_COLLECTOR;
    /* A run starts with CUDA, and so also in a child that is forked before then. */
    return lifecycle_awaits_cuda() ? NULL : lifecycle_attach();
}

const char *roof_block_detach(void)
{
    INSIDE_COLLECTOR;
    return lifecycle_detach() ? NULL
                              : "roof can't let go of CUPTI while another thread uses the GPU";
}

static bool begin_capture(void)
{
    monitor_pause(true);
    bool is_free = standby_lend(true);
    if (is_free)
        subscription_wake(lifecycle_subscription());
    monitor_pause(false);
    return is_free;
}

const char *roof_block_begin(bool is_one_stretch)
{
    static unsigned count;
    INSIDE_COLLECTOR;
    const char *problem = lifecycle_attach();
    if (problem)
        return problem;
    if (is_capture() && !begin_capture())
        return "`roof capture` is collecting from this process";
    block = (__typeof__(block)){.is_open = true, .is_one_stretch = is_one_stretch};
    snprintf(block.name, sizeof block.name, "roof block %u", ++count);
    if (is_capture())
        standby_forget_launches();
    return NULL;
}

void roof_block_turn_to(const char *name)
{
    snprintf(block.subject, sizeof block.subject, "%s", name);
    LOCKED;
    for (struct gpu *gpu = is_capture() ? gpus : NULL; gpu; gpu = gpu->next)
        profile_focus(&gpu->profile);
    for (struct gpu *gpu = gpus; gpu && !block.is_one_stretch; gpu = gpu->next)
        grouping_forget_values(&gpu->profile);
}

void roof_block_resume(void)
{
    INSIDE_COLLECTOR;
    idle_forget();
    origins_tend();
    origins_expect_launches();
    block.is_running = true;
    block.range = is_capture() ? 0 : ranges_start_verbatim(block.name);
    block.subject_range = *block.subject ? ranges_start_verbatim(block.subject) : 0;
    if (is_capture() && block.is_one_stretch)
        standby_forget_launches();
    if (is_capture())
        standby_open_period();
}

static void stop_running(void)
{
    if (!block.is_running)
        return;
    block.is_running = false;
    if (block.subject_range)
        ranges_end(block.subject_range);
    if (!is_capture()) {
        ranges_end(block.range);
        return;
    }
    LOCKED;
    period_set_capture(true, false);
    for (struct gpu *gpu = gpus; gpu; gpu = gpu->next)
        gpu_mark_now(gpu);
}

void roof_block_pause(void)
{
    INSIDE_COLLECTOR;
    stop_running();
    idle_mark();
}

bool roof_block_wait(double seconds)
{
    INSIDE_COLLECTOR;
    return idle_wait(seconds);
}

static bool print(const struct rows *rows)
{
    size_t size;
    FILE *out = open_memstream(&block.csv, &size);
    bool printed = out && file_print(out, rows);
    return out && fclose(out) == 0 && printed;
}

const char *roof_block_rows(struct block_progress *progress)
{
    INSIDE_COLLECTOR;
    struct rows rows;
    free(block.csv);
    block.csv = NULL;
    monitor_pause(true);
    upkeep_read_all();
    /* Another thread's later launch may hold back a buffer. Forcing it spoils that record. */
    monitor_take_in(is_capture() && idle_wait(0));
    bool taken = rows_take(&rows, EXIT_PATIENCE_SECONDS);
    monitor_pause(false);
    bool is_whole = is_capture() || block_rows_select(&rows, block.name);
    if (!is_capture() || !block.is_one_stretch)
        block_rows_drop_timeline(&rows);
    *progress = block_rows_progress(&rows);
    progress->overflowed = !is_whole;
    if (!lifecycle_has_gap())
        progress->unknown = progress->inflated = 0;
    taken = taken && print(&rows);
    rows_free(&rows);
    return taken ? block.csv : NULL;
}

void roof_block_end(void)
{
    INSIDE_COLLECTOR;
    if (!block.is_open)
        return;
    stop_running();
    idle_forget();
    free(block.csv);
    block = (__typeof__(block)){0};
    if (!is_capture())
        return;
    learning_end("the block has ended");
    monitor_pause(true);
    standby_lend(false);
    subscription_doze(lifecycle_subscription());
    monitor_pause(false);
}
