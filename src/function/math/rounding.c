/* rounding.c: round, bround, ceil and floor. The row's variant is its Rounding. */
#include "function/cast/kernels.h"
#include "function/coerce.h"
#include "function/registry.h"
#include "value/number/number_text.h"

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
ROW_KERNEL(round_integer)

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
ROW_KERNEL(round_decimal)

/* The everyday case: values of 64 bits, rounded half up to places after the point, which cannot overflow. */
static bool round_decimal_up(Call *call, const Vector *const *args, Vector *out, Error *err) {
    int dropped = args[0]->type->scale - out->type->scale;
    bool is_narrow = dropped <= DECIMAL_MAX_PRECISION_64 && (call->count < 2 || VECTOR_AT(int32_t, args[1], 0) >= 0);
    uint64_t divisor = is_narrow ? (uint64_t)decimal_powers_64[dropped] : 1;
    for (size_t row = 0; is_narrow && row < out->count; row++) {
        Int128 value = decimal_load(args[0]->values, row, args[0]->type->width);
        Int128 size = ((value < 0 ? -(uint64_t)value : (uint64_t)value) + divisor / 2) / divisor;
        is_narrow = value == (int64_t)value;
        decimal_store(out->values, row, out->type->width, value < 0 ? -size : size);
    }
    return is_narrow || round_decimal(call, args, out, err);
}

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
    int places = places_of(row);
    if (row->out->type->id == TYPE_DOUBLE && places >= 0 && places <= EXACT_POWER_LIMIT) {
        /* Away from a tie, the digits and the double round the same way. */
        double factor = (double)decimal_powers_64[places];
        double scaled = value * factor;
        double nearest = scaled + 0x1.8p52 - 0x1.8p52;
        if (fabs(scaled) < 1e12 && fabs(scaled - nearest) < 0.499) {
            return ROW_RETURN(double, row, nearest / factor);
        }
    }
    return isfinite(value) ? round_digits(row, value, places) : row_return_floating(row, value);
}
ROW_KERNEL(round_floating)

static inline bool double_to_whole_row(Row *row) {
    double value = ROW_ARGUMENT(double, row, 0);
    return ROW_RETURN(int64_t, row,
                      cast_saturate(rounding_of(row) == ROUND_FLOOR ? floor(value) : ceil(value), INT64_MAX));
}
ROW_KERNEL(double_to_whole)

static bool prepare_rounding(Call *call, UNUSED Error *err) {
    const Type *type = call->types[0];
    if (type->id == TYPE_DECIMAL) {
        call->kernel = call->function->variant == ROUND_HALF_UP ? round_decimal_up : round_decimal;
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
