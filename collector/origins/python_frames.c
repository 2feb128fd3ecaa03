#include "collector/origins/python_frames.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/log.h"
#include "collector/origins/symbols.h"

/* Offsets in the structs of 64-bit builds that have a GIL. 0 marks a step that a release lacks. */
static const struct layout {
    long minor;
    unsigned short c_frame, frame;                             /* from the thread's state */
    unsigned short previous, code, locals, owner, instruction; /* in a frame */
    unsigned short arguments, file, bytecode; /* in code; the name follows the file */
    unsigned short ascii, wide;               /* a string's characters */
} layouts[] =
    {
        {9, 0, 24, 24, 32, 360, 0, 0, 16, 104, 0, 48, 72},
        {10, 0, 24, 24, 32, 352, 0, 0, 16, 104, 0, 48, 72},
        {11, 56, 8, 48, 32, 72, 69, 56, 56, 112, 184, 48, 72},
        {12, 56, 0, 8, 0, 72, 70, 0, 52, 112, 0, 40, 56},
        {13, 0, 72, 8, 0, 72, 70, 0, 52, 112, 0, 40, 56},
        {14, 0, 72, 8, 0, 80, 74, 0, 52, 112, 0, 40, 56},
        {15, 0, 72, 8, 0, 80, 74, 0, 52, 112, 0, 40, 56},
},
  *layout;

enum {
    FIRST_INTERNAL_OWNER = 3, /* of frames that only mark an entry into the interpreter */
    REFERENCE_TAGS = 3,
    STRING_LENGTH = 16,
    STRING_STATE = 32,
    STRING_IS_COMPACT = 0x20,
    STRING_IS_ASCII = 0x40,
};

static struct {
    const char *(*Py_GetVersion)(void);
    int (*Py_IsInitialized)(void);
    const char *(*PyGILState_GetThisThreadState)(void);
    int (*PyCode_Addr2Line)(const void *code, int offset);
    int (*line_of_frame)(const void *frame);
    const void *PyCode_Type;
} python;

static const struct layout *layout_of(const char *version)
{
    char *rest;
    long minor = strncmp(version, "3.", 2) == 0 ? strtol(version + 2, &rest, 10) : 0;
    if (!minor || sizeof(void *) != 8 || strstr(version, "free-threading") ||
        dlsym(RTLD_DEFAULT, "_Py_NegativeRefcount")) /* which only a debug build has */
        return NULL;
    rest += strspn(rest, ".0123456789");
    bool is_settled = *rest != 'a' && *rest != 'b';
    for (size_t i = 0; is_settled && i < sizeof layouts / sizeof *layouts; i++) {
        if (layouts[i].minor == minor)
            return &layouts[i];
    }
    return NULL;
}

bool python_find(void)
{
    if (!FIND(python, Py_GetVersion))
        return false;
    const char *version = python.Py_GetVersion();
    const struct layout *known = layout_of(version);
    if (known && FIND(python, Py_IsInitialized) && FIND(python, PyGILState_GetThisThreadState) &&
        FIND(python, PyCode_Addr2Line) && FIND(python, PyCode_Type) &&
        FIND_AS(RTLD_DEFAULT, python.line_of_frame,
                known->minor < 12 ? "PyFrame_GetLineNumber"
                                  : "PyUnstable_InterpreterFrame_GetLine"))
        layout = known;
    else
        log_detail("the frames of Python %s can't be read, so kernels get no line", version);
    return true;
}

static char *pointer_at(const char *base, size_t offset)
{
    char *pointer;
    memcpy(&pointer, base + offset, sizeof pointer);
    return pointer - ((uintptr_t)pointer & REFERENCE_TAGS);
}

static uint32_t word_at(const char *base, size_t offset)
{
    uint32_t word;
    memcpy(&word, base + offset, sizeof word);
    return word;
}

/* The interpreter frees the states of daemon threads once it no longer counts as initialised. */
static const char *innermost_frame(void)
{
    const char *state =
        layout && python.Py_IsInitialized() ? python.PyGILState_GetThisThreadState() : NULL;
    if (state && layout->c_frame)
        state = pointer_at(state, layout->c_frame);
    return state ? pointer_at(state, layout->frame) : NULL;
}

bool python_next_frame(struct python_frame *at)
{
    const char *frame = at->frame ? pointer_at(at->frame, layout->previous) : innermost_frame();
    for (; frame; frame = pointer_at(frame, layout->previous)) {
        if (layout->owner && frame[layout->owner] >= FIRST_INTERNAL_OWNER)
            continue;
        const char *code = pointer_at(frame, layout->code);
        if (code && pointer_at(code, offsetof(struct python_object, type)) == python.PyCode_Type) {
            *at = (struct python_frame){frame, code};
            return true;
        }
    }
    return false;
}

/* Python stands for a byte that is not UTF-8 by half a surrogate pair. */
static char *put_utf8(char *to, uint32_t code)
{
    code = code >= 0xd800 && code < 0xe000 ? '?' : code;
    int following = (code > 0x7f) + (code > 0x7ff) + (code > 0xffff);
    *to++ = (char)((following ? 0xff80U >> following : 0) | code >> 6 * following);
    while (following-- > 0)
        *to++ = (char)(0x80 | (code >> 6 * following & 0x3f));
    return to;
}

static const char *ascii_of(const char *string)
{
    unsigned plain = STRING_IS_COMPACT | STRING_IS_ASCII;
    return (word_at(string, STRING_STATE) & plain) == plain ? string + layout->ascii : NULL;
}

const char *python_file(struct python_frame at, char *room, size_t size)
{
    const char *string = pointer_at(at.code, layout->file);
    if (ascii_of(string))
        return ascii_of(string);
    uint32_t state = word_at(string, STRING_STATE), width = state >> 2 & 7;
    size_t length = state & STRING_IS_COMPACT ? word_at(string, STRING_LENGTH) : 0;
    char *to = room;
    for (size_t i = 0; i < length && to + 4 < room + size; i++) {
        uint32_t code = 0;
        memcpy(&code, string + layout->wide + i * width, width);
        to = put_utf8(to, code);
    }
    *to = '\0';
    return room;
}

bool python_function_is(struct python_frame at, const char *name)
{
    const char *own = ascii_of(pointer_at(at.code, layout->file + sizeof(void *)));
    return own && strcmp(own, name) == 0;
}

int python_line(struct python_frame at)
{
    if (!layout->instruction)
        return python.line_of_frame(at.frame);
    const char *instruction;
    memcpy(&instruction, at.frame + layout->instruction, sizeof instruction);
    return python.PyCode_Addr2Line(at.code, (int)(instruction - (at.code + layout->bytecode)));
}

struct python_object *python_first_argument(struct python_frame at)
{
    return word_at(at.code, layout->arguments) ? (void *)pointer_at(at.frame, layout->locals)
                                               : NULL;
}
