/* Notices a program that times its own kernels while they are counted. Safe from any thread. */
#ifndef ROOF_COLLECTOR_AUTOTUNING_H
#define ROOF_COLLECTOR_AUTOTUNING_H

void autotuning_note_count(void);
/* The program asks for the time between two events. */
void autotuning_note_timer(void);

/* At the end: says how to keep roof out of an autotuner's way, if there seems to be one. */
void autotuning_warn(void);

#endif
