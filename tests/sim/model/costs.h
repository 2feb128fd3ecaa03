/* The seconds that CUPTI takes under SIM_TIME=modelled. They are round figures from an H100. */
#ifndef SIM_COSTS_H
#define SIM_COSTS_H

#define SESSION_SECONDS 0.09
#define SESSION_SECONDS_PER_LAUNCH 0.001 /* of its capacity, under user replay */
#define SESSION_END_SECONDS 0.015
#define PASS_SECONDS 0.03
#define PASS_END_SECONDS 0.01
#define COUNTED_LAUNCH_SECONDS 0.002
#define REPLAY_SECONDS 0.045
#define COPY_SECONDS_PER_BYTE 1e-12
#define HOST_COPY_SECONDS_PER_BYTE 1e-10
#define CHECKPOINT_SECONDS 0.003
#define TWIN_SECONDS 0.005
#define TWIN_LAUNCH_SECONDS 0.00005
#define PATCHED_SLOWDOWN 25

#endif
