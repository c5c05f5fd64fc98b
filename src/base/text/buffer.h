/* buffer.h: text or bytes that grow in an arena, and a reader for the bytes.
 *
 * Appending uses arena_allocate. Call buffer_reserve first where the input chooses the size. */
#pragma once

#include "base/memory/arena.h"

/* Start with `Buffer buffer = {.arena = arena};`. Setting `size` to 0 reuses the room. */
typedef struct Buffer {
    Arena *arena;
    char *data;
    size_t size;
    size_t capacity;
} Buffer;

/* The rare halves of the inline functions below: they move the contents to room for `extra` more bytes. */
MUST_USE bool buffer_try_growing(Buffer *buffer, size_t extra, Error *err);
void buffer_grow(Buffer *buffer, size_t extra);

/* A byte is always left spare, so a buffer that has no room yet gets some even for nothing. */
static ALWAYS_INLINE bool buffer_has_room(const Buffer *buffer, size_t extra) {
    return extra < buffer->capacity - buffer->size;
}

/* Makes room for `extra` more bytes, or fails when the budget is spent. */
static inline MUST_USE bool buffer_reserve(Buffer *buffer, size_t extra, Error *err) {
    return LIKELY(buffer_has_room(buffer, extra)) || buffer_try_growing(buffer, extra, err);
}

/* Adds `size` uninitialised bytes and returns them. */
static inline char *buffer_extend(Buffer *buffer, size_t size) {
    if (UNLIKELY(!buffer_has_room(buffer, size))) {
        buffer_grow(buffer, size);
    }
    char *room = buffer->data + buffer->size;
    buffer->size += size;
    return room;
}

static inline void buffer_append_bytes(Buffer *buffer, const void *data, size_t size) {
    if (size) {
        memcpy(buffer_extend(buffer, size), data, size);
    }
}
static inline void buffer_append(Buffer *buffer, Str text) { buffer_append_bytes(buffer, text.data, text.size); }
static inline void buffer_append_char(Buffer *buffer, char character) { *buffer_extend(buffer, 1) = character; }
void buffer_append_text(Buffer *buffer, const char *text);
PRINTF_LIKE(2) void buffer_format(Buffer *buffer, const char *format, ...);

/* The contents, followed by a NUL. Valid until the buffer is next changed. */
Str buffer_str(Buffer *buffer);

/* The pointer-free form of stages, plans and blocks: varints and counted strings. It is never stored. */
void buffer_put_number(Buffer *buffer, uint64_t value);
/* Keeps the difference between absent and empty. */
void buffer_put_str(Buffer *buffer, Str text);

/* Reading past the end yields zeroes and sets `failed`, which the caller checks once at the end. */
typedef struct ByteReader {
    const char *next;
    const char *end;
    bool failed;
} ByteReader;

static inline ByteReader bytes_reader(Str bytes) {
    return (ByteReader){.next = bytes.data, .end = bytes.data + bytes.size, .failed = false};
}
uint64_t bytes_get_number(ByteReader *reader);
/* A number of items that each take at least a byte; fails if that many cannot follow. */
size_t bytes_get_count(ByteReader *reader);
/* A NUL-terminated copy in `arena`. */
Str bytes_get_str(ByteReader *reader, Arena *arena);
/* Borrows the next `size` bytes, or returns NULL. */
const void *bytes_get_raw(ByteReader *reader, size_t size);
