/* utf8.h: the characters of a string. As in Spark, a character's first byte alone gives its size, so any bytes can be
 * walked: a byte that starts no character counts as one. */
#pragma once

#include "base/text/buffer.h"

enum { UTF8_REPLACEMENT = 0xfffd };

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

static inline bool utf8_is_ascii(Str text) {
    uint64_t bits = 0, word;
    size_t at = 0;
    for (; at + sizeof(word) <= text.size; at += sizeof(word)) {
        memcpy(&word, text.data + at, sizeof(word));
        bits |= word;
    }
    for (; at < text.size; at++) {
        bits |= (unsigned char)text.data[at];
    }
    return !(bits & 0x8080808080808080U);
}

/* The offset that lies `count` characters after `at`, or the end. */
static inline size_t utf8_skip(Str text, size_t at, int64_t count) {
    for (; count > 0 && at < text.size; count--) {
        at += utf8_size_at(text, at);
    }
    return at;
}

size_t utf8_length(Str text);
/* The code point at `*at`, which moves past it. Bytes that are no character give UTF8_REPLACEMENT, as
 * often as they do in a Java string. */
int32_t utf8_next(Str text, size_t *at);
/* The same by Unicode's rule, which differs in that each byte of an encoded surrogate is replaced. */
int32_t utf8_next_by_standard(Str text, size_t *at);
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
