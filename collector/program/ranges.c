#include "collector/program/ranges.h"

#include <ctype.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collector/base/map.h"
#include "collector/base/settings.h"

enum {
    MAX_DEPTH = 32,
    /* Started ranges, the main thread's and another thread's; at a launch and at a capture. */
    LONGEST_LINE = 6 * MAX_DEPTH,
    MAX_CHILDREN = 1024,
    MAX_WITH_ORIGIN = 65536,
};

struct range {
    struct range *parent, *older;
    struct range *pattern; /* the same name with "#" for its digits, if it has any */
    const char *name;      /* the end of `path` */
    unsigned children, instances;
    bool selected, has_declared;
    struct declared_work declared;
    char *path;
    const struct launch_origin *origin; /* If it has one, it stands for its parent. */
};

struct open_range {
    uint64_t id; /* a started range's id, or a pushed one's domain */
    struct position position;
    bool name_selected;
};

struct stack {
    struct open_range open[MAX_DEPTH];
    size_t depth, too_deep;
    unsigned generation; /* of the ranges that it was last placed under */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map ranges_by_key, with_origin;
static struct range overflow = {.name = "(other)", .path = "(other)"};
static struct range *newest = &overflow;
static unsigned top_level_count;

static struct stack started;
static atomic_uint started_generation;
static struct position main_thread;
static _Thread_local struct stack pushed;
static _Thread_local struct position outermost;
static _Thread_local enum {
    UNKNOWN,
    MAIN,
    AUTOGRAD,
    OTHER
} thread_role;

void ranges_lock(void)
{
    pthread_mutex_lock(&lock);
}

void ranges_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

const char *ranges_path(const struct range *range)
{
    return range ? range->path : "";
}

struct range *ranges_overflow(void)
{
    return &overflow;
}

const struct launch_origin *ranges_origin(const struct range *range)
{
    return range ? range->origin : NULL;
}

static struct range *without_origin(struct range *range)
{
    return ranges_origin(range) ? range->parent : range;
}

struct range *ranges_with_origin(struct range *range, const struct launch_origin *origin)
{
    range = without_origin(range);
    if (!origin)
        return range;
    uint64_t key = hash_add(hash_add(0, (uintptr_t)range), (uintptr_t)origin);
    ranges_lock();
    struct range carrier = {range, .path = range ? range->path : "", .origin = origin};
    struct range *found = map_keep(&with_origin, MAX_WITH_ORIGIN, key, &carrier, sizeof carrier);
    ranges_unlock();
    return found ? found : range;
}

static struct range *intern(struct range *parent, const char *name)
{
    uint64_t key = hash_text((uintptr_t)parent, name);
    struct range *range = map_get(&ranges_by_key, key);
    unsigned *siblings = parent ? &parent->children : &top_level_count;
    if (range)
        return range;
    if (ranges_by_key.count >= MAX_RANGES || *siblings >= MAX_CHILDREN || parent == &overflow)
        return &overflow;
    range = calloc(1, sizeof *range);
    if (!range ||
        asprintf(&range->path, "%s%s%s", ranges_path(parent), parent ? "/" : "", name) < 0) {
        free(range);
        return &overflow;
    }
    range->parent = parent;
    range->older = newest;
    newest = range;
    range->name = range->path + strlen(range->path) - strlen(name);
    range->selected = settings_select_range(range->path);
    ++*siblings;
    map_put(&ranges_by_key, key, range);
    return range;
}

static bool replace_digits(const char *name, char *pattern)
{
    bool any = false;
    for (; *name; name++) {
        bool digit = isdigit((unsigned char)*name);
        if (!digit || !isdigit((unsigned char)name[1]))
            *pattern++ = (char)(digit ? '#' : *name);
        any |= digit;
    }
    *pattern = '\0';
    return any;
}

static struct range *child_of(struct range *parent, const char *name)
{
    char digitless[MAX_RANGE_NAME + 1];
    struct range *range = map_get(&ranges_by_key, hash_text((uintptr_t)parent, name));
    if (!range && replace_digits(name, digitless)) {
        struct range *pattern = intern(parent, digitless);
        if (pattern == &overflow || ++pattern->instances > MAX_NUMBERED_RANGES) {
            pattern->instances = MAX_NUMBERED_RANGES + 1;
            return pattern;
        }
        range = intern(parent, name);
        if (range != &overflow)
            range->pattern = pattern;
    }
    if (!range)
        return intern(parent, name);
    return range->pattern && range->pattern->instances > MAX_NUMBERED_RANGES ? range->pattern
                                                                             : range;
}

static struct position enter(struct position outer, const char *name, bool name_selected)
{
    struct range *range = child_of(outer.range, name);
    return (struct position){range, outer.selected || name_selected || range->selected};
}

/* Makes the open ranges from `first` on descend from those before them, or else from `outer`. */
static void replace_parents(struct stack *stack, size_t first, struct position outer)
{
    for (size_t i = first; i < stack->depth; i++) {
        struct open_range *open = &stack->open[i];
        open->position = enter(i ? stack->open[i - 1].position : outer, open->position.range->name,
                               open->name_selected);
    }
}

static struct position top_of(const struct stack *stack, struct position outer)
{
    return stack->depth ? stack->open[stack->depth - 1].position : outer;
}

static bool open_on(struct stack *stack, struct position outer, uint64_t id, const char *name)
{
    if (stack->depth == MAX_DEPTH)
        return false;
    char kept[MAX_RANGE_NAME + 1];
    snprintf(kept, sizeof kept, "%s", name);
    /* PyTorch's emit_nvtx appends the call's serial numbers to the name of each operator. */
    for (const char *const *mark = (const char *const[]){", seq = ", ", op_id = ", NULL}; *mark;
         mark++) {
        char *serial = strstr(kept, *mark);
        if (serial)
            *serial = '\0';
    }
    bool selected = settings_select_range(name);
    struct position position = enter(top_of(stack, outer), kept, selected);
    stack->open[stack->depth++] = (struct open_range){id, position, selected};
    return true;
}

static bool close_on(struct stack *stack, struct position outer, uint64_t id)
{
    for (size_t i = stack->depth; i-- > 0;) {
        if (stack->open[i].id == id) {
            memmove(&stack->open[i], &stack->open[i + 1],
                    (--stack->depth - i) * sizeof *stack->open);
            replace_parents(stack, i, outer);
            return true;
        }
    }
    return false;
}

/* PyTorch runs the backward pass on threads of its own while the main thread waits for them. */
static void find_thread_role(void)
{
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    if (syscall(SYS_gettid) == getpid())
        thread_role = MAIN;
    else
        thread_role = strncmp(name, "pt_autograd", strlen("pt_autograd")) == 0 ? AUTOGRAD : OTHER;
}

/* Takes the lock, and places this thread's ranges under those that now enclose them. */
static void lock_and_catch_up(void)
{
    if (thread_role == UNKNOWN)
        find_thread_role();
    ranges_lock();
    struct position outer = top_of(&started, (struct position){0});
    if (thread_role == AUTOGRAD && main_thread.range)
        outer = main_thread;
    if (!positions_equal(outer, outermost)) {
        outermost = outer;
        replace_parents(&pushed, 0, outer);
    }
    pushed.generation = atomic_load(&started_generation);
}

static void publish_and_unlock(void)
{
    if (thread_role == MAIN) {
        main_thread = pushed.depth ? top_of(&pushed, outermost) : (struct position){0};
        pushed.generation = atomic_fetch_add(&started_generation, 1) + 1;
    }
    ranges_unlock();
}

static int depth_in(const void *domain)
{
    int depth = (int)pushed.too_deep;
    for (size_t i = 0; i < pushed.depth; i++)
        depth += pushed.open[i].id == (uintptr_t)domain;
    return depth;
}

int ranges_push(const void *domain, const char *name)
{
    int depth = depth_in(domain);
    lock_and_catch_up();
    pushed.too_deep += !open_on(&pushed, outermost, (uintptr_t)domain, name);
    publish_and_unlock();
    return depth;
}

int ranges_pop(const void *domain)
{
    int depth = depth_in(domain) - 1;
    lock_and_catch_up();
    if (pushed.too_deep)
        pushed.too_deep--;
    else
        close_on(&pushed, outermost, (uintptr_t)domain);
    publish_and_unlock();
    return depth;
}

uint64_t ranges_start(const char *name)
{
    static uint64_t last_id;
    ranges_lock();
    uint64_t id = ++last_id;
    open_on(&started, (struct position){0}, id, name);
    atomic_fetch_add(&started_generation, 1);
    ranges_unlock();
    lock_and_catch_up();
    publish_and_unlock();
    return id;
}

uint64_t ranges_start_verbatim(const char *name)
{
    ranges_lock();
    intern(top_of(&started, (struct position){0}).range, name)->pattern = NULL;
    ranges_unlock();
    return ranges_start(name);
}

void ranges_end(uint64_t id)
{
    ranges_lock();
    close_on(&started, (struct position){0}, id);
    atomic_fetch_add(&started_generation, 1);
    ranges_unlock();
    lock_and_catch_up();
    publish_and_unlock();
}

struct position ranges_position(void)
{
    if (pushed.generation != atomic_load_explicit(&started_generation, memory_order_relaxed)) {
        lock_and_catch_up();
        ranges_unlock();
    }
    struct position position = top_of(&pushed, outermost);
    position.selected |= !settings.options.nvtx;
    return position;
}

/* The range and those around it, the outermost last. Returns their number. */
static size_t line_of(struct range *range, struct range *line[LONGEST_LINE])
{
    size_t depth = 0;
    for (range = without_origin(range); range && depth < LONGEST_LINE; range = range->parent)
        line[depth++] = range;
    return depth;
}

/* A graph that was captured in "step 1" is launched in "step 2". */
static bool are_alike(const struct range *one, const struct range *other)
{
    return strcmp((one->pattern ? one->pattern : one)->name,
                  (other->pattern ? other->pattern : other)->name) == 0;
}

struct position ranges_join(struct position outer, struct position inner)
{
    if (!inner.range)
        return outer;
    struct range *outers[LONGEST_LINE], *inners[LONGEST_LINE];
    size_t depth = line_of(outer.range, outers), left = line_of(inner.range, inners);
    ranges_lock();
    while (depth && left && are_alike(outers[--depth], inners[left - 1]))
        left--;
    while (left-- > 0)
        outer = enter(outer, inners[left]->name, inner.selected);
    ranges_unlock();
    outer.range = ranges_with_origin(outer.range, inner.range->origin);
    return outer;
}

void ranges_forget_declared(void)
{
    ranges_lock();
    for (struct range *range = newest; range; range = range->older) {
        range->declared = (struct declared_work){0};
        range->has_declared = false;
    }
    ranges_unlock();
}

static void add_declared(struct range *range, struct declared_work work)
{
    range->declared.flops += work.flops;
    range->declared.bytes += work.bytes;
    range->has_declared = true;
}

bool ranges_declare(double flops, double bytes)
{
    struct position position = ranges_position();
    if (position.range && position.selected) {
        ranges_lock();
        add_declared(position.range, (struct declared_work){flops, bytes});
        ranges_unlock();
    }
    return position.range != NULL;
}

struct range *ranges_reported(struct range *range)
{
    struct range *line[LONGEST_LINE], *reported = NULL;
    size_t depth = line_of(range, line);
    ranges_lock();
    while (depth-- > 0) {
        struct range *step = line[depth];
        reported = step == &overflow ? step : child_of(reported, step->name);
        if (reported != step && step->has_declared) {
            add_declared(reported, step->declared);
            step->declared = (struct declared_work){0};
        }
    }
    ranges_unlock();
    return reported;
}

struct range *ranges_declarer(struct range *range, struct declared_work *total)
{
    ranges_lock();
    while (range && !range->has_declared)
        range = range->parent;
    if (range)
        *total = range->declared;
    ranges_unlock();
    return range;
}
