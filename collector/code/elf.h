/* Reads a cubin's ELF records. Whatever lies out of bounds reads as zeros, or as empty. */
#ifndef ROOF_COLLECTOR_ELF_H
#define ROOF_COLLECTOR_ELF_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bytes {
    const uint8_t *data;
    size_t size;
};

struct bytes bytes_slice(struct bytes whole, uint64_t offset, uint64_t size);
/* Copies a record out, since the image need not be aligned. */
void bytes_read(struct bytes from, uint64_t offset, void *record, size_t size);
uint32_t bytes_word(struct bytes from, uint64_t offset);

/* NVIDIA's own types of section. */
enum {
    SECTION_ATTRIBUTES = SHT_LOPROC,
    SECTION_CALL_GRAPH = SHT_LOPROC + 1,
};

struct elf {
    struct bytes file, section_names, symbols, symbol_names;
    Elf64_Ehdr header;
    size_t symbol_table; /* its section */
    size_t symbol_count;
    int capability; /* major * 10 + minor */
};

/* False if the image is no cubin. */
bool elf_open(struct elf *elf, const void *image, size_t size);

Elf64_Shdr elf_section(const struct elf *elf, size_t index);
const char *elf_section_name(const struct elf *elf, Elf64_Shdr section);
struct bytes elf_contents(const struct elf *elf, Elf64_Shdr section);
/* The section of code that this one is or belongs to, or 0. */
size_t elf_owner(const struct elf *elf, size_t section);
/* From Blackwell on, a cubin has all once more, in a form that a driver can compile anew. */
bool elf_is_second_form(const struct elf *elf, Elf64_Shdr section);

Elf64_Sym elf_symbol(const struct elf *elf, size_t index);
const char *elf_symbol_name(const struct elf *elf, Elf64_Sym symbol);
/* Whether it is a kernel whose code this cubin has. */
bool elf_is_kernel(Elf64_Sym symbol);
/* The index of its symbol, or 0. */
size_t elf_find_kernel(const struct elf *elf, const char *name);

/* The sections .nv.info and .nv.info.KERNEL are lists of these. */
struct attribute {
    uint8_t format, id;
    uint16_t value; /* or the size of the payload */
    struct bytes payload;
};

/* Takes the first off the list. A damaged one is left on it, and ends it. */
bool elf_next_attribute(struct bytes *list, struct attribute *attribute);

#endif
