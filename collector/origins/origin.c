#include "collector/origins/origin.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "collector/base/map.h"
#include "roofline/model/text.h"

#define MAX_KEPT 131072

const char PHASE_FORWARD[] = "forward", PHASE_BACKWARD[] = "backward",
           PHASE_OPTIMIZER[] = "optimizer";
const struct launch_origin NO_ORIGIN = {0};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map texts, origins;
static char folder[PATH_MAX];

static void *keep(struct map *kept, uint64_t key, const void *bytes, size_t size)
{
    pthread_mutex_lock(&lock);
    void *copy = map_keep(kept, MAX_KEPT, key, bytes, size);
    pthread_mutex_unlock(&lock);
    return copy;
}

const char *origin_text(const char *text)
{
    size_t length = (size_t)roof_text_fit(text, MAX_ORIGIN_TEXT);
    char cut[MAX_ORIGIN_TEXT + 1];
    memcpy(cut, text, length);
    cut[length] = '\0';
    return length ? keep(&texts, hash_text(0, cut), cut, length + 1) : NULL;
}

const struct launch_origin *origin_keep(struct launch_origin origin)
{
    if (memcmp(&origin, &NO_ORIGIN, sizeof origin) == 0)
        return &NO_ORIGIN;
    uintptr_t words[sizeof origin / sizeof(uintptr_t)];
    memcpy(words, &origin, sizeof origin);
    uint64_t key = 0;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        key = hash_add(key, words[i]);
    const struct launch_origin *kept = keep(&origins, key, &origin, sizeof origin);
    return kept ? kept : &NO_ORIGIN;
}

const struct launch_origin *origin_common(const struct launch_origin *one,
                                          const struct launch_origin *other)
{
#define COMMON(field) (one->field == other->field ? one->field : NULL)
    return one == other ? one
                        : origin_keep((struct launch_origin){COMMON(operation), COMMON(shapes),
                                                             COMMON(module), COMMON(phase),
                                                             COMMON(line), COMMON(calls)});
}

const struct launch_origin *origin_without_shapes(const struct launch_origin *origin)
{
    struct launch_origin rest = *origin;
    rest.shapes = NULL;
    return origin->shapes ? origin_keep(rest) : origin;
}

void origin_remember_folder(void)
{
    if (!getcwd(folder, sizeof folder))
        folder[0] = '\0';
}

const char *origin_line(const char *file, int number)
{
    size_t length = strlen(folder);
    if (length && strncmp(file, folder, length) == 0 && file[length] == '/')
        file += length + 1;
    while (strncmp(file, "./", 2) == 0)
        file += 2;
    if (*file == '/' || strstr(file, "../") || strlen(file) > MAX_ORIGIN_TEXT / 2)
        file = basename(file);
    char text[MAX_ORIGIN_TEXT + 1];
    snprintf(text, sizeof text, "%s:%d", file, number);
    return number > 0 ? origin_text(text) : NULL;
}
