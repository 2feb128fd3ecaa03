/*
 * The few functions of libcuda, NVML and CUPTI that the probe calls. They are looked up, never
 * linked, so that the command builds and starts without them. Each returns 0 on success.
 */
#ifndef ROOF_PROBE_NVIDIA_H
#define ROOF_PROBE_NVIDIA_H

#include <dlfcn.h>
#include <stddef.h>

#define ROOF_LIBCUDA "libcuda.so.1"
#define ROOF_LIBNVML "libnvidia-ml.so.1"

/* Calls `name` in a library from dlopen(). A missing function gives CUDA_ERROR_NOT_FOUND. */
#define ROOF_CALL(library, name, ...)                                                              \
    (dlsym(library, #name) ? ((__typeof__(&(name)))dlsym(library, #name))(__VA_ARGS__) : 500)

enum roof_cuda_attribute {
    ROOF_CUDA_MAJOR = 75,
    ROOF_CUDA_MINOR = 76,
    ROOF_CUDA_MPS_ENABLED = 133,
};

int cuInit(unsigned flags);
int cuDriverGetVersion(int *version);
int cuDeviceGetCount(int *count);
int cuDeviceGet(int *device, int ordinal);
int cuDeviceGetName(char *name, int size, int device);
int cuDeviceGetAttribute(int *value, int attribute, int device);
int cuDeviceGetPCIBusId(char *id, int size, int device);
int cuDeviceTotalMem_v2(size_t *bytes, int device);
int cuDevicePrimaryCtxRetain(void **context, int device);
int cuCtxSetCurrent(void *context);
int cuCtxSynchronize(void);
int cuModuleLoadData(void **module, const void *image);
int cuModuleGetFunction(void **function, void *module, const char *name);
int cuMemAlloc_v2(unsigned long long *address, size_t bytes);
int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   void *stream, void **arguments, void **extra);

enum roof_nvml_clock {
    ROOF_NVML_CLOCK_SM = 1,
    ROOF_NVML_CLOCK_MEMORY = 2,
};

int nvmlInit_v2(void);
int nvmlSystemGetDriverVersion(char *version, unsigned size);
int nvmlDeviceGetHandleByPciBusId_v2(const char *id, void **device);
int nvmlDeviceGetPersistenceMode(void *device, unsigned *enabled);
int nvmlDeviceGetEccMode(void *device, unsigned *current, unsigned *pending);
int nvmlDeviceGetMigMode(void *device, unsigned *current, unsigned *pending);
int nvmlDeviceGetClockInfo(void *device, int clock, unsigned *mhz);
int nvmlDeviceGetMaxClockInfo(void *device, int clock, unsigned *mhz);
int nvmlDeviceGetEnforcedPowerLimit(void *device, unsigned *milliwatts);

struct roof_cupti_header {
    size_t size;
    void *private_data;
};

int cuptiProfilerInitialize(struct roof_cupti_header *parameters);

#endif
