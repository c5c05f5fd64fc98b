/* signs.c: negating a number or an interval, and its absolute value. */
#include "function/cast/kernels.h"
#include "function/lanes/decimal_lanes.h"
#include "function/registry.h"

#include <math.h>

enum { NEGATE, ABSOLUTE };

static inline bool change_sign_row(Row *row) {
    int change = row->call->function->variant;
    const Type *type = row->out->type;
    if (type_is_floating(type)) {
        double value = row_floating(row, 0);
        value = change == ABSOLUTE ? fabs(value) : value;
        return row_return_floating(row, change == NEGATE ? -value : value);
    }
    Int128 value = row_integer(row, 0);
    value = change == NEGATE || (change == ABSOLUTE && value < 0) ? -value : value;
    if (type->id == TYPE_DECIMAL || row_result_holds(row, value) ||
        (!row->call->semantics.ansi && !type_is_interval(type))) {
        return row_return_integer(row, value);
    }
    return type_is_interval(type) && change == NEGATE
               ? error_set(row->err, ERR_INTERVAL_OVERFLOW)
               : error_set(row->err, ERR_RESULT_OVERFLOW, param_text("message", row->call->function->name));
}

/* With no branch on a sign. The least value has no opposite and stays as it is, which defers it. */
#define CHANGE_INTEGERS(T, Unsigned)                                                                                   \
    {                                                                                                                  \
        const T *values = args[0]->values;                                                                             \
        T negates = change == NEGATE ? -1 : 0;                                                                         \
        EACH_LANE(T, out, (values[at] | negates) < 0 ? -(Unsigned)values[at] : (Unsigned)values[at]);                  \
        return true;                                                                                                   \
    }
#define CHANGE_SIGN_BITS(Unsigned)                                                                                     \
    {                                                                                                                  \
        const Unsigned *values = args[0]->values, sign = ~((Unsigned)-1 >> 1);                                         \
        Unsigned kept = change == NEGATE ? sign : 0;                                                                   \
        EACH_LANE(Unsigned, out, (values[at] & ~sign) | (~values[at] & kept));                                         \
        return true;                                                                                                   \
    }

static ALWAYS_INLINE bool change_sign_lanes(Call *call, const Vector *const *args, Vector *out) {
    int change = call->function->variant;
    const Int128 *wide = args[0]->values;
    switch (out->type->storage) {
    case STORAGE_INT8: CHANGE_INTEGERS(int8_t, uint32_t)
    case STORAGE_INT16: CHANGE_INTEGERS(int16_t, uint32_t)
    case STORAGE_INT32: CHANGE_INTEGERS(int32_t, uint32_t)
    case STORAGE_INT64: CHANGE_INTEGERS(int64_t, uint64_t)
    case STORAGE_FLOAT: CHANGE_SIGN_BITS(uint32_t)
    case STORAGE_DOUBLE: CHANGE_SIGN_BITS(uint64_t)
    case STORAGE_INT128:
        EACH_LANE(Int128, out, wide_with_sign((UInt128)wide[at], wide_sign(wide[at]) | -(change == NEGATE)));
        return true;
    default: return false;
    }
}
LANE_KERNEL(change_sign)

static bool bind_sign(Binding *binding, Error *err) {
    const Type **type = &binding->types[0];
    if ((*type)->id == TYPE_STRING || (*type)->id == TYPE_NULL) {
        *type = type_of(TYPE_DOUBLE);
    }
    binding->result = *type;
    return type_is_numeric(*type) || type_is_interval(*type) ||
           binding_wrong_type(binding, 0, "(\"NUMERIC\" or \"INTERVAL\")", err);
}

#define SIGN(sql_name, which, sentence)                                                                                \
    .name = sql_name, .signature = "any -> ?", .summary = sentence, .variant = which, .bind = bind_sign,               \
    .kernel = change_sign

static const Function functions[] = {
    {SIGN("negative", NEGATE, "A number or an interval with the opposite sign.")},
    {SIGN("-", NEGATE, "A number or an interval with the opposite sign."), .syntax = BY_COUNT([1] = "(- $1)")},
    {.name = "positive",
     .signature = "any -> ?",
     .summary = "A number or an interval as it is.",
     .flags = FUNCTION_NEVER_FAILS,
     .bind = bind_sign,
     .kernel = cast_share_values,
     .syntax = BY_COUNT([1] = "(+ $1)")},
    {SIGN("abs", ABSOLUTE, "A number or an interval without its sign.")},
};
FUNCTION_FAMILY(signs, functions);
