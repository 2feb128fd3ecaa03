/*
 * The calling thread's Python frames. They stand still while the thread is in a call to compiled
 * code, so they are read without the GIL, by the layout that each release of CPython has.
 */
#ifndef ROOF_COLLECTOR_PYTHON_FRAMES_H
#define ROOF_COLLECTOR_PYTHON_FRAMES_H

#include <stdbool.h>
#include <stddef.h>

/* How every object begins. */
struct python_object {
    ptrdiff_t references;
    const void *type;
};

/* All zeros stands before the innermost frame. */
struct python_frame {
    const char *frame, *code;
};

/* Once, before the others. Returns whether the process has an interpreter, even an unknown one. */
bool python_find(void);

/* Moves outwards. False after the last frame, and always with an unknown Python. */
bool python_next_frame(struct python_frame *at);

/* In UTF-8. `room` is used only for a name that is not ASCII. */
const char *python_file(struct python_frame at, char *room, size_t size);
bool python_function_is(struct python_frame at, const char *name);
int python_line(struct python_frame at);
/* NULL if there is none. */
struct python_object *python_first_argument(struct python_frame at);

#endif
