/* Runs a CUDA helper program, so that the command itself needs no CUDA. */
#ifndef ROOF_BENCH_HELPER_H
#define ROOF_BENCH_HELPER_H

#include <stdbool.h>

/*
 * Starts argv[0] with its standard output and error on these two. Until it is waited for, a signal
 * that would end the command goes to the helper, which lets the command clean up. Says why if it
 * fails.
 */
bool roof_helper_start(char *const *argv, int output, int errors);

/* The helper's exit status, or 128 plus its signal. A crash is reported. */
int roof_helper_wait(void);

/* Says that a companion file is not there, and returns the exit status for that. */
int roof_helper_missing(const char *name);

#endif
