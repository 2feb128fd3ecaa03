/* What a launch does, as the counters would see it. */
#ifndef SIM_WORK_H
#define SIM_WORK_H

/* A kernel's description gives these for each element, under these names. */
#define DESCRIBED_AMOUNTS(X) ARITHMETIC(X) TENSOR_WORK(X) TRAFFIC_AND_TIME(X) DESCRIBED_FIGURES(X)
#define ARITHMETIC(X)                                                                              \
    X(dadd) X(dmul) X(dfma) X(fadd) X(fmul) X(ffma) X(ffma2) X(hadd) X(hmul) X(hfma)
#define TENSOR_WORK(X) X(fp64) X(tf32) X(fp16) X(bf16) X(fp8) X(fp4) X(int8)
#define TRAFFIC_AND_TIME(X) X(read) X(write) X(l2) X(l1) X(ns)
/* These hold for any number of elements: percentages, masked lanes, and sectors for each store. */
#define DESCRIBED_FIGURES(X) X(occupancy) X(issue) X(banks) X(conflicts) X(masked) X(sectors)

#define AMOUNT_ID(name) AMOUNT_##name,

enum amount {
    DESCRIBED_AMOUNTS(AMOUNT_ID)
    /* These follow from the others. */
    AMOUNT_stores,
    AMOUNT_cycles,
    AMOUNT_instructions,
    AMOUNT_lanes,
    AMOUNT_store_sectors,
    AMOUNT_tensor_pipe,
    AMOUNT_nothing,
    AMOUNTS
};

struct work {
    double of[AMOUNTS];
};

#define SM_CLOCK_MHZ 1500

#endif
