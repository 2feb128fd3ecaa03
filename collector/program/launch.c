#include "collector/program/launch.h"

#include <string.h>

static void make_room(struct arguments *arguments, size_t bytes)
{
    arguments->count = ((bytes < MAX_ARGUMENT_BYTES ? bytes : MAX_ARGUMENT_BYTES) + 7) / 8;
    memset(arguments->words, 0, arguments->count * sizeof *arguments->words);
}

static void place(struct arguments *arguments, size_t offset, const void *value, size_t size)
{
    size_t room = arguments->count * sizeof *arguments->words;
    if (value && offset < room)
        memcpy((char *)arguments->words + offset, value,
               size < room - offset ? size : room - offset);
}

static size_t from_buffer(void **extra, struct arguments *arguments)
{
    const void *buffer = NULL;
    size_t size = 0;
    for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            buffer = extra[1];
        else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE && extra[1])
            size = *(const size_t *)extra[1];
        else
            break;
    }
    make_room(arguments, size);
    place(arguments, 0, buffer, size);
    return size;
}

bool launch_arguments(const struct launch *launch, const struct function *function,
                      struct arguments *arguments)
{
    const struct parameter *parameters = function->code.parameters;
    size_t count = launch->parameters ? function->code.parameter_count : 0;
    if (!launch->parameters && launch->extra)
        return from_buffer(launch->extra, arguments) <= MAX_ARGUMENT_BYTES;
    size_t size = count ? (size_t)parameters[count - 1].offset + parameters[count - 1].size : 0;
    make_room(arguments, size);
    for (size_t i = 0; i < count; i++)
        place(arguments, parameters[i].offset, launch->parameters[i], parameters[i].size);
    return size <= MAX_ARGUMENT_BYTES && (parameters || !launch->parameters);
}
