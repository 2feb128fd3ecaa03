#include "kernels/work/gpu.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "kernels/common/program.h"
#include "kernels/work/kernels.h"

static double megahertz(enum cudaDeviceAttr attribute, int index)
{
    int kilohertz = 0;
    ROOF_CHECK(cudaDeviceGetAttribute(&kilohertz, attribute, index));
    return kilohertz / 1e3;
}

struct roof_uuid roof_gpu_uuid(const struct cudaDeviceProp *properties)
{
    struct roof_uuid uuid = {"GPU"};
    for (int i = 0; i < 16; i++) {
        bool dash = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        sprintf(strchr(uuid.text, '\0'), "%s%02x", dash ? "-" : "",
                (unsigned char)properties->uuid.bytes[i]);
    }
    return uuid;
}

int roof_gpu_find(const char *name)
{
    if (strncmp(name, "GPU-", 4) != 0 && strncmp(name, "MIG-", 4) != 0)
        return (int)roof_parse_count("--device", name, 0, 9999);
    for (int index = 0, count = roof_count_devices(); index < count; index++) {
        struct cudaDeviceProp properties;
        ROOF_CHECK(cudaGetDeviceProperties(&properties, index));
        if (strcasecmp(roof_gpu_uuid(&properties).text + 4, name + 4) == 0)
            return index;
    }
    errx(ROOF_EXIT_USAGE, "no visible GPU has the UUID %.60s", name);
}

void roof_gpu_open(struct roof_gpu *gpu, int index)
{
    roof_use_device(index);
    ROOF_CHECK(cudaGetDeviceProperties(&gpu->properties, index));
    gpu->spec = (struct roof_gpu_spec){
        .name = gpu->properties.name,
        .major = gpu->properties.major,
        .minor = gpu->properties.minor,
        .sm_count = gpu->properties.multiProcessorCount,
        .sm_clock_mhz = megahertz(cudaDevAttrClockRate, index),
        .memory_clock_mhz = megahertz(cudaDevAttrMemoryClockRate, index),
        .memory_bus_bits = gpu->properties.memoryBusWidth,
    };
}

/* For a chip that the table of ceilings doesn't know. Only the table can promise fp64. */
static bool generation_has(int capability, enum roof_work kind)
{
    static const int since[ROOF_WORK_KINDS] = {
        [ROOF_FP16] = 53,        [ROOF_TENSOR_FP16] = 70, [ROOF_TENSOR_INT8] = 72,
        [ROOF_TENSOR_TF32] = 80, [ROOF_TENSOR_BF16] = 80, [ROOF_TENSOR_FP8] = 89,
        [ROOF_TENSOR_FP4] = 100,
    };
    return kind != ROOF_TENSOR_FP64 && capability >= since[kind];
}

/* cuBLASLt would quietly multiply on the ordinary pipes, so it can't be asked about tensor cores.
 */
const char *roof_gpu_lacks(const struct roof_gpu *gpu, enum roof_work kind)
{
    struct roof_ceilings table = roof_ceilings_theoretical(&gpu->spec);
    bool has = isnan(table.gflops_per_s[ROOF_FP32])
                   ? generation_has(gpu->spec.major * 10 + gpu->spec.minor, kind)
                   : !isnan(table.gflops_per_s[kind]);
    return has ? NULL : "this GPU has no such unit";
}

size_t roof_gpu_free_bytes(void)
{
    size_t free_bytes = 0, total = 0;
    ROOF_CHECK(cudaMemGetInfo(&free_bytes, &total));
    return free_bytes;
}

size_t roof_gpu_dram_working_set(const struct roof_gpu *gpu, int multiple)
{
    size_t l2_bytes = gpu->properties.l2CacheSize, room = roof_gpu_free_bytes() / 2;
    size_t wanted = MAX(l2_bytes * multiple, (size_t)256 << 20);
    size_t bytes = MIN(wanted, MIN(room, (size_t)4 << 30));
    if (bytes < 8 * l2_bytes)
        errx(ROOF_EXIT_UNAVAILABLE, "too little GPU memory is free: %zu MiB of the %zu MiB needed",
             2 * room >> 20, 16 * l2_bytes >> 20);
    return bytes - bytes % (2 * ROOF_LARGEST_TILE);
}
