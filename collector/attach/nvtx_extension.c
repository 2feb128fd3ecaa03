/*
 * NVTX's payload extension has nvtxDomainIsEnabled, which a program may ask before it makes ranges.
 * In some releases of NVTX, such as that in version 0.2.12 of the Python package, the answer is no
 * unless the tool gives one. Older toolkits lack the extension's header, so its types stand here.
 */
#include <stddef.h>
#include <stdint.h>

#include "collector/base/settings.h"

enum {
    PAYLOAD_MODULE = 2,
    DOMAIN_IS_ENABLED_SLOT = 7
};

struct segment {
    size_t id, slot_count;
    intptr_t *slots;
};

struct module {
    uint16_t nvtx_version, size, id, compatibility;
    size_t segment_count;
    struct segment *segments;
};

__attribute__((visibility("default"))) int InitializeInjectionNvtxExtension(struct module *module);

static uint8_t domain_is_enabled(const void *domain)
{
    (void)domain;
    return 1;
}

int InitializeInjectionNvtxExtension(struct module *module)
{
    if (settings_load())
        return 0;
    if (module->id == PAYLOAD_MODULE && module->segment_count &&
        module->segments->slot_count > DOMAIN_IS_ENABLED_SLOT)
        module->segments->slots[DOMAIN_IS_ENABLED_SLOT] = (intptr_t)domain_is_enabled;
    return 1;
}
