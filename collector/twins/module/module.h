/*
 * A twin's cubin while it is being made. It holds one kernel, and of the original's other sections
 * and symbols only those that this kernel needs, under new numbers.
 */
#ifndef ROOF_TWINS_MODULE_H
#define ROOF_TWINS_MODULE_H

#include "collector/twins/buffer.h"
#include "collector/twins/reason.h"

struct part {
    uint32_t number; /* in the twin; 0 if it is left out */
    bool is_kept;
    bool is_rewritten; /* its contents are those here, not the original's */
    struct buffer contents;
};

struct module {
    struct elf elf;
    size_t kernel, text;      /* its symbol, and the section with its code */
    struct part *parts;       /* by the original's numbers */
    uint32_t *symbol_numbers; /* the same; 0 if it is left out */
    bool *is_bound;           /* for each symbol, whether the original's variable stands for it */
    struct buffer symbols;    /* the original's numbers of those that are kept, in 32 bits */
};

/* Chooses the sections. Call module_close() whatever it returns. */
bool module_open(struct module *module, struct bytes cubin, const char *symbol, struct why *why);
void module_close(struct module *module);

bool module_keeps(const struct module *module, size_t section);
/* The section's own contents from now on: at first a copy of the original's, or else empty. */
struct buffer *module_edit(struct module *module, size_t section, bool is_copy);

/* Call once the choice of sections is final. */
void module_number(struct module *module);
/* A symbol's number in the twin, or 0. An undefined one is kept once it is asked for. */
uint32_t module_symbol(struct module *module, size_t symbol);

/* Returns the offset of the code in the cubin, which may have failed. */
size_t module_write(struct module *module, unsigned registers, struct buffer *cubin);

static inline bool is_relocations(Elf64_Shdr section)
{
    return section.sh_type == SHT_REL || section.sh_type == SHT_RELA;
}

#endif
