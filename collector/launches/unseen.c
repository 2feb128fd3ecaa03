#include "collector/launches/unseen.h"

#include <stdio.h>
#include <stdlib.h>

#include "collector/base/thread.h"
#include "collector/profile/grouping.h"
#include "collector/profile/profile.h"
#include "collector/program/captures.h"
#include "collector/program/ranges.h"

struct bracket {
    struct bracket *next;
    struct queue queue;
    struct cell *cell;
    CUevent start, end;
};

static struct bracket *brackets; /* whose launches have been made */

static struct cell *stand_in(struct gpu *gpu, const struct kernel *launcher, struct range *range)
{
    char name[256] = "(conditional nodes of a graph)";
    if (launcher)
        snprintf(name, sizeof name, "(launched by %.200s)", launcher->name);
    struct kernel *kernel = kernel_of_symbol(gpu->device.ordinal, name);
    struct group *group =
        kernel && kernel->selected
            ? grouping_find(&gpu->profile, kernel, &(struct geometry){0}, &(struct arguments){0})
            : NULL;
    return group ? grouping_cell(&gpu->profile, group, range, ranges_overflow()) : NULL;
}

static void discard(struct bracket *bracket)
{
    if (bracket->start)
        driver.cuEventDestroy_v2(bracket->start);
    if (bracket->end)
        driver.cuEventDestroy_v2(bracket->end);
    free(bracket);
}

struct bracket *unseen_begin(struct gpu *gpu, struct queue queue, const struct kernel *launcher,
                             struct range *range)
{
    struct cell *cell = stand_in(gpu, launcher, range);
    struct bracket *bracket = cell ? malloc(sizeof *bracket) : NULL;
    if (!bracket)
        return NULL;
    *bracket = (struct bracket){.queue = queue, .cell = cell};
    profile_add_unseen_launch(cell);
    if (driver.cuEventCreate(&bracket->start, CU_EVENT_DEFAULT) == CUDA_SUCCESS &&
        driver.cuEventCreate(&bracket->end, CU_EVENT_DEFAULT) == CUDA_SUCCESS &&
        driver.cuEventRecord(bracket->start, queue.stream) == CUDA_SUCCESS)
        return bracket;
    discard(bracket);
    return NULL;
}

struct cell *unseen_cell(const struct bracket *bracket)
{
    return bracket ? bracket->cell : NULL;
}

void unseen_end(struct bracket *bracket, bool launched)
{
    if (bracket && launched &&
        driver.cuEventRecord(bracket->end, bracket->queue.stream) == CUDA_SUCCESS) {
        bracket->next = brackets;
        brackets = bracket;
    } else if (bracket) {
        profile_take_back_launch(bracket->cell);
        discard(bracket);
    }
}

void unseen_collect(void)
{
    for (struct bracket **link = &brackets, *bracket; (bracket = *link) && !captures_any();) {
        float milliseconds;
        if (driver.cuEventQuery(bracket->end) == CUDA_ERROR_NOT_READY) {
            link = &bracket->next;
            continue;
        }
        if (driver.cuEventElapsedTime(&milliseconds, bracket->start, bracket->end) == CUDA_SUCCESS)
            profile_add_unseen_time(bracket->cell, 1e6 * milliseconds, 0);
        *link = bracket->next;
        discard(bracket);
    }
}

void unseen_forget(CUcontext context)
{
    for (struct bracket **link = &brackets, *bracket; (bracket = *link);) {
        if (bracket->queue.context == context) {
            *link = bracket->next;
            free(bracket);
        } else {
            link = &bracket->next;
        }
    }
}
