#include "roofline/chart/roofs.h"

#include "roofline/chart/points.h"

/* A precision gets a roof if its kernels take this share of the plotted time. */
#define MATTERS 0.005
/* The axes fit this many points at least, and further ones up to this share of the plotted time. */
#define FITTED_POINTS 20
#define FITTED_SHARE 0.999

static void drop_idle_precisions(const struct roof_panel *panel, struct roof_rates *rates)
{
    double time_ns[ROOF_CHART_KINDS] = {0}, total = 0;
    for (size_t i = 0; i < panel->count; i++) {
        const struct roof_entry *entry = &panel->entries[i];
        if (entry->absence != ROOF_PRESENT)
            continue;
        total += entry->time_ns;
        time_ns[entry->kind] += entry->time_ns;
        /* A little fp64 can be the limit of a kernel that is mostly fp32. */
        int slowest = roof_row_main_work(entry->row);
        if (slowest >= 0 && slowest != entry->kind)
            time_ns[slowest] += entry->time_ns;
    }
    bool any = false;
    for (int kind = 0; kind < ROOF_CHART_KINDS; kind++)
        any |= time_ns[kind] > MATTERS * total && roof_known(rates->work[kind]);
    for (int kind = 0; kind < ROOF_CHART_KINDS; kind++) {
        if (any ? time_ns[kind] <= MATTERS * total : kind != ROOF_FP32)
            rates->work[kind] = NAN;
    }
}

static void drop_idle_levels(const struct roof_panel *panel, unsigned levels,
                             struct roof_rates *rates)
{
    for (int level = 0; level < ROOF_LEVELS; level++) {
        if (!panel->has_level[level] && (panel->plotted || !(levels & 1U << level)))
            rates->memory[level] = NAN;
    }
}

static void widen(struct roof_span *span, double value)
{
    span->low = fmin(span->low, value);
    span->high = fmax(span->high, value);
}

static struct roof_span log_span(const double *rates, int count)
{
    struct roof_span span = {NAN, NAN};
    for (int i = 0; i < count; i++)
        widen(&span, log10(rates[i]));
    return span;
}

/* Leaves room for markers and labels, and at least two whole decades to number. */
static struct roof_span padded(struct roof_span span, double below, double above)
{
    if (!roof_known(span.low))
        return (struct roof_span){-1, 2};
    double length = fmax(span.high - span.low, 2);
    double spare = (length - (span.high - span.low)) / 2;
    return (struct roof_span){span.low - spare - fmax(0.35, below * length),
                              span.high + spare + above * length};
}

static void fit_axes(struct roof_panel *panel, struct roof_span work, struct roof_span memory)
{
    struct roof_span x = {NAN, NAN}, y = work;
    double plotted_ns = 0, fitted_ns = 0;
    for (size_t i = 0; i < panel->count; i++)
        plotted_ns += panel->entries[i].absence == ROOF_PRESENT ? panel->entries[i].time_ns : 0;
    for (size_t i = 0, fitted = 0; i < panel->count; i++) {
        const struct roof_entry *entry = &panel->entries[i];
        if (entry->absence != ROOF_PRESENT)
            continue;
        if (fitted++ >= FITTED_POINTS && fitted_ns > FITTED_SHARE * plotted_ns)
            break;
        fitted_ns += entry->time_ns;
        widen(&y, entry->spot.y);
        widen(&y, entry->own_roof);
        /* A cache that saw under a tenth of the traffic was bypassed, as L1 is by Hopper's GEMMs.
         */
        double farthest = entry->spot.x[roof_spot_level(&entry->spot)] + 1;
        for (int level = 0; level < ROOF_LEVELS; level++)
            widen(&x, entry->spot.x[level] <= farthest ? entry->spot.x[level] : NAN);
        int arrow_level = roof_entry_arrow_level(entry);
        if (arrow_level >= 0) {
            widen(&x, entry->old_spot.x[arrow_level]);
            widen(&y, entry->old_spot.y);
        }
    }
    /* Every ridge, with enough roof on each side of it to carry a label. */
    widen(&x, work.low - memory.high - 1);
    double last_ridge = work.high - memory.low;
    widen(&x, last_ridge + fmax(1, 0.22 * (last_ridge - x.low)));
    widen(&y, work.low - 1);
    if (!roof_known(work.low))
        widen(&y, x.low + memory.high);
    panel->x = padded(x, 0.05, 0.05);
    panel->y = padded(y, 0.06, 0.09);
}

static void add_line(struct roof_panel *panel, struct roof_line line)
{
    if (line.x0 < line.x1)
        panel->lines[panel->line_count++] = line;
}

void roof_panel_fit_roofs(struct roof_panel *panel, const struct roof_chart_options *options)
{
    drop_idle_precisions(panel, &panel->rates);
    struct roof_rates rates = panel->rates;
    drop_idle_levels(panel, options->levels, &rates);
    struct roof_span work = log_span(rates.work, ROOF_CHART_KINDS);
    struct roof_span memory = log_span(rates.memory, ROOF_LEVELS);
    fit_axes(panel, work, memory);
    if (options->x.low < options->x.high)
        panel->x = options->x;
    if (options->y.low < options->y.high)
        panel->y = options->y;

    for (int level = 0; level < ROOF_LEVELS; level++) {
        double rate = rates.memory[level], lift = log10(rate);
        double x0 = fmax(panel->x.low, panel->y.low - lift);
        double x1 = fmin(panel->x.high, fmin(panel->y.high, work.high) - lift);
        if (roof_known(rate))
            add_line(panel, (struct roof_line){level, -1, rate, x0, x0 + lift, x1, x1 + lift, NAN});
    }
    for (int kind = 0; kind < ROOF_CHART_KINDS; kind++) {
        double rate = rates.work[kind], y = log10(rate);
        double x0 = fmax(panel->x.low, y - memory.high);
        double ridge = roof_span_holds(panel->x, y - memory.low) ? y - memory.low : NAN;
        if (roof_span_holds(panel->y, y))
            add_line(panel, (struct roof_line){-1, kind, rate, x0, y, panel->x.high, y, ridge});
    }
}

int roof_tick_step(struct roof_span span, int most)
{
    return (int)fmax(1, ceil((span.high - span.low) / most));
}

int roof_first_tick(struct roof_span span, int step)
{
    return (int)ceil(span.low / step) * step;
}
