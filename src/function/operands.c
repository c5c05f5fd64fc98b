/* operands.c: bringing the operands of an operator to types that it takes. */
#include "function/operands.h"

#include "function/coerce.h"
#include "function/registry.h"
#include "value/number/decimal.h"

bool operands_are_temporal(const Binding *binding) {
    bool temporal = false;
    for (size_t at = 0; at < binding->count; at++) {
        temporal |= type_is_datetime(binding->types[at]) || type_is_interval(binding->types[at]);
    }
    return temporal;
}

bool operands_are_not_temporal(const Binding *binding) { return !operands_are_temporal(binding); }

bool operands_mismatch(const Binding *binding, const char *required, Error *err) {
    const Type *left = binding->types[0], *right = binding->types[1];
    if (!type_same_shape(left, right)) {
        return error_set(err, ERR_BINARY_OP_DIFF_TYPES, param_call(binding), param_type("left", left),
                         param_type("right", right));
    }
    return error_set(err, ERR_BINARY_OP_WRONG_TYPE, param_call(binding), param_text("inputType", required),
                     param_type("actualDataType", left));
}

static void set_both(Binding *binding, const Type *type) {
    if (type) {
        binding->types[0] = binding->types[1] = type;
    }
}

static const Vector *known_value(const Binding *binding, size_t side) {
    const Vector *value = binding->constants ? binding->constants[side] : NULL;
    return value && vector_is_valid(value, 0) ? value : NULL;
}

/* Beside a decimal, an integer literal counts only its own digits, unless it is a TINYINT. */
static const Type *as_decimal(const Binding *binding, size_t side) {
    const Type *type = binding->types[side];
    const Vector *literal = known_value(binding, side);
    bool counts_digits = literal && type_is_integral(literal->type) && type->id != TYPE_TINYINT &&
                         !semantics_has(binding->semantics, WITH_LITERALS_KEEP_WIDTH);
    return counts_digits ? type_decimal(decimal_digits(vector_integer_at(literal, 0)), 0) : coerce_to_decimal(type);
}

static void align_with_decimal(Binding *binding) {
    const Type **types = binding->types;
    for (size_t side = 0; side < 2; side++) {
        if (types[1 - side]->id == TYPE_DECIMAL && type_is_integral(types[side])) {
            types[side] = as_decimal(binding, side);
        } else if (types[1 - side]->id == TYPE_DECIMAL && type_is_floating(types[side])) {
            types[1 - side] = type_of(TYPE_DOUBLE);
        }
    }
}

static const Type *tightest_of(const Binding *binding) {
    return coerce_tightest(binding->arena, binding->types[0], binding->types[1], binding->semantics.ansi);
}

void operands_align_for_arithmetic(Binding *binding, bool (*takes)(const Type *type)) {
    const Type **types = binding->types;
    for (size_t side = 0; side < 2; side++) {
        if (types[side]->id == TYPE_STRING && binding->semantics.ansi) {
            set_both(binding, coerce_common(binding->arena, types, 2, true));
        } else if (types[side]->id == TYPE_STRING) {
            types[side] = type_of(TYPE_DOUBLE);
        }
    }
    align_with_decimal(binding);
    const Type *common = tightest_of(binding);
    set_both(binding, common && takes(common) ? common : NULL);
}

static const Type *compared_with_string(const Binding *binding, const Type *other, bool equality) {
    if (binding->semantics.ansi || other->id == TYPE_NULL) {
        return coerce_common(binding->arena, binding->types, 2, true);
    }
    if (type_is_nested(other) || type_is_interval(other) || other->id == TYPE_CALENDAR) {
        return NULL;
    }
    bool is_equality_of_times = equality && other->id != TYPE_DATE;
    if (type_is_datetime(other) && !is_equality_of_times &&
        semantics_has(binding->semantics, WITH_DATETIMES_COMPARED_AS_STRINGS)) {
        return type_of(TYPE_STRING);
    }
    return other->id == TYPE_DECIMAL && other->scale ? type_of(TYPE_DOUBLE) : other;
}

static bool is_exact_number(const Type *type) { return type_is_integral(type) || type->id == TYPE_DECIMAL; }

/* Whether a cast of `literal` to an integral or decimal type neither rounds nor overflows. */
static bool is_value_of(const Vector *literal, const Type *type) {
    Decimal value = {.scale = literal->type->scale};
    int64_t parsed;
    if (is_exact_number(literal->type)) {
        value.unscaled = vector_integer_at(literal, 0);
    } else if (literal->type->id == TYPE_STRING && str_to_int64(vector_str_at(literal, 0), &parsed)) {
        value.unscaled = parsed;
    } else {
        return false;
    }
    Decimal cast = {.scale = type->scale};
    if (!decimal_rescale(value, coerce_to_decimal(type), &cast.unscaled) || decimal_compare(value, cast)) {
        return false;
    }
    Int128 limit = type_is_integral(type) ? (Int128)1 << (type->width * 8 - 1) : decimal_powers[type->precision];
    return cast.unscaled >= -limit && cast.unscaled < limit;
}

static void spare_the_column(Binding *binding, const Type *const originals[2]) {
    const Type *common = binding->types[0];
    if (!is_exact_number(common) || common->scale < MAX(originals[0]->scale, originals[1]->scale)) {
        return;
    }
    for (size_t side = 0; side < 2; side++) {
        const Vector *literal = known_value(binding, side);
        const Type *other = originals[1 - side];
        if (literal && is_exact_number(other) && is_value_of(literal, other)) {
            set_both(binding, other);
            return;
        }
    }
}

bool operands_align_for_comparison(Binding *binding, bool equality, Error *err) {
    const Type **types = binding->types;
    const Type *const originals[] = {types[0], types[1]};
    for (size_t side = 0; side < 2; side++) {
        const Type *other = types[1 - side];
        if (types[side]->id == TYPE_STRING) {
            set_both(binding, compared_with_string(binding, other, equality));
        } else if (types[side]->id == TYPE_BOOLEAN && type_is_numeric(other) && equality && !binding->semantics.ansi) {
            set_both(binding, other);
        }
    }
    align_with_decimal(binding);
    set_both(binding, tightest_of(binding));
    if (types[0]->id == TYPE_DECIMAL && types[1]->id == TYPE_DECIMAL) {
        set_both(binding, coerce_common(binding->arena, types, 2, binding->semantics.ansi));
    }
    if (!type_same_shape(types[0], types[1])) {
        return operands_mismatch(binding, "", err);
    }
    spare_the_column(binding, originals);
    return binding_require_order(binding, types[0], err);
}
