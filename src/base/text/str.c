/* Comparing, searching and reading borrowed bytes. */
#include "base/text/str.h"

#include "base/text/byte_search.h"

#include <utf8proc.h>
#if SIMD_X86
#include <immintrin.h>
#endif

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

static ALWAYS_INLINE bool has_bytes_at(const char *at, Str part) {
    return part.size <= sizeof(uint64_t) ? str_load_short(at, part.size) == str_load_short(part.data, part.size)
                                         : !memcmp(at, part.data, part.size);
}

bool str_starts_with(Str text, Str prefix) {
    return text.size >= prefix.size && (!prefix.size || has_bytes_at(text.data, prefix));
}

bool str_ends_with(Str text, Str suffix) {
    return text.size >= suffix.size && (!suffix.size || has_bytes_at(text.data + text.size - suffix.size, suffix));
}

/* A bit for each of 16 places from `at` where both the first and the last byte of `needle` stand. */
static ALWAYS_INLINE unsigned likely_places(const char *at, Str needle) {
    return byte_block_equal(at, needle.data[0]) & byte_block_equal(at + needle.size - 1, needle.data[needle.size - 1]);
}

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

static size_t find_portable(Str text, Str needle) {
    enum { BLOCK = BYTE_BLOCK_SIZE };
    if (needle.size == 1) {
        const char *found = memchr(text.data, needle.data[0], text.size);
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

#if SIMD_X86
static TARGET_AVX512 inline uint64_t places_of_byte(const char *at, uint64_t places, char byte) {
    return _mm512_mask_cmpeq_epi8_mask(places, _mm512_maskz_loadu_epi8(places, at), _mm512_set1_epi8(byte));
}

/* Masked loads stop at the end of the text, so one of up to 64 bytes takes no loop. */
static TARGET_AVX512 size_t find_avx512(Str text, Str needle) {
    size_t count = text.size - needle.size + 1, middle = needle.size / 2, last = needle.size - 1;
    uint64_t whole = _bzhi_u64(UINT64_MAX, (unsigned)needle.size);
    __m512i wanted = _mm512_maskz_loadu_epi8(whole, needle.data);
    for (size_t first = 0; first < count; first += 64) {
        const char *at = text.data + first;
        uint64_t places = _bzhi_u64(UINT64_MAX, (unsigned)MIN(count - first, 64));
        uint64_t hits = places_of_byte(at, places, needle.data[0]) &
                        places_of_byte(at + middle, places, needle.data[middle]) &
                        places_of_byte(at + last, places, needle.data[last]);
        for (; hits; hits &= hits - 1) {
            size_t hit = _tzcnt_u64(hits);
            if (!_mm512_cmpneq_epi8_mask(_mm512_maskz_loadu_epi8(whole, at + hit), wanted)) {
                return first + hit;
            }
        }
    }
    return SIZE_MAX;
}
#endif

SIMD_KERNELS(find_short_needle, find_portable, find_portable, find_portable, find_avx512);

/* memmem builds a table first, which a short search never pays back. It also bounds the time of a long one. */
size_t str_find(Str text, Str needle) {
    enum { LONG_NEEDLE = 32 };
    if (!needle.size || needle.size > text.size) {
        return needle.size ? SIZE_MAX : 0;
    }
    if (needle.size > LONG_NEEDLE) {
        const char *found = memmem(text.data, text.size, needle.data, needle.size);
        return found ? (size_t)(found - text.data) : SIZE_MAX;
    }
    return find_short_needle[simd_level](text, needle);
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
