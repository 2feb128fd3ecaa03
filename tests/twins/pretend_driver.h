/* Fills twin_driver with functions that only keep books. */
#ifndef ROOF_TESTS_PRETEND_DRIVER_H
#define ROOF_TESTS_PRETEND_DRIVER_H

#include "collector/twins/twins.h"

#define PRETEND_SM_COUNT 10

/* It stands for a module and for each of its functions. */
struct pretend {
    struct bytes cubin;
    int attributes[CU_FUNC_ATTRIBUTE_MAX];
    int blocks_per_sm;
};

extern struct books {
    const char *failing; /* a function's name */
    struct pretend next_twin;
    struct pretend *last_twin;
    CUdeviceptr next_address;
    size_t modules, device_bytes, fills;
    bool is_capturing;
    CUstreamCaptureMode capture_mode;
    struct {
        CUdeviceptr to, from;
        size_t size;
        CUstream stream;
    } copy;
    /* Of the latest launch of the tally. */
    CUdeviceptr board;
    uint64_t *totals;
    unsigned total_count;
} books;

void pretend_start(void);
struct pretend pretend_module(struct bytes cubin);

#endif
