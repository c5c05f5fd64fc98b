/* numbers.c: casts between booleans, integers, decimals and floating-point numbers. Lanes convert what is in range. The
 * mode decides what happens to the other rows. */
#include "function/cast/kernels.h"
#include "function/lanes/decimal_lanes.h"
#include "vector/narrowing.h"

static int scale_of(const Type *type) { return type->id == TYPE_DECIMAL ? type->scale : 0; }

static bool rescale(Call *call, const Vector *const *args, Vector *out) {
    int shift = scale_of(out->type) - scale_of(args[0]->type);
    Rounding rounding = out->type->id == TYPE_DECIMAL ? ROUND_HALF_UP : ROUND_DOWN;
    return lanes_rescale(call, args[0],
                         (Rescaling){.dropped = MAX(-shift, 0), .rounding = rounding, .added = MAX(shift, 0)}, out);
}

static inline bool exact_to_decimal_row(Row *row) {
    Int128 unscaled;
    return decimal_rescale((Decimal){.unscaled = row_integer(row, 0), .scale = scale_of(row->args[0]->type)},
                           row->out->type, &unscaled)
               ? row_return_integer(row, unscaled)
               : cast_out_of_decimal_range(row, cast_mode_raises(cast_mode(row->call)));
}
LANE_KERNEL_OVER(exact_to_decimal, rescale)

static inline bool exact_to_integer_row(Row *row) {
    Int128 whole = row_integer(row, 0) / decimal_powers[scale_of(row->args[0]->type)];
    CastMode mode = cast_mode(row->call);
    return mode == CAST_LEGACY || row_result_holds(row, whole) ? row_return_integer(row, whole)
                                                               : cast_overflowed(row, mode != CAST_TRY);
}
LANE_KERNEL_OVER(exact_to_integer, rescale)

/* For a cast that changes no stored number, and cannot overflow. */
static bool change_width(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    out->values = vector_with_width(call->scratch, args[0], out->type)->values;
    return true;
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
SIMD_WIDE_PROCEDURE(convert, (const void *in, Storage from, void *out, TypeId to, size_t count),
                    (in, from, out, to, count))

static bool convert_plainly(UNUSED Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    convert(args[0]->values, args[0]->type->storage, out->values, out->type->id, out->count);
    return true;
}

static inline bool decimal_to_floating_row(Row *row) {
    Decimal value = {.unscaled = row_integer(row, 0), .scale = row->args[0]->type->scale};
    return row->out->type->id == TYPE_FLOAT ? ROW_RETURN(float, row, decimal_to_float(value))
                                            : ROW_RETURN(double, row, decimal_to_double(value));
}

static bool convert_decimals(Call *call, const Vector *const *args, Vector *out) {
    if (out->type->id == TYPE_DOUBLE) {
        lanes_decimals_to_doubles(args[0], out);
        return true;
    }
    Vector doubles = {.count = out->count, .values = lanes_room(call, out)};
    lanes_decimals_to_doubles(args[0], &doubles);
    const double *values = doubles.values;
    EACH_LANE(float, out, lane_to_float(values[at]));
    return true;
}
LANE_KERNEL_OVER(decimal_to_floating, convert_decimals)

static inline bool floating_to_integer_row(Row *row) {
    double value = row_floating(row, 0);
    double largest = (double)(int64_t)lanes_largest(row->out->type);
    CastMode mode = cast_mode(row->call);
    if (mode != CAST_LEGACY && !(trunc(value) <= largest && trunc(value) >= -largest - 1)) {
        return cast_overflowed(row, mode != CAST_TRY);
    }
    /* Java goes to the two narrow types by way of int. */
    return row_return_integer(row, cast_saturate(value, row->out->type->id == TYPE_BIGINT ? INT64_MAX : INT32_MAX));
}

static ALWAYS_INLINE bool floating_to_integer_lanes(Call *call, const Vector *const *args, Vector *out) {
    const double *values = lanes_doubles(call, args[0]);
    Vector results = lanes_integer_results(call, out);
    EACH_LANE(int64_t, &results, lane_to_integer_if_small(trunc(values[at])));
    lanes_store_integers(&results, out);
    return true;
}
LANE_KERNEL(floating_to_integer)

static inline bool floating_to_decimal_row(Row *row) {
    double value = row_floating(row, 0);
    Int128 unscaled;
    return decimal_from_double(value, row->out->type, &unscaled)
               ? row_return_integer(row, unscaled)
               : cast_out_of_decimal_range(row, isfinite(value) && cast_mode_raises(cast_mode(row->call)));
}

/* `value` * `factor` as a whole number below `bound`. Where `is_final`, later digits are rounded away. Otherwise the
 * type has more places, and there must be no such digits: 15 that read back as the double are those
 * that Java prints. */
static ALWAYS_INLINE int64_t decimal_lane(double value, double factor, double bound, bool is_final) {
    double scaled = value * factor, nearest = lane_nearest(scaled);
    bool is_right = is_final ? lane_rounds_as_printed(scaled) : nearest / factor == value;
    return is_right & (fabs(nearest) < bound) ? lane_to_integer(scaled) : DEFERRED_64;
}

static ALWAYS_INLINE bool floating_to_decimal_lanes(Call *call, const Vector *const *args, Vector *out) {
    enum { MOST_WHOLE_DIGITS = 9, MOST_DIGITS = 15 };
    const double *values = lanes_doubles(call, args[0]);
    uint64_t largest = 0;
    for (size_t row = 0, count = out->count; row < count; row++) {
        uint64_t size = lane_bits(fabs(values[row]));
        largest = MAX(largest, size);
    }
    int whole_digits = largest < lane_bits(1e8) ? decimal_digits((int64_t)lane_from_bits(largest)) : MOST_WHOLE_DIGITS;
    int scale = out->type->scale, places = MIN(scale, MOST_DIGITS - whole_digits);
    int digits = MIN(out->type->precision - scale + places, MOST_DIGITS);
    double factor = (double)decimal_powers_64[places], bound = (double)decimal_powers_64[digits];
    Vector results = lanes_integer_results(call, out);
    if (places == scale) {
        EACH_LANE(int64_t, &results, decimal_lane(values[at], factor, bound, true));
        lanes_store_integers(&results, out);
        return true;
    }
    EACH_LANE(int64_t, &results, decimal_lane(values[at], factor, bound, false));
    const int64_t *unscaled = results.values;
    Int128 padding = decimal_powers[scale - places];
    for (size_t row = 0; row < out->count; row++) {
        Int128 padded = (Int128)((UInt128)unscaled[row] * (UInt128)padding);
        decimal_store_if(out->values, row, out->type->width, padded, unscaled[row] != DEFERRED_64);
    }
    return true;
}
LANE_KERNEL(floating_to_decimal)

Kernel *cast_choose_for_numbers(const Type *from, const Type *to) {
    if (to->id == TYPE_BOOLEAN || (type_is_floating(to) && from->id != TYPE_DECIMAL)) {
        return convert_plainly;
    }
    if (type_is_floating(to)) {
        return decimal_to_floating;
    }
    if (type_is_floating(from)) {
        return to->id == TYPE_DECIMAL ? floating_to_decimal : floating_to_integer;
    }
    if (scale_of(to) == scale_of(from) && cast_always_fits(from, to)) {
        return change_width;
    }
    return to->id == TYPE_DECIMAL ? exact_to_decimal : exact_to_integer;
}
