/* What the bundled CUDA programs share. Each function ends the program, with a message, on failure.
 */
#ifndef ROOF_KERNELS_PROGRAM_H
#define ROOF_KERNELS_PROGRAM_H

#include <cuda_runtime_api.h>
#include <stddef.h>

#include "roofline/model/status.h"

#define ROOF_CHECK(call) roof_check_cuda((call), #call)
void roof_check_cuda(cudaError_t result, const char *call);

/* Without a GPU or a driver, these two end with the status ROOF_EXIT_UNAVAILABLE. */
int roof_count_devices(void);
void roof_use_device(int index);

void *roof_device_zeros(size_t bytes);

/* A whole number from `least` to `most`; `name` is for the message. */
long long roof_parse_count(const char *name, const char *text, long long least, long long most);

/* Flushes standard output and checks that all of it was written. */
void roof_flush_output(void);

#endif
