#ifndef ROOF_COLLECTOR_XLA_H
#define ROOF_COLLECTOR_XLA_H

#include "collector/program/ranges.h"

/* The operation that XLA's ranges name, as a kept text. NULL outside them. */
const char *xla_operation(const struct range *range);

#endif
