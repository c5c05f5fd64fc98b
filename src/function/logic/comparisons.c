/* comparisons.c: the comparison operators, for values of any type that has an order. */
#include "base/os/simd.h"
#include "function/operands.h"
#include "vector/compare.h"

/* Every operator is equality or `less`, with the operands swapped or the result inverted. */
enum { LESS = 1 << 0, SWAPPED = 1 << 1, INVERTED = 1 << 2 };

#define COMPARE_AS(T) (less ? ((const T *)a)[row] < ((const T *)b)[row] : ((const T *)a)[row] == ((const T *)b)[row])
#define COMPARE_FLOATING(T) (less ? spark_doubles_less : spark_doubles_equal)(((const T *)a)[row], ((const T *)b)[row])

/* A number of 128 bits as its low and high halves, in which form it vectorises. */
static ALWAYS_INLINE bool compare_halves(const int64_t *a, const int64_t *b, bool less) {
    return less ? (a[1] < b[1]) | ((a[1] == b[1]) & ((uint64_t)a[0] < (uint64_t)b[0]))
                : ((a[0] ^ b[0]) | (a[1] ^ b[1])) == 0;
}

static ALWAYS_INLINE bool compare_at(const void *a, const void *b, size_t row, bool less, Storage storage) {
    const StringView *a_view = (const StringView *)a + row, *b_view = (const StringView *)b + row;
    switch (storage) {
    case STORAGE_INT8: return COMPARE_AS(int8_t);
    case STORAGE_INT16: return COMPARE_AS(int16_t);
    case STORAGE_INT32: return COMPARE_AS(int32_t);
    case STORAGE_INT64: return COMPARE_AS(int64_t);
    case STORAGE_INT128: return compare_halves((const int64_t *)a + 2 * row, (const int64_t *)b + 2 * row, less);
    case STORAGE_FLOAT: return COMPARE_FLOATING(float);
    case STORAGE_DOUBLE: return COMPARE_FLOATING(double);
    default: return less ? view_compare(a_view, b_view) < 0 : view_equal(a_view, b_view);
    }
}

static ALWAYS_INLINE void compare_loop(uint8_t *restrict out, const Vector *a, const Vector *b, int variant,
                                       Storage storage) {
    const void *a_values = a->values, *b_values = b->values;
    uint8_t inverted = (variant & INVERTED) != 0;
    size_t count = a->count;
    for (size_t row = 0; (variant & LESS) && row < count; row++) {
        out[row] = compare_at(a_values, b_values, row, true, storage) ^ inverted;
    }
    for (size_t row = 0; !(variant & LESS) && row < count; row++) {
        out[row] = compare_at(a_values, b_values, row, false, storage) ^ inverted;
    }
}

static ALWAYS_INLINE void compare_vectors_body(uint8_t *out, const Vector *a, const Vector *b, int variant) {
    switch (a->type->storage) {
#define CASE(storage)                                                                                                  \
    case storage: compare_loop(out, a, b, variant, storage); break;
        EACH_PLAIN_STORAGE(CASE)
#undef CASE
    default:
        for (size_t row = 0; row < a->count; row++) {
            int order = vector_compare_rows(a, row, b, row);
            out[row] = (variant & LESS ? order < 0 : order == 0) ^ ((variant & INVERTED) != 0);
        }
    }
}
SIMD_WIDE_PROCEDURE(compare_vectors, (uint8_t * out, const Vector *a, const Vector *b, int variant),
                    (out, a, b, variant))

static bool compare(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    size_t first = (call->function->variant & SWAPPED) != 0;
    compare_vectors(out->values, args[first], args[!first], call->function->variant);
    return true;
}

static bool equal_or_both_null(UNUSED Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    memset(out->values, 1, out->count);
    vector_match(args[0], NULL, args[1], NULL, out->count, out->values);
    return true;
}

static bool bind_comparison(Binding *binding, Error *err) {
    return operands_align_for_comparison(binding, !(binding->function->variant & LESS), err);
}

#define COMPARISON(sql_name, traits, which, sentence)                                                                  \
    .name = sql_name, .signature = "any, any -> boolean", .summary = sentence,                                         \
    .flags = FUNCTION_NEVER_FAILS | (traits), .variant = which, .bind = bind_comparison, .kernel = compare
#define NULL_SAFE(sql_name)                                                                                            \
    .name = sql_name, .signature = "any, any -> boolean", .summary = "Whether two values are equal, or both NULL.",    \
    .flags = FUNCTION_NEVER_FAILS | FUNCTION_COMMUTATIVE | FUNCTION_SEES_NULLS | FUNCTION_NEVER_NULL,                  \
    .bind = bind_comparison, .kernel = equal_or_both_null

static const Function functions[] = {
    {COMPARISON("=", FUNCTION_COMMUTATIVE, 0, "Whether two values are equal."), .rule = RULE_EQUALITY},
    {COMPARISON("==", FUNCTION_COMMUTATIVE, 0, "Whether two values are equal."), .rule = RULE_EQUALITY,
     .syntax = BY_COUNT([2] = "($1 = $2)")},
    {COMPARISON("!=", FUNCTION_COMMUTATIVE, INVERTED, "Whether two values differ."), .rule = RULE_EQUALITY,
     .syntax = BY_COUNT([2] = "(NOT ($1 = $2))")},
    {COMPARISON("<", 0, LESS, "Whether the first value is less than the second."), .rule = RULE_ORDERING},
    {COMPARISON(">", 0, LESS | SWAPPED, "Whether the first value is greater than the second."), .rule = RULE_ORDERING},
    {COMPARISON(">=", 0, LESS | INVERTED, "Whether the first value is at least the second."), .rule = RULE_ORDERING},
    {COMPARISON("<=", 0, LESS | SWAPPED | INVERTED, "Whether the first value is at most the second."),
     .rule = RULE_ORDERING},
    {NULL_SAFE("<=>"), .rule = RULE_EQUALITY},
    {NULL_SAFE("equal_null")},
};
FUNCTION_FAMILY(comparisons, functions);
