/*
 * Each piece is packed by itself, after its packed size in 32 bits. The packed form repeats: a
 * count of plain bytes, those bytes, the length of a match that occurred before, and how far back
 * it starts, or 0 for as far as the last. Numbers take 7 bits a byte, the lowest first.
 */
#include "collector/twins/loader/pack.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    WORD = sizeof(uint64_t),
    PIECE_BYTES = 1 << 20,
    TABLE_BITS = 16,
    MORE = 0x80,
};

static void put_number(struct buffer *packed, size_t number)
{
    uint8_t bytes[10];
    size_t count = 0;
    for (; number >= MORE; number /= MORE)
        bytes[count++] = (uint8_t)(number | MORE);
    bytes[count++] = (uint8_t)number;
    buffer_add(packed, bytes, count);
}

static size_t take_number(const uint8_t **packed)
{
    size_t number = 0;
    for (size_t scale = 1;; scale *= MORE) {
        uint8_t byte = *(*packed)++;
        number += byte % MORE * scale;
        if (byte < MORE)
            return number;
    }
}

static uint64_t word_at(const uint8_t *data)
{
    uint64_t word;
    memcpy(&word, data, sizeof word);
    return word;
}

static void put_match(struct buffer *packed, const uint8_t *plain, size_t count, size_t length,
                      size_t distance)
{
    put_number(packed, count);
    buffer_add(packed, plain, count);
    put_number(packed, length);
    put_number(packed, distance);
}

static void pack_piece(struct bytes plain, struct buffer *packed)
{
    /* Where a word with each hash was last seen. */
    uint32_t *table = calloc(1 << TABLE_BITS, sizeof *table);
    const uint8_t *data = plain.data;
    size_t done = 0, distance = 0;
    for (size_t at = 0; table && at + WORD <= plain.size;) {
        uint64_t word = word_at(data + at);
        uint32_t *seen = &table[word * 0x9e3779b97f4a7c15U >> (64 - TABLE_BITS)];
        /* After a few bytes that differ, two kernels often go on alike. */
        size_t back = distance && word_at(data + at - distance) == word ? distance : at - *seen;
        *seen = (uint32_t)at;
        if (!back || word_at(data + at - back) != word) {
            at++;
            continue;
        }
        size_t end = at + WORD;
        while (end + WORD <= plain.size && word_at(data + end) == word_at(data + end - back))
            end += WORD;
        while (end < plain.size && data[end] == data[end - back])
            end++;
        put_match(packed, data + done, at - done, end - at, back == distance ? 0 : back);
        distance = back;
        done = at = end;
    }
    put_match(packed, data + done, plain.size - done, 0, 0);
    free(table);
}

static void unpack_piece(struct bytes packed, uint8_t *plain)
{
    size_t distance = 0;
    for (const uint8_t *next = packed.data; next < packed.data + packed.size;) {
        size_t count = take_number(&next);
        plain = mempcpy(plain, next, count);
        next += count;
        size_t length = take_number(&next), back = take_number(&next);
        distance = back ? back : distance;
        /* A match can overlap its own copy. Each round doubles what can be copied at once. */
        for (const uint8_t *from = plain - distance; length;) {
            size_t step = length < (size_t)(plain - from) ? length : (size_t)(plain - from);
            plain = mempcpy(plain, from, step);
            length -= step;
        }
    }
}

void pack(struct bytes plain, struct buffer *packed)
{
    for (size_t at = 0; at < plain.size; at += PIECE_BYTES) {
        size_t head = buffer_add(packed, NULL, sizeof(uint32_t)), left = plain.size - at;
        pack_piece(bytes_slice(plain, at, left < PIECE_BYTES ? left : PIECE_BYTES), packed);
        uint32_t size = (uint32_t)(packed->size - head - sizeof size);
        buffer_write(packed, head, &size, sizeof size);
    }
}

struct unpacking {
    struct bytes packed;
    uint8_t *plain;
    bool *is_done; /* for each piece */
};

static void unpack_range(const struct unpacking *state, uint64_t offset, uint64_t size)
{
    size_t piece = 0;
    for (size_t head = 0; size && head < state->packed.size; piece++) {
        struct bytes packed =
            bytes_slice(state->packed, head + sizeof(uint32_t), bytes_word(state->packed, head));
        head += sizeof(uint32_t) + packed.size;
        if (!state->is_done[piece] && piece >= offset / PIECE_BYTES &&
            piece <= (offset + size - 1) / PIECE_BYTES) {
            unpack_piece(packed, state->plain + piece * PIECE_BYTES);
            state->is_done[piece] = true;
        }
    }
}

static void unpack_sections(const struct unpacking *state, const struct elf *elf,
                            const char *symbol)
{
    for (size_t i = 1; i < elf->header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(elf, i);
        if (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_STRTAB ||
            section.sh_type == SHT_NOTE)
            unpack_range(state, section.sh_offset, section.sh_size);
    }
    size_t text = elf_symbol(elf, elf_find_kernel(elf, symbol)).st_shndx;
    for (size_t i = 1; i < elf->header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(elf, i);
        if ((!elf_owner(elf, i) || elf_owner(elf, i) == text) && section.sh_type != SHT_NOBITS &&
            !elf_is_second_form(elf, section))
            unpack_range(state, section.sh_offset, section.sh_size);
    }
}

struct bytes unpack_for(struct bytes packed, size_t size, const char *symbol)
{
    struct unpacking state = {
        packed, mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
        calloc(size / PIECE_BYTES + 1, sizeof(bool))};
    struct bytes cubin = {state.plain, size};
    if (state.plain == MAP_FAILED || !state.is_done) {
        if (state.plain != MAP_FAILED)
            unpacked_free(cubin);
        free(state.is_done);
        return (struct bytes){0};
    }
    /* Each step tells where the next must look. */
    struct elf elf;
    unpack_range(&state, 0, sizeof elf.header);
    elf_open(&elf, cubin.data, size);
    unpack_range(&state, elf.header.e_shoff, elf.header.e_shnum * sizeof(Elf64_Shdr));
    unpack_range(&state, elf.header.e_phoff, elf.header.e_phnum * sizeof(Elf64_Phdr));
    elf_open(&elf, cubin.data, size);
    unpack_sections(&state, &elf, symbol);
    free(state.is_done);
    return cubin;
}

void unpacked_free(struct bytes cubin)
{
    munmap((void *)cubin.data, cubin.size);
}
