/* Names come from the profiled program and may hold any bytes. */
#ifndef ROOF_MODEL_TEXT_H
#define ROOF_MODEL_TEXT_H

#include <stdbool.h>

/*
 * A copy that is valid UTF-8 and can't drive a terminal: control characters and stray bytes become
 * \xNN, except the ASCII characters in `keep`. The caller frees it. NULL if memory runs out.
 */
char *roof_text_printable(const char *text, const char *keep);

/* Whether a cut before this byte would fall inside a UTF-8 character. */
static inline bool roof_text_splits(const char *at)
{
    return ((unsigned char)*at & 0xc0) == 0x80;
}

/* For "%.*s": a length of at most `most` bytes that ends between two characters. */
int roof_text_fit(const char *text, int most);

#endif
