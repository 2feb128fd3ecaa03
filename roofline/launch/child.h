/* Runs the program so that, for signals and status, roof might as well not be there. */
#ifndef ROOF_LAUNCH_CHILD_H
#define ROOF_LAUNCH_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * From here on the caller holds back the signals that it passes on, until it exits. Returns 0, or a
 * shell's status for a program that can't be started, having said why.
 */
int roof_child_start(char *const *argv, pid_t *child);

/* Passes on signals until a report comes, or for 0.1 s. True once the child has ended. */
bool roof_child_wait(pid_t child, int *wait_status);

/* Returns the child's exit status, or dies of the signal that it died of. */
int roof_child_mirror(int wait_status);

#endif
