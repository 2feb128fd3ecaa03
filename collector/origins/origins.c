#include "collector/origins/origins.h"

#include "collector/base/clock.h"
#include "collector/base/log.h"
#include "collector/base/settings.h"
#include "collector/origins/call_names.h"
#include "collector/origins/call_stack.h"
#include "collector/origins/learning.h"
#include "collector/origins/python_place.h"
#include "collector/origins/torch_modules.h"
#include "collector/origins/torch_operators.h"
#include "collector/origins/torch_records.h"
#include "collector/origins/track.h"
#include "collector/origins/xla.h"
#include "collector/thresholds.h"

static atomic_bool is_active;
static bool is_python;
/* The latest launch of a thread that is not autograd's. */
static _Atomic(const struct tally *) leading;
static atomic_uint restarts;

/* A thread is followed afresh in each capture, since it may be anywhere in its step by then. */
static _Thread_local struct follower {
    struct point *at; /* NULL before the first launch */
    unsigned restarts;
    bool is_autograd;
    /* The launches since the last glance, whose origins were only foreseen. Some are NULL. */
    unsigned unchecked;
    struct tally *tallies[LAUNCHES_PER_GLANCE];
} follower;

void origins_start(void)
{
    if (settings.options.origins == ROOF_ORIGINS_OFF)
        return;
    origin_remember_folder();
    is_python = python_find();
    if (is_python)
        torch_modules_find();
    else
        call_stack_prepare();
    torch_records_find();
    is_active = true;
}

void origins_tend(void)
{
    if (is_active)
        torch_records_find();
}

void origins_forget(void)
{
    is_active = learning_now = false;
}

static bool begin_lesson(void)
{
    if (!is_active || !learning_begin())
        return false;
    torch_operators_follow();
    return true;
}

void origins_expect_launches(void)
{
    begin_lesson();
}

void origins_restart(void)
{
    restarts++;
    tallies_restart();
    learning_renew_budget();
    begin_lesson();
}

static struct launch_origin place_now(bool *has_frames)
{
    struct launch_origin place = NO_ORIGIN;
    *has_frames = !is_python || python_place(&place);
    if (!is_python)
        place.calls = call_stack_take();
    return place;
}

/* Autograd's threads have no stack to show, but work for the line that called backward(). */
static glance glance_at(struct launch_origin place)
{
    const struct tally *leader = follower.is_autograd ? leading : NULL;
    if (leader && !place.line)
        place.line = leader->origin->line;
    return origin_keep(place);
}

static struct tally *count(struct follower *self, struct tally *tally)
{
    if (tally)
        tally_add(tally);
    if (!self->is_autograd)
        atomic_store_explicit(&leading, tally, memory_order_release);
    return tally;
}

/* In compiled code, one line is often reached through different callers. */
static bool differ(glance one, glance other, const struct cell *cell)
{
    const char *kernel = kernel_of(cell->group)->symbol;
    return one != other && call_names_fill(one, kernel) != call_names_fill(other, kernel);
}

/* The same launches may come from elsewhere by now, and nothing shows since when. */
static void check(struct follower *self, const struct cell *cell, struct forecast blind,
                  glance seen)
{
    bool has_strayed =
        self->unchecked && blind.certainty >= INFERRED && differ(blind.glance, seen, cell);
    for (; self->unchecked; self->unchecked--) {
        if (has_strayed && self->tallies[self->unchecked - 1]) {
            self->tallies[self->unchecked - 1]->launches--;
            self->at = track_nowhere();
        }
    }
}

/* PyTorch says nothing of the operators that were under way when a lesson began. */
static bool lacks_outer_operators(struct launch_origin found, struct forecast forecast)
{
    return forecast.certainty >= LIKELY &&
           ((forecast.origin->operation && !found.operation) ||
            (forecast.origin->phase == PHASE_BACKWARD && found.phase != PHASE_BACKWARD));
}

