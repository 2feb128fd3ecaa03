#include "collector/sources/window.h"

#include "collector/base/clock.h"
#include "collector/base/log.h"

/* Growing at once would put the launch that spoilt a window among others again. */
#define GOOD_WINDOWS_TO_GROW 4

static const struct backend *enter_context(const struct window *window)
{
    driver.cuCtxPushCurrent_v2(window->context);
    return window->readings.plan->backend;
}

static void leave_context(void)
{
    driver.cuCtxPopCurrent_v2(&(CUcontext){0});
}

bool window_open(struct window *window, CUcontext context, const struct recipe *recipe,
                 enum window_style style, size_t capacity)
{
    if (window->context != context)
        window_release(window, false);
    window->context = context;
    window->seeks_cause = !(recipe->passes & ~plan_passes(window->readings.plan, CAUSE_ROLES));
    window->style = style;
    window->capacity = capacity;
    window->opened_at = clock_seconds();
    bool opened =
        enter_context(window)->open(window->counters, context, &recipe->set, style, capacity);
    leave_context();
    if (!opened)
        return false;
    window->recipe = recipe;
    log_detail("opened passes %#llx for %zu launches in %.0f ms",
               (unsigned long long)recipe->passes, capacity,
               1e3 * (clock_seconds() - window->opened_at));
    return true;
}

struct sample *window_expect(struct window *window, const struct cell *cell, unsigned roles,
                             enum quality quality)
{
    unsigned launches_needed =
        window->style == WINDOW_IN_PLACE ? window->recipe->set.hardware_passes : 1;
    window->bound = ++window->bound_launches < launches_needed ? cell->group : NULL;
    if (window->bound)
        return NULL;
    window->bound_launches = 0;
    struct sample *sample = sample_add(cell, roles, quality);
    if (sample)
        sample_place(window->samples[window->count++] = sample);
    return sample;
}

bool window_full(const struct window *window)
{
    return window->count >= window->capacity || (window->limit && window->count >= window->limit);
}

static void forget_samples(struct window *window)
{
    for (size_t i = 0; i < window->count; i++) {
        if (!window->samples[i]->is_read)
            sample_fill(window->samples[i], 0, NULL);
    }
    window->recipe = NULL;
    window->bound = NULL;
    window->count = window->bound_launches = 0;
}

static void note_failure(struct window *window, const struct sample *sample)
{
    if (!window->seeks_cause)
        readings_note_failure(&window->readings, sample->cell->group);
}

static bool read_samples(struct window *window, const struct backend *backend, size_t *believed)
{
    for (size_t i = 0; i < window->count; i++) {
        double counts[MAX_METRICS];
        if (!backend->read(window->counters, i, counts))
            return false;
        if (readings_fill(&window->readings, window->samples[i], window->recipe, counts))
            ++*believed;
        else
            note_failure(window, window->samples[i]);
    }
    return true;
}

bool window_close(struct window *window)
{
    if (!window->recipe)
        return true;
    double start = clock_seconds();
    size_t launches = window->count, ranges = 0, believed = 0;
    const struct backend *backend = enter_context(window);
    /* Ranges are known only by their order, so one too many or too few spoils them all. */
    bool read = backend->close(window->counters, &ranges) &&
                (ranges != launches || read_samples(window, backend, &believed));
    leave_context();
    log_detail(
        "closed passes %#llx after %.0f ms, in %.0f ms: %zu launches, %zu ranges, %zu believed",
        (unsigned long long)window->recipe->passes, 1e3 * (start - window->opened_at),
        1e3 * (clock_seconds() - start), launches, ranges, believed);

    bool patched = window->recipe->set.patches_code, in_order = ranges == launches;
    window->believed[patched] += read && believed;
    window->empty[patched] += read && launches && !believed && (in_order || !ranges);
    if (read && launches == 1 && !in_order)
        note_failure(window, window->samples[0]);
    window->good_in_a_row = in_order ? window->good_in_a_row + 1 : 0;
    if (!in_order)
        window->limit = launches / 4 + 1;
    else if (window->limit < MAX_WINDOW && window->good_in_a_row > GOOD_WINDOWS_TO_GROW)
        window->limit *= 2;
    forget_samples(window);
    return read;
}

void window_release(struct window *window, bool context_has_ended)
{
    forget_samples(window);
    if (window->context && !context_has_ended) {
        enter_context(window)->release(window->counters);
        leave_context();
        log_detail("released the counters");
    }
    window->seeks_cause = false;
    window->context = NULL;
}

bool window_silent(const struct window *window, unsigned attempts)
{
    return (!window->believed[0] && window->empty[0] >= attempts) ||
           (!window->believed[1] && window->empty[1] >= attempts);
}
