/* signature.c: reading a signature and fitting arguments to it. */
#include "function/signature.h"

#include "function/coerce.h"

static const struct {
    const char *name;
    TypeId id;
} named_types[] = {
    {.name = "boolean", .id = TYPE_BOOLEAN},
    {.name = "tinyint", .id = TYPE_TINYINT},
    {.name = "smallint", .id = TYPE_SMALLINT},
    {.name = "int", .id = TYPE_INT},
    {.name = "bigint", .id = TYPE_BIGINT},
    {.name = "float", .id = TYPE_FLOAT},
    {.name = "double", .id = TYPE_DOUBLE},
    {.name = "decimal", .id = TYPE_DECIMAL},
    {.name = "string", .id = TYPE_STRING},
    {.name = "binary", .id = TYPE_BINARY},
    {.name = "date", .id = TYPE_DATE},
    {.name = "timestamp", .id = TYPE_TIMESTAMP},
    {.name = "timestamp_ntz", .id = TYPE_TIMESTAMP_NTZ},
    {.name = "year_month", .id = TYPE_YEAR_MONTH},
    {.name = "day_time", .id = TYPE_DAY_TIME},
    {.name = "array", .id = TYPE_ARRAY},
    {.name = "map", .id = TYPE_MAP},
    {.name = "struct", .id = TYPE_STRUCT},
};

/* TYPE_NULL for a word that is no type. */
static TypeId id_named(Str word) {
    for (size_t at = 0; at < COUNT_OF(named_types); at++) {
        if (str_is(word, named_types[at].name)) {
            return named_types[at].id;
        }
    }
    return TYPE_NULL;
}

Signature signature_parse(const char *text) {
    const char *arrow = strstr(text, "->");
    ASSERT(arrow);
    Signature signature = {.result = str_trim(str_from(arrow + strlen("->")))};
    bool optional = false, repeats = false;
    while (text < arrow) {
        size_t size = strcspn(text, "[]., -");
        if (size && signature.parameter_count < SIGNATURE_MAX_PARAMETERS) {
            signature.parameters[signature.parameter_count++] = (Str){.data = text, .size = size};
            signature.least += !optional && text[size] != '.';
        }
        optional |= *text == '[';
        repeats |= *text == '.';
        text += MAX(size, 1);
    }
    signature.most = repeats ? SIZE_MAX : signature.parameter_count;
    return signature;
}

/* What an untyped NULL becomes where a function wants an array, a map or a struct. */
static const Type *emptiest_of(Arena *arena, TypeId id) {
    const Type *null = type_of(TYPE_NULL);
    switch (id) {
    case TYPE_ARRAY: return type_array(arena, null, true);
    case TYPE_MAP: return type_map(arena, null, null, true);
    default: return type_struct(arena, (FieldList){0});
    }
}

static const Type *fit_argument(const Binding *binding, Str parameter, const Type *type) {
    const Function *function = binding->function;
    bool is_null = type->id == TYPE_NULL, casts = is_null || !(function->flags & FUNCTION_CASTS_NOTHING);
    bool becomes_number = is_null || (casts && type->id == TYPE_STRING);
    bool becomes_list = is_null && !(function->flags & FUNCTION_NEEDS_TYPED_LIST) && !function->variables;
    if (str_is(parameter, "any") || str_is(parameter, "lambda")) {
        return type;
    }
    if (str_is(parameter, "integral")) {
        const Type *cast = is_null ? type_of(TYPE_INT) : NULL;
        return type_is_integral(type) ? type : cast;
    }
    if (str_is(parameter, "numeric")) {
        const Type *cast = becomes_number ? type_of(TYPE_DOUBLE) : NULL;
        return type_is_numeric(type) ? type : cast;
    }
    TypeId id = id_named(parameter);
    ASSERT(id != TYPE_NULL);
    if (id == type->id) {
        return type;
    }
    switch (id) {
    case TYPE_DECIMAL: return type_is_numeric(type) || becomes_number ? coerce_to_decimal(type) : NULL;
    case TYPE_YEAR_MONTH:
    case TYPE_DAY_TIME: return is_null ? type_of(id) : NULL;
    case TYPE_ARRAY:
    case TYPE_MAP:
    case TYPE_STRUCT: return becomes_list ? emptiest_of(binding->arena, id) : NULL;
    default: return casts && coerce_is_implicit(type, type_of(id), binding->semantics.ansi) ? type_of(id) : NULL;
    }
}

static const Type *type_of_t(const Signature *signature, const Binding *binding) {
    TypeList types = {0};
    for (size_t at = 0; at < binding->count; at++) {
        if (str_is(signature_parameter(signature, at), "T")) {
            list_push(binding->arena, &types, binding->types[at]);
        }
    }
    return coerce_common(binding->arena, types.items, types.count, binding->semantics.ansi);
}

size_t signature_fit(const Signature *signature, const Binding *binding, const Type **types) {
    ASSERT(signature_takes(signature, binding->count));
    const Type *common = type_of_t(signature, binding);
    for (size_t at = 0; at < binding->count; at++) {
        Str parameter = signature_parameter(signature, at);
        types[at] = str_is(parameter, "T") ? common : fit_argument(binding, parameter, binding->types[at]);
        if (!types[at]) {
            return at;
        }
    }
    return binding->count;
}

static const Type *result_named(const Signature *signature, const Binding *binding, Str name) {
    int64_t position;
    if (str_starts_with(name, STR("array<"))) {
        const Type *element = result_named(signature, binding, str_slice(name, strlen("array<"), name.size - 1));
        return element ? type_array(binding->arena, element, true) : NULL;
    }
    if (str_is(name, "T")) {
        return type_of_t(signature, binding);
    }
    if (str_starts_with(name, STR("$")) && str_to_int64(str_slice(name, 1, name.size), &position)) {
        return (size_t)position <= binding->count ? binding->types[position - 1] : NULL;
    }
    TypeId id = str_is(name, "session_timestamp") ? semantics_timestamp(binding->semantics) : id_named(name);
    return id == TYPE_NULL || id == TYPE_DECIMAL || type_has_trait(id, TRAIT_NESTED) ? NULL : type_of(id);
}

const Type *signature_result(const Signature *signature, const Binding *binding) {
    return result_named(signature, binding, signature->result);
}
