/* Growing bytes, and their reader. */
#include "base/text/buffer.h"

#include <stdarg.h>
#include <stdio.h>

enum { FIRST_CAPACITY = 64, LONGEST_NUMBER = 10 };

static size_t grown_capacity(const Buffer *buffer, size_t extra) {
    size_t needed;
    if (__builtin_add_overflow(buffer->size + 1, extra, &needed)) {
        return SIZE_MAX;
    }
    return MAX(needed, MAX(buffer->capacity * 2, FIRST_CAPACITY));
}

static void move_to(Buffer *buffer, char *data, size_t capacity) {
    if (buffer->size) {
        memcpy(data, buffer->data, buffer->size);
    }
    buffer->data = data;
    buffer->capacity = capacity;
}

bool buffer_try_growing(Buffer *buffer, size_t extra, Error *err) {
    size_t capacity = grown_capacity(buffer, extra);
    char *data = arena_try(buffer->arena, capacity, 1, err);
    if (data) {
        move_to(buffer, data, capacity);
    }
    return data != NULL;
}

void buffer_grow(Buffer *buffer, size_t extra) {
    size_t capacity = grown_capacity(buffer, extra);
    move_to(buffer, arena_allocate(buffer->arena, capacity), capacity);
}

void buffer_append_text(Buffer *buffer, const char *text) { buffer_append(buffer, str_from(text)); }

void buffer_format(Buffer *buffer, const char *format, ...) {
    char short_text[128];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(short_text, sizeof(short_text), format, arguments);
    va_end(arguments);
    size_t size = (size_t)MAX(length, 0);
    if (size < sizeof(short_text)) {
        buffer_append_bytes(buffer, short_text, size);
        return;
    }
    va_start(arguments, format);
    vsnprintf(buffer_extend(buffer, size + 1), size + 1, format, arguments);
    va_end(arguments);
    buffer->size--;
}

Str buffer_str(Buffer *buffer) {
    if (buffer->size == buffer->capacity) {
        buffer_grow(buffer, 0);
    }
    buffer->data[buffer->size] = '\0';
    return (Str){.data = buffer->data, .size = buffer->size};
}

void buffer_put_number(Buffer *buffer, uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
        buffer_append_char(buffer, (char)(value | 0x80));
    }
    buffer_append_char(buffer, (char)value);
}

void buffer_put_str(Buffer *buffer, Str text) {
    buffer_put_number(buffer, text.data ? text.size + 1 : 0);
    buffer_append(buffer, text);
}

const void *bytes_get_raw(ByteReader *reader, size_t size) {
    if (reader->failed || size > (size_t)(reader->end - reader->next)) {
        reader->failed = true;
        return NULL;
    }
    reader->next += size;
    return reader->next - size;
}

uint64_t bytes_get_number(ByteReader *reader) {
    uint64_t value = 0;
    for (size_t at = 0; at < LONGEST_NUMBER; at++) {
        const uint8_t *byte = bytes_get_raw(reader, 1);
        if (!byte) {
            break;
        }
        value |= (uint64_t)(*byte & 0x7f) << (at * 7);
        if (*byte < 0x80) {
            return value;
        }
    }
    reader->failed = true;
    return 0;
}

size_t bytes_get_count(ByteReader *reader) {
    uint64_t count = bytes_get_number(reader);
    if (count > (uint64_t)(reader->end - reader->next)) {
        reader->failed = true;
        return 0;
    }
    return count;
}

Str bytes_get_str(ByteReader *reader, Arena *arena) {
    uint64_t tagged_size = bytes_get_number(reader);
    const char *data = tagged_size ? bytes_get_raw(reader, tagged_size - 1) : NULL;
    return data ? arena_str(arena, (Str){.data = data, .size = tagged_size - 1}) : (Str){0};
}
