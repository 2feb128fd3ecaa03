/*
 * The packed form repeats: a count of plain bytes, those bytes, the length of a stretch that
 * occurred before, and how far back it starts, or 0 for as far as the last. Numbers take 7 bits a
 * byte, the lowest first.
 */
#include "collector/twins/loader/pack.h"

#include <stdlib.h>
#include <string.h>

enum {
    WORD = sizeof(uint64_t),
    TABLE_BITS = 18,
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

static void put_stretch(struct buffer *packed, const uint8_t *plain, size_t count, size_t length,
                        size_t distance)
{
    put_number(packed, count);
    buffer_add(packed, plain, count);
    put_number(packed, length);
    put_number(packed, distance);
}

void pack(struct bytes plain, struct buffer *packed)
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
        put_stretch(packed, data + done, at - done, end - at, back == distance ? 0 : back);
        distance = back;
        done = at = end;
    }
    put_stretch(packed, data + done, plain.size - done, 0, 0);
    free(table);
}

void unpack(struct bytes packed, uint8_t *plain)
{
    size_t distance = 0;
    for (const uint8_t *next = packed.data; next < packed.data + packed.size;) {
        size_t count = take_number(&next);
        plain = mempcpy(plain, next, count);
        next += count;
        size_t length = take_number(&next), back = take_number(&next);
        distance = back ? back : distance;
        /* A stretch can overlap its own copy. Each round doubles what can be copied at once. */
        for (const uint8_t *from = plain - distance; length;) {
            size_t step = length < (size_t)(plain - from) ? length : (size_t)(plain - from);
            plain = mempcpy(plain, from, step);
            length -= step;
        }
    }
}
