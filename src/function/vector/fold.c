/* fold.c: takes rows of one size four at a time. The terms of four positions of each row are computed side by side,
 * and transposed, so that each addition moves four sums on by one position. */
#include "function/vector/fold.h"

#include "base/os/simd.h"
#include "function/vector/items.h"

#include <math.h>

enum { LANES = 4, RUN = 2 * LANES };

/* Vectors are passed by pointer, since how they are passed by value depends on the instruction set. */
typedef double Doubles __attribute__((vector_size(LANES * sizeof(double)), aligned(sizeof(double))));
typedef int64_t DoubleBits __attribute__((vector_size(LANES * sizeof(double))));
typedef float Floats __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float))));

/* Four of the eight lanes of `a` and then `b`. GCC has Clang's spelling only from version 12. */
#ifdef __clang__
#define SHUFFLED(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLED(a, b, ...) __builtin_shuffle(a, b, (DoubleBits){__VA_ARGS__})
#endif

#define WIDENED(floats) ((Doubles){(floats)[0], (floats)[1], (floats)[2], (floats)[3]})

/* How the items are held, and how far the arithmetic stays in floats. */
typedef enum Precision { DOUBLE_ITEMS, FLOAT_ITEMS, FLOAT_DIFFERENCES, FLOAT_TERMS } Precision;

/* Rows of one size, which are summed together. */
typedef struct FoldLanes {
    const FoldShape *shape;
    Precision precision;
    uint32_t size;
    const void *items[2][LANES];
} FoldLanes;

/* ---- The kernel. `term` and `precision` are constants at every call. ---- */

static ALWAYS_INLINE void terms_of_doubles(Doubles *terms, const Doubles *x, const Doubles *y, FoldTerm term) {
    switch (term) {
    case TERM_ITEM: *terms = *x; break;
    case TERM_ABSOLUTE_ITEM: *terms = (Doubles)((DoubleBits)*x & INT64_MAX); break;
    case TERM_PRODUCT: *terms = *x * *y; break;
    case TERM_SQUARED_DIFFERENCE: *terms = (*x - *y) * (*x - *y); break;
    case TERM_ABSOLUTE_DIFFERENCE: *terms = (Doubles)((DoubleBits)(*x - *y) & INT64_MAX); break;
    }
}

static ALWAYS_INLINE void terms_of_floats(Doubles *terms, Floats x, Floats y, FoldTerm term, Precision precision) {
    if (term > TERM_PRODUCT && precision >= FLOAT_DIFFERENCES) {
        x = y = x - y;
        term = term == TERM_SQUARED_DIFFERENCE ? TERM_PRODUCT : TERM_ABSOLUTE_ITEM;
    }
    if (term == TERM_PRODUCT && precision == FLOAT_TERMS) {
        x *= y;
        term = TERM_ITEM;
    }
    Doubles wide_x = WIDENED(x), wide_y = WIDENED(y);
    terms_of_doubles(terms, &wide_x, &wide_y, term);
}

/* The terms of one row, at four positions from `at`. */
static ALWAYS_INLINE void terms_along(Doubles *terms, const FoldLanes *lanes, size_t lane, size_t at, FoldTerm term,
                                      Precision precision) {
    const void *x = lanes->items[0][lane], *y = lanes->items[1][lane];
    if (precision == DOUBLE_ITEMS) {
        terms_of_doubles(terms, (const Doubles *)((const double *)x + at), (const Doubles *)((const double *)y + at),
                         term);
    } else {
        terms_of_floats(terms, *(const Floats *)((const float *)x + at), *(const Floats *)((const float *)y + at), term,
                        precision);
    }
}

#define ACROSS(T, rows, at)                                                                                            \
    { ((const T *)(rows)[0])[at], ((const T *)(rows)[1])[at], ((const T *)(rows)[2])[at], ((const T *)(rows)[3])[at] }

/* The terms of the four rows at one position. */
static ALWAYS_INLINE void terms_across(Doubles *terms, const FoldLanes *lanes, size_t at, FoldTerm term,
                                       Precision precision) {
    if (precision == DOUBLE_ITEMS) {
        Doubles x = ACROSS(double, lanes->items[0], at), y = ACROSS(double, lanes->items[1], at);
        terms_of_doubles(terms, &x, &y, term);
    } else {
        Floats x = ACROSS(float, lanes->items[0], at), y = ACROSS(float, lanes->items[1], at);
        terms_of_floats(terms, x, y, term, precision);
    }
}

/* What terms_across gives for each of four positions from `at`, with far fewer loads. */
static ALWAYS_INLINE void terms_in_square(Doubles terms[LANES], const FoldLanes *lanes, size_t at, FoldTerm term,
                                          Precision precision) {
    Doubles a, b, c, d;
    terms_along(&a, lanes, 0, at, term, precision);
    terms_along(&b, lanes, 1, at, term, precision);
    terms_along(&c, lanes, 2, at, term, precision);
    terms_along(&d, lanes, 3, at, term, precision);
    Doubles even_ab = SHUFFLED(a, b, 0, 4, 2, 6), odd_ab = SHUFFLED(a, b, 1, 5, 3, 7);
    Doubles even_cd = SHUFFLED(c, d, 0, 4, 2, 6), odd_cd = SHUFFLED(c, d, 1, 5, 3, 7);
    terms[0] = SHUFFLED(even_ab, even_cd, 0, 1, 4, 5);
    terms[1] = SHUFFLED(odd_ab, odd_cd, 0, 1, 4, 5);
    terms[2] = SHUFFLED(even_ab, even_cd, 2, 3, 6, 7);
    terms[3] = SHUFFLED(odd_ab, odd_cd, 2, 3, 6, 7);
}

/* The terms of a sum of floats are floats, so narrowing them loses nothing. */
static ALWAYS_INLINE void sum_in_floats(double *sums, const FoldLanes *lanes, FoldTerm term) {
    Floats sum = (Floats){0} + (float)lanes->shape->start;
    for (size_t at = 0; at < lanes->size; at++) {
        Doubles terms;
        terms_across(&terms, lanes, at, term, FLOAT_TERMS);
        sum += __builtin_convertvector(terms, Floats);
    }
    *(Doubles *)sums = WIDENED(sum);
}

static ALWAYS_INLINE void sum_in_doubles(double *sums, const FoldLanes *lanes, FoldTerm term, Precision precision) {
    Doubles sum = (Doubles){0} + lanes->shape->start;
    size_t at = 0;
    for (; at + RUN <= lanes->size; at += RUN) {
        Doubles low[LANES], high[LANES];
        terms_in_square(low, lanes, at, term, precision);
        terms_in_square(high, lanes, at + LANES, term, precision);
        if (lanes->shape->adds_in_eights) {
            sum += low[0] + low[1] + low[2] + low[3] + high[0] + high[1] + high[2] + high[3];
        } else {
            sum = sum + low[0] + low[1] + low[2] + low[3] + high[0] + high[1] + high[2] + high[3];
        }
    }
    for (; at < lanes->size; at++) {
        Doubles terms;
        terms_across(&terms, lanes, at, term, precision);
        sum += terms;
    }
    *(Doubles *)sums = sum;
}

static ALWAYS_INLINE void sum_terms(double *sums, const FoldLanes *lanes, FoldTerm term) {
    if (lanes->shape->sum_type == TYPE_FLOAT) {
        sum_in_floats(sums, lanes, term);
    } else if (lanes->precision == DOUBLE_ITEMS) {
        sum_in_doubles(sums, lanes, term, DOUBLE_ITEMS);
    } else if (term >= TERM_PRODUCT && lanes->precision == FLOAT_TERMS) {
        sum_in_doubles(sums, lanes, term, FLOAT_TERMS);
    } else if (term > TERM_PRODUCT && lanes->precision == FLOAT_DIFFERENCES) {
        sum_in_doubles(sums, lanes, term, FLOAT_DIFFERENCES);
    } else {
        sum_in_doubles(sums, lanes, term, FLOAT_ITEMS);
    }
}

static ALWAYS_INLINE void sum_lanes_body(double *sums, const FoldLanes *lanes) {
    switch (lanes->shape->term) {
    case TERM_ITEM: sum_terms(sums, lanes, TERM_ITEM); break;
    case TERM_ABSOLUTE_ITEM: sum_terms(sums, lanes, TERM_ABSOLUTE_ITEM); break;
    case TERM_PRODUCT: sum_terms(sums, lanes, TERM_PRODUCT); break;
    case TERM_SQUARED_DIFFERENCE: sum_terms(sums, lanes, TERM_SQUARED_DIFFERENCE); break;
    case TERM_ABSOLUTE_DIFFERENCE: sum_terms(sums, lanes, TERM_ABSOLUTE_DIFFERENCE); break;
    }
}
SIMD_PROCEDURE(sum_lanes, (double *sums, const FoldLanes *lanes), (sums, lanes))

/* ---- Integers ---- */

static double largest_of(TypeId type) {
    switch (type) {
    case TYPE_TINYINT: return INT8_MAX;
    case TYPE_SMALLINT: return INT16_MAX;
    case TYPE_INT: return INT32_MAX;
    case TYPE_BIGINT: return 0x1p52; /* a double holds every integer up to twice this */
    default: return INFINITY;
    }
}

double fold_largest_item(const FoldShape *shape, uint32_t size) {
    double room = largest_of(shape->sum_type) - fabs(shape->start);
    if (room < 0) {
        return -1;
    }
    double largest = fmin(largest_of(shape->term_type), floor(room / MAX(size, 1)));
    if (shape->term == TERM_PRODUCT || shape->term == TERM_SQUARED_DIFFERENCE) {
        largest = floor(sqrt(largest));
    }
    return shape->term > TERM_PRODUCT ? fmin(largest, largest_of(shape->difference_type)) / 2 : largest;
}

/* ---- Rows into lanes ---- */

/* One array as doubles. It is kept, because one side of a join gives the same array many times running. */
typedef struct WidenedArray {
    double *items;
    uint32_t room;
    ListEntry list;
    bool is_small_enough;
} WidenedArray;

typedef struct Folding {
    Arena *scratch;
    const Vector *items[2];
    bool widens[2];
    WidenedArray widened[2][LANES];
    double largest; /* for the lanes' size */
    FoldLanes lanes;
    uint32_t rows[LANES];
    uint32_t count; /* of the lanes in use */
    double *sums;
} Folding;

static void flush(Folding *folding) {
    if (folding->count == 0) {
        return;
    }
    for (size_t lane = folding->count; lane < LANES; lane++) {
        folding->lanes.items[0][lane] = folding->lanes.items[0][0];
        folding->lanes.items[1][lane] = folding->lanes.items[1][0];
    }
    double sums[LANES];
    sum_lanes(sums, &folding->lanes);
    for (size_t lane = 0; lane < folding->count; lane++) {
        folding->sums[folding->rows[lane]] = sums[lane];
    }
    folding->count = 0;
}

static bool is_same_list(ListEntry a, ListEntry b) { return a.offset == b.offset && a.size == b.size; }

static bool widen_into_lane(Folding *folding, size_t side, ListEntry list) {
    WidenedArray *array = &folding->widened[side][folding->count];
    if (list.size > array->room) {
        array->room = (uint32_t)next_power_of_two(list.size);
        array->items = arena_allocate(folding->scratch, array->room * sizeof(double));
    }
    if (!is_same_list(array->list, list)) {
        items_to_doubles(folding->items[side], list, array->items);
        array->list = list;
        array->is_small_enough = isinf(folding->largest) || items_are_within(array->items, list.size, folding->largest);
    }
    folding->lanes.items[side][folding->count] = array->items;
    return array->is_small_enough;
}

static ALWAYS_INLINE bool put_in_lane(Folding *folding, size_t side, ListEntry list) {
    const Vector *items = folding->items[side];
    if (items->validity && items_have_null(items, list)) {
        return false;
    }
    if (folding->widens[side]) {
        return widen_into_lane(folding, side, list);
    }
    folding->lanes.items[side][folding->count] = (const char *)items->values + (size_t)list.offset * items->type->width;
    return true;
}

/* False if the row has no sum. */
static ALWAYS_INLINE bool take_row(Folding *folding, uint32_t row, ListEntry first, ListEntry second) {
    const FoldShape *shape = folding->lanes.shape;
    if (first.size != second.size || first.size < shape->least_size || first.size > shape->most_size) {
        return false;
    }
    if (first.size == 0) {
        folding->sums[row] = shape->start;
        return fold_largest_item(shape, 0) >= 0;
    }
    if (first.size != folding->lanes.size) {
        flush(folding);
        folding->lanes.size = first.size;
        folding->largest = fold_largest_item(shape, first.size);
    }
    if (!put_in_lane(folding, 0, first) || !put_in_lane(folding, 1, second)) {
        return false;
    }
    folding->rows[folding->count++] = row;
    if (folding->count == LANES) {
        flush(folding);
    }
    return true;
}

static Precision precision_of(const FoldShape *shape, const Vector *const items[2]) {
    if (items[0]->type->id != TYPE_FLOAT || items[1]->type->id != TYPE_FLOAT) {
        return DOUBLE_ITEMS;
    }
    if (shape->term_type == TYPE_FLOAT) {
        return FLOAT_TERMS;
    }
    return shape->difference_type == TYPE_FLOAT ? FLOAT_DIFFERENCES : FLOAT_ITEMS;
}

/* Lanes take arrays of one size, so the rows of short ones are sorted by it. Those of one size keep their order. */
static Selection rows_by_size(Arena *scratch, const Vector *lists) {
    enum { LONG_ARRAY = 256 };
    uint32_t starts[LONG_ARRAY + 2] = {0};
    if (lists->form != VECTOR_FLAT) {
        return (Selection){.count = lists->count};
    }
    const ListEntry *entries = lists->values;
    uint32_t differences = 0;
    for (size_t row = 0; row < lists->count; row++) {
        differences |= entries[row].size ^ entries[0].size;
    }
    if (!differences) {
        return (Selection){.count = lists->count};
    }
    for (size_t row = 0; row < lists->count; row++) {
        starts[MIN(entries[row].size, (uint32_t)LONG_ARRAY) + 1]++;
    }
    for (size_t size = 1; size <= LONG_ARRAY; size++) {
        starts[size] += starts[size - 1];
    }
    uint32_t *rows = arena_allocate(scratch, lists->count * sizeof(uint32_t));
    for (uint32_t row = 0; row < lists->count; row++) {
        rows[starts[MIN(entries[row].size, (uint32_t)LONG_ARRAY)]++] = row;
    }
    return (Selection){.rows = rows, .count = lists->count};
}

Vector *fold_arrays(Arena *scratch, const FoldShape *shape, const Vector *first, const Vector *second) {
    Vector *result = vector_new(scratch, type_of(TYPE_DOUBLE), first->count);
    Folding folding = {.scratch = scratch,
                       .items = {vector_base(first)->children[0], vector_base(second)->children[0]},
                       .sums = result->values};
    folding.lanes = (FoldLanes){.shape = shape, .precision = precision_of(shape, folding.items)};
    for (size_t side = 0; side < 2; side++) {
        folding.widens[side] = folding.lanes.precision == DOUBLE_ITEMS && folding.items[side]->type->id != TYPE_DOUBLE;
    }

    /* A row with the arrays of the last row that has a sum takes that sum: the norm of a join's left row, for one. */
    uint32_t *sources = arena_allocate(scratch, result->count * sizeof(uint32_t));
    ListEntry last_x = {.size = UINT32_MAX}, last_y = last_x;
    Selection order = rows_by_size(scratch, first);
    for (uint32_t at = 0, last = 0; at < order.count; at++) {
        uint32_t row = selection_at(order, at);
        ListEntry x = VECTOR_AT(ListEntry, first, row), y = VECTOR_AT(ListEntry, second, row);
        bool is_valid = vector_is_valid(first, row) && vector_is_valid(second, row);
        sources[row] = row;
        if (is_valid && is_same_list(x, last_x) && is_same_list(y, last_y)) {
            sources[row] = last;
        } else if (is_valid && take_row(&folding, row, x, y)) {
            last = row;
            last_x = x;
            last_y = y;
        } else {
            folding.sums[row] = 0;
            vector_set_null(scratch, result, row);
        }
    }
    flush(&folding);
    for (uint32_t row = 0; row < result->count; row++) {
        folding.sums[row] = folding.sums[sources[row]];
    }
    return result;
}
