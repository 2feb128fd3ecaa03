/* Asks the driver, and counts a kernel on each GPU, all in child processes with a time limit. */
#ifndef ROOF_PROBE_PROBE_H
#define ROOF_PROBE_PROBE_H

#include <jansson.h>
#include <stdbool.h>

#include "roofline/diagnosis/causes.h"

/*
 * Fills in `record` (record.h), where each visible GPU gets `counted`, `twins` (available,
 * unchecked or unavailable) and perhaps `twins_reason`. Adds the causes of what failed. A survey
 * that stopped early is described under `survey_error`. `collector` is the path of libroof.so, or
 * NULL. False, with errno set, if there is no room for scratch files.
 */
bool roof_probe_run(const char *collector, double seconds, json_t *record,
                    struct roof_diagnosis *diagnosis);

#endif
