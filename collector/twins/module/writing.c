/* Lays out a twin's cubin as the original is laid out. */
#include "collector/twins/module/module.h"

#define MOST_ALIGNMENT 1024

/* A code section's sh_info has its function's symbol, and above it maybe the registers. */
enum {
    REGISTERS_SHIFT = 24,
    SYMBOL_MASK = (1 << REGISTERS_SHIFT) - 1,
};

static uint32_t section_number(const struct module *module, size_t section)
{
    return module_keeps(module, section) ? module->parts[section].number : 0;
}

/* Returns how many lie before the original's first global one. */
static uint32_t write_symbols(struct module *module)
{
    const struct elf *elf = &module->elf;
    Elf64_Shdr header = elf_section(elf, elf->symbol_table);
    struct buffer *table = module_edit(module, elf->symbol_table, false);
    struct buffer *names = &module->parts[header.sh_link].contents;
    uint32_t locals = 0;
    for (size_t at = 0; at < module->symbols.size; at += sizeof(uint32_t)) {
        uint32_t index = bytes_word(buffer_bytes(&module->symbols), at);
        Elf64_Sym symbol = elf_symbol(elf, index);
        const char *name = elf_symbol_name(elf, symbol);
        symbol.st_name = *name ? (uint32_t)buffer_add_text(names, name) : 0;
        symbol.st_shndx = (uint16_t)section_number(module, symbol.st_shndx);
        if (index == module->kernel)
            symbol.st_size = module->parts[module->text].contents.size;
        buffer_add(table, &symbol, sizeof symbol);
        locals += index < header.sh_info;
    }
    return locals;
}

static void write_tables(struct module *module, unsigned registers, struct buffer *headers)
{
    const struct elf *elf = &module->elf;
    for (size_t i = 1; i < elf->header.e_shnum; i++) {
        if (module->parts[i].is_kept && elf_section(elf, i).sh_type == SHT_STRTAB)
            buffer_add_text(module_edit(module, i, false), "");
    }
    uint32_t locals = write_symbols(module);

    buffer_add(headers, NULL, sizeof(Elf64_Shdr));
    for (size_t i = 1; i < elf->header.e_shnum; i++) {
        if (!module->parts[i].is_kept)
            continue;
        Elf64_Shdr section = elf_section(elf, i);
        section.sh_name = (uint32_t)buffer_add_text(&module->parts[elf->header.e_shstrndx].contents,
                                                    elf_section_name(elf, section));
        /* Some of cuBLASLt's cubins were stripped of sections, and their links left as they were.
         */
        bool links_symbols =
            section.sh_link && i != elf->symbol_table && section.sh_type != SHT_NOTE;
        section.sh_link =
            section_number(module, links_symbols ? elf->symbol_table : section.sh_link);
        if (i == module->text)
            section.sh_info = module->symbol_numbers[module->kernel] |
                              (section.sh_info > SYMBOL_MASK ? registers << REGISTERS_SHIFT : 0);
        else
            section.sh_info =
                i == elf->symbol_table ? locals : section_number(module, section.sh_info);
        buffer_add(headers, &section, sizeof section);
    }
}

static Elf64_Shdr *header_of(const struct module *module, struct buffer *headers, size_t section)
{
    return (Elf64_Shdr *)headers->data + module->parts[section].number;
}

static void write_sections(const struct module *module, struct buffer *headers,
                           struct buffer *cubin)
{
    for (size_t i = 1; i < module->elf.header.e_shnum; i++) {
        const struct part *part = &module->parts[i];
        if (!part->is_kept)
            continue;
        Elf64_Shdr *section = header_of(module, headers, i);
        struct bytes contents = part->is_rewritten ? buffer_bytes(&part->contents)
                                                   : elf_contents(&module->elf, *section);
        buffer_align(cubin, section->sh_addralign < MOST_ALIGNMENT ? section->sh_addralign
                                                                   : MOST_ALIGNMENT);
        section->sh_offset = cubin->size;
        if (section->sh_type != SHT_NOBITS) {
            section->sh_size = contents.size;
            buffer_add(cubin, contents.data, contents.size);
        }
        cubin->failed |= part->contents.failed;
    }
}

/* Makes it span what is left of its sections. False if nothing is. */
static bool fit_segment(const struct module *module, struct buffer *headers, Elf64_Phdr *segment)
{
    Elf64_Phdr old = *segment;
    bool is_empty = true;
    uint64_t unfilled = 0;
    for (size_t i = 1; i < module->elf.header.e_shnum; i++) {
        Elf64_Shdr before = elf_section(&module->elf, i);
        bool is_unfilled = before.sh_type == SHT_NOBITS;
        if (!module->parts[i].is_kept || !(before.sh_flags & SHF_ALLOC) ||
            !(is_unfilled ? old.p_flags & PF_W : before.sh_offset - old.p_offset < old.p_filesz))
            continue;
        const Elf64_Shdr *section = header_of(module, headers, i);
        if (is_empty) {
            segment->p_offset = section->sh_offset;
            segment->p_filesz = 0;
        }
        is_empty = false;
        if (is_unfilled)
            unfilled += section->sh_size;
        else
            segment->p_filesz = section->sh_offset + section->sh_size - segment->p_offset;
    }
    segment->p_memsz = segment->p_filesz + unfilled;
    return !is_empty;
}

/* Returns how many it wrote. Some segments are the table of segments itself. */
static uint16_t write_segments(const struct module *module, struct buffer *headers,
                               struct buffer *cubin)
{
    enum {
        MOST_SEGMENTS = 16,
    };
    const Elf64_Ehdr *original = &module->elf.header;
    Elf64_Phdr segments[MOST_SEGMENTS];
    bool is_table[MOST_SEGMENTS];
    uint16_t count = 0;
    cubin->failed |= original->e_phnum > MOST_SEGMENTS;
    for (size_t i = 0; i < original->e_phnum && !cubin->failed; i++) {
        bytes_read(module->elf.file, original->e_phoff + i * sizeof *segments, &segments[count],
                   sizeof *segments);
        is_table[count] = segments[count].p_offset == original->e_phoff;
        if (is_table[count] || fit_segment(module, headers, &segments[count]))
            count++;
    }
    for (size_t i = 0; i < count; i++) {
        if (is_table[i]) {
            segments[i].p_offset = cubin->size;
            segments[i].p_filesz = segments[i].p_memsz = count * sizeof *segments;
        }
    }
    buffer_add(cubin, segments, count * sizeof *segments);
    return count;
}

size_t module_write(struct module *module, unsigned registers, struct buffer *cubin)
{
    struct buffer headers = {0};
    write_tables(module, registers, &headers);
    cubin->failed = headers.failed || module->symbols.failed;
    size_t code = 0;
    if (!cubin->failed) {
        Elf64_Ehdr header = module->elf.header;
        buffer_add(cubin, NULL, sizeof header);
        write_sections(module, &headers, cubin);
        code = header_of(module, &headers, module->text)->sh_offset;

        buffer_align(cubin, sizeof(uint64_t));
        header.e_shoff = buffer_add(cubin, headers.data, headers.size);
        header.e_shnum = (uint16_t)(headers.size / sizeof(Elf64_Shdr));
        header.e_shstrndx = (uint16_t)section_number(module, header.e_shstrndx);
        header.e_phoff = header.e_phnum ? cubin->size : 0;
        header.e_phnum = write_segments(module, &headers, cubin);
        buffer_write(cubin, 0, &header, sizeof header);
    }
    buffer_free(&headers);
    return code;
}
