#include "collector/sources/window.h"

#include "collector/base/clock.h"
#include "collector/base/log.h"
#include "collector/base/thread.h"

#define FAILURES_OF_UNCOUNTABLE 2
/* Growing at once would put the launch that spoilt a window among others again. */
#define GOOD_WINDOWS_TO_GROW 4

static void enter_profiler(const struct window *window)
{
    pthread_mutex_lock(&profiler_lock);
    driver.cuCtxPushCurrent_v2(window->context);
}

static void leave_profiler(void)
{
    driver.cuCtxPopCurrent_v2(&(CUcontext){0});
    pthread_mutex_unlock(&profiler_lock);
}

bool window_admits(const struct window *window, CUcontext context, const struct recipe *recipe,
                   enum window_style style)
{
    return window->recipe == recipe && window->context == context && window->style == style &&
           !window_full(window);
}

bool window_open(struct window *window, CUcontext context, const struct recipe *recipe,
                 enum window_style style, size_t capacity)
{
    if (window->context != context)
        window_release(window);
    window->context = context;
    window->style = style;
    window->capacity = capacity;
    window->opened_at = clock_seconds();
    enter_profiler(window);
    bool opened =
        window->plan->backend->open(window->counters, context, &recipe->set, style, capacity);
    leave_profiler();
    if (!opened)
        return false;
    window->recipe = recipe;
    log_detail("opened passes %#llx for %zu launches in %.0f ms",
               (unsigned long long)recipe->passes, capacity,
               1e3 * (clock_seconds() - window->opened_at));
    return true;
}

bool window_begin(struct window *window)
{
    pthread_mutex_lock(&profiler_lock);
    bool begun = window->plan->backend->begin(window->counters);
    if (!begun)
        pthread_mutex_unlock(&profiler_lock);
    return begun;
}

bool window_end(struct window *window)
{
    bool ended = window->plan->backend->end(window->counters);
    pthread_mutex_unlock(&profiler_lock);
    return ended;
}

static void change_pending(const struct window *window, const struct sample *sample, int change)
{
    for (size_t pass = 0; pass < window->plan->pass_count; pass++) {
        struct pass_tally *state = &sample->group->tally->passes[pass];
        if (window->recipe->passes & pass_bit(pass)) {
            state->pending += change;
            state->pending_warm += sample->quality == QUALITY_WARM ? change : 0;
        }
    }
}

void window_expect(struct window *window, struct group *group, enum quality quality)
{
    unsigned launches_needed =
        window->style == WINDOW_IN_PLACE ? window->recipe->set.hardware_passes : 1;
    window->bound = ++window->bound_launches < launches_needed ? group : NULL;
    if (window->bound)
        return;
    window->bound_launches = 0;

    window->samples[window->count] = (struct sample){group, quality};
    change_pending(window, &window->samples[window->count++], 1);
}

bool window_full(const struct window *window)
{
    return window->count >= window->capacity || (window->limit && window->count >= window->limit);
}

static void forget_samples(struct window *window)
{
    for (size_t i = 0; i < window->count; i++)
        change_pending(window, &window->samples[i], -1);
    window->recipe = NULL;
    window->bound = NULL;
    window->count = window->bound_launches = 0;
}

void window_note_failure(struct group *group)
{
    if (++group->failed_windows >= FAILURES_OF_UNCOUNTABLE)
        group->obstacle = OBSTACLE_UNCOUNTABLE;
}

static bool read_samples(struct window *window, size_t *believed)
{
    for (size_t i = 0; i < window->count; i++) {
        const struct sample *sample = &window->samples[i];
        double values[MAX_METRICS];
        if (!window->plan->backend->read(window->counters, i, values))
            return false;
        if (tally_credible(window->recipe, values)) {
            tally_add(window->plan, sample->group, window->recipe, values, sample->quality);
            ++*believed;
        } else {
            log_detail("no count for %.60s: %s is %g", sample->group->function->name,
                       window->recipe->set.names[0], values[0]);
            window_note_failure(sample->group);
        }
    }
    return true;
}

struct yield {
    bool read;
    size_t launches, ranges, believed;
};

static struct window_record *record_of(struct window *window)
{
    return &window->records[window->recipe->set.patches_code];
}

static struct yield close_and_read(struct window *window)
{
    double start = clock_seconds();
    struct yield yield = {.launches = window->count};
    enter_profiler(window);
    yield.read = window->plan->backend->close(window->counters, &yield.ranges) &&
                 (yield.ranges != yield.launches || read_samples(window, &yield.believed));
    leave_profiler();
    log_detail(
        "closed passes %#llx after %.0f ms, in %.0f ms: %zu launches, %zu ranges, %zu believed",
        (unsigned long long)window->recipe->passes, 1e3 * (start - window->opened_at),
        1e3 * (clock_seconds() - start), yield.launches, yield.ranges, yield.believed);

    record_of(window)->believed += yield.read && yield.believed;
    if (yield.read && yield.launches == 1 && yield.ranges != 1)
        window_note_failure(window->samples[0].group);
    forget_samples(window);
    return yield;
}

bool window_close(struct window *window)
{
    if (!window->recipe)
        return true;
    struct window_record *record = record_of(window);
    struct yield yield = close_and_read(window);
    /* Ranges are known only by their order, so one too many or too few spoils them all. */
    bool in_order = yield.ranges == yield.launches;
    record->empty += yield.read && yield.launches && !yield.believed && (in_order || !yield.ranges);
    window->good_in_a_row = in_order ? window->good_in_a_row + 1 : 0;
    if (!in_order)
        window->limit = yield.launches / 4 + 1;
    else if (window->limit < MAX_WINDOW && window->good_in_a_row > GOOD_WINDOWS_TO_GROW)
        window->limit *= 2;
    return yield.read;
}

bool window_close_trial(struct window *window, bool *gave_counts)
{
    struct yield yield = window->recipe ? close_and_read(window) : (struct yield){.read = true};
    *gave_counts = yield.read && yield.believed;
    return yield.read;
}

void window_release(struct window *window)
{
    forget_samples(window);
    if (!window->context)
        return;
    enter_profiler(window);
    window->plan->backend->release(window->counters);
    leave_profiler();
    window->context = NULL;
    log_detail("released the counters");
}

unsigned window_believed(const struct window *window)
{
    return window->records[0].believed + window->records[1].believed;
}

bool window_silent(const struct window *window, unsigned attempts)
{
    for (int kind = 0; kind < 2; kind++) {
        if (!window->records[kind].believed && window->records[kind].empty >= attempts)
            return true;
    }
    return false;
}
