/* string_view.h: a string or binary value in 16 bytes.
 *
 *     up to 12 bytes:  | size | the bytes, then zeroes |
 *     longer:          | size | first 4 | pointer      |
 *
 * A long view borrows its bytes. Short views are equal exactly when their 16 bytes are. */
#pragma once

#include "base/text/str.h"

enum { VIEW_INLINE_SIZE = 12 };
#define VIEW_MAX_SIZE ((size_t)INT32_MAX)

typedef union StringView {
    struct {
        uint32_t size;
        char prefix[4];
        const char *pointer;
    };
    uint64_t words[2];
    char bytes[16];
} StringView;

static ALWAYS_INLINE bool view_is_inline(const StringView *view) { return view->size <= VIEW_INLINE_SIZE; }

/* The result points into `*view` itself when the value is short. */
static ALWAYS_INLINE Str view_str(const StringView *view) {
    return (Str){.data = view_is_inline(view) ? view->bytes + sizeof(view->size) : view->pointer, .size = view->size};
}

/* Copies a short `text` and borrows a long one, of at most VIEW_MAX_SIZE bytes. */
static ALWAYS_INLINE StringView view_make(Str text) {
    if (text.size < sizeof(uint32_t)) {
        return (StringView){.words = {text.size | str_load_short(text.data, text.size) << 32, 0}};
    }
    uint64_t head = text.size | str_load_short(text.data, sizeof(uint32_t)) << 32;
    if (text.size > VIEW_INLINE_SIZE) {
        return (StringView){.words = {head, (uintptr_t)text.data}};
    }
    /* The last 8 bytes, as two halves that overlap in a shorter value, are shifted down to drop the first 4. */
    size_t middle = MAX(text.size, 8) - 8;
    uint64_t last = str_load_short(text.data + text.size - 4, 4);
    uint64_t tail = str_load_short(text.data + middle, 4) | last << 32;
    size_t half_shift = (VIEW_INLINE_SIZE - text.size) * 4;
    return (StringView){.words = {head, tail >> half_shift >> half_shift}};
}

/* As view_make, with no branch, where 12 bytes from `data` may be read whatever `size` is. */
static ALWAYS_INLINE StringView view_make_padded(const char *data, uint32_t size) {
    static const char ones_then_zeroes[2 * VIEW_INLINE_SIZE] = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";
    const char *mask = ones_then_zeroes + VIEW_INLINE_SIZE - MIN(size, (uint32_t)VIEW_INLINE_SIZE);
    uint64_t head = str_load_word(data) & str_load_word(mask), tail = str_load_word(data + 4) & str_load_word(mask + 4);
    uint64_t is_long = -(uint64_t)(size > VIEW_INLINE_SIZE);
    return (StringView){.words = {size | head << 32, (tail & ~is_long) | ((uintptr_t)data & is_long)}};
}

static ALWAYS_INLINE bool view_equal(const StringView *a, const StringView *b) {
    return a->words[0] == b->words[0] &&
           (a->words[1] == b->words[1] || (!view_is_inline(a) && !memcmp(a->pointer, b->pointer, a->size)));
}

static ALWAYS_INLINE int view_compare(const StringView *a, const StringView *b) {
    uint32_t a_prefix = __builtin_bswap32((uint32_t)(a->words[0] >> 32));
    uint32_t b_prefix = __builtin_bswap32((uint32_t)(b->words[0] >> 32));
    if (LIKELY(a_prefix != b_prefix)) {
        return a_prefix < b_prefix ? -1 : 1;
    }
    return str_compare(view_str(a), view_str(b));
}
