#include "collector/twins/module/module.h"

#include <stdlib.h>
#include <string.h>

/* The sections that belong to no kernel, by how their names start. */
static const struct {
    const char *prefix;
    bool is_kept;
} shared_sections[] = {
    {".nv.info", true},
    {".nv.compat", true},
    {".nv.callgraph", true},
    {".nv.rel.action", true},
    {".nv.constant3", true}, /* __constant__ data */
    {".nv.constant4", true}, /* addresses */
    {".nv.shared.reserved", true},
    {".nv.global", false},    /* the twin uses the original's variables */
    {".nv.prototype", false}, /* for the linker */
    {".nv_debug", false},
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool choose_section(struct module *module, size_t index, struct why *why)
{
    const struct elf *elf = &module->elf;
    Elf64_Shdr section = elf_section(elf, index);
    const char *name = elf_section_name(elf, section);
    bool *is_kept = &module->parts[index].is_kept;

    if (elf_is_second_form(elf, section)) /* it has no stubs */
        return true;
    if (is_relocations(section)) /* it goes with its target */
        return true;
    if (index == elf->symbol_table || section.sh_type == SHT_STRTAB ||
        section.sh_type == SHT_NOTE) {
        *is_kept = true;
        return true;
    }
    if (elf_owner(elf, index)) {
        *is_kept = elf_owner(elf, index) == module->text;
        return true;
    }
    for (size_t i = 0; i < sizeof shared_sections / sizeof *shared_sections; i++) {
        if (starts_with(name, shared_sections[i].prefix)) {
            *is_kept = shared_sections[i].is_kept;
            return true;
        }
    }
    bool is_for_tools = section.sh_type == SHT_PROGBITS && !(section.sh_flags & SHF_ALLOC);
    return is_for_tools || REFUSE(why, "its cubin has an unknown section, %.60s", name);
}

bool module_open(struct module *module, struct bytes cubin, const char *symbol, struct why *why)
{
    *module = (struct module){0};
    const struct elf *elf = &module->elf;
    if (!elf_open(&module->elf, cubin.data, cubin.size))
        return REFUSE(why, DAMAGED);
    module->kernel = elf_find_kernel(elf, symbol);
    if (!module->kernel)
        return REFUSE(why, "its cubin has no kernel of that name");
    module->text = elf_symbol(elf, module->kernel).st_shndx;
    Elf64_Shdr text = elf_section(elf, module->text);
    if (!(text.sh_flags & SHF_EXECINSTR) || text.sh_type != SHT_PROGBITS ||
        elf_symbol(elf, module->kernel).st_value ||
        elf_section(elf, elf->header.e_shstrndx).sh_type != SHT_STRTAB ||
        elf_section(elf, elf_section(elf, elf->symbol_table).sh_link).sh_type != SHT_STRTAB)
        return REFUSE(why, DAMAGED);

    module->parts = calloc(elf->header.e_shnum, sizeof *module->parts);
    module->symbol_numbers = calloc(elf->symbol_count, sizeof *module->symbol_numbers);
    module->is_bound = calloc(elf->symbol_count, sizeof *module->is_bound);
    if (!module->parts || !module->symbol_numbers || !module->is_bound)
        return REFUSE(why, NO_MEMORY);
    for (size_t i = 1; i < elf->header.e_shnum; i++) {
        if (!choose_section(module, i, why))
            return false;
        Elf64_Shdr section = elf_section(elf, i);
        if (module->parts[i].is_kept && section.sh_type != SHT_NOBITS &&
            !elf_contents(elf, section).data)
            return REFUSE(why, DAMAGED);
    }
    return (module_keeps(module, module->text) && module_keeps(module, elf->symbol_table) &&
            module_keeps(module, elf->header.e_shstrndx) &&
            module_keeps(module, elf_section(elf, elf->symbol_table).sh_link)) ||
           REFUSE(why, DAMAGED);
}

void module_close(struct module *module)
{
    for (size_t i = 0; module->parts && i < module->elf.header.e_shnum; i++)
        buffer_free(&module->parts[i].contents);
    free(module->parts);
    free(module->symbol_numbers);
    free(module->is_bound);
    buffer_free(&module->symbols);
}

bool module_keeps(const struct module *module, size_t section)
{
    return section < module->elf.header.e_shnum && module->parts[section].is_kept;
}

struct buffer *module_edit(struct module *module, size_t section, bool is_copy)
{
    struct part *part = &module->parts[section];
    if (!is_copy) {
        buffer_free(&part->contents);
    } else if (!part->is_rewritten) {
        struct bytes original = elf_contents(&module->elf, elf_section(&module->elf, section));
        buffer_add(&part->contents, original.data, original.size);
    }
    part->is_rewritten = true;
    return &part->contents;
}

static uint32_t keep_symbol(struct module *module, size_t symbol)
{
    module->symbol_numbers[symbol] = (uint32_t)(module->symbols.size / sizeof(uint32_t));
    buffer_add_word(&module->symbols, (uint32_t)symbol);
    return module->symbol_numbers[symbol];
}

void module_number(struct module *module)
{
    const struct elf *elf = &module->elf;
    uint32_t next = 1;
    for (size_t i = 1; i < elf->header.e_shnum; i++)
        module->parts[i].number = module->parts[i].is_kept ? next++ : 0;

    for (size_t i = 0; i < elf->symbol_count; i++) {
        Elf64_Sym symbol = elf_symbol(elf, i);
        /* The driver looks for some by their names. */
        bool is_for_driver = ELF64_ST_BIND(symbol.st_info) != STB_GLOBAL ||
                             starts_with(elf_symbol_name(elf, symbol), ".nv.reservedSmem");
        if (i == 0 || (symbol.st_shndx == SHN_UNDEF
                           ? is_for_driver
                           : module_keeps(module, symbol.st_shndx) && !module->is_bound[i]))
            keep_symbol(module, i);
    }
}

uint32_t module_symbol(struct module *module, size_t symbol)
{
    if (symbol == 0 || symbol >= module->elf.symbol_count)
        return 0;
    if (!module->symbol_numbers[symbol] && elf_symbol(&module->elf, symbol).st_shndx == SHN_UNDEF)
        return keep_symbol(module, symbol);
    return module->symbol_numbers[symbol];
}
