#include "collector/origins/learning.h"

#include <math.h>
#include <stdint.h>

#include "collector/base/clock.h"
#include "collector/base/log.h"
#include "collector/thresholds.h"

atomic_bool learning_now;

static atomic_uint lesson, foreseen, idle_operators, patience = IDLE_OPERATORS;
static _Atomic uint64_t spent_ns;
static _Atomic double budget_began;

static double seconds_left(void)
{
    return LEARNING_SECONDS + LEARNING_SHARE * (clock_seconds() - budget_began) -
           (double)spent_ns / 1e9;
}

bool learning_begin(void)
{
    if (learning_is_on())
        return true;
    if (seconds_left() < SHORTEST_LESSON_SECONDS)
        return false;
    foreseen = idle_operators = 0;
    lesson++;
    if (!atomic_exchange(&learning_now, true))
        log_detail("learning origins");
    return true;
}

void learning_end(const char *reason)
{
    if (atomic_exchange(&learning_now, false))
        log_detail("origins are no longer learnt, after %.0f ms in all: %s", (double)spent_ns / 1e6,
                   reason);
}

unsigned learning_lesson(void)
{
    return lesson;
}

void learning_note_launch(bool was_foreseen, unsigned known)
{
    idle_operators = 0;
    if (!was_foreseen)
        foreseen = 0;
    else if (++foreseen > FORESEEN_LAUNCHES + known)
        learning_end("the program repeats itself");
}

/* The patience grows, since each step of a program may have that many operators on the host. */
void learning_note_operator(double seconds)
{
    learning_spend(seconds);
    if (++idle_operators == patience) {
        patience += patience;
        learning_end("the program launches nothing");
    }
}

void learning_spend(double seconds)
{
    spent_ns += (uint64_t)(fmin(fmax(seconds, 0), LONGEST_LOOK_SECONDS) * 1e9);
    if (seconds_left() < 0)
        learning_end("their time is used up");
}

void learning_renew_budget(void)
{
    budget_began = clock_seconds();
    spent_ns = 0;
}
