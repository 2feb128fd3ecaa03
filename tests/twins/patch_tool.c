/*
 * Usage: twin-patch CUBIN KIND HABITS FOLDER [SYMBOL...]
 *
 * Makes twins of the kind `arithmetic`, `footprint` or `census`, of all kernels or those named, and
 * prints a line for each: the symbol, a tab, and "refused REASON" or "made" and its figures. Unless
 * FOLDER is "-", it gets N.cubin for line N, and N.decoded with what the decoder makes of each
 * instruction.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "collector/twins/patch.h"
#include "collector/twins/sass/access.h"
#include "collector/twins/sass/work.h"
#include "tests/twins/fixtures.h"

static void print_operands(FILE *to, const struct operation *operation, instruction word,
                           int capability)
{
    struct work work;
    struct access access;
    struct tile tile;
    if (operation->role == WORKS && work_of(word, &work) && work.flops)
        fprintf(to, " work=%s:%u", roof_work_names[work.kind], work.flops);
    if (operation->role == BRANCHES || operation->role == NAMES_MEETING_PLACE)
        fprintf(to, " distance=%lld", (long long)branch_distance(word, capability));
    if (operation->role == ACCESSES && access_of(word, capability, &access))
        fprintf(to, " access=%d,%d,%u,%u,%d,%d,%u", access.reads, access.writes, access.low,
                access.high, access.adds_uniform ? (int)access.uniform : -1, access.offset,
                access.condition);
    if (operation->role == MOVES_TILE && tile_of(word, capability, &tile))
        fprintf(to, " tile=%d,%d,%u,%u,%u", tile.reads, tile.writes, tile.map, tile.coordinates,
                tile.rank);
}

static void print_decoded(FILE *to, const struct elf *elf, struct bytes code)
{
    struct instruction_set set;
    instruction_set_init(&set, elf->capability);
    for (size_t at = 0; at < code.size; at += INSTRUCTION_BYTES) {
        instruction word;
        bytes_read(code, at, &word, sizeof word);
        const struct operation *operation = operation_of(&set, word);
        if (operation) {
            fprintf(to, "%s uniforms=%llu predicates=%u", operation->name,
                    (unsigned long long)uniforms_written(operation, word),
                    predicates_written(operation, word));
            if (has_effect(operation, R))
                fprintf(to, " register=%u", get(word, DESTINATION));
            print_operands(to, operation, word, elf->capability);
        }
        fputc('\n', to);
    }
}

static FILE *create(const char *folder, size_t number, const char *extension)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%zu.%s", folder, number, extension);
    FILE *file = fopen(path, "w");
    if (!file)
        err(1, "%s", path);
    return file;
}

static void make(const struct patch_request *request, const struct elf *elf, Elf64_Sym kernel,
                 const char *folder, size_t number)
{
    bool writes = strcmp(folder, "-") != 0;
    if (writes) {
        FILE *file = create(folder, number, "decoded");
        print_decoded(file, elf, elf_contents(elf, elf_section(elf, kernel.st_shndx)));
        fclose(file);
    }
    struct patch patch;
    struct why why;
    if (!patch_kernel(request, &patch, &why)) {
        printf("%s\trefused %s\n", request->symbol, why.text);
        return;
    }
    patch_place(&patch, FIXTURE_BOARD);
    printf("%s\tmade bytes=%zu before=%u registers=%u totals=%u constants=%zu", request->symbol,
           patch.cubin.size, patch.original_registers, patch.registers, patch.legend.totals,
           patch.constants.list.size / sizeof(struct constant));
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++)
        printf(" %s=%u", roof_work_names[kind], patch.legend.units[kind]);
    putchar('\n');
    if (writes) {
        FILE *file = create(folder, number, "cubin");
        fwrite(patch.cubin.data, 1, patch.cubin.size, file);
        fclose(file);
    }
    patch_free(&patch);
}

int main(int argc, char **argv)
{
    if (argc < 5)
        errx(2, "usage: twin-patch CUBIN KIND HABITS FOLDER [SYMBOL...]");
    struct bytes cubin = fixture_read(argv[1]);
    struct patch_request request = {cubin,
                                    .kind = strcmp(argv[2], "footprint") == 0 ? TWIN_FOOTPRINT
                                            : strcmp(argv[2], "census") == 0  ? TWIN_CENSUS
                                                                              : TWIN_ARITHMETIC,
                                    .variables = {.find = fixture_variable},
                                    .habits = (unsigned)strtoul(argv[3], NULL, 0)};
    struct elf elf;
    if (!elf_open(&elf, cubin.data, cubin.size))
        errx(1, "%s is no cubin", argv[1]);
    size_t lines = 0;
    for (size_t i = 0; i < elf.symbol_count; i++) {
        Elf64_Sym symbol = elf_symbol(&elf, i);
        request.symbol = elf_symbol_name(&elf, symbol);
        bool is_wanted = argc == 5;
        for (int named = 5; named < argc; named++)
            is_wanted |= strcmp(argv[named], request.symbol) == 0;
        if (is_wanted && elf_is_kernel(symbol))
            make(&request, &elf, symbol, argv[4], lines++);
    }
    free((void *)cubin.data);
    return 0;
}
