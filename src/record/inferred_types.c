/* inferred_types.c: widening an inferred type. */
#include "record/inferred_types.h"

#include "value/number/decimal.h"

static const Type *as_decimal(const Type *type) {
    enum { INT_DIGITS = 10, BIGINT_DIGITS = 20 };
    if (type->id == TYPE_DECIMAL) {
        return type;
    }
    return type_decimal(type->id == TYPE_INT ? INT_DIGITS : BIGINT_DIGITS, 0);
}

static const Type *common_number(const Type *a, const Type *b) {
    if (a->id == TYPE_DOUBLE || b->id == TYPE_DOUBLE) {
        return type_of(TYPE_DOUBLE);
    }
    if (a->id != TYPE_DECIMAL && b->id != TYPE_DECIMAL) {
        return a->id > b->id ? a : b;
    }
    a = as_decimal(a);
    b = as_decimal(b);
    int scale = MAX(a->scale, b->scale), precision = scale + MAX(a->precision - a->scale, b->precision - b->scale);
    return precision > DECIMAL_MAX_PRECISION ? type_of(TYPE_DOUBLE) : type_decimal(precision, scale);
}

const Type *inferred_common_type(const Type *a, const Type *b) {
    if (a == b || a->id == TYPE_NULL || b->id == TYPE_NULL) {
        return a->id == TYPE_NULL ? b : a;
    }
    if (type_is_numeric(a) && type_is_numeric(b)) {
        return common_number(a, b);
    }
    if (type_is_datetime(a) && type_is_datetime(b)) {
        return a->id == TYPE_TIMESTAMP || b->id == TYPE_DATE ? a : b;
    }
    return a->id == b->id ? a : type_of(TYPE_STRING);
}
