/* What a kernel's name tells about it, if it is a library's. */
#ifndef ROOF_MODEL_LIBRARY_H
#define ROOF_MODEL_LIBRARY_H

#include "roofline/model/row.h"

enum roof_library_job {
    ROOF_OWN_KERNEL, /* of no library that roof knows, so the user may be able to change it */
    ROOF_LIBRARY_PRODUCT,
    ROOF_LIBRARY_COPY,
    ROOF_LIBRARY_ELEMENTWISE,
    ROOF_LIBRARY_OTHER,
};

enum roof_library_job roof_library_job_of(const char *kernel);

/*
 * In elements: the alignment that a CUTLASS kernel's name states, and that with which its tensor
 * cores would be fed by whole 16-byte loads. Each is 0 if it is not known.
 */
struct roof_alignment {
    long has, needs;
};

struct roof_alignment roof_library_alignment(const struct roof_row *row);

#endif
