#include "collector/twins/patch.h"

#include "collector/twins/module/attributes.h"

static bool write_twin(const struct patch_request *request, struct module *module,
                       struct twin_code *twin, struct patch *patch, struct why *why)
{
    *module_edit(module, module->text, false) = twin->code;
    twin->code = (struct buffer){0};
    if (!variables_bind(module, twin, request->variables, why) ||
        !variables_list_constants(module, request->variables, &patch->constants, why))
        return false;
    module_number(module);
    if (!attributes_rewrite(module, twin, why) || !variables_relocate(module, twin, why))
        return false;
    size_t code = module_write(module, twin->registers, &patch->cubin);

    patch->blanks = twin->blanks;
    twin->blanks = (struct buffer){0};
    struct blank *blanks = (struct blank *)patch->blanks.data;
    for (size_t i = 0; i < patch->blanks.size / sizeof *blanks; i++)
        blanks[i].offset += (uint32_t)code;
    patch->legend = twin->legend;
    patch->registers = twin->registers;
    return !patch->cubin.failed || REFUSE(why, "its twin would be too large");
}

static bool is_known(int capability, struct why *why)
{
    return (capability >= VOLTA && capability <= NEWEST) ||
           REFUSE(why, "twins are not made for sm_%d", capability);
}

bool patch_kernel(const struct patch_request *request, struct patch *patch, struct why *why)
{
    *patch = (struct patch){0};
    struct module module;
    struct kernel kernel = {0};
    struct twin_code twin = {0};
    bool patched = module_open(&module, request->cubin, request->symbol, why) &&
                   is_known(module.elf.capability, why) && attributes_read(&module, &kernel, why) &&
                   weave(&kernel, request->kind, request->habits, &twin, why) &&
                   write_twin(request, &module, &twin, patch, why);
    patch->original_registers = kernel.registers;
    twin_code_free(&twin);
    buffer_free(&kernel.entrances);
    module_close(&module);
    if (!patched)
        patch_free(patch);
    return patched;
}

void patch_place(struct patch *patch, uint64_t board)
{
    const struct blank *blanks = (const struct blank *)patch->blanks.data;
    for (size_t i = 0; i < patch->blanks.size / sizeof *blanks; i++) {
        size_t at = blanks[i].offset + NUMBER.first / 8;
        uint32_t half = blanks[i].is_upper
                            ? (uint32_t)(board >> 32)
                            : (uint32_t)board + bytes_word(buffer_bytes(&patch->cubin), at);
        buffer_write(&patch->cubin, at, &half, sizeof half);
    }
}

void patch_free(struct patch *patch)
{
    buffer_free(&patch->cubin);
    buffer_free(&patch->blanks);
    buffer_free(&patch->constants.list);
    buffer_free(&patch->constants.names);
}
