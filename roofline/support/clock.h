/* Time for the command's deadlines. */
#ifndef ROOF_SUPPORT_CLOCK_H
#define ROOF_SUPPORT_CLOCK_H

#include <time.h>

static inline double roof_clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif
