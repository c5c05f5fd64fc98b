/* vector.h: a column of values, and a batch of columns.
 *
 * A vector owns nothing. Whoever is handed one may read it until the call returns (for a pulled batch, until the next
 * pull) and must not change it; to keep it, copy it. A vector has one of three forms:
 *
 *     FLAT        values[row]
 *     CONSTANT    values[0], and validity bit 0, for every row
 *     DICTIONARY  dictionary->values[indexes[row]]; the dictionary is FLAT
 *
 * A filter's or a join's selection is the dictionary form with no id, so rows are copied only where they are used.
 *
 * Invariants:
 *   1. A DICTIONARY vector's own `validity` is complete, by row. Nobody consults the dictionary's.
 *   2. The slot of a NULL row can be read: it holds some number (a boolean: 0 or 1), view, list entry or index that is
 *      valid in itself. Its value means nothing, and must raise no error.
 *   3. Children are FLAT. A struct's have a row for each of its slots, and mean nothing where the struct is NULL.
 *      A list's entries may lie in any order, overlap, and leave gaps.
 *   4. Validity bits past the last row mean nothing.
 *   5. A single value, such as a literal or a statistic, is a FLAT vector of one row. */
#pragma once

#include "type/string_view.h"
#include "type/type.h"

/* No batch has more rows than this. Children, dictionaries and built vectors may. */
enum { BATCH_ROWS = 2048 };

typedef enum VectorForm { VECTOR_FLAT, VECTOR_CONSTANT, VECTOR_DICTIONARY } VectorForm;

typedef struct Vector Vector;
struct Vector {
    const Type *type;
    VectorForm form;
    uint32_t count;
    bool uniform;            /* a FLAT vector made from a constant: every row is the same. A hint only */
    uint64_t *validity;      /* bit set: not NULL. NULL: no row is NULL */
    void *values;            /* FLAT and CONSTANT, by type->storage */
    const Vector **children; /* FLAT and CONSTANT, one for each of type->fields */
    const Vector *dictionary;
    const uint32_t *indexes;
    /* If not 0, every vector with this id has a dictionary with the same contents, so work on it can be remembered. */
    uint64_t dictionary_id;
};

typedef struct Batch {
    uint32_t rows; /* every column's count; a batch may have rows and no columns */
    size_t column_count;
    const Vector **columns;
} Batch;

/* Chosen rows. A NULL `rows` is 0 to count - 1. */
typedef struct Selection {
    const uint32_t *rows;
    uint32_t count;
} Selection;

static ALWAYS_INLINE uint32_t selection_at(Selection selection, size_t at) {
    return selection.rows ? selection.rows[at] : (uint32_t)at;
}

static ALWAYS_INLINE size_t bitmap_words(size_t bits) { return (bits + 63) / 64; }
static ALWAYS_INLINE bool bitmap_get(const uint64_t *bits, size_t at) { return bits[at / 64] >> (at % 64) & 1; }
static ALWAYS_INLINE void bitmap_set(uint64_t *bits, size_t at) { bits[at / 64] |= (uint64_t)1 << (at % 64); }
static ALWAYS_INLINE void bitmap_clear(uint64_t *bits, size_t at) { bits[at / 64] &= ~((uint64_t)1 << (at % 64)); }

/* ---- Reading one row, in any form. Hot loops flatten first and index `values`. ---- */

static ALWAYS_INLINE bool vector_is_valid(const Vector *vector, size_t row) {
    return !vector->validity || bitmap_get(vector->validity, vector->form == VECTOR_CONSTANT ? 0 : row);
}

/* The vector that holds the values and children, and the slot of `row` in it. */
static ALWAYS_INLINE const Vector *vector_base(const Vector *vector) {
    return vector->form == VECTOR_DICTIONARY ? vector->dictionary : vector;
}
static ALWAYS_INLINE size_t vector_slot(const Vector *vector, size_t row) {
    ASSERT(row < vector->count || vector->form == VECTOR_CONSTANT);
    if (vector->form == VECTOR_FLAT) {
        return row;
    }
    return vector->form == VECTOR_CONSTANT ? 0 : vector->indexes[row];
}
#define VECTOR_AT(T, vector, row) (((const T *)vector_base(vector)->values)[vector_slot(vector, row)])

/* A value of any integer storage, widened. */
Int128 vector_integer_at(const Vector *vector, size_t row);
/* A float or a double. */
double vector_double_at(const Vector *vector, size_t row);
static ALWAYS_INLINE Str vector_str_at(const Vector *vector, size_t row) {
    return view_str(&VECTOR_AT(StringView, vector, row));
}

/* ---- Making vectors. Results live in `arena`. ---- */

/* A FLAT vector with no NULLs. Numbers are uninitialised (invariant 2 binds the caller); booleans, views and list
 * entries are zeroed. A nested vector has room for its children, which the caller sets. */
Vector *vector_new(Arena *arena, const Type *type, uint32_t count);
/* The same with no value zeroed, for a caller that writes every slot. */
Vector *vector_new_uninitialised(Arena *arena, const Type *type, uint32_t count);
/* A FLAT vector of NULLs, complete with children. */
Vector *vector_new_nulls(Arena *arena, const Type *type, uint32_t count);

/* A bitmap with every bit set. */
uint64_t *bitmap_new_full(Arena *arena, size_t bits);
/* Marks a row of a vector that the caller made, adding a bitmap if there is none. */
void vector_set_null(Arena *arena, Vector *vector, size_t row);
/* Stores into any integer storage; the value must fit. */
void vector_set_integer(Vector *vector, size_t row, Int128 value);
/* Stores a copy of `text`. */
void vector_set_str(Arena *arena, Vector *vector, size_t row, Str text);

/* Single values. */
Vector *value_null(Arena *arena, const Type *type);
Vector *value_integer(Arena *arena, const Type *type, Int128 value);
Vector *value_double(Arena *arena, const Type *type, double value);
Vector *value_str(Arena *arena, const Type *type, Str text);

/* A dictionary id that this process has not used. */
uint64_t vector_new_dictionary_id(void);

/* ---- Changing form. Results live in `arena` and borrow from the source. ---- */

/* Row `row` of `source`, `count` times, in CONSTANT form. */
const Vector *vector_repeat(Arena *arena, const Vector *source, size_t row, uint32_t count);
/* The chosen rows, in any order and with repeats, without copying values. It borrows `selection.rows` too. */
const Vector *vector_select(Arena *arena, const Vector *source, Selection selection);
/* `count` rows from `first`, without copying values. */
const Vector *vector_slice(Arena *arena, const Vector *source, uint32_t first, uint32_t count);
/* The chosen rows as a new FLAT vector, whose values and validity the caller may change. */
Vector *vector_gather(Arena *arena, const Vector *source, Selection selection);
/* `source` itself if it is FLAT, else a FLAT vector of the same rows. */
const Vector *vector_flatten(Arena *arena, const Vector *source);
/* A compact FLAT copy that borrows nothing but the type. */
Vector *vector_copy(Arena *arena, const Vector *source);

/* A batch with room for its columns, which the caller sets. */
Batch batch_new(Arena *arena, size_t column_count, uint32_t rows);
/* vector_select on every column. Columns that share their indexes still share them afterwards. */
Batch batch_select(Arena *arena, const Batch *source, Selection selection);
Batch batch_slice(Arena *arena, const Batch *source, uint32_t first, uint32_t count);

/* Writes the rows at which a boolean vector of any form is true into `rows`, which has room for its count rounded up
 * to a multiple of 8. Returns how many there are. */
uint32_t vector_true_rows(const Vector *booleans, uint32_t *rows);
