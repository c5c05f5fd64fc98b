/* decimal_arithmetic.c: the binary operators on decimals: their types, and one row of any size. */
#include "function/math/decimal_operators.h"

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

static inline bool operate_row(Row *row) {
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

/* Each of the functions that this calls chooses its own level. */
static DecimalOutcome operate_on_vectors(Call *call, const Vector *const *args, Vector *out) {
    Operation operation = operation_of(call->function);
    if (operation < DIVIDE) {
        return decimals_combine(call, operation, args, out);
    }
    return operation == DIVIDE ? decimals_divide(call, args, out) : decimals_divide_whole(call, operation, args, out);
}

bool decimal_arithmetic(Call *call, const Vector *const *args, Vector *out, Error *err) {
    Row row = {.call = call, .args = args, .out = out, .err = err};
    switch (operate_on_vectors(call, args, out)) {
    case DECIMALS_COMPUTED: return true;
    case DECIMALS_SOME_DEFERRED: return lanes_finish(row, operate_row);
    default: return row_for_each(row, operate_row);
    }
}
