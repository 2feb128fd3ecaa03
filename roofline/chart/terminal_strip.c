#include "roofline/chart/terminal_strip.h"

#include "roofline/chart/grid.h"
#include "roofline/chart/measure.h"
#include "roofline/chart/points.h"
#include "roofline/chart/strip.h"

/* A lane has its share of the time, its track, its bandwidth and its name. */
#define SHARE_COLUMNS 6
#define TRACK_COLUMNS 18
#define STANDING_COLUMNS 15
#define NAME_COLUMN (SHARE_COLUMNS + 1 + TRACK_COLUMNS + 1 + STANDING_COLUMNS + 1)
/* A screen with less room for names has each on a line of its own. */
#define LEAST_NAME_COLUMNS 30

static const char *const roof_marks[ROOF_LEVELS] = {"┃", "╏", "┊"};

struct track {
    const char *cells[TRACK_COLUMNS];
};

static int column_of(const struct roof_strip *strip, double gb_per_s)
{
    return (int)fmin(gb_per_s / strip->high * TRACK_COLUMNS, TRACK_COLUMNS - 1);
}

/* With a bar up to `filled`, and the roofs. */
static struct track track_of(const struct roof_strip *strip, int filled)
{
    struct track track;
    for (int column = 0; column < TRACK_COLUMNS; column++)
        track.cells[column] = column < filled ? "─" : " ";
    for (int level = ROOF_LEVELS - 1; level >= 0; level--) {
        if (roof_known(strip->roofs[level]))
            track.cells[column_of(strip, strip->roofs[level])] = roof_marks[level];
    }
    return track;
}

static void add_marks(struct track *track, const struct roof_panel *panel,
                      const struct roof_entry *entry)
{
    for (int level = ROOF_LEVELS - 1; level >= 0; level--) {
        if (roof_known(entry->spot.gb_per_s[level]))
            track->cells[column_of(&panel->strip, entry->spot.gb_per_s[level])] =
                roof_terminal_mark(panel, entry, level);
    }
}

static void print_lane(const struct roof_screen *screen, const char *share,
                       const struct track *track, const char *standing, const char *name)
{
    fprintf(screen->out, "%*s", SHARE_COLUMNS, share);
    roof_print_inked(screen->out, "│", ROOF_INK_FAINT, screen->colour);
    for (int column = 0; column < TRACK_COLUMNS; column++)
        fputs(track->cells[column], screen->out);
    bool beside = screen->width >= NAME_COLUMN + LEAST_NAME_COLUMNS;
    if (beside || (*standing && screen->width >= NAME_COLUMN))
        fprintf(screen->out, " %*.*s", STANDING_COLUMNS, STANDING_COLUMNS, standing);
    const char *rest = name;
    size_t length = roof_take_line(&rest, ROOF_FONT_TERMINAL,
                                   screen->width - (beside ? NAME_COLUMN : SHARE_COLUMNS + 1));
    fprintf(screen->out, "%s%*s%.*s\n", beside ? "" : "\n", beside ? 1 : SHARE_COLUMNS + 1, "",
            (int)length, name);
}

static void print_named(const struct roof_screen *screen, const struct roof_panel *panel,
                        const struct roof_entry *entry)
{
    const struct roof_strip *strip = &panel->strip;
    double rate = entry->spot.gb_per_s[roof_spot_strip_level(&entry->spot)];
    struct track track = track_of(strip, column_of(strip, rate));
    if (roof_known(roof_strip_old_rate(entry)))
        track.cells[column_of(strip, roof_strip_old_rate(entry))] = "○";
    add_marks(&track, panel, entry);
    print_lane(screen, roof_caption_share(panel, entry->time_ns).text, &track,
               roof_strip_standing(entry).text, entry->label);
}

/* Where points share a cell, the longest-running is drawn last and shows. */
static void print_rest(const struct roof_screen *screen, const struct roof_panel *panel)
{
    const struct roof_strip *strip = &panel->strip;
    struct track track = track_of(strip, 0);
    for (size_t i = panel->count, left = strip->count; left > strip->named;) {
        const struct roof_entry *entry = &panel->entries[--i];
        left -= entry->absence == ROOF_NO_FLOPS;
        add_marks(&track, panel, entry);
    }
    print_lane(screen, roof_caption_share(panel, strip->rest_ns).text, &track, "",
               roof_strip_rest(strip).text);
}

void roof_terminal_strip(const struct roof_screen *screen, const struct roof_panel *panel)
{
    const struct roof_strip *strip = &panel->strip;
    for (size_t i = 0, lane = 0; lane < strip->named; i++) {
        if (panel->entries[i].absence != ROOF_NO_FLOPS)
            continue;
        print_named(screen, panel, &panel->entries[i]);
        lane++;
    }
    if (strip->count > strip->named)
        print_rest(screen, panel);
    for (int level = 0; level < ROOF_LEVELS; level++) {
        if (roof_known(strip->roofs[level]))
            fprintf(screen->out, "%*s%s %s\n", SHARE_COLUMNS, "", roof_marks[level],
                    roof_strip_roof(strip, level).text);
    }
}
