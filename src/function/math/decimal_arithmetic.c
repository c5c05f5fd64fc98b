/* decimal_arithmetic.c: the binary operators on decimals. Where the operands fit 64 bits and nothing is rounded, the
 * result is plain integer arithmetic that cannot overflow; other rows take the general path of decimal.h. */
#include "base/os/simd.h"
#include "function/math/arithmetic.h"
#include "value/number/decimal.h"

enum { LEAST_KEPT_SCALE = 6 };

const Type *decimal_result_type(Operation operation, const Type *a, const Type *b, Semantics semantics) {
    int a_whole = a->precision - a->scale, b_whole = b->precision - b->scale;
    int scale = MAX(a->scale, b->scale), whole = MIN(a_whole, b_whole);
    if (operation == ADD || operation == SUBTRACT) {
        whole = MAX(a_whole, b_whole) + 1;
    } else if (operation == MULTIPLY) {
        scale = a->scale + b->scale;
        whole = a_whole + b_whole + 1;
    } else if (operation == DIVIDE) {
        scale = MAX(LEAST_KEPT_SCALE, a->scale + b->precision + 1);
        whole = a_whole + b->scale;
    }
    if (whole + scale <= DECIMAL_MAX_PRECISION) {
        return type_decimal(MAX(whole + scale, 1), scale);
    }
    if (semantics_has(semantics, WITH_DECIMALS_KEEP_SCALE)) {
        scale = MIN(scale, DECIMAL_MAX_PRECISION);
        int excess = MIN(whole, DECIMAL_MAX_PRECISION) + scale - DECIMAL_MAX_PRECISION;
        return type_decimal(DECIMAL_MAX_PRECISION,
                            operation == DIVIDE && excess > 0 ? MAX(scale - (excess / 2 + 1), 0) : scale);
    }
    return type_decimal(DECIMAL_MAX_PRECISION, MAX(DECIMAL_MAX_PRECISION - whole, MIN(scale, LEAST_KEPT_SCALE)));
}

static Decimal operand(const Row *row, size_t side) {
    return (Decimal){.unscaled = row_integer(row, side), .scale = row->args[side]->type->scale};
}

static bool out_of_range(const Row *row) {
    const Type *type = row->out->type;
    if (!arithmetic_raises(row->call)) {
        return row_return_null(row);
    }
    if (type->id != TYPE_DECIMAL) {
        return error_set(row->err, ERR_RESULT_OVERFLOW, param_text("message", "div"));
    }
    return error_set(row->err, ERR_DECIMAL_OUT_OF_RANGE,
                     param_format("value", "%s %s %s", row_param(row, "", 0).value, row->call->function->name,
                                  row_param(row, "", 1).value),
                     param_int("precision", type->precision), param_int("scale", type->scale));
}

static bool positive_remainder(Decimal a, Decimal b, const Type *type, Int128 *result) {
    return decimal_remainder(a, b, type, result) &&
           (*result >= 0 || b.unscaled < 0 ||
            decimal_add((Decimal){.unscaled = *result, .scale = type->scale}, b, type, result));
}

static bool quotient(Decimal a, Decimal b, UNUSED const Type *type, Int128 *result) {
    return decimal_quotient(a, b, result);
}

static inline bool general_row(Row *row) {
    static bool (*const operations[])(Decimal a, Decimal b, const Type *type, Int128 *result) = {
        decimal_add, decimal_subtract,  decimal_multiply,  decimal_divide,
        quotient,    decimal_remainder, positive_remainder};
    Operation operation = operation_of(row->call->function);
    Decimal b = operand(row, 1);
    if (operation >= DIVIDE && b.unscaled == 0) {
        return arithmetic_divided_by_zero(row);
    }
    Int128 result;
    return operations[operation](operand(row, 0), b, row->out->type, &result) ? row_return_integer(row, result)
                                                                              : out_of_range(row);
}
ROW_KERNEL(general)

typedef struct DecimalOperands {
    const void *values[2];
    int64_t factors[2]; /* of a sum: what brings each side to the result's scale, with its sign */
    size_t count;
} DecimalOperands;

/* Whether every operand fitted 64 bits. The slots of NULLs may hold anything, so the arithmetic wraps. */
static ALWAYS_INLINE bool exact_loop(void *restrict out, DecimalOperands in, bool multiplies, size_t a_width,
                                     size_t b_width, size_t width) {
    uint64_t too_wide = 0;
    for (size_t row = 0; row < in.count; row++) {
        Int128 wide_a = decimal_load(in.values[0], row, a_width), wide_b = decimal_load(in.values[1], row, b_width);
        int64_t a = (int64_t)wide_a, b = (int64_t)wide_b;
        too_wide |= (uint64_t)(((int64_t)(wide_a >> 64) ^ (a >> 63)) | ((int64_t)(wide_b >> 64) ^ (b >> 63)));
        if (width == sizeof(int64_t)) {
            ((uint64_t *)out)[row] =
                multiplies ? (uint64_t)a * (uint64_t)b
                           : (uint64_t)a * (uint64_t)in.factors[0] + (uint64_t)b * (uint64_t)in.factors[1];
        } else {
            ((Int128 *)out)[row] = multiplies ? (Int128)a * b : (Int128)a * in.factors[0] + (Int128)b * in.factors[1];
        }
    }
    return !too_wide;
}

