/* string_lists.h: kernels whose result is an array, or a map, of strings that they find row by row. */
#pragma once

#include "function/row_kernel.h"

typedef struct StringItems {
    Str *items;
    size_t count;
    size_t capacity;
} StringItems;

/* Adds the row's items, or its keys and values in turn. An absent one is NULL. They must last for the batch. */
typedef bool StringsOfRow(Row *row, StringItems *items);

MUST_USE bool string_lists_grow(const Row *row, StringItems *items);

static inline MUST_USE bool string_lists_add(const Row *row, StringItems *items, Str item) {
    if (UNLIKELY(items->count == items->capacity) && !string_lists_grow(row, items)) {
        return false;
    }
    items->items[items->count++] = item;
    return true;
}

MUST_USE bool string_lists_fill(Row row, StringsOfRow *find);

#define STRING_LIST_KERNEL(name)                                                                                       \
    static bool name(Call *call, const Vector *const *args, Vector *out, Error *err) {                                 \
        return string_lists_fill((Row){.call = call, .args = args, .out = out, .err = err}, name##_row);               \
    }
