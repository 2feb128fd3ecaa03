/* What the patcher refuses, in a cubin of kernels.cu that is changed here, and a seeded fuzz. */
#include <stdlib.h>
#include <string.h>

#include "collector/twins/patch.h"
#include "tests/twins/fixtures.h"
#include "tests/twins/fuzz.h"
#include "tests/unit/random.h"
#include "tests/unit/unit.h"

static struct bytes original;
static uint8_t *copy;
static struct elf elf;

static int start_afresh(void **unused)
{
    (void)unused;
    memcpy(copy, original.data, original.size);
    return !elf_open(&elf, copy, original.size);
}

static Elf64_Shdr *section(const char *name)
{
    for (size_t i = 0; i < elf.header.e_shnum; i++) {
        if (strcmp(elf_section_name(&elf, elf_section(&elf, i)), name) == 0)
            return (Elf64_Shdr *)(copy + elf.header.e_shoff) + i;
    }
    abort();
}

static void set_instruction(const char *code, size_t index, uint64_t low, uint64_t high)
{
    /* With no scoreboard, and a stall of 1. */
    uint64_t halves[] = {low, high | UINT64_C(0xfc2) << 40};
    memcpy(copy + section(code)->sh_offset + index * sizeof halves, halves, sizeof halves);
}

static void rename_text(const char *old, const char *new)
{
    for (uint8_t *at; (at = memmem(copy, original.size, old, strlen(old)));)
        memcpy(at, new, strlen(old));
}

static void assert_verdict(const char *kernel, bool with_footprint, const char *reason)
{
    struct patch_request request = {
        {copy, original.size}, kernel, with_footprint, {fixture_variable, NULL}, 0};
    struct patch patch;
    struct why why = {"made"};
    if (patch_kernel(&request, &patch, &why))
        patch_free(&patch);
    assert_string_equal(why.text, reason);
}

static void refuses_what_it_does_not_know(void **unused)
{
    assert_verdict("add", true, "made");
    assert_verdict("absent", true, "its cubin has no kernel of that name");
    set_instruction(".text.add", 3, 0x795b, 0); /* KILL */
    assert_verdict("add", true, "it has an unknown instruction, 0x95b");
    set_instruction(".text.add", 3, 0x723c, 0xc0000); /* HMMA */
    assert_verdict("add", true, "it has HMMA of an unknown shape or type");

    start_afresh(unused);
    copy[section(".nv.info.add")->sh_offset + 1] = 0xee;
    assert_verdict("add", true, "it has an unknown attribute, 0xee");
    assert_verdict("diverge", true, "made");

    start_afresh(unused);
    rename_text(".nv.callgraph", ".nv.novelties");
    assert_verdict("add", true, "its cubin has an unknown section, .nv.novelties");

    start_afresh(unused);
    copy[offsetof(Elf64_Ehdr, e_flags) + (copy[EI_ABIVERSION] >= 8)] = 130;
    assert_verdict("add", true, "twins are not made for sm_130");
}

static void refuses_what_it_cannot_share(void **unused)
{
    rename_text("vprintf", "vlaunch");
    assert_verdict("print", false, "it calls vlaunch");

    start_afresh(unused);
    rename_text("shared_with_host", "hidden_from_host");
    assert_verdict("use_variables", false, "its variable hidden_from_host can't be found");
    assert_verdict("add", false, "made");

    start_afresh(unused);
    const Elf64_Shdr *relocations = section(".rela.nv.constant4");
    for (size_t at = 0; at < relocations->sh_size; at += sizeof(Elf64_Rela))
        copy[relocations->sh_offset + at + offsetof(Elf64_Rela, r_info)] = 99;
    assert_verdict("use_variables", false, "it has an unknown relocation, 99");
}

static void refuses_branches_that_it_cannot_follow(void **unused)
{
    (void)unused;
    set_instruction(".text.add", 1, 0xfffffffc00f87947, 0x383ffff);
    assert_verdict("add", false, "it branches to its first instruction");
    set_instruction(".text.add", 1, 0x0000100000007947, 0x3800000);
    assert_verdict("add", false, "it branches out of its own code");
    set_instruction(".text.add", 1, 0x7949, 0x3800000); /* BRX */
    assert_verdict("add", false, "it branches to places that are not listed");
    set_instruction(".text.add", 1, 0x7343, 0x3c00000); /* CALL.ABS */
    assert_verdict("add", false, "it calls a separately compiled function");
    set_instruction(".text.add", 1, 0x7352, 0); /* RPCMOV */
    set_instruction(".text.add", 2, 0x7221, 0); /* FADD */
    set_instruction(".text.add", 3, 0x7353, 0);
    assert_verdict("add", false, "nothing can go before its FADD at 0x20");
}

static void refuses_where_there_is_no_room(void **unused)
{
    for (uint64_t i = 0; i < SCOREBOARDS; i++)
        set_instruction(".text.add", 1 + i, 0x80400000791a | i << 44, 0); /* DEPBAR */
    assert_verdict("add", false, "it has no scoreboard to spare");

    /* With setmaxnreg it can't have more registers. */
    start_afresh(unused);
    set_instruction(".text.crowded", 1, 0x00000028000079c8, 0x80e0500);
    assert_verdict("crowded", true, "made");
    set_instruction(".text.crowded", 2, 0x17802, 0xf00); /* MOV R1 */
    assert_verdict("crowded", true, "it has no register to spare for the footprint");
    assert_verdict("crowded", false, "made");
    for (uint64_t i = 2; i < 63; i++)
        set_instruction(".text.crowded", 1 + i, 0x7882 | i << 16, 0); /* UMOV */
    assert_verdict("crowded", false, "it has no registers to spare for the sums");
    set_instruction(".text.crowded", 2, 0x7882, 0);
    assert_verdict("crowded", false, "it has no uniform registers to spare");
}

static void survives_damage(void **unused)
{
    /* Most of the file is code, which takes any damage. The tables are at its two ends. */
    size_t size = original.size, tables = section(".nv.constant4")->sh_offset;
    size_t headers = elf.header.e_shoff;
    uint64_t seed = 1;
    for (int round = 0; round < 1500; round++) {
        start_afresh(unused);
        copy[EI_NIDENT - 1] = (uint8_t)round;
        for (unsigned changes = 1 + random_below(&seed, 6); changes; changes--) {
            size_t places[] = {random_below(&seed, size), random_below(&seed, tables),
                               headers + random_below(&seed, size - headers)};
            uint8_t values[] = {0, 0xff, (uint8_t)random_next(&seed),
                                (uint8_t)random_below(&seed, 64)};
            copy[places[random_below(&seed, 3)]] = values[random_below(&seed, 4)];
        }
        LLVMFuzzerTestOneInput(copy, round % 50 ? size : random_below(&seed, size));
    }
    assert_in_range(fuzz_twins_made, 3000, 5900);
}

int main(void)
{
    original = fixture_read(CUBIN);
    copy = malloc(original.size);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(refuses_what_it_does_not_know, start_afresh),
        cmocka_unit_test_setup(refuses_what_it_cannot_share, start_afresh),
        cmocka_unit_test_setup(refuses_branches_that_it_cannot_follow, start_afresh),
        cmocka_unit_test_setup(refuses_where_there_is_no_room, start_afresh),
        cmocka_unit_test_setup(survives_damage, start_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
