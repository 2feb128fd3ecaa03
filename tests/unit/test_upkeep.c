#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "collector/base/clock.h"
#include "collector/base/thread.h"
#include "collector/launches/gpus.h"
#include "collector/launches/upkeep.h"
#include "collector/thresholds.h"
#include "tests/unit/unit.h"

static struct gpu gpu = {.counters.profile = &gpu.profile};
static atomic_bool has_tended;

static int hold_idle_counters(void **state)
{
    (void)state;
    char name[64];
    snprintf(name, sizeof name, "test-upkeep-%d", (int)getpid());
    gpus = &gpu;
    gpu.counters.last_used_at = clock_seconds() - 2 * IDLE_SECONDS;
    return claim_take(&gpu.counters.claim, name) ? 0 : -1;
}

static void *tend(void *unused)
{
    upkeep_tend();
    has_tended = true;
    return unused;
}

static void idle_counters_are_released(void **state)
{
    (void)state;
    upkeep_tend();
    assert_false(gpu.counters.claim.held);
}

static void those_that_a_launch_has_just_used_are_kept(void **state)
{
    (void)state;
    pthread_t monitor;
    gate_enter();
    assert_true(thread_start(&monitor, "monitor", tend, NULL));
    /* Nobody else gets in once the monitor has found them idle, and waits to close the gate. */
    while (!has_tended && gate_enter_within(0)) {
        gate_leave();
        sched_yield();
    }
    {
        LOCKED;
        gpu.counters.last_used_at = clock_seconds();
    }
    gate_leave();
    pthread_join(monitor, NULL);
    assert_true(gpu.counters.claim.held);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(idle_counters_are_released, hold_idle_counters),
        cmocka_unit_test_setup(those_that_a_launch_has_just_used_are_kept, hold_idle_counters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
