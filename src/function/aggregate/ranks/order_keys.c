/* order_keys.c: an integer has its sign flipped. So has a double, or all of its bits if it is negative. */
#include "function/aggregate/ranks/order_keys.h"

#include "base/os/simd.h"
#include "value/number/decimal.h"
#include "vector/widen.h"

#include <math.h>

static ALWAYS_INLINE uint64_t key_of_double(double value) {
    uint64_t bits;
    value = isnan(value) ? NAN : value;
    memcpy(&bits, &value, sizeof(bits));
    return bits ^ (-(bits >> 63) | ORDER_KEY_SIGN);
}

static ALWAYS_INLINE void make_keys_body(const Vector *values, uint64_t *restrict keys) {
    size_t count = values->count;
    if (values->type->storage == STORAGE_DOUBLE) {
        const double *doubles = values->values;
        for (size_t row = 0; row < count; row++) {
            keys[row] = key_of_double(doubles[row]);
        }
    } else if (values->type->storage == STORAGE_FLOAT) {
        const float *floats = values->values;
        for (size_t row = 0; row < count; row++) {
            keys[row] = key_of_double(floats[row]);
        }
    } else {
        int64_t room[BATCH_ROWS];
        const int64_t *integers = integers_widen(values, room);
        for (size_t row = 0; row < count; row++) {
            keys[row] = (uint64_t)integers[row] ^ ORDER_KEY_SIGN;
        }
    }
}
SIMD_PROCEDURE(make_keys, (const Vector *values, uint64_t *keys), (values, keys))

void order_keys_of(const Vector *values, uint64_t *keys) {
    ASSERT(order_keys_fit_word(values->type) && values->form == VECTOR_FLAT && values->count <= BATCH_ROWS);
    make_keys(values, keys);
}

Int128 order_key_integer(const Type *type, UInt128 key) {
    return order_keys_fit_word(type) ? (int64_t)((uint64_t)key ^ ORDER_KEY_SIGN)
                                     : (Int128)order_key_of_wide((Int128)key);
}

double order_key_double(const Type *type, UInt128 key) {
    if (type->id == TYPE_DECIMAL) {
        return decimal_to_double((Decimal){.unscaled = order_key_integer(type, key), .scale = type->scale});
    }
    if (!type_is_floating(type)) {
        return (double)(int64_t)order_key_integer(type, key);
    }
    uint64_t bits = key & ORDER_KEY_SIGN ? (uint64_t)key ^ ORDER_KEY_SIGN : ~(uint64_t)key;
    double value;
    memcpy(&value, &bits, sizeof(value));
    return value;
}
