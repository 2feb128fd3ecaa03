#include "collector/twins/stubs/census.h"

#include <string.h>

#include "collector/twins/stubs/sums.h"

/* Threads that have diverged join again at a meeting place, to which nothing branches. */
void census_prepare(struct survey *survey)
{
    for (int count = 0; count < ROOF_WORK_KINDS; count++)
        survey->units[count] = count < CENSUS_COUNTS;
    for (size_t i = 0; i < survey->count; i++) {
        if (survey->lines[i].operation->role == NAMES_MEETING_PLACE)
            survey->lines[survey->lines[i].target].begins_count = true;
    }
    bool is_due = true;
    for (struct line *line = survey->lines; line < survey->lines + survey->count; line++) {
        is_due |= line->begins_count || line->is_target;
        line->begins_count = is_due && !line->is_enclosed;
        is_due = (is_due && line->is_enclosed) || ends_block(line->operation->role);
    }
}

void census_add(struct stubs *stubs, size_t first)
{
    const struct survey *survey = stubs->survey;
    struct run threads = {.guard = PT}, warps = {.guard = PT};
    for (size_t i = first; i < survey->count && (i == first || !survey->lines[i].begins_count);
         i++) {
        const struct operation *operation = survey->lines[i].operation;
        threads.flops[CENSUS_THREAD_INSTRUCTIONS]++;
        warps.flops[CENSUS_INSTRUCTIONS]++;
        warps.flops[CENSUS_LOCAL_ACCESSES] +=
            strcmp(operation->name, "LDL") == 0 || strcmp(operation->name, "STL") == 0;
        if (ends_block(operation->role))
            break;
    }
    sums_add(stubs, &threads);
    sums_add_for_warp(stubs, &warps);
}
