/* Ceilings measured by `roof peaks`, kept for each GPU in the cache. */
#ifndef ROOF_MODEL_PEAKS_STORE_H
#define ROOF_MODEL_PEAKS_STORE_H

#include <stdbool.h>
#include <stdio.h>

#include "roofline/model/ceilings.h"

/* The caller frees it. NULL for a user without a home, or an id that is no UUID. */
char *roof_peaks_path(const char *uuid);

/* The file's format: a `ceiling,rate` header, then a line for each known ceiling. */
void roof_peaks_write(FILE *out, const struct roof_ceilings *ceilings);

/*
 * Overwrites the theoretical ceilings that were measured on this GPU. False if there are none. The
 * file may have been through a spreadsheet; what can't be read is named on standard error.
 */
bool roof_peaks_load(const char *uuid, struct roof_ceilings *ceilings);

#endif
