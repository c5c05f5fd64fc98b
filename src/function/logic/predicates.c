/* predicates.c: NOT, and the tests for NULL and NaN. */
#include "function/lanes/lane_kernel.h"
#include "value/number/digit_words.h"

#include <math.h>

static bool negate(UNUSED Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    const uint8_t *values = args[0]->values;
    uint8_t *restrict results = out->values;
    for (size_t row = 0, count = out->count; row < count; row++) {
        results[row] = values[row] ^ 1;
    }
    return true;
}

/* The row's variant is the result for a NULL. */
static bool test_null(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    const uint64_t *validity = args[0]->validity;
    uint8_t *results = out->values, for_null = (uint8_t)call->function->variant;
    size_t count = out->count, row = 0;
    if (!validity) {
        memset(results, !for_null, count);
        return true;
    }
    for (; row + 8 <= count; row += 8) {
        /* The product has each bit at the top of a byte of its own, the last bit first. */
        uint64_t spread = (uint8_t)(validity[row / 64] >> row % 64) * UINT64_C(0x8040201008040201);
        digits_store((char *)results + row, __builtin_bswap64(spread >> 7 & EACH_BYTE(1)) ^ EACH_BYTE(for_null));
    }
    for (; row < count; row++) {
        results[row] = bitmap_get(validity, row) ^ for_null;
    }
    return true;
}

static inline bool is_nan_row(Row *row) {
    return ROW_RETURN(uint8_t, row, vector_is_valid(row->args[0], row->at) && isnan(row_floating(row, 0)));
}

/* The slot of a NULL may hold a NaN. */
static ALWAYS_INLINE bool is_nan_lanes(Call *call, const Vector *const *args, Vector *out) {
    const double *values = lanes_doubles(call, args[0]);
    int64_t for_nan = args[0]->validity ? INT8_MIN : true;
    EACH_LANE(int8_t, out, isnan(values[at]) ? for_nan : false);
    return true;
}
LANE_KERNEL(is_nan)

static inline bool replace_nan_row(Row *row) {
    size_t chosen = vector_is_valid(row->args[0], row->at) && isnan(row_floating(row, 0));
    return vector_is_valid(row->args[chosen], row->at) ? row_return_floating(row, row_floating(row, chosen))
                                                       : row_return_null(row);
}
ROW_KERNEL(replace_nan)

static bool has_only_floats(const Binding *binding) {
    TypeId second = binding->types[1]->id;
    return binding->types[0]->id == TYPE_FLOAT && (second == TYPE_FLOAT || second == TYPE_NULL);
}

#define SEES_NULLS (FUNCTION_NEVER_FAILS | FUNCTION_SEES_NULLS)
#define TEST (SEES_NULLS | FUNCTION_NEVER_NULL)

static const Function functions[] = {
    {.name = "not",
     .aliases = WORDS("!"),
     .signature = "boolean -> boolean",
     .summary = "The opposite of a condition.",
     .flags = FUNCTION_NEVER_FAILS,
     .kernel = negate,
     .syntax = BY_COUNT([1] = "(NOT $1)")},
    {.name = "isnull",
     .signature = "any -> boolean",
     .summary = "Whether a value is NULL.",
     .flags = TEST | FUNCTION_READS_LITTLE,
     .variant = true,
     .kernel = test_null,
     .syntax = BY_COUNT([1] = "($1 IS NULL)")},
    {.name = "isnotnull",
     .signature = "any -> boolean",
     .summary = "Whether a value is not NULL.",
     .flags = TEST | FUNCTION_READS_LITTLE,
     .variant = false,
     .kernel = test_null,
     .syntax = BY_COUNT([1] = "($1 IS NOT NULL)")},
    {.name = "isnan",
     .signature = "double -> boolean",
     .summary = "Whether a number is NaN.",
     .flags = TEST,
     .kernel = is_nan},
    {.name = "nanvl",
     .signature = "double, double -> double",
     .summary = "The first number, or the second if that is NaN.",
     .flags = SEES_NULLS,
     .kernel = replace_nan,
     .rule = RULE_NANVL},
    {.name = "nanvl",
     .signature = "float, float -> float",
     .summary = "The first number, or the second if that is NaN.",
     .flags = SEES_NULLS,
     .claims = has_only_floats,
     .kernel = replace_nan,
     .rule = RULE_NANVL},
};
FUNCTION_FAMILY(predicates, functions);
