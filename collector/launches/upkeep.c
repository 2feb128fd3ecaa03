#include "collector/launches/upkeep.h"

#include "collector/base/clock.h"
#include "collector/base/thread.h"
#include "collector/launches/gpus.h"
#include "collector/program/captures.h"
#include "collector/program/modules.h"
#include "collector/program/waiting.h"
#include "collector/sources/twin_use.h"
#include "collector/thresholds.h"

/* Counts reach the CSV only once their window is read. */
#define LONGEST_WINDOW_SECONDS 0.8
#define IDLE_WINDOW_SECONDS 0.1
#define LOCK_SECONDS 0.2

enum upkeep {
    LEAVE,
    READ,
    RELEASE,
};

/* With LEAVE, what is due by itself. */
static enum upkeep upkeep_of(const struct counters *counters, enum upkeep wanted)
{
    LOCKED_WITHIN(wanted ? EXIT_PATIENCE_SECONDS : LOCK_SECONDS);
    if (!locked || !counters->claim.held)
        return LEAVE;
    if (wanted == RELEASE || (!wanted && counters_should_release(counters)))
        return RELEASE;
    double now = clock_seconds();
    bool due =
        !counters->window.bound && (now > counters->last_used_at + IDLE_WINDOW_SECONDS ||
                                    now > counters->window.opened_at + LONGEST_WINDOW_SECONDS);
    return counters->window.recipe && (wanted || due) ? READ : LEAVE;
}

/*
 * With the gate closed. A launch that was being counted until then has changed what is due.
 * False if that can't be done now.
 */
static bool keep_up(struct gpu *gpu, enum upkeep wanted)
{
    enum upkeep upkeep = upkeep_of(&gpu->counters, wanted);
    if (!upkeep)
        return true;
    LOCKED;
    double start = clock_seconds();
    bool possible = !captures_any() && (wanted == READ ? waiting_clear_soon() : waiting_clear());
    if (possible)
        (upkeep == READ ? counters_read : counters_release)(&gpu->counters);
    gpu->spent += clock_seconds() - start;
    return possible;
}

/* Returns whether it closed the gate and did what was due. */
static bool keep_all_up(enum upkeep wanted)
{
    bool any = false;
    contexts_forget_ended();
    for (struct gpu *gpu = gpus; gpu; gpu = gpu->next) {
        if (upkeep_of(&gpu->counters, wanted) &&
            (wanted ? gate_close(EXIT_PATIENCE_SECONDS) : gate_try_to_close(false))) {
            any |= keep_up(gpu, wanted);
            gate_open();
        }
    }
    return any;
}

/* Another thread may open a window between the gate's opening and this thread's return into it. */
void upkeep_read_all(void)
{
    while (keep_all_up(READ))
        continue;
}

void upkeep_release_all(void)
{
    keep_all_up(RELEASE);
}

/* Once a GPU's counters have worked, they are not expected to be refused. */
static void stop_keeping_code_if_unused(void)
{
    LOCKED_WITHIN(LOCK_SECONDS);
    const struct gpu *gpu = locked ? gpus : NULL;
    while (gpu && gpu->counters.window.believed[0] && !twin_use_is_wanted(&gpu->counters))
        gpu = gpu->next;
    if (locked && gpus && !gpu)
        modules_stop();
}

void upkeep_tend(void)
{
    stop_keeping_code_if_unused();
    keep_all_up(LEAVE);
}
