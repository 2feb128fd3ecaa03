#include "collector/twins/module/attributes.h"

#include <string.h>

enum {
    EXTERNS = 0x0f,
    ARGUMENT_BYTES = 0x19,
    EXIT_OFFSETS = 0x1c,
    REGISTER_COUNT = 0x2f,
    JUMP_TABLES = 0x34,
};

enum content {
    UNKNOWN,
    UNCHANGED,
    FOR_TOOLS,   /* it is left out */
    OF_FUNCTION, /* a function's symbol, then a value */
    OF_SECTION,  /* a section's symbol, then a value */
    SYMBOLS,
    OFFSETS, /* records that each start with the offset of an instruction */
};

/* The comments give the names that cuobjdump prints, without EIATTR_. */
static const struct meaning {
    uint8_t content, record_words;
} meanings[256] = {
    [0x04] = {UNCHANGED},   /* CTAIDZ_USED */
    [0x05] = {UNCHANGED},   /* MAX_THREADS */
    [0x0a] = {OF_SECTION},  /* PARAM_CBANK */
    [0x0f] = {SYMBOLS},     /* EXTERNS */
    [0x10] = {UNCHANGED},   /* REQNTID */
    [0x11] = {OF_FUNCTION}, /* FRAME_SIZE */
    [0x12] = {OF_FUNCTION}, /* MIN_STACK_SIZE */
    [0x17] = {UNCHANGED},   /* KPARAM_INFO */
    [0x19] = {UNCHANGED},   /* CBANK_PARAM_SIZE */
    [0x1b] = {UNCHANGED},   /* MAXREG_COUNT */
    [0x1c] = {OFFSETS, 1},  /* EXIT_INSTR_OFFSETS */
    [0x1d] = {OFFSETS, 1},  /* S2RCTAID_INSTR_OFFSETS */
    [0x1e] = {UNCHANGED},   /* CRS_STACK_SIZE */
    [0x21] = {UNCHANGED},   /* EXPLICIT_CACHING */
    [0x23] = {OF_FUNCTION}, /* MAX_STACK_SIZE */
    [0x25] = {OFFSETS, 1},  /* LD_CACHEMOD_INSTR_OFFSETS */
    [0x27] = {OFFSETS, 1},  /* ATOM_SYS_INSTR_OFFSETS */
    [0x28] = {OFFSETS, 1},  /* COOP_GROUP_INSTR_OFFSETS */
    [0x29] = {UNCHANGED},   /* COOP_GROUP_MASK_REGIDS */
    [0x2a] = {UNCHANGED},   /* SW1850030_WAR */
    [0x2b] = {UNCHANGED},   /* WMMA_USED */
    [0x2d] = {OFFSETS, 1},  /* ATOMF16_EMUL_INSTR_OFFSETS */
    [0x2e] = {OFFSETS, 2},  /* ATOM16_EMUL_INSTR_REG_MAP */
    [0x2f] = {OF_FUNCTION}, /* REGCOUNT */
    [0x30] = {UNCHANGED},   /* SW2393858_WAR */
    [0x31] = {OFFSETS, 1},  /* INT_WARP_WIDE_INSTR_OFFSETS */
    [0x34] = {UNCHANGED},   /* INDIRECT_BRANCH_TARGETS */
    [0x35] = {UNCHANGED},   /* SW2861232_WAR */
    [0x36] = {UNCHANGED},   /* SW_WAR */
    [0x37] = {UNCHANGED},   /* CUDA_API_VERSION */
    [0x38] = {UNCHANGED},   /* NUM_MBARRIERS */
    [0x39] = {OFFSETS, 4},  /* MBARRIER_INSTR_OFFSETS */
    [0x3d] = {UNCHANGED},   /* CTA_PER_CLUSTER */
    [0x3e] = {UNCHANGED},   /* EXPLICIT_CLUSTER */
    [0x3f] = {UNCHANGED},   /* MAX_CLUSTER_RANK */
    [0x41] = {UNCHANGED},   /* RESERVED_SMEM_USED */
    [0x42] = {UNCHANGED},   /* RESERVED_SMEM_0_SIZE */
    [0x44] = {OFFSETS, 2},  /* UNUSED_LOAD_BYTE_OFFSET */
    [0x45] = {UNCHANGED},   /* KPARAM_INFO_V2 */
    [0x46] = {OFFSETS, 1},  /* SYSCALL_OFFSETS */
    [0x47] = {OFFSETS, 1},  /* SW_WAR_MEMBAR_SYS_INSTR_OFFSETS */
    [0x4a] = {UNCHANGED},   /* VRC_CTA_INIT_COUNT */
    [0x4c] = {UNCHANGED},   /* NUM_BARRIERS */
    [0x4f] = {UNCHANGED},   /* AT_ENTRY_FRAGMENTS */
    [0x50] = {UNCHANGED},   /* SPARSE_MMA_MASK */
    [0x51] = {UNCHANGED},   /* TCGEN05_1CTA_USED */
    [0x52] = {UNCHANGED},   /* TCGEN05_2CTA_USED */
    [0x53] = {UNCHANGED},   /* GEN_ERRBAR_AT_EXIT */
    [0x54] = {UNCHANGED},   /* REG_RECONFIG */
    [0x55] = {FOR_TOOLS},   /* ANNOTATIONS */
    [0x59] = {OFFSETS, 1},  /* LOCAL_CTA_ASYNC_STORE_OFFSETS */
    [0x5a] = {UNCHANGED},   /* MERCURY_FINALIZER_OPTIONS */
    [0x5b] = {UNCHANGED},   /* BLOCKS_ARE_CLUSTERS */
    [0x5f] = {UNCHANGED},   /* MERCURY_ISA_VERSION */
    [0x62] = {UNCHANGED},   /* CLUSTER_LAUNCH_CONTROL_USED */
    [0x66] = {UNCHANGED},   /* LANGUAGE */
    [0x6b] = {UNCHANGED},   /* NVSAL_SW_WAR */
};

