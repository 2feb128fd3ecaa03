/*
 * Every number that decides what is measured and what is believed. Limits on sizes stand beside
 * their tables, and the times that CUPTI takes in sources/costs.h.
 */
#ifndef ROOF_COLLECTOR_THRESHOLDS_H
#define ROOF_COLLECTOR_THRESHOLDS_H

/* What counts are worth. */

/* Explaining all GPU time is worth this many seconds, and one more for each that the run lasts. */
#define WORTH_SECONDS 50.0
/* This share of that worth is spread evenly over the groups, so that light rows get counts too. */
#define EVEN_SHARE 0.1
/* The GPU time that is still to come at least, which keeps a program's first kernels in proportion.
 */
#define LEAST_RUN_NS 5e6
/* The counting budget, before its share of the run is added. */
#define BUDGET_SECONDS 10.0

/* A library kernel's cause is worth this share of the time to win, and any other's all of it. */
#define WORTH_OF_LIBRARY_CAUSE 0.01
/* They get passes for this long, and as long again whenever this share of the run allows it. */
#define LIBRARY_CAUSE_SECONDS 0.33
#define LIBRARY_CAUSE_SHARE 0.01
/* A window is read early for a group whose cause may be worth this much. */
#define READING_SECONDS 0.01
/* One sample gives the evidence. A group whose work changes gets this many. */
#define SAMPLES_OF_CAUSE 3
#define SETTLED_LAUNCHES 16
#define EMPTY_SAMPLES_OF_CAUSE 12
/* The passes for causes leave this much of the budget to the counts. */
#define SECONDS_KEPT_FROM_CAUSES 3.0
/* They may repeat first launches for this long. In a loop, later launches share each pass. */
#define CAUSE_REPLAY_SECONDS 2.0

/* Relative errors: one that is not worth removing, and those that are assumed of one sample. */
#define GOOD_ENOUGH 0.01
#define ERROR_OF_TRAFFIC 0.02
#define ERROR_OF_COLD_TRAFFIC 0.1
#define ERROR_OF_FIRST_WORK 0.02
#define ERROR_OF_TWIN_TIME 0.1
#define ERROR_OF_BORROWING 0.02
#define ERROR_OF_VARYING_WORK 0.3
/* In `every` mode a group gets this many warm samples of traffic. */
#define REFERENCE_SAMPLES 4

/* When to measure. These count launches, since the host's clock says little about the GPU's work.
 */

/* A program loops once this many groups have come back after others. */
#define LOOP_EVIDENCE 4
/* A count that explains this share does not wait for a loop to show more kernels. */
#define DOMINANT_SHARE 0.25
/* The longest wait for a loop to show more kernels. After it, a new kernel begins a new stage. */
#define LONGEST_PATIENCE 1024

/* Which launches did the same work. Durations are compared by their ratio, after NOISE_NS. */

#define NOISE_NS 3000
/* Durations differ, and their work may, beyond this ratio. */
#define SAME_WORK_RATIO 1.3
/* A sample stands for no duration beyond this ratio. */
#define REACH_RATIO 1.5
/* The same where kernels share the GPU, and for a sample's own duration against its neighbours'. */
#define DISTURBED_RATIO 4.0
/* A twin takes at most this many times as long as its kernel. */
#define ARITHMETIC_TWIN_RATIO 2.0
#define FOOTPRINT_TWIN_RATIO 4.0
/* A gap of this ratio splits a group's launches into two rows. */
#define SPLIT_RATIO 2.0
/* Durations jump if more than one launch in this many differs from the one before. */
#define JUMPS_ONE_IN 16
/* The durations of one piece of work differ by about this share, and this much. */
#define JITTER_SHARE 0.03
#define JITTER_NS 300
/* Drift shows in the mean of this latest share of the launches, and of at least this many. */
#define RECENT_SHARE 0.125
#define FEWEST_RECENT 32
/* A kernel with this many groups is taken to have arguments that do not bear on its work. */
#define MANY_GROUPS 8
/* Counts of a kernel whose sizes never repeat are scaled by up to this share. */
#define LONGEST_SCALING 0.3
/* The GPU has some DRAM traffic of its own. */
#define TRAFFIC_NOISE_BYTES 1e6

