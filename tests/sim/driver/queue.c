/*
 * Work runs at once, inside the call that submits it, unless it waits for a flag or is behind work
 * that does. Time is the device's own, so every duration is exact. Where time is modelled, work
 * starts no sooner than the host submits it, and the host learns of its end only once that has
 * come.
 */
#include <stdlib.h>

#include "tests/sim/driver/driver.h"

static struct operation *waiting;
static uint64_t latest = FIRST_TIMESTAMP, all_idle_at = FIRST_TIMESTAMP;

uint64_t sim_timestamp(void)
{
    return clock_modelled_ns() ? clock_modelled_ns() : latest;
}

bool sim_has_passed(uint64_t timestamp)
{
    return timestamp <= sim_timestamp();
}

uint64_t queue_book(CUstream stream, uint64_t nanoseconds)
{
    uint64_t now = clock_modelled_ns();
    all_idle_at = now > all_idle_at ? now : all_idle_at;
    latest = now > latest ? now : latest;
    if (!stream || stream->is_legacy) {
        all_idle_at = latest += nanoseconds;
        return latest - nanoseconds;
    }
    uint64_t start = stream->free_at > all_idle_at ? stream->free_at : all_idle_at;
    stream->free_at = start + nanoseconds;
    latest = stream->free_at > latest ? stream->free_at : latest;
    return start;
}

void queue_follow(CUstream stream, uint64_t timestamp)
{
    stream->free_at = timestamp > stream->free_at ? timestamp : stream->free_at;
}

/* Whether work before `end` in the list holds up this stream. NULL stands for all of them. */
static bool is_held_up(CUstream stream, const struct operation *end)
{
    for (const struct operation *earlier = waiting; earlier != end; earlier = earlier->next) {
        CUstream other = earlier->stream;
        if (!stream || (other && (other == stream || (other->is_legacy && !stream->non_blocking) ||
                                  (stream->is_legacy && !other->non_blocking))))
            return true;
    }
    return false;
}

static bool try_to_run(const struct operation *operation, const struct operation *place)
{
    if (is_held_up(operation->stream, place) || (operation->awaited && !*operation->awaited))
        return false;
    if (operation->launch.kernel)
        kernel_run(operation);
    if (operation->event)
        event_reach(operation->event, queue_book(operation->stream, 0));
    return true;
}

static void advance(void)
{
    for (struct operation **link = &waiting; *link;) {
        struct operation *operation = *link;
        if (try_to_run(operation, operation)) {
            *link = operation->next;
            free(operation);
            link = &waiting;
        } else {
            link = &operation->next;
        }
    }
}

void queue_add(struct operation operation)
{
    if (!try_to_run(&operation, NULL)) {
        struct operation **end = &waiting;
        while (*end)
            end = &(*end)->next;
        *end = allocate(sizeof operation);
        **end = operation;
    }
    advance();
}

/* With NULL, whether the whole device is. */
bool queue_is_idle(CUstream stream)
{
    advance();
    return !is_held_up(stream, NULL);
}

void sim_wait_for_device(const char *who)
{
    if (!queue_is_idle(NULL))
        hang(who);
    queue_book(NULL, 0);
    sim_spend_seconds((double)(latest - sim_timestamp()) / 1e9 + 1e-9);
}
