/* numbers.c: casts between booleans, integers, decimals and floating-point numbers.
 *
 * The common casts convert a whole vector with no branches and note whether any slot was out of range. Only then is
 * the vector done again row by row, where NULLs are skipped and the mode decides what happens. */
#include "base/os/simd.h"
#include "function/cast/kernels.h"

static int scale_of(const Type *type) { return type->id == TYPE_DECIMAL ? type->scale : 0; }

static Int128 largest_of(const Type *type) {
    return type->id == TYPE_DECIMAL ? decimal_powers[type->precision] - 1 : ((Int128)1 << (type->width * 8 - 1)) - 1;
}

static inline bool exact_to_decimal_row(Row *row) {
    Int128 unscaled;
    return decimal_rescale((Decimal){.unscaled = row_integer(row, 0), .scale = scale_of(row->args[0]->type)},
                           row->out->type, &unscaled)
               ? row_return_integer(row, unscaled)
               : cast_out_of_decimal_range(row, cast_mode_raises(cast_mode(row->call)));
}
ROW_KERNEL(exact_to_decimal)

static inline bool exact_to_integer_row(Row *row) {
    Int128 whole = row_integer(row, 0) / decimal_powers[scale_of(row->args[0]->type)];
    CastMode mode = cast_mode(row->call);
    return mode == CAST_LEGACY || row_result_holds(row, whole) ? row_return_integer(row, whole)
                                                               : cast_overflowed(row, mode != CAST_TRY);
}
ROW_KERNEL(exact_to_integer)

/* Multiplies by `factor`, where the result is right for values from -`largest` to `largest`. */
typedef struct Widening {
    const void *in;
    void *out;
    size_t count;
    Int128 factor;
    Int128 largest;
} Widening;

/* `Product` is an unsigned type that is at least as wide as int and as `To`, so that it wraps. */
#define WIDEN(From, To, Product)                                                                                       \
    {                                                                                                                  \
        const From *restrict in = job->in;                                                                             \
        To *restrict out = job->out;                                                                                   \
        const From largest = (From)job->largest;                                                                       \
        const Product factor = (Product)job->factor;                                                                   \
        const size_t count = job->count;                                                                               \
        From outside = 0;                                                                                              \
        for (size_t row = 0; row < count; row++) {                                                                     \
            outside |= (in[row] > largest) | (in[row] < -largest);                                                     \
            out[row] = (To)((Product)in[row] * factor);                                                                \
        }                                                                                                              \
        return !outside;                                                                                               \
    }

#define WIDEN_FROM(From)                                                                                               \
    switch (to_width) {                                                                                                \
    case 1: WIDEN(From, int8_t, uint32_t)                                                                              \
    case 2: WIDEN(From, int16_t, uint32_t)                                                                             \
    case 4: WIDEN(From, int32_t, uint32_t)                                                                             \
    case 8: WIDEN(From, int64_t, uint64_t)                                                                             \
    default: WIDEN(From, Int128, UInt128)                                                                              \
    }

/* Returns whether every slot was within range. */
static ALWAYS_INLINE bool widen_body(const Widening *job, size_t from_width, size_t to_width) {
    switch (from_width) {
    case 1: WIDEN_FROM(int8_t)
    case 2: WIDEN_FROM(int16_t)
    case 4: WIDEN_FROM(int32_t)
    case 8: WIDEN_FROM(int64_t)
    default: WIDEN_FROM(Int128)
    }
}
SIMD_FUNCTION(bool, widen, (const Widening *job, size_t from_width, size_t to_width), (job, from_width, to_width))

/* For a result whose scale is at least the argument's. */
static bool exact_to_finer(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Type *from = args[0]->type;
    const Type *to = out->type;
    Int128 factor = decimal_powers[scale_of(to) - scale_of(from)];
    Widening job = {.in = args[0]->values,
                    .out = out->values,
                    .count = out->count,
                    .factor = factor,
                    .largest = MIN(largest_of(to) / factor, largest_of(from))};
    if (widen(&job, from->width, to->width) || cast_always_fits(from, to)) {
        return true;
    }
    return to->id == TYPE_DECIMAL ? exact_to_decimal(call, args, out, err) : exact_to_integer(call, args, out, err);
}

/* For 64-bit decimals on both sides. */
static bool decimal_to_coarser(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const int64_t *in = args[0]->values;
    int64_t *results = out->values;
    uint64_t divisor = (uint64_t)decimal_powers_64[args[0]->type->scale - out->type->scale];
    uint64_t bound = (uint64_t)decimal_powers_64[out->type->precision];
    bool outside = false;
    for (size_t row = 0; row < out->count; row++) {
        uint64_t size = ((in[row] < 0 ? -(uint64_t)in[row] : (uint64_t)in[row]) + divisor / 2) / divisor;
        outside |= size >= bound;
        results[row] = in[row] < 0 ? -(int64_t)size : (int64_t)size;
    }
    return !outside || exact_to_decimal(call, args, out, err);
}

#define CONVERT(From, To)                                                                                              \
    for (size_t row = 0; row < count; row++) {                                                                         \
        ((To *)out)[row] = (To)((const From *)in)[row];                                                                \
    }                                                                                                                  \
    break;

#define CONVERT_TO(To)                                                                                                 \
    switch (from) {                                                                                                    \
    case STORAGE_INT8: CONVERT(int8_t, To)                                                                             \
    case STORAGE_INT16: CONVERT(int16_t, To)                                                                           \
    case STORAGE_INT32: CONVERT(int32_t, To)                                                                           \
    case STORAGE_INT64: CONVERT(int64_t, To)                                                                           \
    case STORAGE_INT128: CONVERT(Int128, To)                                                                           \
    case STORAGE_FLOAT: CONVERT(float, To)                                                                             \
    default: CONVERT(double, To)                                                                                       \
    }                                                                                                                  \
    break;

