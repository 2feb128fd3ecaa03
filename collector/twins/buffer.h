/* Bytes that grow. All zeros is an empty buffer. */
#ifndef ROOF_TWINS_BUFFER_H
#define ROOF_TWINS_BUFFER_H

#include "collector/code/elf.h"

struct buffer {
    uint8_t *data;
    size_t size, capacity;
    bool failed; /* memory ran out, and nothing has been added since */
};

/* Adds zeros if `data` is NULL. Returns the offset of what was added. */
size_t buffer_add(struct buffer *buffer, const void *data, size_t size);
/* With its final NUL. */
size_t buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_word(struct buffer *buffer, uint32_t word);
void buffer_align(struct buffer *buffer, size_t alignment);

/* Overwrites. False if that is out of bounds. */
bool buffer_write(struct buffer *buffer, uint64_t offset, const void *data, size_t size);

void buffer_free(struct buffer *buffer);

static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
    return (struct bytes){buffer->data, buffer->size};
}

#endif
