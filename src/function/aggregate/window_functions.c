/* window_functions.c: the types and constant arguments of the window functions. */
#include "function/aggregate/window.h"

#include "function/coerce.h"
#include "function/registry.h"

static bool require_positive(const Binding *binding, size_t index, const char *name, Error *err) {
    const Vector *value = binding_constant(binding, index, name, err);
    if (!value) {
        return false;
    }
    if (!type_is_integral(value->type)) {
        return binding_wrong_type(binding, index, "\"INT\"", err);
    }
    int64_t number = (int64_t)vector_integer_at(value, 0);
    return number > 0 || error_set(err, ERR_ARGUMENT_OUT_OF_RANGE, param_call(binding), param_text("exprName", name),
                                   param_text("valueRange", "(0, 2147483647]"), param_int("currentValue", number));
}

static bool ntile_bind(Binding *binding, Error *err) {
    if (binding->count == 1 && binding->types[0]->id != TYPE_INT) {
        return binding_wrong_type(binding, 0, "\"INT\"", err);
    }
    return binding->count == 0 || require_positive(binding, 0, "buckets", err);
}

static bool nth_value_bind(Binding *binding, Error *err) { return require_positive(binding, 1, "offset", err); }

/* The default takes the value's type. */
static bool offset_bind(Binding *binding, Error *err) {
    binding->nullable = binding->count < 3 || binding->nullables[0] || binding->nullables[2];
    if (binding->count == 3) {
        if (!coerce_is_implicit(binding->types[2], binding->types[0], binding->semantics.ansi)) {
            return binding_wrong_type(binding, 2, param_type("", binding->types[0]).value, err);
        }
        binding->types[2] = binding->types[0];
    }
    return binding->count < 2 || binding_constant(binding, 1, "offset", err);
}

#define RANKING (FUNCTION_NEVER_FAILS | FUNCTION_NEVER_NULL | FUNCTION_SEES_NULLS)
#define READING (FUNCTION_NEVER_FAILS | FUNCTION_MAY_BE_NULL | FUNCTION_SEES_NULLS)
#define KIND(of)                                                                                                       \
    .window = &(const WindowFunction) { .kind = (of) }

static const Function functions[] = {
    {.name = "row_number",
     .signature = "-> int",
     .summary = "The row's number in its partition, from 1.",
     .flags = RANKING,
     KIND(WINDOW_ROW_NUMBER)},
    {.name = "rank",
     .signature = "-> int",
     .summary = "One more than the number of rows that sort before this one.",
     .flags = RANKING,
     KIND(WINDOW_RANK),
     .column.name = "RANK"},
    {.name = "dense_rank",
     .signature = "-> int",
     .summary = "The rank, with no gaps after ties.",
     .flags = RANKING,
     KIND(WINDOW_DENSE_RANK),
     .column.name = "DENSE_RANK"},
    {.name = "percent_rank",
     .signature = "-> double",
     .summary = "The rank, scaled to run from 0 to 1.",
     .flags = RANKING,
     KIND(WINDOW_PERCENT_RANK),
     .column.name = "PERCENT_RANK"},
    {.name = "cume_dist",
     .signature = "-> double",
     .summary = "The share of the partition that does not sort after this row.",
     .flags = RANKING,
     KIND(WINDOW_CUME_DIST)},
    {.name = "ntile",
     .signature = "[any] -> int",
     .summary = "The row's bucket, when the partition is cut into n even ones.",
     .flags = RANKING,
     .bind = ntile_bind,
     KIND(WINDOW_NTILE),
     .defaults = WORDS("1")},
    {.name = "lead",
     .signature = "any, [int], [any] -> $1",
     .summary = "The value some rows later, or a default.",
     .flags = READING | FUNCTION_MAY_IGNORE_NULLS,
     .bind = offset_bind,
     KIND(WINDOW_LEAD),
     .defaults = WORDS("1", "NULL")},
    {.name = "lag",
     .signature = "any, [int], [any] -> $1",
     .summary = "The value some rows earlier, or a default.",
     .flags = READING | FUNCTION_MAY_IGNORE_NULLS,
     .bind = offset_bind,
     KIND(WINDOW_LAG),
     .defaults = WORDS("1", "NULL")},
    {.name = "nth_value",
     .signature = "any, int -> $1",
     .summary = "The value in the frame's nth row.",
     .flags = READING | FUNCTION_MAY_IGNORE_NULLS,
     .bind = nth_value_bind,
     KIND(WINDOW_NTH_VALUE)},
};
FUNCTION_FAMILY(window_functions, functions);