/* C's own conversion, to a boolean, a float or a double. */
static ALWAYS_INLINE void convert_body(const void *restrict in, Storage from, void *restrict out, TypeId to,
                                       size_t count) {
    switch (to) {
    case TYPE_BOOLEAN: CONVERT_TO(bool)
    case TYPE_FLOAT: CONVERT_TO(float)
    default: CONVERT_TO(double)
    }
}
SIMD_PROCEDURE(convert, (const void *in, Storage from, void *out, TypeId to, size_t count), (in, from, out, to, count))

static bool convert_plainly(UNUSED Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    convert(args[0]->values, args[0]->type->storage, out->values, out->type->id, out->count);
    return true;
}

static inline bool decimal_to_floating_row(Row *row) {
    Decimal value = {.unscaled = row_integer(row, 0), .scale = row->args[0]->type->scale};
    return row->out->type->id == TYPE_FLOAT ? ROW_RETURN(float, row, decimal_to_float(value))
                                            : ROW_RETURN(double, row, decimal_to_double(value));
}
ROW_KERNEL(decimal_to_floating)

/* Below 2^51, an integer added to the bits of 1.5 * 2^52 is that much more, which converts it in any vector unit.
 * Both operands of the division are then exact. Returns whether every slot was that small. */
static ALWAYS_INLINE bool divide_small_body(const int64_t *restrict in, double *restrict out, size_t count,
                                            double divisor) {
    uint64_t large = 0;
    for (size_t row = 0; row < count; row++) {
        union {
            uint64_t bits;
            double number;
        } shifted = {.number = 0x1.8p52};
        shifted.bits += (uint64_t)in[row];
        large |= ((uint64_t)in[row] + ((uint64_t)1 << 51)) >> 52;
        out[row] = (shifted.number - 0x1.8p52) / divisor;
    }
    return !large;
}
SIMD_FUNCTION(bool, divide_small, (const int64_t *in, double *out, size_t count, double divisor),
              (in, out, count, divisor))

static bool narrow_decimal_to_double(Call *call, const Vector *const *args, Vector *out, Error *err) {
    return divide_small(args[0]->values, out->values, out->count, (double)decimal_powers_64[args[0]->type->scale]) ||
           decimal_to_floating(call, args, out, err);
}

static inline bool floating_to_integer_row(Row *row) {
    double value = row_floating(row, 0);
    double largest = (double)(int64_t)largest_of(row->out->type);
    CastMode mode = cast_mode(row->call);
    if (mode != CAST_LEGACY && !(trunc(value) <= largest && trunc(value) >= -largest - 1)) {
        return cast_overflowed(row, mode != CAST_TRY);
    }
    /* Java goes to the two narrow types by way of int. */
    return row_return_integer(row, cast_saturate(value, row->out->type->id == TYPE_BIGINT ? INT64_MAX : INT32_MAX));
}
ROW_KERNEL(floating_to_integer)

/* Returns whether every slot was well within range. */
static ALWAYS_INLINE bool truncate_doubles_body(const double *restrict in, Vector *out) {
    size_t count = out->count;
    double bound = out->type->id == TYPE_INT ? INT32_MAX : 0x1p62;
    int64_t outside = 0;
    for (size_t row = 0; row < count; row++) {
        outside += !(fabs(in[row]) < bound);
    }
    for (size_t row = 0; !outside && out->type->id == TYPE_INT && row < count; row++) {
        ((int32_t *)out->values)[row] = (int32_t)in[row];
    }
    for (size_t row = 0; !outside && out->type->id == TYPE_BIGINT && row < count; row++) {
        ((int64_t *)out->values)[row] = (int64_t)in[row];
    }
    return !outside;
}
SIMD_FUNCTION(bool, truncate_doubles, (const double *in, Vector *out), (in, out))

static bool double_to_integer(Call *call, const Vector *const *args, Vector *out, Error *err) {
    return truncate_doubles(args[0]->values, out) || floating_to_integer(call, args, out, err);
}

static inline bool floating_to_decimal_row(Row *row) {
    double value = row_floating(row, 0);
    Int128 unscaled;
    return decimal_from_double(value, row->out->type, &unscaled)
               ? row_return_integer(row, unscaled)
               : cast_out_of_decimal_range(row, isfinite(value) && cast_mode_raises(cast_mode(row->call)));
}
ROW_KERNEL(floating_to_decimal)

Kernel *cast_choose_for_numbers(const Type *from, const Type *to) {
    if (to->id == TYPE_BOOLEAN || (type_is_floating(to) && from->id != TYPE_DECIMAL)) {
        return convert_plainly;
    }
    if (type_is_floating(to)) {
        return to->id == TYPE_DOUBLE && from->storage == STORAGE_INT64 ? narrow_decimal_to_double : decimal_to_floating;
    }
    if (type_is_floating(from)) {
        if (to->id == TYPE_DECIMAL) {
            return floating_to_decimal;
        }
        return from->id == TYPE_DOUBLE && to->id >= TYPE_INT ? double_to_integer : floating_to_integer;
    }
    if (scale_of(to) == scale_of(from) && to->storage == from->storage && cast_always_fits(from, to)) {
        return cast_share_values;
    }
    if (scale_of(to) >= scale_of(from)) {
        return exact_to_finer;
    }
    if (to->id != TYPE_DECIMAL) {
        return exact_to_integer;
    }
    return from->storage == STORAGE_INT64 && to->storage == STORAGE_INT64 ? decimal_to_coarser : exact_to_decimal;
}
