/* What the ways of counting take. The figures are from an H100, and rounded up. */
#ifndef ROOF_COLLECTOR_COSTS_H
#define ROOF_COLLECTOR_COSTS_H

/* A change between hardware passes and patched code takes a new session. */
#define SESSION_SECONDS 0.2
#define SESSION_BYTES 256e6
#define PASS_CHANGE_SECONDS 0.04
#define LAUNCH_SECONDS 0.002

/* The worst that was seen; most kernels take 5 to 30 times their own time. */
#define PATCHED_SLOWDOWN 65

/* To make and load a twin, and for each of its launches with the burst of records that it needs. */
#define TWIN_SECONDS 0.005
#define TWIN_BYTES 64e6
#define TWIN_LAUNCH_SECONDS 0.0005

#define CHECKPOINT_SECONDS 0.004
#define REPLAY_SECONDS 0.05
/* For each pass, device memory is restored. */
#define COPY_SECONDS_PER_BYTE 1.5e-12

#endif
