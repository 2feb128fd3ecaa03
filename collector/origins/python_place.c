#include "collector/origins/python_place.h"

#include <ctype.h>
#include <string.h>

#include "collector/origins/torch_modules.h"

#define LONGEST_PATH 1024

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_in_standard_library(const char *file)
{
    const char *folder = strstr(file, "/python3.");
    return folder && folder - file >= 5 && isdigit((unsigned char)folder[strlen("/python3.")]) &&
           (starts_with(folder - 4, "/lib/") || starts_with(folder - 5, "lib64/"));
}

/* Inductor names the code that it writes by a hash, which its folder repeats the start of. */
static bool is_generated(const char *file)
{
    const char *name = basename(file);
    return name - file >= 4 && name[-4] == '/' && strlen(name) == 52 + strlen(".py") &&
           strncmp(name - 3, name + 1, 2) == 0;
}

static bool is_users(const char *file)
{
    return !strstr(file, "/site-packages/") && !strstr(file, "/dist-packages/") &&
           !is_in_standard_library(file) && !is_generated(file) && !strstr(file, "/torch/nn/");
}

/* Code from a text has a name in angle brackets. It is the user's if it was typed in. */
static bool is_typed_in(const char *file, bool is_outermost)
{
    return starts_with(file, "<ipython-input") || starts_with(file, "<python-input") ||
           starts_with(file, "<stdin") || (is_outermost && strcmp(file, "<string>") == 0);
}

/* The frames around a backward pass or an optimizer's step say nothing about its kernels' modules.
 */
static const char *phase_begun_in(const char *file)
{
    const char *in_torch = strstr(file, "/torch/");
    for (const char *next = in_torch; next; next = strstr(next + 1, "/torch/"))
        in_torch = next;
    if (in_torch && starts_with(in_torch, "/torch/optim/"))
        return PHASE_OPTIMIZER;
    return in_torch && strcmp(in_torch, "/torch/autograd/__init__.py") == 0 ? PHASE_BACKWARD : NULL;
}

bool python_place(struct launch_origin *place)
{
    *place = NO_ORIGIN;
    struct python_frame at, next = {0};
    bool has_frames = python_next_frame(&next), wants_module = true;
    for (bool has_next = has_frames; has_next && (wants_module || !place->line);) {
        at = next;
        has_next = python_next_frame(&next);
        char room[LONGEST_PATH];
        const char *file = python_file(at, room, sizeof room);
        const struct python_object *module = wants_module ? torch_module_called(at) : NULL;
        const char *phase = module ? PHASE_FORWARD : wants_module ? phase_begun_in(file) : NULL;
        if (module)
            place->module = torch_module_name(module);
        place->phase = place->phase ? place->phase : phase;
        wants_module &= module ? !place->module : !phase;
        if (!place->line && (*file == '<' ? is_typed_in(file, !has_next) : is_users(file)))
            place->line = origin_line(file, python_line(at));
    }
    return has_frames;
}
