#include "collector/twins/buffer.h"

#include <stdlib.h>
#include <string.h>

/* More than any twin may take, so that a damaged cubin can't use up the program's memory. */
#define LARGEST ((size_t)32 << 20)

static bool make_room(struct buffer *buffer, size_t size)
{
    if (size <= buffer->capacity - buffer->size)
        return true;
    if (size > LARGEST - buffer->size)
        return false;
    size_t capacity = 64;
    while (capacity < buffer->size + size)
        capacity *= 2;
    uint8_t *data = realloc(buffer->data, capacity);
    if (data) {
        buffer->data = data;
        buffer->capacity = capacity;
    }
    return data != NULL;
}

size_t buffer_add(struct buffer *buffer, const void *data, size_t size)
{
    size_t offset = buffer->size;
    buffer->failed = buffer->failed || !make_room(buffer, size);
    if (buffer->failed || !size)
        return offset;
    if (data)
        memcpy(buffer->data + offset, data, size);
    else
        memset(buffer->data + offset, 0, size);
    buffer->size += size;
    return offset;
}

size_t buffer_add_text(struct buffer *buffer, const char *text)
{
    return buffer_add(buffer, text, strlen(text) + 1);
}

void buffer_add_word(struct buffer *buffer, uint32_t word)
{
    buffer_add(buffer, &word, sizeof word);
}

void buffer_align(struct buffer *buffer, size_t alignment)
{
    if (alignment && buffer->size % alignment)
        buffer_add(buffer, NULL, alignment - buffer->size % alignment);
}

bool buffer_write(struct buffer *buffer, uint64_t offset, const void *data, size_t size)
{
    bool fits = bytes_slice(buffer_bytes(buffer), offset, size).data != NULL;
    if (fits)
        memcpy(buffer->data + offset, data, size);
    return fits;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
