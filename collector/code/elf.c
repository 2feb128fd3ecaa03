#include "collector/code/elf.h"

#include <string.h>

enum {
    FORMAT_WITH_PAYLOAD = 4,
    ATTRIBUTE_HEAD_BYTES = 4,
    SYMBOL_IS_KERNEL = 0x10,
};

struct bytes bytes_slice(struct bytes whole, uint64_t offset, uint64_t size)
{
    if (offset > whole.size || size > whole.size - offset || !whole.data)
        return (struct bytes){0};
    return (struct bytes){whole.data + offset, size};
}

void bytes_read(struct bytes from, uint64_t offset, void *record, size_t size)
{
    struct bytes source = bytes_slice(from, offset, size);
    if (source.data)
        memcpy(record, source.data, size);
    else
        memset(record, 0, size);
}

uint32_t bytes_word(struct bytes from, uint64_t offset)
{
    uint32_t word;
    bytes_read(from, offset, &word, sizeof word);
    return word;
}

static const char *text_at(struct bytes table, size_t offset)
{
    bool ends = offset < table.size && memchr(table.data + offset, 0, table.size - offset);
    return ends ? (const char *)table.data + offset : "";
}

bool elf_open(struct elf *elf, const void *image, size_t size)
{
    *elf = (struct elf){.file = {image, size}};
    const Elf64_Ehdr *header = &elf->header;
    bytes_read(elf->file, 0, &elf->header, sizeof elf->header);
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_machine != EM_CUDA ||
        header->e_ident[EI_CLASS] != ELFCLASS64)
        return false;
    elf->capability =
        (int)(header->e_flags >> (header->e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff);
    elf->section_names = elf_contents(elf, elf_section(elf, header->e_shstrndx));
    for (size_t i = 0; i < header->e_shnum && !elf->symbols.size; i++) {
        Elf64_Shdr section = elf_section(elf, i);
        if (section.sh_type == SHT_SYMTAB) {
            elf->symbol_table = i;
            elf->symbols = elf_contents(elf, section);
            elf->symbol_names = elf_contents(elf, elf_section(elf, section.sh_link));
        }
    }
    elf->symbol_count = elf->symbols.size / sizeof(Elf64_Sym);
    return true;
}

Elf64_Shdr elf_section(const struct elf *elf, size_t index)
{
    Elf64_Shdr section = {0};
    if (index < elf->header.e_shnum)
        bytes_read(elf->file, elf->header.e_shoff + index * sizeof section, &section,
                   sizeof section);
    return section;
}

const char *elf_section_name(const struct elf *elf, Elf64_Shdr section)
{
    return text_at(elf->section_names, section.sh_name);
}

struct bytes elf_contents(const struct elf *elf, Elf64_Shdr section)
{
    return bytes_slice(elf->file, section.sh_offset, section.sh_size);
}

size_t elf_owner(const struct elf *elf, size_t section)
{
    Elf64_Shdr header = elf_section(elf, section);
    if (header.sh_flags & SHF_EXECINSTR)
        return section;
    return elf_section(elf, header.sh_info).sh_flags & SHF_EXECINSTR ? header.sh_info : 0;
}

bool elf_is_second_form(const struct elf *elf, Elf64_Shdr section)
{
    const char *name = elf_section_name(elf, section);
    return !strncmp(name, ".nv.merc", strlen(".nv.merc")) ||
           !strncmp(name, ".nv.capmerc", strlen(".nv.capmerc"));
}

Elf64_Sym elf_symbol(const struct elf *elf, size_t index)
{
    Elf64_Sym symbol;
    bytes_read(elf->symbols, index * sizeof symbol, &symbol, sizeof symbol);
    return symbol;
}

const char *elf_symbol_name(const struct elf *elf, Elf64_Sym symbol)
{
    return text_at(elf->symbol_names, symbol.st_name);
}

bool elf_is_kernel(Elf64_Sym symbol)
{
    return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_other & SYMBOL_IS_KERNEL &&
           symbol.st_shndx != SHN_UNDEF;
}

size_t elf_find_kernel(const struct elf *elf, const char *name)
{
    for (size_t i = 1; i < elf->symbol_count; i++) {
        Elf64_Sym symbol = elf_symbol(elf, i);
        if (elf_is_kernel(symbol) && strcmp(elf_symbol_name(elf, symbol), name) == 0)
            return i;
    }
    return 0;
}

bool elf_next_attribute(struct bytes *list, struct attribute *attribute)
{
    if (list->size < ATTRIBUTE_HEAD_BYTES)
        return false;
    const uint8_t *head = list->data;
    uint16_t value = (uint16_t)(head[2] | head[3] << 8);
    size_t size = head[0] == FORMAT_WITH_PAYLOAD ? value : 0;
    *attribute =
        (struct attribute){head[0], head[1], value, bytes_slice(*list, ATTRIBUTE_HEAD_BYTES, size)};
    if (!attribute->payload.data)
        return false;
    list->data += ATTRIBUTE_HEAD_BYTES + size;
    list->size -= ATTRIBUTE_HEAD_BYTES + size;
    return true;
}