/* The driver's functions that do the same for any caller's module. */
static bool is_harmless(const char *function)
{
    return !strcmp(function, "__assertfail") || !strcmp(function, "vprintf") ||
           !strcmp(function, "malloc") || !strcmp(function, "free");
}

static bool read_attribute(const struct module *module, struct attribute attribute,
                           struct kernel *kernel, struct why *why)
{
    struct bytes payload = attribute.payload;
    if (meanings[attribute.id].content == UNKNOWN)
        return REFUSE(why, "it has an unknown attribute, %#04x", attribute.id);
    if (attribute.id == ARGUMENT_BYTES)
        kernel->argument_bytes = attribute.value;
    if (attribute.id == REGISTER_COUNT && bytes_word(payload, 0) == module->kernel)
        kernel->registers = bytes_word(payload, 4);
    for (size_t at = 0; attribute.id == EXTERNS && at < payload.size; at += 4) {
        const char *name =
            elf_symbol_name(&module->elf, elf_symbol(&module->elf, bytes_word(payload, at)));
        if (!is_harmless(name))
            return REFUSE(why, "it calls %.60s", name);
        kernel->calls_driver = true;
    }
    /* A table has its branch's offset, an unused word, the number of targets, and those. */
    for (size_t at = 0; attribute.id == JUMP_TABLES && at < payload.size;) {
        struct bytes targets =
            bytes_slice(payload, at + 12, 4 * (uint64_t)bytes_word(payload, at + 8));
        if (!targets.data)
            return REFUSE(why, DAMAGED);
        buffer_add(&kernel->entrances, targets.data, targets.size);
        kernel->has_jump_tables = true;
        at += 12 + targets.size;
    }
    return true;
}

