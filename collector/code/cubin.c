#include "collector/code/cubin.h"

#include <elf.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/map.h"
#include "collector/code/traits.h"

/* A section .nv.info.NAME is a list of attributes: format, id, a 16-bit value, maybe a payload. */
enum {
    FORMAT_WITH_PAYLOAD = 4,
    ATTRIBUTE_EXTERNS = 0x0f,
    ATTRIBUTE_PARAMETER = 0x17,
    ATTRIBUTE_LARGE_PARAMETER = 0x45,
    SYMBOL_IS_KERNEL = 0x10,
    KNOWN_KERNELS_LIMIT = 1 << 17,
};

struct bytes {
    const uint8_t *data;
    size_t size;
};

struct cubin {
    struct bytes file, section_names, symbols, symbol_names;
    Elf64_Ehdr header;
    int capability;
    /* Of the functions that its kernels may call. */
    unsigned helper_traits;
    struct widths helper_widths;
    uint64_t helper_hash;
    bool *launching; /* for each section; NULL if the cubin launches nothing */
};

struct entry {
    struct kernel_code code;
    uint64_t fingerprint;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map entries;

static struct bytes slice(struct bytes whole, uint64_t offset, uint64_t size)
{
    if (offset > whole.size || size > whole.size - offset || !whole.data)
        return (struct bytes){0};
    return (struct bytes){whole.data + offset, size};
}

/* Copies a record out, since the image need not be aligned. Out of bounds it reads as zeros. */
static void read_at(struct bytes from, uint64_t offset, void *record, size_t size)
{
    struct bytes source = slice(from, offset, size);
    if (source.data)
        memcpy(record, source.data, size);
    else
        memset(record, 0, size);
}

static const char *text_at(struct bytes table, size_t offset)
{
    bool ends = offset < table.size && memchr(table.data + offset, 0, table.size - offset);
    return ends ? (const char *)table.data + offset : "";
}

static Elf64_Shdr section_at(const struct cubin *cubin, size_t index)
{
    Elf64_Shdr section;
    read_at(cubin->file, cubin->header.e_shoff + index * sizeof section, &section, sizeof section);
    return section;
}

static struct bytes contents(const struct cubin *cubin, Elf64_Shdr section)
{
    return slice(cubin->file, section.sh_offset, section.sh_size);
}

static Elf64_Sym symbol_at(const struct cubin *cubin, size_t index)
{
    Elf64_Sym symbol;
    read_at(cubin->symbols, index * sizeof symbol, &symbol, sizeof symbol);
    return symbol;
}

static const char *symbol_name(const struct cubin *cubin, size_t index)
{
    return text_at(cubin->symbol_names, symbol_at(cubin, index).st_name);
}

static bool names_a_launch(const void *text, size_t size)
{
    return memmem(text, size, "LaunchDevice", strlen("LaunchDevice")) ||
           memmem(text, size, "GraphLaunch", strlen("GraphLaunch"));
}

/* A failed assertion ends the kernel for good, so that one call is no obstacle to a replay. */
static void read_calls(const struct cubin *cubin, struct bytes externs, struct kernel_code *code)
{
    for (size_t at = 0; at < externs.size; at += sizeof(uint32_t)) {
        uint32_t index;
        read_at(externs, at, &index, sizeof index);
        const char *name = symbol_name(cubin, index);
        code->traits |= strcmp(name, "__assertfail") != 0 ? TRAIT_CALLS_OUT : 0;
        code->launches |= names_a_launch(name, strlen(name));
    }
}

static bool calls_a_launcher(const struct cubin *cubin, Elf64_Shdr relocations)
{
    size_t step = relocations.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    struct bytes table = contents(cubin, relocations);
    for (size_t at = 0; at < table.size; at += step) {
        Elf64_Rel relocation;
        read_at(table, at, &relocation, sizeof relocation);
        const char *name = symbol_name(cubin, ELF64_R_SYM(relocation.r_info));
        size_t section = symbol_at(cubin, ELF64_R_SYM(relocation.r_info)).st_shndx;
        if (names_a_launch(name, strlen(name)) ||
            (section < cubin->header.e_shnum && cubin->launching[section]))
            return true;
    }
    return false;
}

/* In linked code a launch is a call like any other, and may come from a function that is called. */
static void find_launchers(struct cubin *cubin)
{
    size_t count = cubin->header.e_shnum;
    if (cubin->symbol_names.size &&
        names_a_launch(cubin->symbol_names.data, cubin->symbol_names.size))
        cubin->launching = calloc(count + 1, sizeof *cubin->launching);
    for (bool grew = cubin->launching; grew;) {
        grew = false;
        for (size_t i = 0; i < count; i++) {
            Elf64_Shdr section = section_at(cubin, i);
            if ((section.sh_type == SHT_RELA || section.sh_type == SHT_REL) &&
                section.sh_info < count && !cubin->launching[section.sh_info] &&
                calls_a_launcher(cubin, section))
                grew = cubin->launching[section.sh_info] = true;
        }
    }
}

/* Two hashes side by side take half the time of one. */
static uint64_t hash_code(uint64_t hash, struct bytes text)
{
    uint64_t halves[2], other = text.size;
    for (size_t at = 0; at + sizeof halves <= text.size; at += sizeof halves) {
        memcpy(halves, text.data + at, sizeof halves);
        hash = hash_add(hash, halves[0]);
        other = hash_add(other, halves[1]);
    }
    return hash_add(hash, other);
}

static void read_attributes(const struct cubin *cubin, struct bytes info, struct kernel_code *code,
                            struct parameter *parameters)
{
    for (size_t at = 0; at + 4 <= info.size;) {
        const uint8_t *head = info.data + at;
        size_t size = head[0] == FORMAT_WITH_PAYLOAD ? (size_t)(head[2] | head[3] << 8) : 0;
        struct bytes payload = slice(info, at + 4, size);
        at += 4 + size;
        if (head[1] == ATTRIBUTE_EXTERNS)
            read_calls(cubin, payload, code);
        if (head[1] != ATTRIBUTE_PARAMETER && head[1] != ATTRIBUTE_LARGE_PARAMETER)
            continue;
        struct {
            uint32_t unused;
            uint16_t ordinal, offset;
            uint32_t size;
        } record;
        read_at(payload, 0, &record, sizeof record);
        if (record.ordinal >= MAX_PARAMETERS)
            continue;
        for (; code->parameter_count <= record.ordinal; code->parameter_count++)
            parameters[code->parameter_count] = (struct parameter){0};
        parameters[record.ordinal] = (struct parameter){
            record.offset,
            (uint16_t)(head[1] == ATTRIBUTE_PARAMETER ? record.size >> 18 : record.size)};
    }
}

/* The traits that raise a roof hold only if they hold for both. */
static unsigned traits_of_either(unsigned one, unsigned other)
{
    return (one | other) & ~((one ^ other) & (TRAIT_TENSOR_SPARSE | TRAIT_TENSOR_FAST_SUMS));
}

static void remember(const char *symbol, struct kernel_code code, uint64_t fingerprint)
{
    uint64_t key = hash_text(0, symbol);
    struct entry *known = map_get(&entries, key);
    size_t parameter_bytes = code.parameter_count * sizeof *code.parameters;
    if (known) {
        struct kernel_code *all = &known->code;
        if (all->parameters && (all->parameter_count != code.parameter_count ||
                                memcmp(all->parameters, code.parameters, parameter_bytes) != 0))
            *all = (struct kernel_code){all->traits, all->versions, all->launches,
                                        .widths = all->widths};
        all->versions += all->versions > 1 || !all->parameters || known->fingerprint != fingerprint;
        all->traits = traits_of_either(all->traits, code.traits);
        all->widths = widths_of_either(all->widths, code.widths);
        all->launches |= code.launches;
        return;
    }
    struct entry *entry =
        entries.count < KNOWN_KERNELS_LIMIT ? malloc(sizeof *entry + parameter_bytes) : NULL;
    if (!entry)
        return;
    code.parameters = memcpy(entry + 1, code.parameters, parameter_bytes);
    *entry = (struct entry){code, fingerprint};
    if (!map_put(&entries, key, entry))
        free(entry);
}

static void read_kernel(const struct cubin *cubin, const char *symbol, Elf64_Shdr info)
{
    struct bytes text = contents(cubin, section_at(cubin, info.sh_info));
    if (!text.size)
        return;
    struct parameter parameters[MAX_PARAMETERS];
    struct kernel_code code = {
        .traits = cubin->helper_traits | traits_of_sass(text.data, text.size, cubin->capability),
        .versions = 1,
        .launches = cubin->launching && info.sh_info < cubin->header.e_shnum &&
                    cubin->launching[info.sh_info],
        .parameters = parameters,
        .widths = widths_of_either(cubin->helper_widths,
                                   widths_of_sass(text.data, text.size, cubin->capability)),
    };
    read_attributes(cubin, contents(cubin, info), &code, parameters);
    uint64_t fingerprint = hash_code(cubin->helper_hash + code.traits, text);
    pthread_mutex_lock(&lock);
    remember(symbol, code, fingerprint);
    pthread_mutex_unlock(&lock);
}

/* Functions that were not inlined sit inside their caller's section, unless compiled separately. */
static void read_helpers(struct cubin *cubin)
{
    unsigned traits = 0;
    for (size_t i = 0; i < cubin->symbols.size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol = symbol_at(cubin, i);
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_other & SYMBOL_IS_KERNEL ||
            symbol.st_value != 0 || symbol.st_shndx == SHN_UNDEF)
            continue;
        struct bytes text = contents(cubin, section_at(cubin, symbol.st_shndx));
        traits |= traits_of_sass(text.data, text.size, cubin->capability);
        cubin->helper_widths = widths_of_either(
            cubin->helper_widths, widths_of_sass(text.data, text.size, cubin->capability));
        cubin->helper_hash = hash_code(cubin->helper_hash, text);
    }
    cubin->helper_traits = traits | (traits & TRAIT_TENSOR ? TRAIT_TENSOR_MIXED : 0);
}

