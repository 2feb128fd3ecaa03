/* What is known about the kernel behind a launch's handle. Finding it needs no lock. */
#ifndef ROOF_COLLECTOR_KERNEL_H
#define ROOF_COLLECTOR_KERNEL_H

#include "collector/program/launch.h"

/* Whether a kernel can need a later launch, or the host, in order to end. */
enum waiting {
    WAITS_NEVER,
    WAITS_TRUSTED,  /* it polls, and its library's kernels poll only their own blocks */
    WAITS_UNPROVEN, /* it polls, and is watched until it is seen to end by itself */
    WAITS_ON_OTHERS,
};

/* Each is NaN if the driver does not tell. */
struct resources {
    double registers, local_bytes; /* for a thread */
    double shared_bytes;           /* for a block, before what its launch adds */
};

/* One kernel on one device. It lives as long as the process. */
struct kernel {
    char *symbol, *name;
    bool selected; /* by the name filters */
    bool from_library;
    bool is_users;      /* Neither its caller nor its name shows a library. */
    bool is_left_alone; /* It works with other GPUs, and gets not even a twin. */
    struct kernel_code code;
    struct resources resources;

    /* Under the collector's lock. */
    enum waiting waiting;
    bool polls_host;
    unsigned ended_alone, ended_in_company;
    struct family *family; /* its groups: see profile/group.h */
};

static inline bool kernel_may_wait(const struct kernel *kernel)
{
    return kernel->waiting >= WAITS_UNPROVEN;
}

/* NULL on failure. */
struct kernel *kernel_of_launch(int ordinal, const struct launch *launch);
/* For a kernel that only its activity record has shown. */
struct kernel *kernel_of_symbol(int ordinal, const char *symbol);

/* A handle may now stand for another kernel. */
void kernel_note_unload(void);

#endif