/* Flags, and rows that are one. */

#define WORK_VARIES 0.02
#define TRAFFIC_VARIES 0.1
#define CACHED_SHARE 0.25
/* Of the timed launches that overlapped another, and of the clock samples that were throttled. */
#define NOTABLE_SHARE 0.1
#define SAME_WORK_TOLERANCE 0.002
#define SAME_BYTES_TOLERANCE 0.05

/* Which launches are timed. */

#define LAUNCHES_BEFORE_SAMPLING 8192
#define TIMED_BURST 512
/* Pauses grow with the launches since the program last did something new. */
#define SHORTEST_PAUSE 8192
#define LONGEST_PAUSE 131072
#define STEADY_LAUNCHES_PER_PAUSE 8
/* Turning the records on and off costs as much as timing this many launches. */
#define SHORTEST_BURST 32
#define TIMINGS_OF_CELL 4
/* With launches further apart than this, timing them all costs under 1 %. */
#define SLOW_PACE_SECONDS 250e-6
/* From this share of GPU time on, a group is timed often enough for this error in its total. */
#define HEAVY_SHARE 0.02
#define ERROR_OF_TOTAL_TIME 0.015
/* From here on, the cost for each block outweighs the 1.2 microseconds of a serial record. */
#define MANY_BLOCKS 32768

/* The repeating step. Its length is in launches. */

#define FEWEST_STEPS 3
/* A pair of kernels comes back evenly within this ratio, as this share of them may by chance. */
#define EVEN_RATIO 1.15
#define EVEN_BY_CHANCE 0.02
/* An outer loop is the step if its own pairs are over this share of those of the loops in a turn.
 */
#define OUTER_VOTES 0.25
/* Within this ratio of the usual length, a turn of the loop is a step. */
#define SAME_STEP_RATIO 1.5
#define STEP_BATCHES 5
/* While origins are learnt or the counters are open, roof may add this much to a launch. */
#define WATCHED_LAUNCH_NS 30e3
/* The share of the GPU time that steps must have: those of this many kernels, and simpler ones. */
#define KERNELS_OF_MODEL 8
#define MODEL_SHARE_OF_RUN 0.25
#define MOST_OF_RUN 0.9

/* Kernels that may wait. One ending is no proof: programs warm them up with their flag set. */

#define ENDINGS_ALONE 4
#define ENDINGS_ALONE_AMONG_OTHERS 16

/* Learning origins: the time that it may take, and the least that makes a new lesson worth it. */

#define LEARNING_SECONDS 0.5
#define LEARNING_SHARE 0.005
#define SHORTEST_LESSON_SECONDS 0.1
/* A look that took longer was interrupted, which is not its cost. */
#define LONGEST_LOOK_SECONDS 100e-6
/* A lesson ends once this many launches in a row were foreseen, and one for each on the track. */
#define FORESEEN_LAUNCHES 1024
/* Or after this many of PyTorch's operators without a launch. */
#define IDLE_OPERATORS 4096
/* Between lessons. It is a prime less 1, so that glances fall on all of a loop's launches. */
#define LAUNCHES_PER_GLANCE 126

/* Holding the counters. They slow every launch a little, and other processes may want them. */

#define IDLE_SECONDS 5.0
#define IDLE_LAUNCHES 8192
#define CONTESTED_SECONDS 1.0
/* A replay's copy of device memory lasts as long as its session. A larger one is freed at once. */
#define LARGEST_KEPT_COPY_BYTES 512e6

/* Writing the CSV: the processor time that it may take, and how fresh the file is within that. */

#define WRITING_SECONDS 0.1
#define WRITING_SHARE 0.01
#define YOUNG_PROCESS_SECONDS 10.0
#define WRITE_SECONDS 0.7
/* How long the end of a process waits for roof. */
#define EXIT_PATIENCE_SECONDS 3.0

#endif
