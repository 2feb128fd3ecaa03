#include "collector/profile/steps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "collector/base/clock.h"
#include "collector/profile/group.h"
#include "collector/thresholds.h"

#define NO_SLOT LOOPS

static size_t launches_in_steps(const struct steps *steps, struct rhythm rhythm)
{
    size_t sum = 0, count = steps->logged;
    for (size_t from = rhythm.length ? loops_next(steps->log, count, rhythm, 0) : count, to;
         (to = loops_next(steps->log, count, rhythm, from)) < count; from = to)
        sum += loops_is_step(rhythm, to - from) ? to - from : 0;
    return sum;
}

static unsigned leading_slot(const struct steps *steps)
{
    return steps->loops[1].launches > steps->loops[0].launches;
}

/* The other loop as it stands, or a new one that suits the log much better than both. */
static struct loop rival_of(const struct steps *steps, unsigned leader)
{
    const struct loop *rival = &steps->loops[!leader];
    if (2 * launches_in_steps(steps, steps->loops[leader].rhythm) > steps->logged)
        return *rival;
    size_t known = launches_in_steps(steps, rival->rhythm);
    struct rhythm found =
        2 * known > steps->logged ? rival->rhythm : loops_find(steps->log, steps->logged);
    return launches_in_steps(steps, found) > 2 * known ? (struct loop){.rhythm = found} : *rival;
}

/* With NO_SLOT, the launches are added to the cells' `steady_launches`. */
static void add_step(struct loop *loop, unsigned slot, const struct logged_launch *first,
                     size_t length)
{
    size_t slowed[SLOWED_BY_COUNTING + 1] = {0};
    for (const struct logged_launch *launch = first; launch < first + length; launch++) {
        ++*(slot == NO_SLOT ? &launch->cell->steady_launches : &launch->cell->in_loop[slot]);
        slowed[launch->slowing]++;
    }
    size_t notable = (size_t)(NOTABLE_SHARE * (double)length);
    loop->latest[loop->steps++ % KEPT_STEPS] =
        (struct step){first[length].microseconds - first->microseconds,
                      slowed[SLOWED_BY_COUNTING]                ? SLOWED_BY_COUNTING
                      : slowed[SLOWED_BY_WATCHING] > notable    ? SLOWED_BY_WATCHING
                      : length - slowed[SLOWED_LEAST] > notable ? SLOWED_BY_TIMING
                                                                : SLOWED_LEAST};
    loop->launches += length;
}

/* Returns where the unfinished step begins, or 0. The first step sets things up, and is left out.
 */
static size_t add_steps(const struct steps *steps, struct loop *loop, unsigned slot)
{
    size_t count = steps->logged;
    size_t from = loop->rhythm.length ? loops_next(steps->log, count, loop->rhythm, 0) : count;
    for (size_t to; (to = loops_next(steps->log, count, loop->rhythm, from)) < count; from = to) {
        if (!loops_is_step(loop->rhythm, to - from))
            continue;
        if (loop->has_warmed_up)
            add_step(loop, slot, steps->log + from, to - from);
        loop->has_warmed_up = true;
    }
    return from < count ? from : 0;
}

static void empty_log(struct profile *profile)
{
    struct steps *steps = &profile->steps;
    unsigned leader = leading_slot(steps);
    steps->loops[!leader] = rival_of(steps, leader);
    for (struct group *group = profile->groups; group && !steps->loops[!leader].steps;
         group = group->next) {
        for (struct cell *cell = group->cells; cell; cell = cell->next)
            cell->in_loop[!leader] = 0;
    }
    size_t unfinished = 0;
    for (unsigned slot = 0; slot < LOOPS; slot++) {
        size_t from = add_steps(steps, &steps->loops[slot], slot);
        unfinished = MAX(unfinished, from);
    }
    size_t kept = unfinished > LOGGED_LAUNCHES / 2 ? steps->logged - unfinished + 1 : 0;
    memmove(steps->log, steps->log + steps->logged - kept, kept * sizeof *steps->log);
    steps->logged = kept;
}

