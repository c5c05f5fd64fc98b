/* signs.c: negating a number or an interval, and its absolute value. */
#include "base/os/simd.h"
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

/* Changes every slot, with no branch on a sign. Returns whether one held the least value, which has no opposite. */
static ALWAYS_INLINE bool change_integers(const Vector *in, Vector *out, int change, size_t width) {
    int64_t least = INT64_MIN >> (64 - 8 * width);
    size_t count = out->count;
    const void *values = in->values;
    void *results = out->values;
    int has_least = 0;
    for (size_t at = 0; at < count; at++) {
        int64_t value = width == 4 ? ((const int32_t *)values)[at] : ((const int64_t *)values)[at];
        uint64_t flip = -(uint64_t)((change == NEGATE) | (value < 0));
        uint64_t result = ((uint64_t)value ^ flip) - flip;
        has_least |= value == least;
        if (width == 4) {
            ((uint32_t *)results)[at] = (uint32_t)result;
        } else {
            ((uint64_t *)results)[at] = result;
        }
    }
    return has_least;
}

/* Returns false if the rows must be taken one at a time. */
static ALWAYS_INLINE bool change_all_body(const Vector *in, Vector *out, int change) {
    size_t count = out->count;
    switch (out->type->storage) {
    case STORAGE_INT32: return !change_integers(in, out, change, 4);
    case STORAGE_INT64: return !change_integers(in, out, change, 8);
    case STORAGE_DOUBLE: {
        const double *values = in->values;
        double *results = out->values;
        for (size_t at = 0; at < count; at++) {
            results[at] = change == NEGATE ? -values[at] : fabs(values[at]);
        }
        return true;
    }
    default: return false;
    }
}
SIMD_FUNCTION(bool, change_all, (const Vector *in, Vector *out, int change), (in, out, change))

static bool change_sign(Call *call, const Vector *const *args, Vector *out, Error *err) {
    Row row = {.call = call, .args = args, .out = out, .err = err};
    int change = call->function->variant;
    return (change != KEEP && change_all(args[0], out, change)) || row_for_each(row, change_sign_row);
}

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
