/* gather.h: the loops that copy chosen rows of a vector of any form into plain arrays. They allocate nothing. */
#pragma once

#include "vector/vector.h"

/* `count` rows: those listed in `rows`, or if that is NULL, those from `first` on. */
typedef struct RowSet {
    const uint32_t *rows;
    uint32_t first;
    uint32_t count;
} RowSet;

/* A size for the stack buffers of code that takes a RowSet in pieces. */
enum { GATHER_PIECE_ROWS = 512 };

static ALWAYS_INLINE RowSet row_set_of(Selection selection) {
    return (RowSet){.rows = selection.rows, .first = 0, .count = selection.count};
}
static ALWAYS_INLINE uint32_t row_set_at(RowSet set, size_t at) {
    return set.rows ? set.rows[at] : set.first + (uint32_t)at;
}
/* At most GATHER_PIECE_ROWS rows, from position `at`. */
static ALWAYS_INLINE RowSet row_set_piece(RowSet set, size_t at) {
    uint32_t count = (uint32_t)MIN(set.count - at, GATHER_PIECE_ROWS);
    return set.rows ? (RowSet){.rows = set.rows + at, .first = 0, .count = count}
                    : (RowSet){.rows = NULL, .first = set.first + (uint32_t)at, .count = count};
}

/* Copies the values, but not what views and list entries point at. */
void gather_values(void *out, const Vector *source, RowSet set);

/* Clears bit `offset` + i of `validity` where row i of the set is NULL, and returns whether any is. */
bool gather_nulls(uint64_t *validity, size_t offset, const Vector *source, RowSet set);

/* The rows' slots in vector_base(source): an array that exists already, or else `room`, filled. */
const uint32_t *gather_slots(uint32_t *room, const Vector *source, RowSet set);

/* Of a string that is not inline. Most values are a few words, which two overlapping moves copy faster than a call. */
static ALWAYS_INLINE void gather_copy_long(char *to, const char *from, size_t size) {
    if (size <= 16) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else if (size <= 32) {
        memcpy(to, from, 16);
        memcpy(to + size - 16, from + size - 16, 16);
    } else {
        memcpy(to, from, size);
    }
}

/* The bytes that the long ones among `views` borrow. */
size_t gather_borrowed_size(const StringView *views, size_t count);
/* Copies those bytes to `room` and points the views there. */
void gather_borrowed_bytes(StringView *views, size_t count, char *room);

/* Zeroes value i where bit `offset` + i of `validity` is clear, so that a NULL holds on to nothing. */
void gather_zero_nulls(void *values, size_t width, size_t count, const uint64_t *validity, size_t offset);