bool attributes_read(const struct module *module, struct kernel *kernel, struct why *why)
{
    const struct elf *elf = &module->elf;
    Elf64_Shdr text = elf_section(elf, module->text);
    *kernel = (struct kernel){elf->capability, elf_contents(elf, text), text.sh_info >> 24};
    for (size_t i = 1; i < elf->header.e_shnum; i++) {
        if (!module_keeps(module, i) || elf_section(elf, i).sh_type != SECTION_ATTRIBUTES)
            continue;
        struct bytes list = elf_contents(elf, elf_section(elf, i));
        for (struct attribute attribute; elf_next_attribute(&list, &attribute);) {
            if (!read_attribute(module, attribute, kernel, why))
                return false;
        }
        if (list.size)
            return REFUSE(why, DAMAGED);
    }
    for (size_t i = 1; i < elf->symbol_count; i++) {
        Elf64_Sym symbol = elf_symbol(elf, i);
        if (symbol.st_shndx == module->text && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
            symbol.st_value)
            buffer_add_word(&kernel->entrances, (uint32_t)symbol.st_value);
    }
    if (!kernel->registers || kernel->registers > RZ)
        return REFUSE(why, DAMAGED);
    return !kernel->entrances.failed || REFUSE(why, NO_MEMORY);
}

/* False if it names a symbol that the twin lacks. */
static bool rewrite_attribute(struct module *module, struct attribute attribute,
                              const struct twin_code *twin, struct buffer *list)
{
    struct meaning meaning = meanings[attribute.id];
    struct bytes payload = attribute.payload;
    if (meaning.content == FOR_TOOLS ||
        (meaning.content == OF_FUNCTION && !module_symbol(module, bytes_word(payload, 0))))
        return true;
    if (attribute.id == EXIT_OFFSETS && payload.size) {
        payload = buffer_bytes(&twin->exits);
        attribute.value = (uint16_t)payload.size;
        list->failed |= payload.size > UINT16_MAX;
        meaning.content = UNCHANGED;
    }
    buffer_add_word(list, attribute.format | attribute.id << 8 | (uint32_t)attribute.value << 16);
    size_t start = buffer_add(list, payload.data, payload.size);

    for (size_t i = 0; i < payload.size / sizeof(uint32_t); i++) {
        uint32_t word = bytes_word(payload, i * sizeof word);
        bool starts_with_symbol = meaning.content == OF_FUNCTION || meaning.content == OF_SECTION;
        if (meaning.content == SYMBOLS || (starts_with_symbol && i == 0)) {
            word = module_symbol(module, word);
            if (!word)
                return false;
        } else if (meaning.content == OFFSETS && i % meaning.record_words == 0) {
            word = twin_code_place(twin, word);
        } else if (attribute.id == REGISTER_COUNT && bytes_word(payload, 0) == module->kernel) {
            word = twin->registers;
        }
        buffer_write(list, start + i * sizeof word, &word, sizeof word);
    }
    return true;
}

/*
 * Pairs, in four lists that each start with 0 and a negative number: calls; functions whose address
 * is taken; functions that call through a pointer; and those that take an address.
 */
static bool rewrite_call_graph(struct module *module, struct bytes graph, struct buffer *kept)
{
    int32_t list = 0;
    for (size_t at = 0; at < graph.size; at += 2 * sizeof(uint32_t)) {
        uint32_t from = bytes_word(graph, at), to = bytes_word(graph, at + sizeof from);
        if (!from) {
            list = (int32_t)to;
        } else if (elf_symbol(&module->elf, from).st_shndx == module->text) {
            from = module_symbol(module, from);
            to = list == -1 || list == -4 ? module_symbol(module, to) : 0;
            if (!to)
                return false;
        } else {
            continue;
        }
        buffer_add_word(kept, from);
        buffer_add_word(kept, to);
    }
    return true;
}

bool attributes_rewrite(struct module *module, const struct twin_code *twin, struct why *why)
{
    for (size_t i = 1; i < module->elf.header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(&module->elf, i);
        struct bytes list = elf_contents(&module->elf, section);
        if (module_keeps(module, i) && section.sh_type == SECTION_CALL_GRAPH &&
            !rewrite_call_graph(module, list, module_edit(module, i, false)))
            return REFUSE(why, "it calls a separately compiled function");
        if (!module_keeps(module, i) || section.sh_type != SECTION_ATTRIBUTES)
            continue;
        struct buffer *rewritten = module_edit(module, i, false);
        for (struct attribute attribute; elf_next_attribute(&list, &attribute);) {
            if (!rewrite_attribute(module, attribute, twin, rewritten))
                return REFUSE(why, DAMAGED);
        }
    }
    return true;
}
