/* rounding.c: round, bround, ceil and floor. The row's variant is its Rounding. */
#include "function/cast/kernels.h"
#include "function/coerce.h"
#include "function/lanes/decimal_lanes.h"
#include "function/registry.h"
#include "value/number/number_text.h"

#include <stdlib.h>

/* Every double rounds to zero, or to itself, well within this many places. */
enum { PLACES_LIMIT = 1000, EXACT_POWER_LIMIT = 18 };

static Rounding rounding_of(const Row *row) { return (Rounding)row->call->function->variant; }
static int clamp_places(int32_t places) { return MAX(MIN(places, PLACES_LIMIT), -PLACES_LIMIT); }
static int places_of(const Row *row) { return row->call->count > 1 ? clamp_places(ROW_ARGUMENT(int32_t, row, 1)) : 0; }

/* `value` / 10^`digits`, rounded. */
static Int128 drop_digits(Int128 value, int digits, Rounding rounding) {
    if (digits > DECIMAL_MAX_PRECISION) {
        /* All that is left is a small fraction with the same sign. */
        return decimal_round_quotient((value > 0) - (value < 0), 10, rounding);
    }
    return decimal_round_quotient(value, decimal_powers[digits], rounding);
}

/* Rounds to tens, hundreds and so on. False if that overflows 128 bits. */
static bool round_to_zeroes(Decimal value, int zeroes, Rounding rounding, Int128 *result) {
    *result = drop_digits(value.unscaled, value.scale + zeroes, rounding);
    return !*result ||
           (zeroes <= DECIMAL_MAX_PRECISION && !__builtin_mul_overflow(*result, decimal_powers[zeroes], result));
}

/* For integers and decimals. The places are the same in every row, and do not matter where they are NULL. */
static bool round_exact_in_lanes(Call *call, const Vector *const *args, Vector *out) {
    int zeroes = MAX(-places_of(&(Row){.call = call, .args = args}), 0);
    int fraction = out->type->id == TYPE_DECIMAL ? args[0]->type->scale - out->type->scale : 0;
    Rescaling rescaling = {
        .dropped = fraction + zeroes, .rounding = (Rounding)call->function->variant, .added = zeroes};
    return lanes_rescale(call, args[0], rescaling, out);
}

static inline bool round_integer_row(Row *row) {
    Int128 value = row_integer(row, 0);
    int places = places_of(row);
    if (places < 0) {
        round_to_zeroes((Decimal){.unscaled = value, .scale = 0}, -places, rounding_of(row), &value);
    }
    return row_result_holds(row, value) || !row->call->semantics.ansi
               ? row_return_integer(row, value)
               : error_set(row->err, ERR_RESULT_OVERFLOW, param_text("message", row->call->function->name));
}
LANE_KERNEL_OVER(round_integer, round_exact_in_lanes)

static inline bool round_decimal_row(Row *row) {
    const Type *type = row->out->type;
    Decimal value = {.unscaled = row_integer(row, 0), .scale = row->args[0]->type->scale - type->scale};
    int places = places_of(row);
    Int128 result;
    if (round_to_zeroes(value, MAX(-places, 0), rounding_of(row), &result) && decimal_fits(result, type->precision)) {
        return row_return_integer(row, result);
    }
    return error_set(row->err, ERR_ROUNDED_OUT_OF_RANGE, row_param(row, "originalValue", 0),
                     param_int("precision", type->precision), param_int("scale", type->scale));
}
LANE_KERNEL_OVER(round_decimal, round_exact_in_lanes)

/* Spark rounds the digits that it would print, so 2.675 goes up though the double is a little below. */
static bool round_digits(const Row *row, double value, int places) {
    NumberDigits printed = number_double_digits(value);
    if (-printed.exponent > places) {
        printed = (NumberDigits){
            .digits = (uint64_t)drop_digits(printed.digits, -printed.exponent - places, rounding_of(row)),
            .exponent = -places};
    }
    double size = row->out->type->id == TYPE_FLOAT ? number_nearest_float(printed.digits, printed.exponent)
                                                   : number_nearest_double(printed.digits, printed.exponent);
    return row_return_floating(row, value < 0 ? 0 - size : size);
}

static inline bool round_floating_row(Row *row) {
    double value = row_floating(row, 0);
    return isfinite(value) ? round_digits(row, value, places_of(row)) : row_return_floating(row, value);
}

/* `up` and `down` are powers of ten, of which one is 1. A tie that is the nearest double to its own 15 digits is
 * printed as those, so `tie_mask` decides it: 1 for the even neighbour. */
static ALWAYS_INLINE double round_lane(double value, double up, double down, uint64_t tie_mask) {
    double size = fabs(value), scaled = size * up / down, below = floor(scaled);
    bool is_tie = ((below + 0.5) * down / up == size) & (scaled < 1e13) & (size < 1e15);
    double of_tie = lane_from_bits(lane_bits(below + 1 + LANE_WHOLE) & ~tie_mask) - LANE_WHOLE;
    double rounded = lane_choose(is_tie, of_tie, lane_nearest(scaled)) * down / up;
    return lane_choose(is_tie | lane_rounds_as_printed(scaled), copysign(rounded, value) + 0.0, DEFERRED_DOUBLE);
}

