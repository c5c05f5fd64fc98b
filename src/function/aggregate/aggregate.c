/* aggregate.c: what aggregate functions share in binding and finishing. */
#include "function/aggregate/aggregate.h"

#include "function/registry.h"

bool aggregate_require_order(const Binding *binding, size_t index, Error *err) {
    return binding_require_order(binding, binding->types[index], err);
}

bool aggregate_require_constant(const Binding *binding, const char *name, size_t index, Error *err) {
    return binding->constants[index] ||
           error_set(err, ERR_INPUT_NOT_CONSTANT, param_call(binding), param_id("inputName", str_from(name)),
                     param_type("inputType", binding->types[index]),
                     param_format("inputExpr", "\"%.*s\"", STR_ARG(binding->argument_texts[index])));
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
