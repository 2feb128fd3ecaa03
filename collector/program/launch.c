#include "collector/program/launch.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/map.h"

static atomic_bool has_green_contexts;

void launch_note_green_context(void)
{
    has_green_contexts = true;
}

static uint32_t sm_count_of(CUstream stream)
{
    void *context = NULL;
    struct sm_resource resource = {0};
    if (has_green_contexts && driver.cuGreenCtxGetDevResource &&
        driver.cuStreamGetGreenCtx(stream, &context) == CUDA_SUCCESS && context)
        driver.cuGreenCtxGetDevResource(context, &resource, RESOURCE_SMS);
    return resource.sm_count;
}

uint32_t launch_hash_cluster(uint32_t x, uint32_t y, uint32_t z)
{
    return x * y * z > 1 ? (uint32_t)hash_add(hash_add(x, y), z) : 0;
}

static uint32_t hash_attribute(const CUlaunchAttribute *attribute)
{
    const CUlaunchAttributeValue *value = &attribute->value;
    const CUaccessPolicyWindow *window = &value->accessPolicyWindow;
    if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION ||
        (int)attribute->id == ATTRIBUTE_PREFERRED_CLUSTER)
        return launch_hash_cluster(value->clusterDim.x, value->clusterDim.y, value->clusterDim.z);
    if (attribute->id == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW && window->num_bytes)
        return (uint32_t)hash_add(window->num_bytes,
                                  window->hitProp + (int)(window->hitRatio * 1e3));
    return 0;
}

struct geometry launch_geometry(const struct launch *launch)
{
    const CUlaunchConfig *config = &launch->config;
    struct geometry geometry = {{config->gridDimX, config->gridDimY, config->gridDimZ},
                                {config->blockDimX, config->blockDimY, config->blockDimZ},
                                config->sharedMemBytes,
                                0,
                                config->hStream ? sm_count_of(config->hStream) : 0};
    for (unsigned i = 0; config->attrs && i < config->numAttrs; i++)
        geometry.attributes += hash_attribute(&config->attrs[i]);
    return geometry;
}

/* The size of all arguments. If they come in one buffer, that is returned too. */
static size_t arguments_size(const struct launch *launch, const struct kernel_code *code,
                             const void **buffer)
{
    size_t size = 0, count = launch->parameters ? code->parameter_count : 0;
    for (void **extra = launch->parameters ? NULL : launch->extra; extra; extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            *buffer = extra[1];
        else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE && extra[1])
            size = *(const size_t *)extra[1];
        else
            break;
    }
    return count ? (size_t)code->parameters[count - 1].offset + code->parameters[count - 1].size
                 : size;
}

static void place(char *to, size_t room, size_t offset, const void *value, size_t size)
{
    if (value && offset < room)
        memcpy(to + offset, value, size < room - offset ? size : room - offset);
}

/* Returns the size of all arguments, of which it writes as many bytes as there is room for. */
static size_t lay_out(const struct launch *launch, const struct kernel_code *code, char *to,
                      size_t room)
{
    const void *buffer = NULL;
    size_t size = arguments_size(launch, code, &buffer);
    memset(to, 0, size < room ? (size + 7) / 8 * 8 : room);
    place(to, room, 0, buffer, size);
    for (size_t i = 0; launch->parameters && i < code->parameter_count; i++)
        place(to, room, code->parameters[i].offset, launch->parameters[i],
              code->parameters[i].size);
    return size;
}

bool launch_arguments(const struct launch *launch, const struct kernel_code *code,
                      struct arguments *arguments)
{
    size_t size = lay_out(launch, code, (char *)arguments->words, MAX_ARGUMENT_BYTES);
    arguments->count = ((size < MAX_ARGUMENT_BYTES ? size : MAX_ARGUMENT_BYTES) + 7) / 8;
    return size <= MAX_ARGUMENT_BYTES && (code->parameters || !launch->parameters);
}

struct launch *launch_copy(const struct launch *launch, const struct kernel_code *code)
{
    struct copy {
        struct launch launch;
        void *extra[5];
        size_t size;
        CUlaunchAttribute attributes[]; /* and then the arguments */
    };
    size_t size = arguments_size(launch, code, &(const void *){0}), room = (size + 7) / 8 * 8;
    size_t attribute_bytes = launch->config.numAttrs * sizeof(CUlaunchAttribute);
    struct copy *copy = code->parameters || !launch->parameters
                            ? malloc(sizeof *copy + attribute_bytes + room)
                            : NULL;
    if (!copy)
        return NULL;
    char *arguments = (char *)copy->attributes + attribute_bytes;
    *copy = (struct copy){*launch,
                          {CU_LAUNCH_PARAM_BUFFER_POINTER, arguments, CU_LAUNCH_PARAM_BUFFER_SIZE,
                           &copy->size, CU_LAUNCH_PARAM_END},
                          size};
    lay_out(launch, code, arguments, room);
    place((char *)copy->attributes, attribute_bytes, 0, launch->config.attrs, attribute_bytes);
    copy->launch.config.attrs = copy->attributes;
    copy->launch.parameters = NULL;
    copy->launch.extra = size ? copy->extra : NULL;
    return &copy->launch;
}

bool launch_is_cooperative(const struct launch *launch)
{
    const CUlaunchConfig *config = &launch->config;
    bool found = false;
    for (unsigned i = 0; config->attrs && i < config->numAttrs; i++)
        found |= config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE &&
                 config->attrs[i].value.cooperative;
    return found;
}

bool launch_submit(const struct launch *launch)
{
    return driver.cuLaunchKernelEx(&launch->config, launch->handle, launch->parameters,
                                   launch->extra) == CUDA_SUCCESS;
}
