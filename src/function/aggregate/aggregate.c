/* aggregate.c: what aggregate functions share in binding and finishing. */
#include "function/aggregate/aggregate.h"

#include "function/cast/cast.h"
#include "function/registry.h"

Groups groups_of_one(uint32_t rows) {
    static const uint32_t zeroes[BATCH_ROWS] = {0};
    ASSERT(rows <= BATCH_ROWS);
    return (Groups){.ids = zeroes, .rows = rows, .count = 1};
}

bool aggregate_require_order(const Binding *binding, size_t index, Error *err) {
    return binding_require_order(binding, binding->types[index], err);
}

bool aggregate_require_constant(const Binding *binding, const char *name, size_t index, Error *err) {
    return binding->constants[index] ||
           error_set(err, ERR_INPUT_NOT_CONSTANT, param_call(binding), param_id("inputName", str_from(name)),
                     param_type("inputType", binding->types[index]),
                     param_format("inputExpr", "\"%.*s\"", STR_ARG(binding->argument_texts[index])));
}

const Vector *aggregate_bind_constant(Binding *binding, const char *name, size_t index, const Type *type, Error *err) {
    binding->types[index] = type;
    if (!aggregate_require_constant(binding, name, index, err)) {
        return NULL;
    }
    CastMode mode = cast_session_mode(binding->semantics);
    const Vector *value = cast_vector(binding->arena, binding->constants[index], type, mode, binding->semantics, err);
    if (value && !vector_is_valid(value, 0)) {
        error_set(err, ERR_ARGUMENT_IS_NULL, param_call(binding), param_text("exprName", name));
        return NULL;
    }
    return value;
}

bool aggregate_require_range(const Binding *binding, size_t index, const char *name, double above, double below,
                             Error *err) {
    const Vector *given = binding_constant(binding, index, name, err);
    given = given ? cast_vector(binding->arena, given, type_of(TYPE_DOUBLE), CAST_ANSI, binding->semantics, err) : NULL;
    double value = given ? vector_double_at(given, 0) : 0;
    return given &&
           ((value > above && value < below) ||
            error_set(err, ERR_ARGUMENT_OUT_OF_RANGE, param_call(binding), param_text("exprName", name),
                      param_format("valueRange", "(%g, %g)", above, below), param_format("currentValue", "%g", value)));
}

const Type *aggregate_array_of_pairs(Arena *arena, Field first, Field second) {
    return type_array(
        arena,
        type_struct(arena,
                    (FieldList){.items = arena_copy(arena, (Field[]){first, second}, 2 * sizeof(Field)), .count = 2}),
        true);
}

Vector *aggregate_take_rows(Arena *scratch, const Vector *source, const uint32_t *numbers, uint32_t count) {
    if (source->count == 0) {
        return vector_new_nulls(scratch, source->type, count);
    }
    uint32_t *rows = arena_allocate(scratch, count * sizeof(uint32_t));
    for (uint32_t at = 0; at < count; at++) {
        rows[at] = numbers[at] ? numbers[at] - 1 : 0;
    }
    Vector *result = vector_gather(scratch, source, (Selection){.rows = rows, .count = count});
    for (uint32_t at = 0; at < count; at++) {
        if (!numbers[at]) {
            vector_set_null(scratch, result, at);
        }
    }
    return result;
}
