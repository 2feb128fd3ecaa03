/* The chain from a PCI device to a counted kernel, a line for each link. */
#ifndef ROOF_PROBE_LINKS_H
#define ROOF_PROBE_LINKS_H

#include <jansson.h>

#include "roofline/diagnosis/causes.h"

/* An array of {"link", "state", "detail"}. A state is "ok", "failed", "note" or "unknown". */
json_t *roof_links_check(const struct roof_diagnosis *diagnosis, const json_t *record);

/* The worst state of twins on any GPU: "available", "unchecked", "unavailable" or "unknown". */
const char *roof_links_twins(const struct roof_diagnosis *diagnosis, const json_t *record);

#endif
