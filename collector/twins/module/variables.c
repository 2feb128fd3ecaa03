#include "collector/twins/module/variables.h"

#include <string.h>

/* Types of relocation. */
enum {
    ADDRESS = 2,
    GENERIC_ADDRESS = 4,
    LOWER_HALF = 56, /* as an instruction's number */
    UPPER_HALF = 57,
};

static size_t record_size(Elf64_Shdr section)
{
    return section.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
}

static bool next_relocation(const struct elf *elf, Elf64_Shdr section, size_t *at,
                            Elf64_Rela *relocation)
{
    *relocation = (Elf64_Rela){0};
    bytes_read(elf_contents(elf, section), *at, relocation, record_size(section));
    *at += record_size(section);
    return *at <= elf_contents(elf, section).size;
}

static bool is_in(const struct elf *elf, Elf64_Sym symbol, const char *prefix)
{
    const char *section = elf_section_name(elf, elf_section(elf, symbol.st_shndx));
    return strncmp(section, prefix, strlen(prefix)) == 0;
}

/* The compiler's own strings and tables never change, so a copy will do. */
static bool is_literal(const char *name)
{
    return !strncmp(name, "$str", strlen("$str")) ||
           !strncmp(name, "__unnamed_", strlen("__unnamed_")) ||
           !strncmp(name, "__cudart_", strlen("__cudart_"));
}

/* Files that were linked can each have had a static variable of one name. */
static bool has_namesake(const struct elf *elf, size_t index)
{
    const char *name = elf_symbol_name(elf, elf_symbol(elf, index));
    for (size_t i = 1; i < elf->symbol_count; i++) {
        Elf64_Sym other = elf_symbol(elf, i);
        if (i != index && ELF64_ST_TYPE(other.st_info) == STT_OBJECT &&
            strcmp(elf_symbol_name(elf, other), name) == 0)
            return true;
    }
    return false;
}

/* The address is 0 for a literal that can't be found. */
static bool find(const struct elf *elf, size_t index, struct variables variables, uint64_t *address,
                 struct why *why)
{
    Elf64_Sym symbol = elf_symbol(elf, index);
    const char *name = elf_symbol_name(elf, symbol);
    bool can_ask = ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && !has_namesake(elf, index);
    *address = can_ask ? variables.find(variables.original, name, symbol.st_size) : 0;
    return *address || is_literal(name) || REFUSE(why, "its variable %.60s can't be found", name);
}

static bool write_address(struct buffer *target, Elf64_Shdr section, Elf64_Rela relocation,
                          uint64_t address, uint64_t size)
{
    unsigned type = ELF64_R_TYPE(relocation.r_info);
    bool is_whole = type == ADDRESS || type == GENERIC_ADDRESS;
    size_t width = is_whole ? sizeof(uint64_t) : sizeof(uint32_t);
    uint64_t offset = relocation.r_offset + (is_whole ? 0 : NUMBER.first / 8);
    uint64_t addend = (uint64_t)relocation.r_addend;
    if (section.sh_type == SHT_REL) { /* it is in the place itself */
        bytes_read(buffer_bytes(target), offset, &addend, width);
        if (addend > (is_whole ? size : 0))
            return false;
    }
    uint64_t value = (address + addend) >> (type == UPPER_HALF ? 32 : 0);
    return (is_whole || type == LOWER_HALF || type == UPPER_HALF) &&
           buffer_write(target, offset, &value, width);
}

static Elf64_Rela moved(const struct module *module, const struct twin_code *twin,
                        Elf64_Shdr section, Elf64_Rela relocation)
{
    if (section.sh_info == module->text && relocation.r_offset <= UINT32_MAX)
        relocation.r_offset = twin_code_place(twin, (uint32_t)relocation.r_offset);
    return relocation;
}

static bool bind_all(struct module *module, const struct twin_code *twin, Elf64_Shdr section,
                     struct variables variables, struct why *why)
{
    const struct elf *elf = &module->elf;
    Elf64_Rela relocation;
    for (size_t at = 0; next_relocation(elf, section, &at, &relocation);) {
        size_t index = ELF64_R_SYM(relocation.r_info);
        Elf64_Sym symbol = elf_symbol(elf, index);
        uint64_t address;
        if (index >= elf->symbol_count || !is_in(elf, symbol, ".nv.global"))
            continue;
        if (!find(elf, index, variables, &address, why))
            return false;
        if (!address) {
            module->is_bound[index] = false;
            module->parts[symbol.st_shndx].is_kept = true;
        } else if (!write_address(module_edit(module, section.sh_info, true), section,
                                  moved(module, twin, section, relocation), address,
                                  symbol.st_size)) {
            return REFUSE(why, "it has an unknown relocation, %u",
                          (unsigned)ELF64_R_TYPE(relocation.r_info));
        }
    }
    return true;
}

