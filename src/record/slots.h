/* slots.h: a vector that is filled value by value, as a record is parsed.
 *
 * Every row starts as NULL with a zeroed value. A parser stores into `vector.values` and then marks the row valid; to
 * take a value back it only marks it NULL again, because a list's items may have gaps between them. A struct's
 * children have its rows, though their own count is set only at the end. A list's children are added to, a map's two in
 * step. Growing moves the values. */
#pragma once

#include "vector/vector.h"

typedef struct Slots Slots;
struct Slots {
    Vector vector;
    Slots *children; /* one for each of the type's fields */
    Arena *arena;
    uint32_t capacity;
};

Slots *slots_new(Arena *arena, const Type *type);
MUST_USE bool slots_reserve(Slots *slots, size_t rows, Error *err);

/* Adds a NULL row, whose number is the count before the call. */
static ALWAYS_INLINE MUST_USE bool slots_add(Slots *slots, Error *err) {
    if (UNLIKELY(slots->vector.count == slots->capacity) && !slots_reserve(slots, (size_t)slots->capacity + 1, err)) {
        return false;
    }
    slots->vector.count++;
    return true;
}

static ALWAYS_INLINE bool slots_is_valid(const Slots *slots, size_t row) {
    return bitmap_get(slots->vector.validity, row);
}
static ALWAYS_INLINE void slots_set_valid(Slots *slots, size_t row) { bitmap_set(slots->vector.validity, row); }
/* A struct's fields become NULL too. */
void slots_set_null(Slots *slots, size_t row);
/* Borrows `text`. */
static ALWAYS_INLINE void slots_set_str(Slots *slots, size_t row, Str text) {
    ((StringView *)slots->vector.values)[row] = view_make(text);
    slots_set_valid(slots, row);
}
/* Makes a row of an array or a map the items from `first` to the last that was added. */
void slots_set_list(Slots *slots, size_t row, uint32_t first);

/* The rows as a FLAT vector. Nothing may be stored afterwards. */
Vector *slots_finish(Slots *slots);
