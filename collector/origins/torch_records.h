/*
 * PyTorch's RecordFunction callbacks, which it calls around each operator and each node of a
 * backward pass. Any number of them can stand beside torch.profiler's. They have only a C++
 * interface, so this file knows its symbols and layouts, and checks the layouts as it reads.
 */
#ifndef ROOF_COLLECTOR_TORCH_RECORDS_H
#define ROOF_COLLECTOR_TORCH_RECORDS_H

#include <stdbool.h>
#include <stdint.h>

#define MAX_SHAPE_WORDS 40

struct torch_record;

/* Each tensor's number of dimensions, followed by its sizes. */
struct shapes {
    unsigned count;
    int64_t words[MAX_SHAPE_WORDS];
};

/* Autograd numbers the nodes that each thread makes. */
struct node_number {
    uint64_t thread, number;
};

/* Whether the program has loaded a PyTorch that can be followed. This may wait for the loader. */
bool torch_records_find(void);
/* What it last said. The others need that to be true. */
bool torch_records_found(void);

/* Both functions are called on the operator's thread. They must always be the same two. */
void torch_records_follow(void (*begin)(const struct torch_record *),
                          void (*end)(const struct torch_record *));
/* Operators that have begun still end. */
void torch_records_leave(void);

/* These are for `begin`. */
const char *torch_record_name(const struct torch_record *record);
void torch_record_shapes(const struct torch_record *record, struct shapes *shapes);
bool torch_record_is_backward(const struct torch_record *record);
struct node_number torch_record_node(const struct torch_record *backward);

/* That of the next node which this thread makes. */
struct node_number torch_next_node(void);

#endif
