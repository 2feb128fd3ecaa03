#include "roofline/chart/rates.h"

#include <strings.h>

/* Clocks and measurements differ by less than this factor; sparsity and shares of the SMs by more.
 */
#define ALIKE 1.25
#define STEPS 32

/* The rows' values for one ceiling, in steps of ALIKE down from the highest. */
struct poll {
    double highest;
    struct {
        double rate, time_ns;
    } steps[STEPS];
};

struct polls {
    struct poll work[ROOF_CHART_KINDS], memory[ROOF_LEVELS];
};

typedef void voter(struct poll *poll, double rate, double time_ns);

/* A merged row is "mixed" if its parts had ceilings of both origins. */
static const char *best_ceilings(const struct roof_panel *panel)
{
    static const char *const origins[] = {"measured", "mixed", "theoretical"};
    for (size_t origin = 0; origin < sizeof origins / sizeof *origins; origin++) {
        for (size_t i = 0; i < panel->count; i++) {
            if (panel->entries[i].absence != ROOF_GONE &&
                strcasecmp(panel->entries[i].row->ceilings, origins[origin]) == 0)
                return origins[origin];
        }
    }
    return "";
}

static void find_highest(struct poll *poll, double rate, double time_ns)
{
    (void)time_ns;
    if (isfinite(rate) && rate > poll->highest)
        poll->highest = rate;
}

static void add_time(struct poll *poll, double rate, double time_ns)
{
    if (!isfinite(rate) || rate <= 0)
        return;
    int step = (int)fmin(STEPS - 1, log(poll->highest / rate) / log(ALIKE));
    poll->steps[step].rate = fmax(poll->steps[step].rate, rate);
    poll->steps[step].time_ns += time_ns;
}

/* A row's time counts for the ceilings that its point is drawn under. */
static void ask_rows(const struct roof_panel *panel, struct polls *polls, voter *vote)
{
    for (size_t i = 0; i < panel->count; i++) {
        const struct roof_entry *entry = &panel->entries[i];
        const struct roof_row *row = entry->row;
        if (entry->absence == ROOF_GONE ||
            (*panel->ceilings && strcasecmp(row->ceilings, panel->ceilings) != 0))
            continue;
        double time_ns = roof_entry_is_drawn(entry) ? entry->time_ns : 0;
        for (int level = 0; level < ROOF_LEVELS; level++)
            vote(&polls->memory[level], row->peak.gb_per_s[level], time_ns);
        for (int kind = 0; kind < ROOF_WORK_KINDS; kind++)
            vote(&polls->work[kind], row->peak.gflops_per_s[kind],
                 row->work[kind] > 0 ? time_ns : 0);
        /* A file may give only the ceiling of each row's own mix. */
        if (entry->kind == ROOF_ANY_WORK || !roof_known(row->peak.gflops_per_s[entry->kind]))
            vote(&polls->work[entry->kind], row->peak_gflops_per_s, time_ns);
    }
}

/* GPUs of one model measure a little differently; a ceiling is the best that any of them did. */
static double winner(const struct poll *poll)
{
    int best = 0;
    for (int step = 1; step < STEPS; step++) {
        if (poll->steps[step].time_ns > poll->steps[best].time_ns)
            best = step;
    }
    return poll->highest > 0 ? poll->steps[best].rate : NAN;
}

static double percent_of_roof(struct roof_row row)
{
    row.roof_percent = NAN;
    roof_row_derive(&row);
    return row.roof_percent;
}

static void replace_known(double *rates, const double *others, int count)
{
    for (int i = 0; i < count; i++) {
        if (roof_known(rates[i]) && roof_known(others[i]))
            rates[i] = others[i];
    }
}

static double own_roof(const struct roof_entry *entry, const struct roof_rates *rates)
{
    struct roof_row as_drawn = *entry->row;
    replace_known(as_drawn.peak.gflops_per_s, rates->work, ROOF_WORK_KINDS);
    replace_known(as_drawn.peak.gb_per_s, rates->memory, ROOF_LEVELS);
    double own = percent_of_roof(*entry->row), ratio = own / percent_of_roof(as_drawn);
    bool differs = ratio > ALIKE || ratio < 1 / ALIKE;
    return differs && isnormal(own) ? entry->spot.y - log10(own / 100) : NAN;
}

void roof_panel_choose_rates(struct roof_panel *panel)
{
    panel->ceilings = best_ceilings(panel);
    struct polls polls = {0};
    ask_rows(panel, &polls, find_highest);
    ask_rows(panel, &polls, add_time);
    for (int level = 0; level < ROOF_LEVELS; level++)
        panel->rates.memory[level] = winner(&polls.memory[level]);
    for (int kind = 0; kind < ROOF_CHART_KINDS; kind++)
        panel->rates.work[kind] = winner(&polls.work[kind]);
    for (size_t i = 0; i < panel->count; i++)
        panel->entries[i].own_roof = own_roof(&panel->entries[i], &panel->rates);
}
