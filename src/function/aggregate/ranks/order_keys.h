/* order_keys.h: numbers as unsigned integers that have their order. NaN is greatest, and -0.0 is just below 0.0. */
#pragma once

#include "vector/vector.h"

#define ORDER_KEY_SIGN ((uint64_t)1 << 63)
#define ORDER_KEY_OF_NEGATIVE_ZERO (ORDER_KEY_SIGN - 1)

static inline bool order_keys_fit_word(const Type *type) {
    return type->storage <= STORAGE_INT64 || type_is_floating(type);
}

/* The keys of a FLAT vector of such a type. */
void order_keys_of(const Vector *values, uint64_t *keys);

static inline UInt128 order_key_of_wide(Int128 value) { return (UInt128)value ^ (UInt128)ORDER_KEY_SIGN << 64; }

/* The stored integer that has this key, in a type of any width. */
Int128 order_key_integer(const Type *type, UInt128 key);
/* The nearest double to the number that has this key. */
double order_key_double(const Type *type, UInt128 key);