static ALWAYS_INLINE bool exact_by_width(Vector *out, const Vector *const *args, DecimalOperands in, bool multiplies) {
    enum { NARROW = sizeof(int64_t), WIDE = sizeof(Int128) };
    if (out->type->width == NARROW) {
        return exact_loop(out->values, in, multiplies, NARROW, NARROW, NARROW);
    }
    if (args[0]->type->width == NARROW) {
        return args[1]->type->width == NARROW ? exact_loop(out->values, in, multiplies, NARROW, NARROW, WIDE)
                                              : exact_loop(out->values, in, multiplies, NARROW, WIDE, WIDE);
    }
    return args[1]->type->width == NARROW ? exact_loop(out->values, in, multiplies, WIDE, NARROW, WIDE)
                                          : exact_loop(out->values, in, multiplies, WIDE, WIDE, WIDE);
}

static ALWAYS_INLINE bool exact_body(Vector *out, const Vector *const *args, DecimalOperands in, bool multiplies) {
    return multiplies ? exact_by_width(out, args, in, true) : exact_by_width(out, args, in, false);
}
SIMD_FUNCTION(bool, exact, (Vector * out, const Vector *const *args, DecimalOperands in, bool multiplies),
              (out, args, in, multiplies))

/* `a` * `factor` / `b`, rounded half up. Doubles estimate the quotient in three steps and the remainders correct it,
 * which is several times as fast as a division of 128 bits. The bounds keep every remainder within 63 bits. */
static ALWAYS_INLINE UInt128 scaled_quotient(uint64_t a, uint64_t factor, uint64_t b) {
    if ((a >> 52) | (b >> 48) | (factor >> 60)) {
        return ((UInt128)a * factor + b / 2) / b;
    }
    int64_t divisor = (int64_t)b;
    double inverse = 1 / (double)divisor;
    int64_t whole = (int64_t)((double)(int64_t)a * inverse), rest = (int64_t)a - whole * divisor;
    int64_t part = (int64_t)((double)rest * inverse * (double)(int64_t)factor);
    rest = (int64_t)((uint64_t)rest * factor - (uint64_t)part * b + b / 2);
    int64_t last = (int64_t)((double)rest * inverse);
    rest -= last * divisor;
    return (UInt128)((Int128)whole * (int64_t)factor + part + last + (rest >= divisor) - (rest < 0) -
                     (rest < -divisor));
}

/* Whether every row had operands of 64 bits, a divisor other than zero and a result that fits. */
static bool divide_narrow(Vector *out, const Vector *const *args) {
    int shift = out->type->scale - args[0]->type->scale + args[1]->type->scale;
    if (shift < 0 || shift > DECIMAL_MAX_PRECISION_64 + 1) {
        return false;
    }
    uint64_t factor = (uint64_t)decimal_powers[shift];
    UInt128 bound = (UInt128)decimal_powers[out->type->precision];
    for (size_t row = 0; row < out->count; row++) {
        bool valid = vector_is_valid(out, row);
        Int128 a = valid ? decimal_load(args[0]->values, row, args[0]->type->width) : 0;
        Int128 b = valid ? decimal_load(args[1]->values, row, args[1]->type->width) : 1;
        if (a != (int64_t)a || b != (int64_t)b || !b) {
            return false;
        }
        UInt128 size = scaled_quotient((uint64_t)(a < 0 ? -a : a), factor, (uint64_t)(b < 0 ? -b : b));
        if (size >= bound) {
            return false;
        }
        decimal_store(out->values, row, out->type->width, (a < 0) != (b < 0) ? -(Int128)size : (Int128)size);
    }
    return true;
}

bool decimal_arithmetic(Call *call, const Vector *const *args, Vector *out, Error *err) {
    Operation operation = operation_of(call->function);
    if (operation == DIVIDE && divide_narrow(out, args)) {
        return true;
    }
    DecimalOperands in = {.values = {args[0]->values, args[1]->values}, .count = out->count};
    bool is_exact = operation == MULTIPLY ? out->type->scale == args[0]->type->scale + args[1]->type->scale
                                          : operation == ADD || operation == SUBTRACT;
    for (size_t side = 0; is_exact && operation != MULTIPLY && side < 2; side++) {
        int shift = out->type->scale - args[side]->type->scale;
        is_exact = shift >= 0 && shift <= DECIMAL_MAX_PRECISION_64;
        int sign = side && operation == SUBTRACT ? -1 : 1;
        in.factors[side] = is_exact ? sign * decimal_powers_64[shift] : 0;
    }
    return (is_exact && exact(out, args, in, operation == MULTIPLY)) || general(call, args, out, err);
}
