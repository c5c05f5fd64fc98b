/* utf8.h: the characters of a string. As in Spark, a character's first byte alone gives its size, so any bytes can be
 * walked: a byte that starts no character counts as one. */
#pragma once

#include "base/text/buffer.h"

enum { UTF8_REPLACEMENT = 0xfffd, UTF8_MAX_SIZE = 4 };

/* Branches, unlike arithmetic, let the processor go on to the next character before this one is loaded. */
static ALWAYS_INLINE size_t utf8_size_by_first(unsigned char first) {
    if (first < 0xc2) {
        return 1;
    }
    if (first < 0xe0) {
        return 2;
    }
    if (first < 0xf0) {
        return 3;
    }
    return first < 0xf5 ? 4 : 1;
}

static ALWAYS_INLINE size_t utf8_size_at(Str text, size_t at) {
    size_t size = utf8_size_by_first((unsigned char)text.data[at]);
    return MIN(size, text.size - at);
}

/* The last words overlap those before them, so that no loop goes byte by byte. */
static inline bool utf8_is_ascii(Str text) {
    if (text.size < sizeof(uint64_t)) {
        return !(str_load_short(text.data, text.size) & 0x8080808080808080U);
    }
    size_t last = text.size - sizeof(uint64_t);
    uint64_t bits = str_load_word(text.data + last);
    for (size_t at = 0; at < text.size; at += 4 * sizeof(uint64_t)) {
        bits |= str_load_word(text.data + MIN(at, last)) | str_load_word(text.data + MIN(at + 8, last)) |
                str_load_word(text.data + MIN(at + 16, last)) | str_load_word(text.data + MIN(at + 24, last));
    }
    return !(bits & 0x8080808080808080U);
}

/* As utf8_skip, for many characters. */
size_t utf8_skip_far(Str text, size_t at, size_t count);

/* The offset that lies `count` characters after `at`, or the end. */
static inline size_t utf8_skip(Str text, size_t at, int64_t count) {
    enum { FEW_CHARACTERS = 4 };
    if (count > FEW_CHARACTERS) {
        return utf8_skip_far(text, at, (size_t)count);
    }
    for (; count > 0 && at < text.size; count--) {
        at += utf8_size_at(text, at);
    }
    return at;
}

size_t utf8_length(Str text);

/* The rare half of the two functions below. */
int32_t utf8_next_slowly(Str text, size_t *at, bool joins_surrogate);

static ALWAYS_INLINE int32_t utf8_decode(Str text, size_t *at, bool joins_surrogate) {
    const uint8_t *bytes = (const uint8_t *)text.data + *at;
    size_t left = text.size - *at;
    if (bytes[0] < 0x80) {
        *at += 1;
        return bytes[0];
    }
    if (bytes[0] >= 0xc2 && bytes[0] <= 0xdf && left >= 2 && (bytes[1] & 0xc0) == 0x80) {
        *at += 2;
        return (bytes[0] & 0x1f) << 6 | (bytes[1] & 0x3f);
    }
    if (bytes[0] >= 0xe1 && bytes[0] <= 0xec && left >= 3 && (bytes[1] & 0xc0) == 0x80 && (bytes[2] & 0xc0) == 0x80) {
        *at += 3;
        return (bytes[0] & 0x0f) << 12 | (bytes[1] & 0x3f) << 6 | (bytes[2] & 0x3f);
    }
    size_t next = *at; /* a copy, so that the caller's offset can stay in a register */
    int32_t code_point = utf8_next_slowly(text, &next, joins_surrogate);
    *at = next;
    return code_point;
}

/* The code point at `*at`, which moves past it. Bytes that are no character give UTF8_REPLACEMENT, as
 * often as they do in a Java string. */
static inline int32_t utf8_next(Str text, size_t *at) { return utf8_decode(text, at, true); }
/* The same by Unicode's rule, which differs in that each byte of an encoded surrogate is replaced. */
static inline int32_t utf8_next_by_standard(Str text, size_t *at) { return utf8_decode(text, at, false); }

/* Writes up to UTF8_MAX_SIZE bytes, and returns how many. */
static ALWAYS_INLINE size_t utf8_write(char *out, int32_t code_point) {
    if (code_point < 0x80) {
        out[0] = (char)code_point;
        return 1;
    }
    if (code_point < 0x800) {
        out[0] = (char)(0xc0 | code_point >> 6);
        out[1] = (char)(0x80 | (code_point & 0x3f));
        return 2;
    }
    size_t size = code_point < 0x10000 ? 3 : 4;
    out[1] = (char)(0x80 | (code_point >> 12 & 0x3f));
    out[0] = (char)(size == 3 ? 0xe0 | code_point >> 12 : 0xf0 | code_point >> 18);
    out[size - 2] = (char)(0x80 | (code_point >> 6 & 0x3f));
    out[size - 1] = (char)(0x80 | (code_point & 0x3f));
    return size;
}
void utf8_append(Buffer *out, int32_t code_point);
/* The offset of the first byte that is not valid UTF-8, or the size. */
size_t utf8_valid_size(Str text);
/* Appends `text` with each invalid sequence replaced. */
void utf8_append_valid(Buffer *out, Str text);
/* The same as a string in `arena`, or `text` itself if it is valid. */
Str utf8_valid(Arena *arena, Str text);

/* `text` with ASCII digits for those of other scripts, as Java's Integer and BigDecimal read them: '１２' and '٧'. The
 * result is in `arena`, or is `text` itself. */
Str utf8_with_ascii_digits(Arena *arena, Str text);
