#ifndef ROOF_COLLECTOR_CALLER_H
#define ROOF_COLLECTOR_CALLER_H

#include <stdbool.h>

/*
 * In a callback: whether the driver was called by a library whose kernels are known to poll only
 * their own blocks. A kernel is launched from the file that holds its code.
 */
bool caller_is_trusted_library(void);

#endif
