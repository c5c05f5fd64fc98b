/* signs.c: negating a number or an interval, and its absolute value. */
#include "function/registry.h"
#include "function/row_kernel.h"

#include <math.h>

enum { KEEP, NEGATE, ABSOLUTE };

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
ROW_KERNEL(change_sign)

static bool bind_sign(Binding *binding, Error *err) {
    const Type **type = &binding->types[0];
    if ((*type)->id == TYPE_STRING || (*type)->id == TYPE_NULL) {
        *type = type_of(TYPE_DOUBLE);
    }
    binding->result = *type;
    return type_is_numeric(*type) || type_is_interval(*type) ||
           binding_wrong_type(binding, 0, "(\"NUMERIC\" or \"INTERVAL\")", err);
}

#define SIGN(sql_name, traits, which, sentence)                                                                        \
    .name = sql_name, .signature = "any -> ?", .summary = sentence, .flags = traits, .variant = which,                 \
    .bind = bind_sign, .kernel = change_sign

static const Function functions[] = {
    {SIGN("negative", 0, NEGATE, "A number or an interval with the opposite sign.")},
    {SIGN("-", 0, NEGATE, "A number or an interval with the opposite sign."), .syntax = BY_COUNT([1] = "(- $1)")},
    {SIGN("positive", FUNCTION_NEVER_FAILS, KEEP, "A number or an interval as it is."),
     .syntax = BY_COUNT([1] = "(+ $1)")},
    {SIGN("abs", 0, ABSOLUTE, "A number or an interval without its sign.")},
};
FUNCTION_FAMILY(signs, functions);
