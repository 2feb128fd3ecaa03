/* The least cubin that shows a kernel's parameters, its calls and its telling instructions. */
#include <elf.h>
#include <stdio.h>
#include <string.h>

#include "tests/sim/driver/driver.h"

enum section {
    NO_SECTION,
    NAMES,
    SYMBOLS,
    TEXT,
    INFO,
    SECTIONS
};

/* The function outside its cubin that the kernel calls, or "". */
static const char *callee_of(const struct kernel *kernel)
{
    return kernel->behaviour & SPAWNS   ? "cudaGraphLaunch"
           : kernel->behaviour & PRINTS ? "vprintf"
                                        : "";
}

/* The low 12 bits of an instruction, and the register that reads as zero. */
enum {
    MOV = 0x802,
    HADD2 = 0x230,
    HFMA2 = 0x231,
    IMMA = 0x237,
    HMMA = 0x23c,
    DMMA = 0x23f,
    QMMA = 0x27a,
    OMMA = 0x27f,
    LDG = 0x981,
    STG = 0x986,
    EXIT = 0x94d,
    RZ = 0xff
};

static void put_instruction(FILE *out, unsigned operation, uint8_t source, unsigned modifiers)
{
    uint8_t bytes[16] = {operation & 0xff, operation >> 8, 2, source, source};
    bytes[9] = modifiers & 0xff;
    bytes[10] = modifiers >> 8;
    fwrite(bytes, sizeof bytes, 1, out);
}

static void put_text(FILE *out, const struct kernel *kernel)
{
    enum {
        STRONG_SYSTEM = 0x140,
        FOUR_BYTES = 0x008,
        BODY_INSTRUCTIONS = 256,
    };
    static const struct {
        unsigned operation, modifiers;
    } tensor[AMOUNTS] = {
        [AMOUNT_fp64] = {DMMA, 0},     [AMOUNT_tf32] = {HMMA, 0x810}, [AMOUNT_fp16] = {HMMA, 0x010},
        [AMOUNT_bf16] = {HMMA, 0x410}, [AMOUNT_fp8] = {QMMA, 0},      [AMOUNT_fp4] = {OMMA, 0},
        [AMOUNT_int8] = {IMMA, 0},
    };
    const double *each = kernel->each.of;
    put_instruction(out, HFMA2, RZ, 0); /* loads a constant */
    put_instruction(out, LDG, 4, FOUR_BYTES | (kernel->behaviour & POLLS ? STRONG_SYSTEM : 0));
    put_instruction(out, STG, 4, FOUR_BYTES);
    if (each[AMOUNT_hadd] > 0)
        put_instruction(out, HADD2, 4, 0);
    if (each[AMOUNT_hfma] > 0)
        put_instruction(out, HFMA2, 4, 0);
    for (int amount = AMOUNT_fp64; amount <= AMOUNT_int8; amount++) {
        if (each[amount] > 0)
            put_instruction(out, tensor[amount].operation, 4, tensor[amount].modifiers);
    }
    /* A long body, of which one instruction in the middle holds the amount of work. */
    for (int i = 0; i < BODY_INSTRUCTIONS; i++)
        put_instruction(out, MOV, 4,
                        i == BODY_INSTRUCTIONS / 2 + 1 ? (unsigned)each[AMOUNT_fadd] : 0);
    put_instruction(out, EXIT, 0, 0);
}

static void put_attribute(FILE *out, uint8_t id, const uint32_t *payload, uint8_t size)
{
    fwrite((uint8_t[]){4, id, size, 0}, 4, 1, out);
    fwrite(payload, size, 1, out);
}

/* nvcc lists the last parameter first. */
static void put_info(FILE *out, const struct kernel *kernel)
{
    enum {
        EXTERNS = 0x0f,
        PARAMETER = 0x17
    };
    for (uint32_t i = (uint32_t)kernel->parameter_count; i-- > 0;)
        put_attribute(out, PARAMETER, (uint32_t[]){0, i | 8 * i << 16, 8 << 18 | 0x1f000}, 12);
    if (*callee_of(kernel))
        put_attribute(out, EXTERNS, (uint32_t[]){1}, 4);
}

static void put_section(FILE *out, const struct kernel *kernel, enum section section)
{
    const Elf64_Sym symbols[] = {{0},
                                 {.st_name = 1, .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC)}};
    if (section == NAMES)
        fprintf(out, "%c%s%c.nv.info.%s%c", 0, callee_of(kernel), 0, kernel->symbol, 0);
    else if (section == SYMBOLS)
        fwrite(symbols, sizeof symbols, 1, out);
    else if (section == TEXT)
        put_text(out, kernel);
    else
        put_info(out, kernel);
}

char *cubin_make(const struct kernel *kernel, int capability, size_t *size)
{
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                    EV_CURRENT, [EI_ABIVERSION] = capability >= 100 ? 8 : 7},
        .e_machine = EM_CUDA,
        .e_flags = (unsigned)capability << (capability >= 100 ? 8 : 0),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = SECTIONS,
        .e_shstrndx = NAMES,
    };
    Elf64_Shdr sections[SECTIONS] = {
        [NAMES] = {.sh_type = SHT_STRTAB},
        [SYMBOLS] = {.sh_type = SHT_SYMTAB, .sh_link = NAMES},
        [TEXT] = {.sh_type = SHT_PROGBITS},
        [INFO] = {.sh_name = 2 + (Elf64_Word)strlen(callee_of(kernel)),
                  .sh_type = SHT_LOPROC,
                  .sh_info = TEXT},
    };
    char *image;
    FILE *out = open_memstream(&image, size);
    fwrite(&header, sizeof header, 1, out);
    for (enum section section = NAMES; section < SECTIONS; section++) {
        sections[section].sh_offset = (Elf64_Off)ftell(out);
        put_section(out, kernel, section);
        sections[section].sh_size = (Elf64_Off)ftell(out) - sections[section].sh_offset;
    }
    header.e_shoff = (Elf64_Off)ftell(out);
    fwrite(sections, sizeof sections, 1, out);
    fclose(out);
    return memcpy(image, &header, sizeof header);
}