void steps_add_launch(struct profile *profile, struct cell *cell, enum slowing slowing)
{
    struct steps *steps = &profile->steps;
    if (!steps->log && !(steps->log = malloc(LOGGED_LAUNCHES * sizeof *steps->log)))
        return;
    if (steps->logged == LOGGED_LAUNCHES)
        empty_log(profile);
    steps->log[steps->logged++] = (struct logged_launch){
        cell, (uint32_t)(uint64_t)(1e6 * clock_seconds()),
        (uintptr_t)cell->group->family / sizeof(void *) % (1U << KERNEL_TAG_BITS), slowing};
}

void steps_note_watching(struct steps *steps)
{
    if (steps->logged && steps->log[steps->logged - 1].slowing < SLOWED_BY_WATCHING)
        steps->log[steps->logged - 1].slowing = SLOWED_BY_WATCHING;
}

/*
 * Steps with few records are undisturbed wherever they are, and of the others the later half will
 * do. A count stops the GPU, and in the next step the host runs ahead of it again.
 */
static size_t usable_steps(const struct loop *loop, enum slowing most, double *nanoseconds)
{
    size_t found = 0;
    uint64_t looked_at = MIN(most ? (loop->steps + 1) / 2 : loop->steps - 1, KEPT_STEPS - 1);
    for (uint64_t i = loop->steps - looked_at; i < loop->steps; i++) {
        struct step step = loop->latest[i % KEPT_STEPS];
        if (step.slowing <= most && loop->latest[(i - 1) % KEPT_STEPS].slowing < SLOWED_BY_COUNTING)
            nanoseconds[found++] = 1e3 * step.microseconds;
    }
    return found;
}

static int ascending(const void *left, const void *right)
{
    double one = *(const double *)left, other = *(const double *)right;
    return (one > other) - (one < other);
}

/* The median of a few means: a wait that comes every few steps counts, and a single one doesn't. */
static struct steady_state state_of(const struct loop *loop)
{
    double times[KEPT_STEPS], means[STEP_BATCHES] = {0};
    enum slowing most = SLOWED_LEAST;
    size_t count = usable_steps(loop, most, times);
    while (count < FEWEST_STEPS && most < SLOWED_BY_WATCHING)
        count = usable_steps(loop, ++most, times);
    size_t batches = MIN(count, STEP_BATCHES);
    for (size_t batch = 0; batch < batches; batch++) {
        size_t from = count * batch / batches, to = count * (batch + 1) / batches;
        for (size_t i = from; i < to; i++)
            means[batch] += times[i] / (double)(to - from);
    }
    qsort(means, batches, sizeof *means, ascending);
    double watched = most == SLOWED_BY_WATCHING ? (double)loop->launches / (double)loop->steps : 0;
    return (struct steady_state){loop->steps, batches ? means[(batches - 1) / 2] : NAN,
                                 watched * WATCHED_LAUNCH_NS};
}

struct steady_state steps_take(struct profile *profile)
{
    const struct steps *steps = &profile->steps;
    unsigned slot = leading_slot(steps);
    struct loop loop = steps->loops[slot], rival = rival_of(steps, slot);
    if (rival.launches + launches_in_steps(steps, rival.rhythm) >
        loop.launches + launches_in_steps(steps, loop.rhythm)) {
        loop = rival;
        slot = !slot;
    }
    for (struct group *group = profile->groups; group; group = group->next) {
        for (struct cell *cell = group->cells; cell; cell = cell->next)
            cell->steady_launches = loop.steps ? cell->in_loop[slot] : 0;
    }
    add_steps(steps, &loop, NO_SLOT);
    return loop.steps >= FEWEST_STEPS ? state_of(&loop) : (struct steady_state){0, NAN, 0};
}

void steps_restart(struct steps *steps)
{
    *steps = (struct steps){.log = steps->log};
}
