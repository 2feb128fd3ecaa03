/*
 * When origins are learnt. A lesson begins when the program does something new, and ends when it
 * has only repeated itself for a while, or the time for lessons is used up. Safe from any thread.
 */
#ifndef ROOF_COLLECTOR_LEARNING_H
#define ROOF_COLLECTOR_LEARNING_H

#include <stdatomic.h>
#include <stdbool.h>

extern atomic_bool learning_now;

static inline bool learning_is_on(void)
{
    return atomic_load_explicit(&learning_now, memory_order_relaxed);
}

/* Returns whether a lesson is on now. */
bool learning_begin(void);
void learning_end(const char *reason);
/* A number that changes with each lesson. */
unsigned learning_lesson(void);

/* For a launch that was looked at. `known` is the number of launches on the track. */
void learning_note_launch(bool was_foreseen, unsigned known);
void learning_note_operator(double seconds);
void learning_spend(double seconds);

/* What was spent so far no longer counts. */
void learning_renew_budget(void);

#endif
