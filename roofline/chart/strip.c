#include "roofline/chart/strip.h"

#include "roofline/chart/points.h"
#include "roofline/model/numbers.h"

#define MOST_STEPS 6

/* 1, 2 or 5 times a power of ten. */
static double round_step(double least)
{
    double decade = pow(10, floor(log10(least)));
    return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

void roof_panel_fit_strip(struct roof_panel *panel, const struct roof_chart_options *options)
{
    struct roof_strip *strip = &panel->strip;
    for (size_t i = 0; i < panel->count; i++)
        strip->count += panel->entries[i].absence == ROOF_NO_FLOPS;
    strip->named = strip->count < options->listed ? strip->count : options->listed;
    for (size_t i = 0, place = 0; i < panel->count; i++) {
        const struct roof_entry *entry = &panel->entries[i];
        if (entry->absence != ROOF_NO_FLOPS)
            continue;
        strip->time_ns += entry->time_ns;
        for (int level = 0; level < ROOF_LEVELS; level++) {
            strip->has_level[level] |= roof_known(entry->spot.gb_per_s[level]);
            strip->high = fmax(strip->high, entry->spot.gb_per_s[level]);
        }
        if (place++ >= strip->named) {
            strip->rest_ns += entry->time_ns;
            continue;
        }
        strip->has_arrows |= roof_known(roof_strip_old_rate(entry));
        strip->high = fmax(strip->high, roof_strip_old_rate(entry));
    }
    for (int level = 0; level < ROOF_LEVELS; level++) {
        strip->roofs[level] = strip->has_level[level] ? panel->rates.memory[level] : NAN;
        strip->high = fmax(strip->high, strip->roofs[level]);
    }
    strip->high *= 1.04;
    strip->step = round_step(strip->high / MOST_STEPS);
}

double roof_strip_old_rate(const struct roof_entry *entry)
{
    return entry->old_spot.gb_per_s[roof_spot_strip_level(&entry->spot)];
}

struct roof_caption roof_strip_heading(const struct roof_panel *panel)
{
    const struct roof_strip *strip = &panel->strip;
    return roof_caption("Bandwidth of %zu row%s without FLOPs (%s of GPU time)", strip->count,
                        strip->count == 1 ? "" : "s",
                        roof_caption_share(panel, strip->time_ns).text);
}

struct roof_caption roof_strip_rest(const struct roof_strip *strip)
{
    size_t rows = strip->count - strip->named;
    return roof_caption("%zu %srow%s", rows, strip->named ? "more " : "", rows == 1 ? "" : "s");
}

struct roof_caption roof_strip_roof(const struct roof_strip *strip, int level)
{
    return roof_caption_line(&(struct roof_line){.level = level, .rate = strip->roofs[level]});
}

struct roof_caption roof_strip_standing(const struct roof_entry *entry)
{
    int level = roof_spot_strip_level(&entry->spot);
    double rate = entry->spot.gb_per_s[level];
    struct roof_short_text text = roof_format_si(rate * 1e9, "B/s");
    double percent = 100 * rate / entry->row->peak.gb_per_s[level];
    return percent < 999.5 ? roof_caption("%s, %.0f%%", text.text, percent)
                           : roof_caption("%s", text.text);
}
