/* A kernel launch outside a graph, from the call's entry to its exit on the same thread. */
#ifndef ROOF_COLLECTOR_EAGER_H
#define ROOF_COLLECTOR_EAGER_H

#include "collector/program/launch.h"

void eager_enter(const struct launch *launch, uint32_t correlation);
void eager_exit(bool launched);

#endif
