/* The colours and the wording that all formats share. */
#ifndef ROOF_CHART_STYLE_H
#define ROOF_CHART_STYLE_H

#include "roofline/chart/scene.h"

struct roof_kind_style {
    const char *name;
    const char *on_light, *on_dark;
    int terminal; /* one of the 256 colours */
};

extern const struct roof_kind_style roof_kind_styles[ROOF_CHART_KINDS];
#define ROOF_NO_FLOPS_COLOUR "#6b7785"
extern const char *const roof_level_titles[ROOF_LEVELS];

struct roof_caption {
    char text[96];
};

struct roof_caption roof_caption(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* "51.2 TFLOP/s", or "1.5 POP/s" for integers. */
struct roof_caption roof_caption_rate(double giga_per_s, int kind);
/* Three significant digits, with no exponent in the everyday range. */
struct roof_caption roof_caption_number(double value);
/* "fp32"; "peak" where the precision is not given. */
const char *roof_flat_roof_name(int kind);
/* "DRAM 3.35 TB/s", "fp32 66.9 TFLOP/s" */
struct roof_caption roof_caption_line(const struct roof_line *line);
struct roof_caption roof_caption_ridge(const struct roof_line *line);
struct roof_caption roof_caption_line_and_ridge(const struct roof_line *line);
/* The number at a coordinate on each axis. */
struct roof_caption roof_caption_x_tick(double x);
struct roof_caption roof_caption_y_tick(double y);
struct roof_caption roof_caption_x_axis(const struct roof_panel *panel);
struct roof_caption roof_caption_absence(enum roof_absence absence, unsigned levels);
/* Of the panel's GPU time. */
struct roof_caption roof_caption_share(const struct roof_panel *panel, double time_ns);
/* Whether the roofs are measured or theoretical. */
struct roof_caption roof_caption_ceilings(const struct roof_panel *panel);

#endif
