#ifndef SIM_LIBRARY_H
#define SIM_LIBRARY_H

#include "tests/sim/driver/api.h"

__typeof__(cuLaunchKernelEx) library_launch;

#endif
