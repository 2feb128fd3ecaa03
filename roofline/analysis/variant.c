#include "roofline/analysis/variant.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/analysis/order.h"
#include "roofline/analysis/origin.h"
#include "roofline/model/names.h"
#include "roofline/model/numbers.h"
#include "roofline/model/text.h"
#include "roofline/support/memory.h"

#define KERNEL_WIDTH 48

/* Amounts that differ by less are one size, measured twice. */
#define SIZE_STEP 1.1

/* In the order in which they are tried. Of the amounts, from FLOPS on, a name has at most one. */
enum aspect {
    NAME,
    PHASE,
    SHAPES,
    KERNEL,
    RANGE,
    GRID,
    BLOCK,
    LINE,
    RANK,
    PROCESS,
    FLOPS,
    BYTES,
    TIME,
    ASPECTS
};

static int kernel_order(const struct roof_row *a, const struct roof_row *b)
{
    return a->kernel == b->kernel ? 0 : strcmp(a->kernel, b->kernel);
}

static int name_order(const struct roof_row *a, const struct roof_row *b)
{
    int order = roof_origin_names(a) - roof_origin_names(b);
    if (order || !roof_origin_names(a))
        return order ? order : kernel_order(a, b);
    order = strcmp(a->module, b->module);
    return order ? order : strcmp(a->operation, b->operation);
}

static int aspect_order(enum aspect aspect, const struct roof_row *a, const struct roof_row *b)
{
    switch (aspect) {
    case NAME:
        return name_order(a, b);
    case PHASE:
        return strcmp(a->phase, b->phase);
    case SHAPES:
        return strcmp(a->shapes, b->shapes);
    case LINE:
        return strcmp(a->line, b->line);
    case KERNEL:
        return kernel_order(a, b);
    case RANGE:
        return strcmp(a->nvtx, b->nvtx);
    case GRID:
        return strcmp(a->grid, b->grid);
    case BLOCK:
        return strcmp(a->block, b->block);
    case RANK:
        return roof_order_falling(a->rank, b->rank);
    default:
        return roof_order_falling(a->pid, b->pid);
    }
}

/* FLOPS if there is none before the amounts. */
static enum aspect first_difference(const struct roof_row *a, const struct roof_row *b)
{
    enum aspect aspect = NAME;
    while (aspect < FLOPS && aspect_order(aspect, a, b) == 0)
        aspect++;
    return aspect;
}

static double amount_of(enum aspect aspect, const struct roof_row *row)
{
    return aspect == FLOPS ? row->flops : aspect == BYTES ? row->bytes[ROOF_DRAM] : row->time_ns;
}

/* The first amount in which the rows differ that are otherwise like `row`; ASPECTS for none. */
static enum aspect telling_amount(const struct roof_row *row, const struct roof_row *const *rows,
                                  size_t count)
{
    for (enum aspect aspect = FLOPS; aspect < ASPECTS; aspect++) {
        double least = NAN, most = NAN;
        for (size_t i = 0; i < count; i++) {
            double amount =
                first_difference(row, rows[i]) == FLOPS ? amount_of(aspect, rows[i]) : NAN;
            least = fmin(least, amount);
            most = fmax(most, amount);
        }
        if (most > SIZE_STEP * least)
            return aspect;
    }
    return ASPECTS;
}

/* The length of the outer ranges that both paths begin with. */
static size_t outer_length(const char *a, const char *b)
{
    size_t length = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        length = a[i] == '/' ? i + 1 : length;
    return length;
}

/* 64x2x1 is 64x2. */
static char *dimensions(const char *title, const char *sizes)
{
    size_t length = strlen(sizes);
    while (length > 2 && strncmp(sizes + length - 2, "x1", 2) == 0)
        length -= 2;
    return length ? roof_format("%s %.*s", title, (int)length, sizes)
                  : roof_format("various %ss", title);
}

static char *short_kernel(const char *kernel)
{
    char **names = roof_allocated(roof_names_shorten(&kernel, 1, KERNEL_WIDTH));
    char *name = roof_format("%s", names[0]);
    roof_names_free(names, 1);
    return name;
}

static char *amount(double value, const char *unit, const char *unknown)
{
    return roof_format("%s", roof_known(value) ? roof_format_si(value, unit).text : unknown);
}