bool variables_bind(struct module *module, const struct twin_code *twin, struct variables variables,
                    struct why *why)
{
    const struct elf *elf = &module->elf;
    for (size_t i = 1; i < elf->symbol_count; i++) {
        Elf64_Sym symbol = elf_symbol(elf, i);
        module->is_bound[i] =
            is_in(elf, symbol, ".nv.global") && ELF64_ST_TYPE(symbol.st_info) != STT_SECTION;
    }
    for (size_t i = 1; i < elf->header.e_shnum; i++) {
        if (!twin->reads_addresses &&
            strcmp(elf_section_name(elf, elf_section(elf, i)), ".nv.constant4") == 0)
            module->parts[i].is_kept = false;
    }
    /* All are chosen before any is bound, since a section that is kept for a literal needs none. */
    for (size_t i = 1; i < elf->header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(elf, i);
        if (!is_relocations(section) || !module_keeps(module, section.sh_info))
            continue;
        if (is_relocations(elf_section(elf, section.sh_info)))
            return REFUSE(why, DAMAGED);
        module->parts[i].is_kept = true;
    }
    for (size_t i = 1; i < elf->header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(elf, i);
        if (module_keeps(module, i) && is_relocations(section) &&
            !bind_all(module, twin, section, variables, why))
            return false;
    }
    return true;
}

/* The driver knows its own functions and constants. Textures are bound to one module. */
static bool can_stay_undefined(const struct elf *elf, Elf64_Sym symbol)
{
    unsigned type = ELF64_ST_TYPE(symbol.st_info);
    return type == STT_FUNC || type == STT_NOTYPE ||
           strncmp(elf_symbol_name(elf, symbol), ".nv.", strlen(".nv.")) == 0;
}

bool variables_relocate(struct module *module, const struct twin_code *twin, struct why *why)
{
    const struct elf *elf = &module->elf;
    for (size_t i = 1; i < elf->header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(elf, i);
        if (!module_keeps(module, i) || !is_relocations(section))
            continue;
        struct buffer *left = module_edit(module, i, false);
        Elf64_Rela relocation;
        for (size_t at = 0; next_relocation(elf, section, &at, &relocation);) {
            size_t index = ELF64_R_SYM(relocation.r_info);
            if (index < elf->symbol_count && module->is_bound[index])
                continue;
            Elf64_Sym symbol = elf_symbol(elf, index);
            uint32_t number = module_symbol(module, index);
            if ((index && !number) ||
                (symbol.st_shndx == SHN_UNDEF && !can_stay_undefined(elf, symbol)))
                return REFUSE(why, "it needs %.60s, which can't be shared",
                              elf_symbol_name(elf, symbol));
            relocation = moved(module, twin, section, relocation);
            relocation.r_info = ELF64_R_INFO(number, ELF64_R_TYPE(relocation.r_info));
            buffer_add(left, &relocation, record_size(section));
        }
    }
    return true;
}

bool variables_list_constants(const struct module *module, struct variables variables,
                              struct constants *constants, struct why *why)
{
    const struct elf *elf = &module->elf;
    for (size_t i = 1; i < elf->symbol_count; i++) {
        Elf64_Sym symbol = elf_symbol(elf, i);
        struct constant constant = {.size = symbol.st_size};
        if (!symbol.st_size || ELF64_ST_TYPE(symbol.st_info) == STT_SECTION ||
            !is_in(elf, symbol, ".nv.constant3"))
            continue;
        if (!find(elf, i, variables, &constant.from, why))
            return false;
        if (constant.from) {
            constant.name =
                (uint32_t)buffer_add_text(&constants->names, elf_symbol_name(elf, symbol));
            buffer_add(&constants->list, &constant, sizeof constant);
        }
    }
    return !(constants->list.failed || constants->names.failed) || REFUSE(why, NO_MEMORY);
}
