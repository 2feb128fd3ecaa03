/*
 * A pretend GPU whose clock moves only by the work that it is given, at rates that the tests know.
 * PRETEND_FREE_MIB sets its memory, PRETEND_AMPERE makes it a small GeForce, PRETEND_NO_SPARSE
 * takes away its sparse kernel, and PRETEND_BAD_SUM spoils one element of vector_add. PRETEND_FAULT
 * gives another program's third launch a wrong `result`, an `error`, a `hang`, or no `memory`.
 */
#ifndef ROOF_TESTS_KERNELS_PRETEND_H
#define ROOF_TESTS_KERNELS_PRETEND_H

#include <stddef.h>

void pretend_spend(double seconds);

/* Aborts unless all these bytes lie in one allocation. */
void pretend_touch(const void *start, size_t bytes);

#endif
