#include "roofline/chart/style.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "roofline/model/numbers.h"

/*
 * The usual precisions take the Okabe-Ito colours, which stay apart under the common kinds of
 * colour blindness: cold ones for the ordinary pipes, warm ones for the tensor cores.
 */
const struct roof_kind_style roof_kind_styles[ROOF_CHART_KINDS] = {
    [ROOF_FP64] = {"fp64", "#009e73", "#1fbf92", 36},
    [ROOF_FP32] = {"fp32", "#0072b2", "#2f8fd8", 32},
    [ROOF_FP16] = {"fp16", "#56b4e9", "#9ad7fa", 117},
    [ROOF_TENSOR_FP64] = {"tensor fp64", "#332288", "#8f7cf5", 99},
    [ROOF_TENSOR_TF32] = {"tensor tf32", "#cc79a7", "#e09cc2", 175},
    [ROOF_TENSOR_FP16] = {"tensor fp16", "#e69f00", "#f5b82e", 214},
    [ROOF_TENSOR_BF16] = {"tensor bf16", "#d55e00", "#e8701a", 166},
    [ROOF_TENSOR_FP8] = {"tensor fp8", "#882255", "#c2477f", 125},
    [ROOF_TENSOR_FP4] = {"tensor fp4", "#b5a900", "#f0e442", 184},
    [ROOF_TENSOR_INT8] = {"tensor int8", "#222222", "#f2f2f2", 137},
    [ROOF_ANY_WORK] = {"unknown precision", "#6b7785", "#9aa5b1", 245},
};

const char *const roof_level_titles[ROOF_LEVELS] = {"DRAM", "L2", "L1"};

struct roof_caption roof_caption(const char *format, ...)
{
    struct roof_caption result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

struct roof_caption roof_caption_rate(double giga_per_s, int kind)
{
    const char *unit = kind == ROOF_TENSOR_INT8 ? "OP/s" : "FLOP/s";
    return roof_caption("%s", roof_format_si(giga_per_s * 1e9, unit).text);
}

struct roof_caption roof_caption_number(double value)
{
    return roof_caption(value >= 999.5 && value < 1e6 ? "%.0f" : "%.3g", value);
}

const char *roof_flat_roof_name(int kind)
{
    return kind == ROOF_ANY_WORK ? "peak" : roof_kind_styles[kind].name;
}

struct roof_caption roof_caption_line(const struct roof_line *line)
{
    if (line->level >= 0)
        return roof_caption("%s %s", roof_level_titles[line->level],
                            roof_format_si(line->rate * 1e9, "B/s").text);
    return roof_caption("%s %s", roof_flat_roof_name(line->kind),
                        roof_caption_rate(line->rate, line->kind).text);
}

struct roof_caption roof_caption_ridge(const struct roof_line *line)
{
    return roof_caption("ridge %s", roof_caption_number(pow(10, line->ridge)).text);
}

struct roof_caption roof_caption_line_and_ridge(const struct roof_line *line)
{
    if (!roof_known(line->ridge))
        return roof_caption_line(line);
    return roof_caption("%s, %s", roof_caption_line(line).text, roof_caption_ridge(line).text);
}

static struct roof_caption power_of_ten(double exponent)
{
    return roof_caption("%.0fe%.0f", pow(10, exponent - floor(exponent)), floor(exponent));
}

struct roof_caption roof_caption_x_tick(double x)
{
    return x >= -3 && x < 5 ? roof_caption("%g", pow(10, x)) : power_of_ten(x);
}

struct roof_caption roof_caption_y_tick(double y)
{
    if (y < -9 || y >= 12)
        return power_of_ten(y + 9);
    return roof_caption("%s", roof_format_si(pow(10, y + 9), "").text);
}

struct roof_caption roof_caption_x_axis(const struct roof_panel *panel)
{
    int levels = 0, last = ROOF_DRAM;
    for (int level = 0; level < ROOF_LEVELS; level++) {
        if (panel->has_level[level]) {
            levels++;
            last = level;
        }
    }
    return levels == 1 ? roof_caption("FLOP per %s byte", roof_level_titles[last])
                       : roof_caption("FLOP per byte");
}

struct roof_caption roof_caption_absence(enum roof_absence absence, unsigned levels)
{
    static const char *const reasons[ROOF_ABSENCES] = {
        [ROOF_PRESENT] = "",
        [ROOF_NO_FLOPS] = "",
        [ROOF_NO_TRAFFIC] = "No traffic",
        [ROOF_TIMES_ONLY] = "Times only",
        [ROOF_FLOPS_UNKNOWN] = "FLOPs not counted",
        [ROOF_TRAFFIC_UNKNOWN] = "Traffic not counted",
        [ROOF_TIME_UNKNOWN] = "No time",
        [ROOF_OUTSIDE] = "Outside the axes",
        [ROOF_GONE] = "Only in the old run",
        [ROOF_START_UP] = "Outside the steps",
    };
    for (int level = 0; level < ROOF_LEVELS; level++) {
        if (levels == 1U << level && absence == ROOF_NO_TRAFFIC)
            return roof_caption("No %s traffic", roof_level_titles[level]);
        if (levels == 1U << level && absence == ROOF_TRAFFIC_UNKNOWN)
            return roof_caption("%s traffic not counted", roof_level_titles[level]);
    }
    return roof_caption("%s", reasons[absence]);
}

struct roof_caption roof_caption_share(const struct roof_panel *panel, double time_ns)
{
    if (!(time_ns > 0))
        return roof_caption("-");
    double percent = 100 * (time_ns / panel->time_ns);
    return percent < 0.05 ? roof_caption("<0.1%%") : roof_caption("%.1f%%", percent);
}

struct roof_caption roof_caption_ceilings(const struct roof_panel *panel)
{
    if (strcmp(panel->ceilings, "mixed") == 0)
        return roof_caption("a mix of measured and theoretical ceilings");
    if (*panel->ceilings)
        return roof_caption("%s ceilings", panel->ceilings);
    bool has_roofs = panel->line_count > 0;
    for (int level = 0; level < ROOF_LEVELS; level++)
        has_roofs |= roof_known(panel->strip.roofs[level]);
    return roof_caption(has_roofs ? "ceilings of unstated origin" : "no ceilings in the input");
}
