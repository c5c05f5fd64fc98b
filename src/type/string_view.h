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
    StringView view = {.words = {0, 0}};
    view.size = (uint32_t)text.size;
    if (text.size > VIEW_INLINE_SIZE) {
        memcpy(view.prefix, text.data, sizeof(view.prefix));
        view.pointer = text.data;
    } else if (text.size) {
        memcpy(view.bytes + sizeof(view.size), text.data, text.size);
    }
    return view;
}

/* As view_make, with no call and no loop, where 12 bytes from `data` may be read whatever `size` is. */
static ALWAYS_INLINE StringView view_make_padded(const char *data, uint32_t size) {
    uint32_t head;
    uint64_t tail;
    memcpy(&head, data, sizeof(head));
    memcpy(&tail, data + sizeof(head), sizeof(tail));
    head = size >= 4 ? head : head & ((1U << (size * 8)) - 1);
    if (size < VIEW_INLINE_SIZE) {
        tail = size <= 4 ? 0 : tail & (((uint64_t)1 << ((size - 4) * 8)) - 1);
    }
    return (StringView){.words = {size | (uint64_t)head << 32, size > VIEW_INLINE_SIZE ? (uintptr_t)data : tail}};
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