/* `outer` is the length of the ranges that all rivals share. */
static char *describe(enum aspect aspect, const struct roof_row *row, size_t outer)
{
    switch (aspect) {
    case NAME:
        return roof_origin_name(row, true);
    case PHASE:
        return roof_format("%s", row->phase);
    case SHAPES:
        return roof_format("%s", row->shapes);
    case LINE:
        return roof_format("%s", *row->line ? row->line : "no line");
    case KERNEL:
        return short_kernel(row->kernel);
    case RANGE:
        return roof_format("%s", row->nvtx[outer] ? row->nvtx + outer : "no range");
    case GRID:
        return dimensions("grid", row->grid);
    case BLOCK:
        return dimensions("block", row->block);
    case RANK:
        return roof_known(row->rank) ? roof_format("rank %.0f", row->rank) : roof_format("no rank");
    case PROCESS:
        return roof_known(row->pid) ? roof_format("pid %.0f", row->pid) : roof_format("no pid");
    case FLOPS:
        return amount(row->flops, "FLOP", "FLOPs unknown");
    case BYTES:
        return amount(row->bytes[ROOF_DRAM], "B", "bytes unknown");
    default:
        return roof_format("%s", roof_known(row->time_ns) ? roof_format_duration(row->time_ns).text
                                                          : "untimed");
    }
}

/* A text that is too long loses its start, since paths differ at their ends. */
static void extend(struct roof_variant *variant, enum aspect aspect, const struct roof_row *row,
                   size_t outer)
{
    char *words = describe(aspect, row, outer);
    size_t used = strlen(variant->text), length = strlen(words), most = sizeof variant->text / 3;
    const char *start = length > most ? words + length - most : words;
    while (start > words && roof_text_splits(start))
        start++;
    if (*start && used + strlen(start) + sizeof ", ~" <= sizeof variant->text)
        snprintf(variant->text + used, sizeof variant->text - used, "%s%s%s", used ? ", " : "",
                 start > words ? "~" : "", start);
    free(words);
}

struct roof_variant roof_variant_of(const struct roof_row *row, const struct roof_row *const *rows,
                                    size_t count, bool with_kernel)
{
    bool needed[ASPECTS + 1] = {[KERNEL] = with_kernel};
    size_t outer = strlen(row->nvtx);
    for (size_t i = 0; i < count; i++) {
        enum aspect aspect = first_difference(row, rows[i]);
        needed[aspect] = true;
        needed[LINE] |= *row->line && aspect_order(LINE, row, rows[i]) != 0;
        if (aspect == RANGE && outer_length(row->nvtx, rows[i]->nvtx) < outer)
            outer = outer_length(row->nvtx, rows[i]->nvtx);
    }
    if (!roof_origin_names(row)) {
        needed[KERNEL] |= needed[NAME];
        needed[NAME] = false;
    }
    needed[FLOPS] = false;
    needed[telling_amount(row, rows, count)] = true;
    struct roof_variant variant = {""};
    for (enum aspect aspect = NAME; aspect < ASPECTS; aspect++) {
        if (needed[aspect])
            extend(&variant, aspect, row, outer);
    }
    return variant;
}

static int by_aspects(const void *left, const void *right, void *rows)
{
    const struct roof_row *const *list = rows;
    const struct roof_row *a = list[*(const size_t *)left], *b = list[*(const size_t *)right];
    enum aspect aspect = first_difference(a, b);
    return aspect < FLOPS ? aspect_order(aspect, a, b) : 0;
}

/* The rows are sorted, and alike before `aspect`. ASPECTS if they are alike in it too. */
static enum aspect difference_in(enum aspect aspect, const struct roof_row *const *rows,
                                 size_t count)
{
    if (aspect == FLOPS)
        return telling_amount(rows[0], rows, count);
    return aspect_order(aspect, rows[0], rows[count - 1]) ? aspect : ASPECTS;
}

struct roof_variant *roof_variants_of(const struct roof_row *const *rows, size_t count)
{
    struct roof_variant *variants = roof_array(count, sizeof *variants);
    size_t *places = roof_array(count, sizeof *places);
    const struct roof_row **sorted = roof_array(count, sizeof(const struct roof_row *));
    for (size_t i = 0; i < count; i++)
        places[i] = i;
    qsort_r(places, count, sizeof *places, by_aspects, (void *)rows);
    for (size_t i = 0; i < count; i++)
        sorted[i] = rows[places[i]];
    for (enum aspect aspect = PHASE; aspect <= FLOPS; aspect++) {
        for (size_t first = 0, end = 1; first < count; first = end++) {
            while (end < count && first_difference(sorted[first], sorted[end]) >= aspect)
                end++;
            enum aspect telling = difference_in(aspect, sorted + first, end - first);
            size_t outer = outer_length(sorted[first]->nvtx, sorted[end - 1]->nvtx);
            for (size_t i = first; telling < ASPECTS && i < end; i++)
                extend(&variants[places[i]], telling, sorted[i], outer);
        }
    }
    free(sorted);
    free(places);
    return variants;
}
