#include "collector/origins/call_stack.h"

#include <execinfo.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/loaded_file.h"
#include "collector/base/map.h"

#define MAX_STACKS 16384

static struct loaded_file own;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map stacks;

void call_stack_prepare(void)
{
    backtrace(&(void *){NULL}, 1);
    loaded_file_at((uintptr_t)call_stack_take, &own);
}

const struct call_stack *call_stack_take(void)
{
    void *returns[MAX_CALLS];
    int count = backtrace(returns, MAX_CALLS), kept = 0;
    uint64_t key = 0;
    for (int i = 0; i < count; i++) {
        uintptr_t address = (uintptr_t)returns[i];
        if (address - own.segment >= own.segment_size) {
            returns[kept++] = returns[i];
            key = hash_add(key, address);
        }
    }
    size_t size = (size_t)kept * sizeof *returns;
    pthread_mutex_lock(&lock);
    struct call_stack *stack = map_get(&stacks, key);
    if (!stack && stacks.count < MAX_STACKS && (stack = malloc(sizeof *stack + size))) {
        stack->count = kept;
        memcpy((void *)stack->returns, (void *)returns, size);
        if (!map_put(&stacks, key, stack)) {
            free(stack);
            stack = NULL;
        }
    }
    pthread_mutex_unlock(&lock);
    return stack;
}
