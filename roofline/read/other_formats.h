/* Files that users mistake for a table that roof reads. */
#ifndef ROOF_READ_OTHER_FORMATS_H
#define ROOF_READ_OTHER_FORMATS_H

#include <stddef.h>

struct roof_other_format {
    const char *mark; /* text that a line of such a file holds */
    const char *message;
};

/* What a line shows its file to be, or else `so_far`, which is NULL at the first line. */
const struct roof_other_format *roof_other_format_of(const char *line, size_t length,
                                                     const struct roof_other_format *so_far);

#endif
