/* items.c: checking the items of an array of numbers, and widening them. */
#include "function/vector/items.h"

#include "base/os/simd.h"
#include "function/registry.h"
#include "value/number/decimal.h"

#include <math.h>

bool items_have_null(const Vector *items, ListEntry list) {
    size_t end = (size_t)list.offset + list.size;
    for (size_t at = list.offset; items->validity && at < end; at = (at / 64 + 1) * 64) {
        uint64_t nulls = ~items->validity[at / 64] >> (at % 64);
        if (nulls && at + (size_t)__builtin_ctzll(nulls) < end) {
            return true;
        }
    }
    return false;
}

#define WIDEN_EACH(T)                                                                                                  \
    for (size_t at = 0; at < count; at++) {                                                                            \
        doubles[at] = (double)((const T *)values)[at];                                                                 \
    }                                                                                                                  \
    break

static ALWAYS_INLINE void widen_body(TypeId type, const void *restrict values, size_t count, double *restrict doubles) {
    switch (type) {
    case TYPE_TINYINT: WIDEN_EACH(int8_t);
    case TYPE_SMALLINT: WIDEN_EACH(int16_t);
    case TYPE_INT: WIDEN_EACH(int32_t);
    case TYPE_BIGINT: WIDEN_EACH(int64_t);
    case TYPE_FLOAT: WIDEN_EACH(float);
    default: WIDEN_EACH(double);
    }
}
SIMD_PROCEDURE(widen, (TypeId type, const void *restrict values, size_t count, double *restrict doubles),
               (type, values, count, doubles))

void items_to_doubles(const Vector *items, ListEntry list, double *doubles) {
    const Type *type = items->type;
    if (type->id != TYPE_DECIMAL) {
        widen(type->id, (const char *)items->values + (size_t)list.offset * type->width, list.size, doubles);
        return;
    }
    for (uint32_t at = 0; at < list.size; at++) {
        Decimal value = {.unscaled = vector_integer_at(items, list.offset + at), .scale = type->scale};
        doubles[at] = decimal_to_double(value);
    }
}

static ALWAYS_INLINE size_t count_within_body(const double *doubles, size_t count, double largest) {
    size_t within = 0;
    for (size_t at = 0; at < count; at++) {
        within += fabs(doubles[at]) <= largest;
    }
    return within;
}
SIMD_FUNCTION(size_t, count_within, (const double *doubles, size_t count, double largest), (doubles, count, largest))

bool items_are_within(const double *doubles, size_t count, double largest) {
    return count_within(doubles, count, largest) == count;
}

bool items_require_floats(const Binding *binding, size_t index, Error *err) {
    const Type *type = binding->given[index];
    return (type->id == TYPE_ARRAY && type_child(type, 0)->id == TYPE_FLOAT) ||
           binding_wrong_type(binding, index, "\"ARRAY<FLOAT>\"", err);
}

bool items_counts_differ(const Call *call, uint32_t first, uint32_t second, Error *err) {
    return error_set(err, ERR_VECTOR_DIMENSION_MISMATCH, param_function(call->function), param_int("leftDim", first),
                     param_int("rightDim", second));
}
