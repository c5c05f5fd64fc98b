/* utf8.c: counting, decoding and repairing UTF-8. */
#include "column/utf8.h"

#include <utf8proc.h>

size_t utf8_length(Str text) {
    if (utf8_is_ascii(text)) {
        return text.size;
    }
    size_t count = 0;
    for (size_t at = 0; at < text.size; at += utf8_size_at(text, at)) {
        count++;
    }
    return count;
}

static ptrdiff_t decode(Str text, size_t at, int32_t *code_point) {
    return utf8proc_iterate((const uint8_t *)text.data + at, (ptrdiff_t)(text.size - at), code_point);
}

int32_t utf8_next(Str text, size_t *at) {
    int32_t code_point;
    ptrdiff_t size = decode(text, *at, &code_point);
    if (size > 0) {
        *at += (size_t)size;
        return code_point;
    }
    size_t end = *at + utf8_size_at(text, *at);
    do {
        ++*at;
    } while (*at < end && (text.data[*at] & 0xc0) == 0x80);
    return UTF8_REPLACEMENT;
}

void utf8_append(Buffer *out, int32_t code_point) {
    uint8_t bytes[4];
    buffer_append_bytes(out, bytes, (size_t)utf8proc_encode_char(code_point, bytes));
}

size_t utf8_valid_size(Str text) {
    size_t at = utf8_is_ascii(text) ? text.size : 0;
    int32_t code_point;
    for (ptrdiff_t size; at < text.size && (size = decode(text, at, &code_point)) > 0;) {
        at += (size_t)size;
    }
    return at;
}

void utf8_append_valid(Buffer *out, Str text) {
    size_t at = utf8_valid_size(text);
    buffer_append(out, str_slice(text, 0, at));
    while (at < text.size) {
        utf8_append(out, utf8_next(text, &at));
    }
}
