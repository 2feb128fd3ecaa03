#include "roofline/diagnosis/cupti_support.h"

enum level {
    UNSUPPORTED = 1,
    DISABLED,
    SUPPORTED,
};

static const char *verdict(const struct roof_cupti_support *support)
{
    static const char *const ids[] = {"chip-unsupported",     "sli", "vgpu",
                                      "confidential-compute", "cmp", "wsl"};
    if (support->overall == SUPPORTED)
        return ROOF_CUPTI_SUPPORTED;
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
        if (support->parts[i] == UNSUPPORTED || support->parts[i] == DISABLED)
            return ids[i];
    }
    return NULL;
}

const char *roof_cupti_support(int (*ask)(struct roof_cupti_support *), int device)
{
    /* CUPTI 12.0 and 12.1 take only the second size, and 12.2 only the first. */
    static const size_t sizes[] = {offsetof(struct roof_cupti_support, api) + sizeof(int),
                                   offsetof(struct roof_cupti_support, parts[4])};
    for (size_t i = 0; ask && i < sizeof sizes / sizeof *sizes; i++) {
        struct roof_cupti_support support = {.size = sizes[i], .device = device};
        if (ask(&support) == 0)
            return verdict(&support);
    }
    return NULL;
}
