/* picker.h: a vector that is described by picking rows of others, and whose values are copied once, at the end.
 *
 * The result borrows its sources' strings, and where it can their lists' items. */
#pragma once

#include "function/function.h"

/* As in Spark. */
enum { LIST_MAX_SIZE = INT32_MAX - 15 };

/* A loop over a short list costs more in mispredicted branches than in work. So runs of numbers are written in whole
 * blocks of this many, into room that has one block to spare. */
enum { ITEM_BLOCK = 8 };

/* Room for `count` items and that block. More than a vector can hold are refused as memory is, so that the evaluator
 * tries fewer rows. */
MUST_USE void *items_room(Arena *scratch, size_t count, size_t item_size, Error *err);
/* As vector_new_uninitialised and vector_gather, for a count that the input chooses. `source` is FLAT. */
MUST_USE Vector *items_new(Arena *scratch, const Type *type, size_t count, Error *err);
MUST_USE Vector *items_gather(Arena *scratch, const Vector *source, Selection rows, Error *err);

typedef struct Pick {
    uint32_t source; /* PICK_NULL for a NULL */
    uint32_t row;
} Pick;

#define PICK_NULL UINT32_MAX

typedef struct Picker {
    Arena *scratch;
    const Vector *const *sources; /* FLAT, and of one type */
    size_t source_count;
    Pick *picks;
    size_t count;
    size_t capacity;
} Picker;

Picker picker_start(const Call *call, const Vector *const *sources, size_t count);
/* Of child `child` of the first `count` arguments. */
Picker picker_of_items(const Call *call, const Vector *const *args, size_t count, size_t child);

/* Call it before adding more picks than a batch has rows. */
MUST_USE bool picker_reserve(Picker *picker, size_t extra, Error *err);
/* The rare half of the functions below. */
void picker_grow(Picker *picker, size_t extra);

static ALWAYS_INLINE void picker_add(Picker *picker, size_t source, uint32_t row) {
    ASSERT(source == PICK_NULL || source < picker->source_count);
    if (UNLIKELY(picker->count == picker->capacity)) {
        picker_grow(picker, 1);
    }
    picker->picks[picker->count++] = (Pick){.source = (uint32_t)source, .row = row};
}

static inline void picker_add_null(Picker *picker) { picker_add(picker, PICK_NULL, 0); }

/* `count` picks from one source, at rows that are `step` apart. */
static ALWAYS_INLINE void picker_add_steps(Picker *picker, Pick first, int32_t step, size_t count) {
    if (UNLIKELY(count >= picker->capacity - picker->count)) {
        picker_grow(picker, count);
    }
    Pick *next = picker->picks + picker->count, *end = next + count;
    picker->count += count;
    do {
#pragma GCC unroll 8
        for (int32_t at = 0; at < ITEM_BLOCK; at++) {
            next[at] = (Pick){.source = first.source, .row = first.row + (uint32_t)(at * step)};
        }
        first.row += (uint32_t)(ITEM_BLOCK * step);
        next += ITEM_BLOCK;
    } while (next < end);
}

static ALWAYS_INLINE void picker_add_range(Picker *picker, size_t source, ListEntry range) {
    picker_add_steps(picker, (Pick){.source = (uint32_t)source, .row = range.offset}, 1, range.size);
}

static ALWAYS_INLINE void picker_add_nulls(Picker *picker, size_t count) {
    picker_add_steps(picker, (Pick){.source = PICK_NULL}, 0, count);
}

/* The picked rows as a FLAT vector. */
MUST_USE Vector *picker_finish(const Picker *picker, const Type *type, Error *err);
/* The same as a kernel's result, with one pick for each of its rows. */
MUST_USE bool picker_finish_into(const Picker *picker, Vector *out, Error *err);
