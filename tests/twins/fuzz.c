#include "tests/twins/fuzz.h"

#include <stdlib.h>
#include <string.h>

#include "collector/twins/loader/pack.h"
#include "collector/twins/patch.h"
#include "collector/twins/tensor_map.h"
#include "tests/twins/fixtures.h"

#define MOST_KERNELS 4

size_t fuzz_twins_made;

static void try_packing(struct bytes plain)
{
    struct buffer packed = {0};
    pack(plain, &packed);
    /* An input of one piece comes back whole. */
    struct bytes again = unpack_for(buffer_bytes(&packed), plain.size, "add");
    if (plain.size && plain.size <= 1 << 20 && memcmp(again.data, plain.data, plain.size) != 0)
        abort();
    unpacked_free(again);
    buffer_free(&packed);
}

/* A twin is a cubin with that kernel, and a refusal has a reason. */
static void try_patching(const struct patch_request *request)
{
    struct patch patch;
    struct why why = {""};
    if (!patch_kernel(request, &patch, &why)) {
        if (!*why.text)
            abort();
        return;
    }
    patch_place(&patch, FIXTURE_BOARD);
    struct elf twin;
    bool has_kernel = false;
    if (!elf_open(&twin, patch.cubin.data, patch.cubin.size))
        abort();
    for (size_t i = 0; i < twin.symbol_count; i++)
        has_kernel |= strcmp(elf_symbol_name(&twin, elf_symbol(&twin, i)), request->symbol) == 0;
    if (!has_kernel)
        abort();
    patch_free(&patch);
    fuzz_twins_made++;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct patch_request request = {.cubin = {data, size}, .variables = {.find = fixture_variable}};
    struct tensor_map map;
    tensor_map_read(request.cubin, size / 2, &map);
    try_packing(request.cubin);
    struct elf elf;
    if (!elf_open(&elf, data, size))
        return 0;
    /* The padding of the header picks the way. */
    unsigned way = data[EI_NIDENT - 1], kernels = 0;
    for (size_t i = 0; i < elf.symbol_count && kernels < MOST_KERNELS; i++) {
        Elf64_Sym symbol = elf_symbol(&elf, i);
        if (elf_is_kernel(symbol)) {
            request.symbol = elf_symbol_name(&elf, symbol);
            request.kind = way % TWIN_KINDS;
            request.habits = way / TWIN_KINDS;
            try_patching(&request);
            kernels++;
        }
    }
    return 0;
}
