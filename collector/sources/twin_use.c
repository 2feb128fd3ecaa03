#include "collector/sources/twin_use.h"

#include "collector/base/log.h"
#include "collector/base/settings.h"
#include "collector/program/modules.h"
#include "roofline/model/twin_check.h"

static struct map verdicts; /* by a GPU's ordinal */
static char works, fails;

bool twin_use_is_wanted(const struct counters *counters)
{
    const struct device *device = counters->device;
    int mode = settings.options.mode;
    bool beside_counters =
        device->major == 9 && (mode == ROOF_MODE_AUTO || mode == ROOF_MODE_ROTATE);
    return modules_are_kept() && !counters->faulted && (counters->stopped || beside_counters) &&
           map_get(&verdicts, (uint64_t)device->ordinal) != &fails;
}

bool twin_use_is_proven(const struct counters *counters)
{
    const struct device *device = counters->device;
    if (!map_get(&verdicts, (uint64_t)device->ordinal)) {
        struct roof_twin_gpu gpu = {device->major, device->minor, libraries.driver_version,
                                    device->uuid, libraries.found.path};
        char text[ROOF_TWIN_WHY_BYTES];
        bool proven = roof_twins_allowed(&gpu, true, text, sizeof text);
        map_put(&verdicts, (uint64_t)device->ordinal, proven ? &works : &fails);
        if (!proven)
            (counters->stopped ? log_message : log_detail)("twins are not used on %s: %s",
                                                           device->name, text);
    }
    return map_get(&verdicts, (uint64_t)device->ordinal) == &works;
}
