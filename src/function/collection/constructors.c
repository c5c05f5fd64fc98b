/* constructors.c: making arrays, maps and structs from their parts. */
#include "function/coerce.h"
#include "function/collection/lists.h"
#include "function/registry.h"

/* Every `step`th argument from `first`, row by row. */
static bool interleave(Call *call, const Vector *const *args, size_t first, size_t step, Vector *out, Error *err) {
    uint32_t size = (uint32_t)(call->count / step);
    const Vector **sources = ARENA_ARRAY(call->scratch, const Vector *, size);
    for (size_t at = 0; at < size; at++) {
        sources[at] = args[first + at * step];
    }
    Picker picker = picker_start(call, sources, size);
    if (!picker_reserve(&picker, (size_t)out->count * size, err)) {
        return false;
    }
    picker.count = (size_t)out->count * size;
    for (uint32_t row = 0, count = out->count; row < count; row++) {
        ((ListEntry *)out->values)[row] = (ListEntry){.offset = row * size, .size = size};
        for (uint32_t at = 0; at < size; at++) {
            picker.picks[row * size + at] = (Pick){.source = at, .row = row};
        }
    }
    out->children[first] = picker_finish(&picker, type_child(out->type, first), err);
    return out->children[first];
}

static bool make_array(Call *call, const Vector *const *args, Vector *out, Error *err) {
    return interleave(call, args, 0, 1, out, err);
}

static bool make_map(Call *call, const Vector *const *args, Vector *out, Error *err) {
    return interleave(call, args, 0, 2, out, err) && interleave(call, args, 1, 2, out, err) &&
           maps_check_keys(call, out, err);
}

/* Casts every `step`th argument from `first` to their common type. */
static bool unify(Binding *binding, size_t first, size_t step, Field *part) {
    TypeList types = {0};
    bool defaults_to_string = semantics_has(binding->semantics, WITH_EMPTY_COLLECTIONS_OF_STRINGS);
    *part = (Field){.type = type_of(defaults_to_string ? TYPE_STRING : TYPE_NULL)};
    for (size_t at = first; at < binding->count; at += step) {
        list_push(binding->arena, &types, binding->types[at]);
        part->nullable |= binding->nullables[at];
    }
    if (types.count) {
        part->type = coerce_common(binding->arena, types.items, types.count, binding->semantics.ansi);
    }
    for (size_t at = first; part->type && at < binding->count; at += step) {
        part->nullable |= binding->types[at]->id == TYPE_STRING && part->type->id != TYPE_STRING;
        binding->types[at] = part->type;
    }
    return part->type;
}

static bool bind_array(Binding *binding, Error *err) {
    Field element;
    if (!unify(binding, 0, 1, &element)) {
        return binding_different_types(binding, err);
    }
    binding->result = type_array(binding->arena, element.type, element.nullable);
    return true;
}

static bool bind_map(Binding *binding, Error *err) {
    Field key, value;
    if (binding->count % 2) {
        return binding_wrong_count(binding, "an even number of", err);
    }
    if (!unify(binding, 0, 2, &key)) {
        return error_set(err, ERR_MAP_KEYS_DIFFER, param_call(binding));
    }
    if (!unify(binding, 1, 2, &value)) {
        return error_set(err, ERR_MAP_VALUES_DIFFER, param_call(binding));
    }
    binding->result = type_map(binding->arena, key.type, value.type, value.nullable);
    return map_check_key_type(binding, key.type, err);
}

static bool make_struct(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    for (size_t at = 0; at < call->count / 2; at++) {
        out->children[at] = args[2 * at + 1];
    }
    return true;
}

static bool bind_struct(Binding *binding, Error *err) {
    FieldList fields = {0};
    if (binding->count % 2) {
        return binding_wrong_count(binding, "an even number of", err);
    }
    for (size_t at = 0; at < binding->count; at += 2) {
        if (!binding->constants[at] || binding->types[at]->id != TYPE_STRING) {
            return error_set(err, ERR_FIELD_NAME_NOT_CONSTANT, param_call(binding));
        }
        if (!binding_constant(binding, at, "field name", err)) {
            return false;
        }
        Str name = arena_str(binding->arena, vector_str_at(binding->constants[at], 0));
        list_push(binding->arena, &fields,
                  (Field){.name = name, .type = binding->types[at + 1], .nullable = binding->nullables[at + 1]});
    }
    binding->result = type_struct(binding->arena, fields);
    return true;
}

static inline uint32_t repetitions(const Vector *counts, size_t row) {
    return vector_is_valid(counts, row) ? (uint32_t)MAX(((const int32_t *)counts->values)[row], 0) : 0;
}

static inline bool repeat_item(Row *row, Picker *picker) {
    picker_add_steps(picker, (Pick){.source = 0, .row = (uint32_t)row->at}, 0, repetitions(row->args[1], row->at));
    return vector_is_valid(row->args[1], row->at) || row_return_null(row);
}

static bool repeat(Call *call, const Vector *const *args, Vector *out, Error *err) {
    size_t total = 0, longest = 0;
    for (size_t row = 0; row < out->count; row++) {
        uint32_t size = repetitions(args[1], row);
        longest = MAX(longest, size);
        total += size;
    }
    Picker picker = picker_start(call, args, 1);
    return list_check_size(longest, err) && picker_reserve(&picker, total, err) &&
           lists_fill((Row){.call = call, .args = args, .out = out, .err = err}, &picker, NULL, repeat_item);
}

static bool bind_repeat(Binding *binding, UNUSED Error *err) {
    binding->result = type_array(binding->arena, binding->types[0], binding->nullables[0]);
    binding->nullable = binding->nullables[1];
    return true;
}

#define ALWAYS_A_VALUE (FUNCTION_SEES_NULLS | FUNCTION_NEVER_NULL)

static const Function functions[] = {
    {.name = "array",
     .signature = "any... -> ?",
     .summary = "An array of the values.",
     .flags = ALWAYS_A_VALUE | FUNCTION_NEVER_FAILS,
     .bind = bind_array,
     .kernel = make_array},
    {.name = "map",
     .signature = "any... -> ?",
     .summary = "A map of keys and values, given in turn.",
     .flags = ALWAYS_A_VALUE,
     .bind = bind_map,
     .kernel = make_map},
    {.name = "named_struct",
     .signature = "any... -> ?",
     .summary = "A struct of names and values, given in turn.",
     .flags = ALWAYS_A_VALUE | FUNCTION_NEVER_FAILS | FUNCTION_READS_LITTLE,
     .bind = bind_struct,
     .kernel = make_struct},
    {.name = "struct",
     .signature = "any... -> struct",
     .summary = "A struct of the values, named as their columns are.",
     .rule = RULE_STRUCT},
    {.name = "array_repeat",
     .signature = "any, int -> ?",
     .summary = "An array that holds a value some number of times.",
     .flags = FUNCTION_SEES_NULLS,
     .bind = bind_repeat,
     .kernel = repeat},
};
FUNCTION_FAMILY(constructors, functions);
