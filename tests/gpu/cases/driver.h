/* Calls to the driver, which is not linked, so that the program starts without one. */
#ifndef ROOF_TESTS_GPU_DRIVER_H
#define ROOF_TESTS_GPU_DRIVER_H

#include <cuda.h>

#define QUOTE(name) #name
#define DRIVER_AS(symbol, name, ...)                                                               \
    driver_check(((__typeof__(name) *)driver_find(symbol))(__VA_ARGS__), symbol)
#define DRIVER(name, ...) DRIVER_AS(QUOTE(name), name, __VA_ARGS__)

void *driver_find(const char *symbol);
void driver_check(CUresult result, const char *call);

/* count_up with one thread for each value. It does `extra_rounds` more than its argument says. */
const char *count_up_ptx(int extra_rounds);
/* The same, compiled by the driver into a module of its own. */
CUfunction driver_count_up(int extra_rounds);

#endif