static void learn(struct follower *self, const struct cell *cell, struct launch_origin found,
                  bool is_complete, glance seen)
{
    struct forecast forecast = track_foresee(self->at, cell, seen);
    const struct launch_origin *origin = origin_keep(found);
    is_complete = is_complete && !lacks_outer_operators(found, forecast);
    if (!is_complete && forecast.certainty >= LIKELY)
        origin = forecast.origin;
    count(self, tally_of(cell, origin, true));
    if (is_complete || forecast.certainty < INFERRED)
        self->at = track_learn(self->at, cell, seen, origin, is_complete);
    else
        self->at = forecast.to;
    learning_note_launch(forecast.certainty >= INFERRED && forecast.to == self->at &&
                             origin_common(origin, forecast.origin) == forecast.origin,
                         track_length());
}

static void look(struct follower *self, const struct cell *cell, struct forecast blind)
{
    double began = clock_seconds();
    bool has_frames, is_due = self->unchecked == LAUNCHES_PER_GLANCE || learning_is_on();
    struct launch_origin found = place_now(&has_frames);
    glance seen = glance_at(found);
    check(self, cell, is_due ? blind : (struct forecast){.certainty = NOTHING_KNOWN}, seen);
    struct forecast forecast = track_foresee(self->at, cell, seen);
    bool was_learning = learning_is_on();
    if ((was_learning || forecast.certainty < INFERRED) && begin_lesson()) {
        if (!was_learning)
            log_detail("%.60s has come with %s", kernel_of(cell->group)->name,
                       forecast.certainty == LIKELY ? "new arguments" : "no forecast");
        bool is_complete = torch_operators_describe(&found);
        self->is_autograd |= !has_frames && found.phase == PHASE_BACKWARD;
        learn(self, cell, found, is_complete, seen);
        learning_spend(clock_seconds() - began);
        return;
    }
    bool is_known = forecast.certainty >= LIKELY;
    count(self, is_known ? tally_of(cell, forecast.origin, true) : NULL);
    self->at = is_known ? forecast.to : track_nowhere();
}

/* A thread's first launch gets a glance. So does one in a cell that its origin never had, in case
 * it is another's. */
static void follow_slowly(struct follower *self, const struct cell *cell)
{
    if (!is_active)
        return;
    bool may_pass = self->at && !learning_is_on() && self->unchecked < LAUNCHES_PER_GLANCE;
    self->at = self->at ? self->at : track_start();
    if (may_pass && self->at == track_nowhere()) {
        self->tallies[self->unchecked++] = count(self, NULL);
        return;
    }
    if (!learning_is_on())
        track_carry_over(self->at, cell);
    struct forecast blind = track_foresee(self->at, cell, NULL);
    struct tally *tally =
        may_pass && blind.certainty >= INFERRED ? tally_of(cell, blind.origin, false) : NULL;
    if (!tally) {
        look(self, cell, blind);
        return;
    }
    track_cut_short(self->at, tally, blind.to);
    self->tallies[self->unchecked++] = count(self, tally);
    self->at = blind.to;
}

void origins_note_launch(const struct cell *cell)
{
    struct follower *self = &follower;
    if (self->restarts != restarts) {
        *self = (struct follower){.restarts = restarts, .is_autograd = self->is_autograd};
        begin_lesson();
    }
    const struct shortcut *next =
        self->at ? atomic_load_explicit(&self->at->shortcut, memory_order_acquire) : NULL;
    if (!next || next->tally->cell != cell || self->unchecked == LAUNCHES_PER_GLANCE ||
        learning_is_on()) {
        follow_slowly(self, cell);
        return;
    }
    self->tallies[self->unchecked++] = count(self, next->tally);
    self->at = next->to;
}

const struct launch_origin *origins_of_node(void)
{
    double began = clock_seconds();
    if (!begin_lesson())
        return NULL;
    bool has_frames;
    struct launch_origin found = place_now(&has_frames);
    torch_operators_describe(&found);
    if (!found.operation)
        found.operation = xla_operation(ranges_position().range);
    const struct launch_origin *origin = origin_keep(found);
    learning_note_launch(false, 0);
    learning_spend(clock_seconds() - began);
    return origin == &NO_ORIGIN ? NULL : origin;
}
