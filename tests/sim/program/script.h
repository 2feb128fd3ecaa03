/* A CUDA program whose arguments are its script. README.md lists the statements. */
#ifndef SIM_SCRIPT_H
#define SIM_SCRIPT_H

#include <stdbool.h>

#include "tests/sim/driver/api.h"

struct statement {
    char **words; /* after the verb, up to a NULL */
    const struct verb *verb;
    struct statement *next, *body;
};

struct verb {
    const char *name;
    void (*run)(const struct statement *statement);
    bool has_body; /* up to its `end` */
};

/* Each ends with a verb that has no name. */
extern const struct verb control_verbs[], gpu_verbs[], launch_verbs[], graph_verbs[], range_verbs[],
    process_verbs[];

/* The innermost loop's count, or the thread's number. */
extern _Thread_local uint64_t loop_index;

struct statement *script_parse(char ***words);
void script_run(const struct statement *first);

/* "100", "100+8i" or "100+8i%3", where i is the loop's index. */
uint64_t script_number(const char *text);

/* What follows "name=" among the words, or `otherwise`. */
const char *script_option(const struct statement *statement, const char *name,
                          const char *otherwise);

_Noreturn void script_fail(const char *problem, const char *subject);

void check_result(CUresult result, const char *call);
#define CHECK(call) check_result(call, #call)

/* gpu.c. These start CUDA on the first GPU if the script has named none. */
CUcontext gpu_context(void);
CUstream gpu_stream(const struct statement *statement);
CUdeviceptr gpu_memory(const char *kind);
CUmodule gpu_module(const char *symbol);

/* launches.c: a launch as a statement describes it. */
struct described_launch {
    CUDA_KERNEL_NODE_PARAMS node;
    struct arguments arguments;
    void *parameters[3];
};

void launch_describe(const struct statement *statement, struct described_launch *launch);

#endif
