#include "roofline/chart/subjects.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/analysis/pair.h"
#include "roofline/analysis/steady.h"
#include "roofline/support/memory.h"

static int by_device(const void *left, const void *right)
{
    return strcmp(((const struct roof_row *)left)->device,
                  ((const struct roof_row *)right)->device);
}

static bool group_run(struct roof_grouped_run *run, struct roof_row *rows, size_t count,
                      enum roof_grouping by)
{
    if (count)
        qsort(rows, count, sizeof *rows, by_device);
    for (size_t first = 0, end = 0; first < count; first = end) {
        if (run->devices == ROOF_CHART_MAX_PANELS) {
            fputs(ROOF_CHART_TOO_MANY_GPUS, stderr);
            return false;
        }
        while (end < count && by_device(&rows[first], &rows[end]) == 0)
            end++;
        run->by_device[run->devices++] = roof_groups_make(rows + first, end - first, by);
    }
    return true;
}

static void add_pairs(struct roof_subjects *subjects, const struct roof_groups *old,
                      const struct roof_groups *run)
{
    static const struct roof_groups none;
    size_t count;
    struct roof_pair *pairs = roof_pairs_make(old ? old : &none, run ? run : &none, &count);
    for (size_t i = 0; i < count; i++) {
        const struct roof_row *row = pairs[i].after;
        subjects->items[subjects->count++] = (struct roof_subject){
            row, pairs[i].before, run && row ? &run->of_rows[row - run->rows] : NULL, false};
    }
    free(pairs);
}

/* Runs on one model each are compared whatever the models; otherwise like goes with like. */
static void pair_devices(struct roof_subjects *subjects)
{
    const struct roof_grouped_run *run = &subjects->run, *old = &subjects->old;
    bool one_each = run->devices == 1 && old->devices == 1, paired[ROOF_CHART_MAX_PANELS] = {0};
    for (size_t i = 0; i < run->devices; i++) {
        const struct roof_groups *partner = NULL;
        for (size_t j = 0; j < old->devices; j++) {
            if (one_each || by_device(run->by_device[i].rows, old->by_device[j].rows) == 0) {
                partner = &old->by_device[j];
                paired[j] = true;
            }
        }
        add_pairs(subjects, partner, &run->by_device[i]);
    }
    for (size_t j = 0; j < old->devices; j++) {
        if (!paired[j])
            add_pairs(subjects, &old->by_device[j], NULL);
    }
}

/* Moves the steady rows to the front, in their order, and returns how many they are. */
static size_t gather_steady(struct roof_table *table)
{
    size_t steady = 0;
    for (size_t i = 0; i < table->count; i++) {
        struct roof_row row = table->rows[i];
        if (roof_row_is_steady(&row)) {
            table->rows[i] = table->rows[steady];
            table->rows[steady++] = row;
        }
    }
    return steady;
}

bool roof_subjects_make(struct roof_subjects *subjects, struct roof_table *run,
                        struct roof_table *old, enum roof_grouping by, bool by_step)
{
    subjects->items = roof_array(run->count + (old ? old->count : 0), sizeof *subjects->items);
    size_t steady = by_step ? gather_steady(run) : run->count;
    if (by == ROOF_BY_ROW && !old) {
        for (size_t i = 0; i < run->count; i++)
            subjects->items[subjects->count++] =
                (struct roof_subject){.row = &run->rows[i], .is_start_up = i >= steady};
        return true;
    }
    by = old ? roof_pairs_grouping(by, old, run) : by;
    if (!group_run(&subjects->run, run->rows, steady, by) ||
        !group_run(&subjects->start_up, run->rows + steady, run->count - steady, by) ||
        (old &&
         !group_run(&subjects->old, old->rows, by_step ? gather_steady(old) : old->count, by)))
        return false;
    pair_devices(subjects);
    size_t paired = subjects->count;
    for (size_t i = 0; i < subjects->start_up.devices; i++)
        add_pairs(subjects, NULL, &subjects->start_up.by_device[i]);
    for (size_t i = paired; i < subjects->count; i++)
        subjects->items[i].is_start_up = true;
    return true;
}

void roof_subjects_free(struct roof_subjects *subjects)
{
    for (size_t i = 0; i < ROOF_CHART_MAX_PANELS; i++) {
        roof_groups_free(&subjects->run.by_device[i]);
        roof_groups_free(&subjects->old.by_device[i]);
        roof_groups_free(&subjects->start_up.by_device[i]);
    }
    free(subjects->items);
}
