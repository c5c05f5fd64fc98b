/* subject.c: between a UTF-8 text and the UTF-16 that Java would make of it. */
#include "function/regex/subject.h"

enum { HALF_SIZE = 2, SURROGATE_SIZE = 3, SURROGATE_FIRST_BYTE = 0xed };

int32_t subject_decode(Str text, uint16_t *units, uint32_t *offsets) {
    int32_t count = 0;
    for (size_t at = 0; at < text.size; count++) {
        offsets[count] = (uint32_t)at;
        int32_t code_point = utf8_next(text, &at);
        if (char_is_wide(code_point)) {
            units[count++] = (uint16_t)char_high_half(code_point);
            offsets[count] = (uint32_t)at - HALF_SIZE;
            code_point = char_low_half(code_point);
        }
        units[count] = (uint16_t)code_point;
    }
    offsets[count] = (uint32_t)text.size;
    return count;
}

size_t subject_units_before(Str text, size_t offset) {
    size_t count = 0;
    for (size_t at = 0; at < offset; count++) {
        count += char_is_wide(utf8_next(text, &at)) && at <= offset;
    }
    return count;
}

size_t subject_offset_after(Str text, size_t count) {
    size_t at = 0;
    while (count > 0 && at < text.size) {
        size_t width = (size_t)utf16_width(utf8_next(text, &at));
        if (width > count) {
            return at - HALF_SIZE;
        }
        count -= width;
    }
    return count ? SIZE_MAX : at;
}

/* The character that `offset` is the middle of, or 0. */
static int32_t character_around(Str text, size_t offset) {
    if (offset < HALF_SIZE || offset == text.size || (unsigned char)text.data[offset - HALF_SIZE] < 0xf0) {
        return 0;
    }
    size_t at = offset - HALF_SIZE;
    int32_t code_point = utf8_next(text, &at);
    return char_is_wide(code_point) ? code_point : 0;
}

static void append_half(Buffer *out, int32_t unit) {
    uint8_t bytes[SURROGATE_SIZE] = {SURROGATE_FIRST_BYTE, 0x80 | (unit >> 6 & 0x3f), 0x80 | (unit & 0x3f)};
    buffer_append_bytes(out, bytes, sizeof(bytes));
}

void subject_append(Buffer *out, Str text, Str part) {
    if (!part.size) {
        return;
    }
    size_t from = (size_t)(part.data - text.data), to = from + part.size;
    int32_t first = character_around(text, from), last = character_around(text, to);
    if (first) {
        append_half(out, char_low_half(first));
    }
    utf8_append_valid(out, str_slice(text, first ? from + HALF_SIZE : from, last ? to - HALF_SIZE : to));
    if (last) {
        append_half(out, char_high_half(last));
    }
}

/* The half that append_half wrote at `at`, or 0. */
static int32_t half_at(Str text, size_t at) {
    const uint8_t *bytes = (const uint8_t *)text.data + at;
    bool is_half = at + SURROGATE_SIZE <= text.size && bytes[0] == SURROGATE_FIRST_BYTE && bytes[1] >= 0xa0;
    return is_half ? 0xd000 | (bytes[1] & 0x3f) << 6 | (bytes[2] & 0x3f) : 0;
}

void subject_join_halves(Buffer *out) {
    Str text = {.data = out->data, .size = out->size};
    if (!text.size || !memchr(text.data, SURROGATE_FIRST_BYTE, text.size)) {
        return;
    }
    /* The text only shrinks, so it is rewritten in place. */
    out->size = 0;
    for (size_t at = 0; at < text.size;) {
        int32_t half = half_at(text, at);
        if (!half) {
            out->data[out->size++] = text.data[at++];
            continue;
        }
        at += SURROGATE_SIZE;
        int32_t next = half_at(text, at);
        bool is_pair = char_is_high_surrogate(half) && char_is_low_surrogate(next);
        at += is_pair ? SURROGATE_SIZE : 0;
        utf8_append(out, is_pair ? char_of_pair(half, next) : '?');
    }
}
