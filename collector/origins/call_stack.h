/* The calls in compiled code that led to a launch. Safe from any thread. */
#ifndef ROOF_COLLECTOR_CALL_STACK_H
#define ROOF_COLLECTOR_CALL_STACK_H

#include <stdint.h>

#define MAX_CALLS 48

/* Return addresses, the innermost first. Each stack is kept once. */
struct call_stack {
    int count;
    void *returns[];
};

/* Once, outside a launch: glibc loads its unwinder at the first use. */
void call_stack_prepare(void);
/* Without the collector's own calls. NULL if there is no room for it. */
const struct call_stack *call_stack_take(void);

#endif
