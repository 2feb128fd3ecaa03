/* What a roofline chart shows, in data units. Each output format draws this same description. */
#ifndef ROOF_CHART_SCENE_H
#define ROOF_CHART_SCENE_H

#include <stdbool.h>
#include <stddef.h>

#include "roofline/analysis/group.h"

/* The kinds of work, and one more for FLOPs whose precision the file does not give. */
#define ROOF_ANY_WORK ROOF_WORK_KINDS
#define ROOF_CHART_KINDS (ROOF_WORK_KINDS + 1)
#define ROOF_ALL_LEVELS ((1U << ROOF_LEVELS) - 1)
#define ROOF_CHART_MAX_PANELS 16
#define ROOF_CHART_TOO_MANY_GPUS "roof: a chart takes at most 16 models of GPU\n"

/* Why a row has no point on the roofline. */
enum roof_absence {
    ROOF_PRESENT,
    ROOF_NO_FLOPS, /* and so it is in the strip */
    ROOF_NO_TRAFFIC,
    ROOF_TIMES_ONLY,
    ROOF_FLOPS_UNKNOWN,
    ROOF_TRAFFIC_UNKNOWN,
    ROOF_TIME_UNKNOWN,
    ROOF_OUTSIDE,
    ROOF_GONE,
    ROOF_START_UP,
    ROOF_ABSENCES
};

/* Chart coordinates are decimal logarithms: x of FLOPs per byte, y of GFLOP/s. NaN for none. */
struct roof_spot {
    double x[ROOF_LEVELS], y;
    double gb_per_s[ROOF_LEVELS]; /* its place in the strip, which is no logarithm */
};

struct roof_span {
    double low, high;
};

/* A row, and its partner in an older run. One of the two may be NULL. */
struct roof_subject {
    const struct roof_row *row, *old;
    const struct roof_group *group; /* of which `row` is merged, or NULL */
    bool is_start_up;
};

struct roof_chart_options {
    unsigned levels;       /* a bit for each enum roof_level */
    struct roof_span x, y; /* fitted to the data where low == high */
    const char *title;     /* or NULL */
    const char *steps;     /* what there is to say of the steady state, or NULL */
    size_t labels;         /* how many points to name */
    size_t listed;         /* how many names to give for each absence, and in the strip */
    size_t name_width, label_width;
    bool by_step;        /* times and shares are those of the steady state */
    bool has_modules;    /* no point is of several, so they can make a tree */
    bool follows_report; /* which has explained the flags */
};

struct roof_entry {
    const struct roof_row *row; /* the old row if the absence is ROOF_GONE */
    const struct roof_row *old;
    const struct roof_group *group; /* of which `row` is merged, or NULL */
    const char *name;               /* short and printable */
    const char *label; /* the name, and what sets the row apart from others of that name */
    double time_ns;    /* of all launches; 0 if unknown */
    int kind, panel;
    enum roof_absence absence;
    struct roof_spot spot, old_spot;
    double own_roof; /* the y that it can reach, if the panel's roofs are not its own; else NaN */
};

/* A roof, cut to the axes. A level's roof slopes; a kind's is flat. The other index is -1. */
struct roof_line {
    int level, kind;
    double rate; /* GB/s or GFLOP/s */
    double x0, y0, x1, y1;
    double ridge; /* the x where a flat roof meets the slowest memory, if on the chart */
};

/* GFLOP/s of the precisions that matter, and GB/s. NaN for the others, and where unknown. */
struct roof_rates {
    double work[ROOF_CHART_KINDS], memory[ROOF_LEVELS];
};

/* Rows without FLOPs, on a linear axis of bandwidth. The longest-running have a lane each. */
struct roof_strip {
    size_t count, named; /* the rest share one more lane */
    double time_ns, rest_ns;
    bool has_level[ROOF_LEVELS], has_arrows;
    double roofs[ROOF_LEVELS]; /* GB/s; NaN for a level that is not drawn */
    double high, step;         /* the axis runs from 0, with a number at each step */
};

/* One model of GPU: roofs only mean something for the kernels that ran under them. */
struct roof_panel {
    const char *device;
    const char *ceilings;       /* "measured", "mixed", "theoretical" or "" */
    bool guessed;               /* some of them, for a product that roof does not know */
    struct roof_entry *entries; /* longest total time first */
    size_t count, plotted;
    double time_ns, longest_ns; /* of the rows that count; of the longest with a point */
    bool has_kind[ROOF_CHART_KINDS], has_level[ROOF_LEVELS], has_arrows;
    struct roof_rates rates;
    struct roof_span x, y;
    struct roof_line lines[ROOF_LEVELS + ROOF_CHART_KINDS]; /* levels first */
    size_t line_count;
    struct roof_strip strip;
};

struct roof_chart {
    struct roof_chart_options options;
    struct roof_panel panels[ROOF_CHART_MAX_PANELS];
    size_t panel_count;
    struct roof_entry *entries;
    struct roof_pool texts;
    size_t count;
};

/* Whether its time is a part of the panel's. */
static inline bool roof_absence_counts(enum roof_absence absence)
{
    return absence != ROOF_GONE && absence != ROOF_START_UP;
}

static inline bool roof_entry_is_drawn(const struct roof_entry *entry)
{
    return entry->absence == ROOF_PRESENT || entry->absence == ROOF_NO_FLOPS;
}

/* Whether the roofline or the strip has a point at that level. */
static inline bool roof_panel_draws(const struct roof_panel *panel, int level)
{
    return panel->has_level[level] || panel->strip.has_level[level];
}

/* The levels need a key unless all points are DRAM's. */
static inline bool roof_panel_keys_level(const struct roof_panel *panel, int level)
{
    return roof_panel_draws(panel, level) &&
           (roof_panel_draws(panel, ROOF_L2) || roof_panel_draws(panel, ROOF_L1));
}

static inline bool roof_span_holds(struct roof_span span, double value)
{
    return value >= span.low && value <= span.high;
}

/* 0 at the low end, 1 at the high end. */
static inline double roof_span_share(struct roof_span span, double value)
{
    return (value - span.low) / (span.high - span.low);
}

#endif