static ALWAYS_INLINE bool round_floating_lanes(Call *call, const Vector *const *args, Vector *out) {
    int places = places_of(&(Row){.call = call, .args = args});
    if (abs(places) > EXACT_POWER_LIMIT) {
        return false;
    }
    double up = (double)decimal_powers_64[MAX(places, 0)], down = (double)decimal_powers_64[MAX(-places, 0)];
    uint64_t tie_mask = call->function->variant == ROUND_HALF_EVEN;
    const double *values = lanes_doubles(call, args[0]);
    if (out->type->id == TYPE_FLOAT) {
        EACH_LANE(float, out, lane_to_float(round_lane(values[at], up, down, tie_mask)));
    } else if (places >= 0) {
        EACH_LANE(double, out, round_lane(values[at], up, 1, tie_mask));
    } else {
        EACH_LANE(double, out, round_lane(values[at], 1, down, tie_mask));
    }
    return true;
}
LANE_KERNEL(round_floating)

static inline bool double_to_whole_row(Row *row) {
    double value = ROW_ARGUMENT(double, row, 0);
    return ROW_RETURN(int64_t, row,
                      cast_saturate(rounding_of(row) == ROUND_FLOOR ? floor(value) : ceil(value), INT64_MAX));
}

static ALWAYS_INLINE bool double_to_whole_lanes(Call *call, const Vector *const *args, Vector *out) {
    const double *values = args[0]->values;
    if (call->function->variant == ROUND_FLOOR) {
        EACH_LANE(int64_t, out, lane_to_integer_if_small(floor(values[at])));
    } else {
        EACH_LANE(int64_t, out, lane_to_integer_if_small(ceil(values[at])));
    }
    return true;
}
LANE_KERNEL(double_to_whole)

static bool prepare_rounding(Call *call, UNUSED Error *err) {
    const Type *type = call->types[0];
    if (type->id == TYPE_DECIMAL) {
        call->kernel = round_decimal;
    } else if (type_is_integral(type)) {
        call->kernel = round_integer;
    } else {
        call->kernel = call->result->id == TYPE_BIGINT ? double_to_whole : round_floating;
    }
    return true;
}

/* The digits before the point, one more for a carry, and the places that are kept. */
static const Type *rounded_type(const Type *decimal, int places) {
    int whole = decimal->precision - decimal->scale + 1;
    int scale = MAX(MIN(decimal->scale, places), 0);
    return type_decimal(MIN(MAX(whole + scale, 1 - places), DECIMAL_MAX_PRECISION), scale);
}

static bool bind_result(Binding *binding, Error *err) {
    int places = 0;
    if (binding->count > 1) {
        CastMode mode = cast_session_mode(binding->semantics);
        const Vector *given =
            cast_vector(binding->arena, binding->constants[1], type_of(TYPE_INT), mode, binding->semantics, err);
        if (!given) {
            return false;
        }
        places = vector_is_valid(given, 0) ? clamp_places(VECTOR_AT(int32_t, given, 0)) : 0;
    }
    const Type *type = binding->types[0];
    binding->result = type->id == TYPE_DECIMAL ? rounded_type(type, places) : type;
    return true;
}

static bool bind_round(Binding *binding, Error *err) {
    if (binding->count > 1 && !binding->constants[1]) {
        return error_set(err, ERR_INPUT_NOT_CONSTANT, param_format("sqlExpr", "\"%.*s\"", STR_ARG(binding->call_text)),
                         param_id("inputName", STR("scale")), param_text("inputType", "\"INT\""),
                         param_format("inputExpr", "\"%.*s\"", STR_ARG(binding->argument_texts[1])));
    }
    return bind_result(binding, err);
}

static bool bind_whole(Binding *binding, Error *err) {
    const Type *type = binding->types[0];
    if (type->id == TYPE_DECIMAL) {
        binding->result = type;
        return !type->scale || bind_result(binding, err);
    }
    binding->types[0] = type_of(type_is_integral(type) ? TYPE_BIGINT : TYPE_DOUBLE);
    binding->result = type_of(TYPE_BIGINT);
    return true;
}

static bool bind_to_places(Binding *binding, Error *err) {
    const Vector *places = binding->constants[1];
    if (!places || places->type->id != TYPE_INT || !vector_is_valid(places, 0)) {
        return error_set(err, ERR_ARGUMENT_NOT_CONSTANT, param_id("funcName", str_from(binding->function->name)),
                         param_id("paramName", STR("scale")), param_text("paramType", "\"INT\""));
    }
    return bind_result(binding, err);
}

#define ROUNDING(sql_name, types, rounding, binder, sentence)                                                          \
    .name = sql_name, .signature = types " -> ?", .summary = sentence, .flags = FUNCTION_MAY_BE_NULL,                  \
    .variant = rounding, .bind = binder, .prepare = prepare_rounding, .kernel = round_decimal
#define DIRECTED(name, pattern, rounding, direction)                                                                   \
    {ROUNDING(name, "numeric", rounding, bind_whole, "Rounds " direction " to a whole number."),                       \
     .column.patterns = BY_COUNT([1] = (pattern))},                                                                    \
    {                                                                                                                  \
        ROUNDING(name, "decimal, any", rounding, bind_to_places,                                                       \
                 "Rounds " direction " to a number of decimal places.")                                                \
    }

static const Function functions[] = {
    {ROUNDING("round", "numeric, [int]", ROUND_HALF_UP, bind_round,
              "Rounds to a number of places, half away from zero."),
     .defaults = WORDS("0")},
    {ROUNDING("bround", "numeric, [int]", ROUND_HALF_EVEN, bind_round, "Rounds to a number of places, half to even."),
     .defaults = WORDS("0")},
    DIRECTED("ceil", "CEIL($1)", ROUND_CEILING, "up"),
    DIRECTED("ceiling", "ceiling($1)", ROUND_CEILING, "up"),
    DIRECTED("floor", "FLOOR($1)", ROUND_FLOOR, "down"),
};
FUNCTION_FAMILY(rounding, functions);
