/* Comparing, searching and reading borrowed bytes. */
#include "base/text/str.h"

#include "base/text/byte_search.h"

#include <utf8proc.h>

int str_compare(Str a, Str b) {
    size_t shared = MIN(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    if (order) {
        return order < 0 ? -1 : 1;
    }
    return (a.size > b.size) - (a.size < b.size);
}

/* Removes the first character and returns it without case. A byte that is not UTF-8 matches only itself. */
static int32_t take_folded(Str *text) {
    int32_t letter = (uint8_t)str_lower_byte(text->data[0]);
    utf8proc_ssize_t length = 1;
    if (letter >= 0x80) {
        int32_t decoded;
        length = utf8proc_iterate((const uint8_t *)text->data, (utf8proc_ssize_t)text->size, &decoded);
        letter = length > 0 ? utf8proc_tolower(utf8proc_toupper(decoded)) : -letter;
    }
    *text = str_slice(*text, (size_t)MAX(length, 1), text->size);
    return letter;
}

bool str_equal_fold(Str a, Str b) {
    /* Names that share a list mostly begin alike, and differ at their ends. */
    if (a.size && b.size) {
        char a_last = str_lower_byte(a.data[a.size - 1]), b_last = str_lower_byte(b.data[b.size - 1]);
        if (a_last != b_last && (uint8_t)(a_last | b_last) < 0x80) {
            return false;
        }
    }
    while (a.size && b.size) {
        if (take_folded(&a) != take_folded(&b)) {
            return false;
        }
    }
    return a.size == b.size;
}

uint64_t str_hash_fold(Str text) {
    uint64_t hash = 0xcbf29ce484222325U; /* FNV-1a, over characters */
    while (text.size) {
        hash = (hash ^ (uint32_t)take_folded(&text)) * 0x100000001b3U;
    }
    return hash;
}

bool str_starts_with(Str text, Str prefix) {
    return text.size >= prefix.size && (!prefix.size || !memcmp(text.data, prefix.data, prefix.size));
}

bool str_ends_with(Str text, Str suffix) {
    return text.size >= suffix.size &&
           (!suffix.size || !memcmp(text.data + text.size - suffix.size, suffix.data, suffix.size));
}

/* A bit for each of 16 places from `at` where both the first and the last byte of `needle` stand. */
static ALWAYS_INLINE unsigned likely_places(const char *at, Str needle) {
    return byte_block_equal(at, needle.data[0]) & byte_block_equal(at + needle.size - 1, needle.data[needle.size - 1]);
}

/* memmem builds a table first, which a short search never pays back. It also bounds the time of a long one. */
/* `hits` has a bit for each place from `first` at which the needle's two ends match. */
static ALWAYS_INLINE size_t first_match(Str text, Str needle, size_t first, unsigned hits) {
    for (; hits; hits &= hits - 1) {
        size_t at = first + (size_t)__builtin_ctz(hits);
        if (!memcmp(text.data + at, needle.data, needle.size)) {
            return at;
        }
    }
    return SIZE_MAX;
}

const char *str_find_last(Str text, char byte) {
    for (size_t at = text.size; at-- > 0;) {
        if (text.data[at] == byte) {
            return text.data + at;
        }
    }
    return NULL;
}

Str str_after_last(Str text, char separator) {
    const char *last = str_find_last(text, separator);
    return last ? str_slice(text, (size_t)(last + 1 - text.data), text.size) : text;
}

size_t str_find(Str text, Str needle) {
    enum { BLOCK = 16, LONG_NEEDLE = 32 };
    if (!needle.size || needle.size > text.size) {
        return needle.size ? SIZE_MAX : 0;
    }
    if (needle.size == 1 || needle.size > LONG_NEEDLE) {
        const char *found = needle.size == 1 ? memchr(text.data, needle.data[0], text.size)
                                             : memmem(text.data, text.size, needle.data, needle.size);
        return found ? (size_t)(found - text.data) : SIZE_MAX;
    }
    size_t places = text.size - needle.size + 1;
    if (places < BLOCK && text.size >= BLOCK) { /* the first block holds every start, and the last every end */
        unsigned ends =
            byte_block_equal(text.data + text.size - BLOCK, needle.data[needle.size - 1]) >> (BLOCK - places);
        return first_match(text, needle, 0, byte_block_equal(text.data, needle.data[0]) & ends);
    }
    for (size_t at = 0; places < BLOCK && at < places; at++) {
        if ((text.data[at] == needle.data[0]) & (text.data[at + needle.size - 1] == needle.data[needle.size - 1]) &&
            !memcmp(text.data + at, needle.data, needle.size)) {
            return at;
        }
    }
    for (size_t next = 0; places >= BLOCK && next < places; next += BLOCK) {
        size_t first = MIN(next, places - BLOCK);
        size_t found = first_match(text, needle, first, likely_places(text.data + first, needle));
        if (found != SIZE_MAX) {
            return found;
        }
    }
    return SIZE_MAX;
}

Str str_trim(Str text) {
    while (text.size && (uint8_t)text.data[0] <= ' ') {
        text = str_slice(text, 1, text.size);
    }
    while (text.size && (uint8_t)text.data[text.size - 1] <= ' ') {
        text.size--;
    }
    return text;
}

bool str_to_int64(Str text, int64_t *value) {
    bool negative = text.size && text.data[0] == '-';
    size_t at = negative || (text.size && text.data[0] == '+');
    if (at == text.size) {
        return false;
    }
    int64_t result = 0;
    for (; at < text.size; at++) {
        int digit = text.data[at] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(result, 10, &result) ||
            __builtin_add_overflow(result, negative ? -digit : digit, &result)) {
            return false;
        }
    }
    *value = result;
    return true;
}
