#include <link.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/diagnosis/cupti_search.h"
#include "roofline/diagnosis/cupti_support.h"
#include "roofline/probe/child.h"
#include "roofline/probe/nvidia.h"
#include "roofline/probe/record.h"

struct survey {
    const char *path;
    json_t *found, *machine, *gpus;
    void *cuda;
    int driver_version;
};

static void begin(struct survey *survey, const char *step)
{
    roof_record_text(survey->found, "step", "%s", step);
    json_dump_file(survey->found, survey->path, 0);
}

static void record_release(json_t *object, const char *key, int release)
{
    if (release > 0)
        roof_record_text(object, key, "%d.%d", release / 1000, release % 1000 / 10);
}

static void load_cuda(struct survey *survey)
{
    begin(survey, "loading libcuda");
    survey->cuda = dlopen(ROOF_LIBCUDA, RTLD_NOW | RTLD_GLOBAL);
    if (!survey->cuda) {
        roof_record_text(survey->found, "libcuda_error", "%s", dlerror());
        return;
    }
    struct link_map *map;
    char *path = dlinfo(survey->cuda, RTLD_DI_LINKMAP, &map) ? NULL : realpath(map->l_name, NULL);
    roof_record_text(survey->machine, "libcuda", "%s", path ? path : ROOF_LIBCUDA);
    free(path);
    ROOF_CALL(survey->cuda, cuDriverGetVersion, &survey->driver_version);
    roof_record_number(survey->found, "driver_version", survey->driver_version);
    record_release(survey->machine, "driver_cuda", survey->driver_version);
}

static json_t *describe_gpu(void *cuda, int ordinal)
{
    json_t *gpu = json_object();
    char text[256] = "";
    int device = 0, major = 0, minor = 0, mps = 0;
    size_t bytes = 0;
    if (ROOF_CALL(cuda, cuDeviceGet, &device, ordinal))
        return gpu;
    if (!ROOF_CALL(cuda, cuDeviceGetName, text, sizeof text - 1, device))
        roof_record_text(gpu, "name", "%s", text);
    if (!ROOF_CALL(cuda, cuDeviceGetPCIBusId, text, sizeof text - 1, device))
        roof_record_text(gpu, "pci_bus_id", "%s", text);
    if (!ROOF_CALL(cuda, cuDeviceTotalMem_v2, &bytes, device))
        roof_record_number(gpu, "memory_mib", (long long)(bytes >> 20));
    if (!ROOF_CALL(cuda, cuDeviceGetAttribute, &major, ROOF_CUDA_MAJOR, device) &&
        !ROOF_CALL(cuda, cuDeviceGetAttribute, &minor, ROOF_CUDA_MINOR, device)) {
        roof_record_text(gpu, "compute_capability", "%d.%d", major, minor);
        roof_record_text(gpu, "gencode", "-gencode arch=compute_%d%d,code=sm_%d%d", major, minor,
                         major, minor);
    }
    if (!ROOF_CALL(cuda, cuDeviceGetAttribute, &mps, ROOF_CUDA_MPS_ENABLED, device))
        json_object_set_new(gpu, "mps", json_boolean(mps));
    return gpu;
}

static void list_gpus(struct survey *survey)
{
    begin(survey, "starting CUDA");
    int count = 0, result = ROOF_CALL(survey->cuda, cuInit, 0);
    if (!result)
        result = ROOF_CALL(survey->cuda, cuDeviceGetCount, &count);
    roof_record_number(survey->found, "cuda_result", result);
    for (int ordinal = 0; ordinal < count; ordinal++)
        json_array_append_new(survey->gpus, describe_gpu(survey->cuda, ordinal));
}

