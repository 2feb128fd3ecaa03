/* A PNG is the SVG, rendered by rsvg-convert. */
#include <endian.h>
#include <errno.h>
#include <spawn.h>
#include <stdint.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "roofline/chart/formats.h"
#include "roofline/chart/svg.h"
#include "roofline/support/memory.h"

/* 2,400 pixels across: over 300 dpi on the full width of a page. */
#define ZOOM 3
#define ZOOM_OPTION "--zoom=3"
#define PNG_WIDTH_AT 16 /* in the header, as a big-endian word */

static bool temporary_failed(void)
{
    fprintf(stderr, "roof: can't write a temporary file: %s\n", strerror(errno));
    return false;
}

static bool conversion_failed(void)
{
    fputs("roof: rsvg-convert could not make the PNG\n", stderr);
    return false;
}

/* Both files go as descriptors, so no name of the user's becomes an argument. */
static bool convert(FILE *svg, FILE *png)
{
    if (fflush(svg) != 0 || ferror(svg) || lseek(fileno(svg), 0, SEEK_SET) != 0)
        return temporary_failed();
    char *arguments[] = {"rsvg-convert", "--format=png", ZOOM_OPTION, "--unlimited", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(svg), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(png), STDOUT_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) {
        fprintf(stderr,
                "roof: a PNG needs rsvg-convert, which did not start: %s\n"
                "Install librsvg2-bin (Debian, Ubuntu) or librsvg2-tools (Fedora, RHEL), or "
                "write .svg instead.\n",
                strerror(error));
        return false;
    }
    int status;
    if (waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0)
        return true;
    return conversion_failed();
}

/*
 * rsvg-convert ignores the widths that texts state, so it is asked how wide they come out in its
 * fonts: an SVG that states no size gets the size of its ink.
 */
static bool measure_text(const struct roof_chart *chart, FILE *ruler, FILE *picture, double *scale)
{
    fprintf(ruler,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" font-family=\"" ROOF_SVG_FONTS "\" "
            "text-rendering=\"geometricPrecision\"><rect width=\"%d\" height=\"1\"/>\n",
            ROOF_RULER_WIDTH);
    FILE *nowhere = roof_allocated(fopencookie(NULL, "w", (cookie_io_functions_t){0}));
    roof_svg_document(&(struct roof_pen){nowhere, 1, ruler}, chart);
    fclose(nowhere);
    fputs("</svg>\n", ruler);
    if (!convert(ruler, picture))
        return false;
    uint32_t width;
    if (pread(fileno(picture), &width, sizeof width, PNG_WIDTH_AT) != sizeof width)
        return conversion_failed();
    *scale = fmin(1, (double)ZOOM * ROOF_RULER_WIDTH / be32toh(width));
    return true;
}

bool roof_chart_write_png(FILE *out, const struct roof_chart *chart)
{
    FILE *files[] = {tmpfile(), tmpfile(), tmpfile()};
    struct roof_pen pen = {.out = files[0]};
    bool ok = files[0] && files[1] && files[2]
                  ? measure_text(chart, files[1], files[2], &pen.text_scale)
                  : temporary_failed();
    if (ok) {
        roof_svg_document(&pen, chart);
        ok = convert(pen.out, out);
    }
    for (size_t i = 0; i < 3; i++) {
        if (files[i])
            fclose(files[i]);
    }
    return ok;
}
