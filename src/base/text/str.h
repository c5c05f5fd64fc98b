/* str.h: borrowed bytes. A Str owns nothing, need not end in NUL, and may hold any bytes.
 * `data` is NULL only in the zero value, which stands for "absent" where a field is optional. */
#pragma once

#include "base/common.h"

typedef struct Str {
    const char *data;
    size_t size;
} Str;

#define STR(literal) ((Str){.data = "" literal, .size = sizeof(literal) - 1})
/* For printf's "%.*s". */
#define STR_ARG(text) (int)(text).size, ((text).data ? (text).data : "")

static inline Str str_from(const char *text) { return (Str){.data = text, .size = text ? strlen(text) : 0}; }
static inline Str str_slice(Str text, size_t from, size_t to) {
    return (Str){.data = text.data + from, .size = to - from};
}
static inline bool str_equal(Str a, Str b) { return a.size == b.size && (!a.size || !memcmp(a.data, b.data, a.size)); }
static inline bool str_is(Str text, const char *other) { return str_equal(text, str_from(other)); }

/* Up to 8 bytes as a little-endian word, by loads that overlap. Nothing past them is read. */
static ALWAYS_INLINE uint64_t str_load_short(const char *data, size_t size) {
    if (size < sizeof(uint32_t)) {
        const unsigned char *bytes = (const unsigned char *)data;
        return size ? bytes[0] | (uint64_t)bytes[size / 2] << (size / 2 * 8) |
                          (uint64_t)bytes[size - 1] << (size - 1) * 8
                    : 0;
    }
    uint32_t low, high;
    memcpy(&low, data, sizeof(low));
    memcpy(&high, data + size - sizeof(high), sizeof(high));
    return low | (uint64_t)high << (size - sizeof(high)) * 8;
}

static ALWAYS_INLINE uint64_t str_load_word(const char *data) {
    uint64_t word;
    memcpy(&word, data, sizeof(word));
    return word;
}

static inline char str_lower_byte(char byte) { return byte >= 'A' && byte <= 'Z' ? (char)(byte + ('a' - 'A')) : byte; }
static inline char str_upper_byte(char byte) { return byte >= 'a' && byte <= 'z' ? (char)(byte - ('a' - 'A')) : byte; }

/* Orders by unsigned bytes, as Spark orders strings. */
int str_compare(Str a, Str b);

/* Equality that ignores case, as Spark compares identifiers. */
bool str_equal_fold(Str a, Str b);
/* The same for any two texts that str_equal_fold takes as equal. */
uint64_t str_hash_fold(Str text);
static inline bool str_is_fold(Str text, const char *other) { return str_equal_fold(text, str_from(other)); }

bool str_starts_with(Str text, Str prefix);
bool str_ends_with(Str text, Str suffix);

/* The offset of the first `needle`, or SIZE_MAX. */
size_t str_find(Str text, Str needle);
/* The last `byte`, or NULL. */
const char *str_find_last(Str text, char byte);
/* What follows the last `separator`: all of `text` if it has none. */
Str str_after_last(Str text, char separator);

/* Drops bytes up to 0x20 from both ends, as Java's trim does. */
Str str_trim(Str text);

/* Reads all of `text` as an optionally signed decimal integer. False if it is not one or does not fit. */
bool str_to_int64(Str text, int64_t *value);