static void read_settings(void *nvml, json_t *gpu)
{
    const char *id = roof_record_get(gpu, "pci_bus_id");
    void *device = NULL;
    unsigned value = 0, pending = 0;
    if (!id || ROOF_CALL(nvml, nvmlDeviceGetHandleByPciBusId_v2, id, &device))
        return;
    if (!ROOF_CALL(nvml, nvmlDeviceGetPersistenceMode, device, &value))
        json_object_set_new(gpu, "persistence_mode", json_boolean(value));
    if (!ROOF_CALL(nvml, nvmlDeviceGetEccMode, device, &value, &pending))
        json_object_set_new(gpu, "ecc", json_boolean(value));
    if (!ROOF_CALL(nvml, nvmlDeviceGetMigMode, device, &value, &pending))
        json_object_set_new(gpu, "mig", json_boolean(value));
    if (!ROOF_CALL(nvml, nvmlDeviceGetClockInfo, device, ROOF_NVML_CLOCK_SM, &value))
        roof_record_number(gpu, "sm_clock_mhz", value);
    if (!ROOF_CALL(nvml, nvmlDeviceGetMaxClockInfo, device, ROOF_NVML_CLOCK_SM, &value))
        roof_record_number(gpu, "max_sm_clock_mhz", value);
    if (!ROOF_CALL(nvml, nvmlDeviceGetClockInfo, device, ROOF_NVML_CLOCK_MEMORY, &value))
        roof_record_number(gpu, "memory_clock_mhz", value);
    if (!ROOF_CALL(nvml, nvmlDeviceGetMaxClockInfo, device, ROOF_NVML_CLOCK_MEMORY, &value))
        roof_record_number(gpu, "max_memory_clock_mhz", value);
    if (!ROOF_CALL(nvml, nvmlDeviceGetEnforcedPowerLimit, device, &value))
        roof_record_number(gpu, "power_limit_watts", (value + 500) / 1000);
}

static void ask_nvml(struct survey *survey)
{
    begin(survey, "asking NVML");
    void *nvml = dlopen(ROOF_LIBNVML, RTLD_NOW);
    if (!nvml || ROOF_CALL(nvml, nvmlInit_v2, ))
        return;
    char version[96] = "";
    if (!ROOF_CALL(nvml, nvmlSystemGetDriverVersion, version, sizeof version - 1))
        roof_record_text(survey->machine, "driver", "%s", version);
    for (size_t i = 0; i < json_array_size(survey->gpus); i++)
        read_settings(nvml, json_array_get(survey->gpus, i));
}

/* Returns the library if it may be called. */
static void *load_cupti(struct survey *survey)
{
    begin(survey, "loading CUPTI");
    struct roof_cupti_found found;
    int working_driver = json_array_size(survey->gpus) ? survey->driver_version : 0;
    void *cupti =
        roof_cupti_open(getenv("ROOF_CUPTI"), ROOF_BUILT_WITH_CUPTI, working_driver, &found);
    if (!cupti) {
        roof_record_text(survey->found, "cupti_error", "%s", found.error);
        return NULL;
    }
    int release = roof_cupti_release(found.version);
    roof_record_number(survey->found, "cupti_version", found.version);
    if (found.answers)
        record_release(survey->machine, "cupti", release);
    else if (release)
        roof_record_text(survey->machine, "cupti", "%d", release / 1000);
    roof_record_text(survey->machine, "cupti_path", "%s", found.path);
    return found.answers ? cupti : NULL;
}

static void ask_support(void *cupti, json_t *gpu, int device)
{
    const char *support = roof_cupti_support(dlsym(cupti, "cuptiProfilerDeviceSupported"), device);
    if (support)
        roof_record_text(gpu, "support", "%s", support);
}

int roof_probe_survey(const char *path)
{
    struct survey survey = {
        .path = path, .found = json_object(), .machine = json_object(), .gpus = json_array()};
    json_object_set_new(survey.found, "machine", survey.machine);
    json_object_set_new(survey.machine, "gpus", survey.gpus);
    load_cuda(&survey);
    if (survey.cuda)
        list_gpus(&survey);
    size_t count = json_array_size(survey.gpus);
    void *cupti = load_cupti(&survey);
    if (count)
        ask_nvml(&survey);
    if (count && cupti) {
        begin(&survey, "asking CUPTI about the chip");
        struct roof_cupti_header start = {.size = sizeof start};
        ROOF_CALL(cupti, cuptiProfilerInitialize, &start);
        for (int ordinal = 0, device = 0; (size_t)ordinal < count; ordinal++) {
            if (!ROOF_CALL(survey.cuda, cuDeviceGet, &device, ordinal))
                ask_support(cupti, json_array_get(survey.gpus, (size_t)ordinal), device);
        }
    }
    json_object_del(survey.found, "step");
    bool failed = json_dump_file(survey.found, path, 0) != 0;
    json_decref(survey.found);
    return failed;
}
