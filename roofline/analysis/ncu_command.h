/* The command with which Nsight Compute looks into a row's kernel. */
#ifndef ROOF_ANALYSIS_NCU_COMMAND_H
#define ROOF_ANALYSIS_NCU_COMMAND_H

#include "roofline/model/row.h"

/*
 * It profiles one launch of each of the kernel's shapes, since a row does not know its launches'
 * numbers. The name is in single quotes and holds nothing but letters, digits and "_.:^$". The
 * caller frees it.
 */
char *roof_ncu_command(const struct roof_row *row);

/* Whether a text from a file is such a command, and so is safe to offer as one. */
bool roof_ncu_command_is_sound(const char *text);

#endif
