#include "collector/origins/torch_operators.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/clock.h"
#include "collector/base/map.h"
#include "collector/origins/learning.h"
#include "collector/origins/python_place.h"
#include "collector/origins/torch_modules.h"
#include "collector/origins/torch_records.h"

#define MAX_DEPTH 32
#define MAX_NAME 127
#define KEPT_NODES 65536
/* PyTorch's own part of a call to the callbacks. */
#define SECONDS_OF_RECORD 0.5e-6
/* An operator that was under way when learning began is taken to launch no more kernels. */
#define LAUNCHES_OF_OPERATOR 4

#define ENGINE_PREFIX "autograd::engine::evaluate_function: "

struct open_operator {
    const struct torch_record *record;
    const char *frame; /* the innermost of Python */
    char name[MAX_NAME + 1];
    struct shapes shapes;
    uint64_t first_node;
    bool is_backward;
    const struct launch_origin *forward; /* of a backward one; NULL if that was not seen */
};

struct thread {
    struct open_operator open[MAX_DEPTH];
    size_t depth;
    const struct launch_origin *latest_forward;
    unsigned lesson, launches_outside; /* since that lesson began */
};

static _Thread_local struct thread *self;
static pthread_key_t key_of_self;

/* Where the latest nodes of autograd's graph were made. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct made_node {
    struct node_number node;
    const struct launch_origin *place;
} made[KEPT_NODES];

static void forget_thread(void *thread)
{
    free(thread);
    self = NULL;
}

static void make_key(void)
{
    pthread_key_create(&key_of_self, forget_thread);
}

static struct thread *this_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!self && pthread_once(&once, make_key) == 0 && (self = calloc(1, sizeof *self)))
        pthread_setspecific(key_of_self, self);
    if (self && self->lesson != learning_lesson()) {
        self->lesson = learning_lesson();
        self->launches_outside = 0;
        self->latest_forward = NULL;
    }
    return self;
}

/* With a place, an entry is made if there is none. Returns the entry's place, or NULL. */
static const struct launch_origin *place_of_node(struct node_number node,
                                                 const struct launch_origin *place)
{
    struct made_node *entry = &made[(hash_add(0, node.thread) + node.number) % KEPT_NODES];
    pthread_mutex_lock(&lock);
    if (entry->node.thread == node.thread && entry->node.number == node.number)
        place = entry->place;
    else if (place)
        *entry = (struct made_node){node, place};
    pthread_mutex_unlock(&lock);
    return place;
}

/*
 * The engine sums a node's gradients after the node has ended, in a record around it. No operator
 * makes the node that adds to a parameter's gradient, but it runs right after one that used it.
 */
static void begin_backward(struct thread *thread, struct open_operator *open)
{
    struct node_number node = torch_record_node(open->record);
    if (node.number != UINT64_MAX)
        thread->latest_forward = place_of_node(node, NULL);
    open->forward = thread->latest_forward;
    if (open > thread->open && open[-1].is_backward)
        open[-1].forward = open->forward;
}

static void open_operator(struct thread *thread, const struct torch_record *record)
{
    struct python_frame caller = {0};
    /* Python has just called this operator, so the thread had the GIL, and can wait for it again.
     */
    if (python_next_frame(&caller) &&
        (!thread->depth || thread->open[thread->depth - 1].frame != caller.frame))
        torch_modules_name();
    struct open_operator *open = &thread->open[thread->depth++];
    open->frame = caller.frame;
    const char *name = torch_record_name(record);
    bool is_engine = strncmp(name, ENGINE_PREFIX, strlen(ENGINE_PREFIX)) == 0;
    bool is_node = torch_record_is_backward(record);
    open->record = record;
    name += is_engine ? strlen(ENGINE_PREFIX) : 0;
    *(char *)mempcpy(open->name, name, strnlen(name, MAX_NAME)) = '\0';
    open->first_node = torch_next_node().number;
    open->is_backward = is_engine || is_node;
    open->forward = NULL;
    torch_record_shapes(record, &open->shapes);
    if (is_node)
        begin_backward(thread, open);
}

static void begin(const struct torch_record *record)
{
    int saved_errno = errno;
    double began = clock_seconds();
    struct thread *thread = learning_is_on() ? this_thread() : NULL;
    if (!thread)
        torch_records_leave();
    else if (thread->depth < MAX_DEPTH)
        open_operator(thread, record);
    if (thread)
        learning_note_operator(clock_seconds() - began + SECONDS_OF_RECORD);
    errno = saved_errno;
}

static void note_nodes(uint64_t first)
{
    struct node_number end = torch_next_node();
    if (first == end.number)
        return;
    double began = clock_seconds();
    struct launch_origin here;
    const struct launch_origin *place = NULL;
    for (struct node_number node = {end.thread, first}; node.number < end.number; node.number++) {
        if (!place && !place_of_node(node, NULL)) {
            python_place(&here);
            place = origin_keep(here);
        }
        place_of_node(node, place);
    }
    learning_spend(clock_seconds() - began);
}

static void end(const struct torch_record *record)
{
    size_t depth = self ? self->depth : 0;
    while (depth && self->open[depth - 1].record != record)
        depth--;
    if (!depth)
        return;
    int saved_errno = errno;
    self->depth = depth - 1;
    if (learning_is_on())
        note_nodes(self->open[depth - 1].first_node);
    errno = saved_errno;
}

void torch_operators_follow(void)
{
    torch_records_follow(begin, end);
}

static const char *text_of(const struct shapes *shapes)
{
    char text[MAX_SHAPE_WORDS * sizeof "x[-9223372036854775808]"] = "", *to = text;
    for (const int64_t *word = shapes->words; word < shapes->words + shapes->count;) {
        to = stpcpy(to, to == text ? "[" : "x[");
        for (int64_t left = *word++; left > 0; left--)
            to += sprintf(to, "%" PRId64 "%s", *word++, left > 1 ? "," : "");
        to = stpcpy(to, "]");
    }
    return origin_text(text);
}

bool torch_operators_describe(struct launch_origin *origin)
{
    struct thread *thread = torch_records_found() ? this_thread() : NULL;
    if (!thread)
        return true;
    if (!thread->depth)
        return ++thread->launches_outside > LAUNCHES_OF_OPERATOR;
    const struct open_operator *open = &thread->open[thread->depth - 1];
    origin->operation = origin_text(open->name);
    origin->shapes = text_of(&open->shapes);
    while (open > thread->open && !open->is_backward)
        open--;
    if (!open->is_backward) {
        if (!origin->phase && open->first_node != torch_next_node().number)
            origin->phase = PHASE_FORWARD;
        return true;
    }
    /* A checkpoint runs modules again inside the backward pass, and the stack shows which. */
    bool is_in_module = origin->module != NULL;
    const struct launch_origin *forward = open->forward ? open->forward : &NO_ORIGIN;
    origin->phase = PHASE_BACKWARD;
    origin->module = is_in_module ? origin->module : forward->module;
    origin->line = is_in_module && origin->line ? origin->line : forward->line;
    return open->forward != NULL;
}