void cubin_read(const void *image, size_t size)
{
    struct cubin cubin = {.file = {image, size}};
    const Elf64_Ehdr *header = &cubin.header;
    read_at(cubin.file, 0, &cubin.header, sizeof cubin.header);
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_machine != EM_CUDA ||
        header->e_ident[EI_CLASS] != ELFCLASS64)
        return;
    cubin.capability =
        (int)(header->e_flags >> (header->e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff);
    cubin.section_names = contents(&cubin, section_at(&cubin, header->e_shstrndx));
    for (size_t i = 0; i < header->e_shnum && !cubin.symbols.size; i++) {
        Elf64_Shdr section = section_at(&cubin, i);
        if (section.sh_type == SHT_SYMTAB) {
            cubin.symbols = contents(&cubin, section);
            cubin.symbol_names = contents(&cubin, section_at(&cubin, section.sh_link));
        }
    }
    read_helpers(&cubin);
    find_launchers(&cubin);

    static const char prefix[] = ".nv.info.";
    for (size_t i = 0; i < header->e_shnum; i++) {
        Elf64_Shdr section = section_at(&cubin, i);
        const char *name = text_at(cubin.section_names, section.sh_name);
        if (strncmp(name, prefix, sizeof prefix - 1) == 0)
            read_kernel(&cubin, name + sizeof prefix - 1, section);
    }
    free(cubin.launching);
}

struct kernel_code cubin_find(const char *symbol)
{
    pthread_mutex_lock(&lock);
    const struct entry *entry = map_get(&entries, hash_text(0, symbol));
    struct kernel_code code = entry
                                  ? entry->code
                                  : (struct kernel_code){.traits = TRAITS_UNKNOWN,
                                                         .widths = {WIDTH_UNKNOWN, WIDTH_UNKNOWN}};
    pthread_mutex_unlock(&lock);
    return code;
}
