/* Spark's JSON spelling of types. */
#include "format/parquet/spark_schema.h"

#include <jansson.h>

static Str text_of(const json_t *json) { return (Str){json_string_value(json), json_string_length(json)}; }

/* "decimal(10,2)". */
static const Type *parse_decimal(Str name) {
    size_t comma = str_find(name, STR(","));
    int64_t precision;
    int64_t scale;
    if (comma == SIZE_MAX || !str_ends_with(name, STR(")")) ||
        !str_to_int64(str_trim(str_slice(name, STR("decimal(").size, comma)), &precision) ||
        !str_to_int64(str_trim(str_slice(name, comma + 1, name.size - 1)), &scale)) {
        return NULL;
    }
    bool is_valid = scale >= 0 && precision >= MAX(scale, 1) && precision <= DECIMAL_MAX_PRECISION;
    return is_valid ? type_decimal((int)precision, (int)scale) : NULL;
}

/* "interval day" or "interval day to second". */
static const Type *parse_interval(Arena *arena, Str name) {
    for (IntervalUnit first = UNIT_YEAR; first <= UNIT_SECOND; first++) {
        for (IntervalUnit last = first; last <= (first <= UNIT_MONTH ? UNIT_MONTH : UNIT_SECOND); last++) {
            if (str_equal(name, type_name(arena, type_interval(first, last)))) {
                return type_interval(first, last);
            }
        }
    }
    return NULL;
}

static const Type *parse_name(Arena *arena, Str name) {
    static const char *const names[] = {
        [TYPE_NULL] = "void",      [TYPE_BOOLEAN] = "boolean",     [TYPE_TINYINT] = "byte",
        [TYPE_SMALLINT] = "short", [TYPE_INT] = "integer",         [TYPE_BIGINT] = "long",
        [TYPE_FLOAT] = "float",    [TYPE_DOUBLE] = "double",       [TYPE_STRING] = "string",
        [TYPE_BINARY] = "binary",  [TYPE_TIMESTAMP] = "timestamp", [TYPE_TIMESTAMP_NTZ] = "timestamp_ntz",
        [TYPE_DATE] = "date"};
    for (TypeId id = 0; id < COUNT_OF(names); id++) {
        if (names[id] && str_is(name, names[id])) {
            return type_of(id);
        }
    }
    if (str_starts_with(name, STR("decimal("))) {
        return parse_decimal(name);
    }
    return str_starts_with(name, STR("interval ")) ? parse_interval(arena, name) : NULL;
}

static const Type *parse_type(Arena *arena, const json_t *json, int depth);

static const Type *parse_struct(Arena *arena, const json_t *members, int depth) {
    FieldList fields = {0};
    for (size_t index = 0; index < json_array_size(members); index++) {
        const json_t *member = json_array_get(members, index);
        const json_t *comment = json_object_get(json_object_get(member, "metadata"), "comment");
        Field field = {arena_str(arena, text_of(json_object_get(member, "name"))),
                       parse_type(arena, json_object_get(member, "type"), depth + 1), true,
                       arena_str(arena, text_of(comment))};
        if (!field.name.data || !field.type) {
            return NULL;
        }
        list_push(arena, &fields, field);
    }
    return json_is_array(members) ? type_struct(arena, fields) : NULL;
}

static const Type *parse_type(Arena *arena, const json_t *json, int depth) {
    if (json_is_string(json)) {
        return parse_name(arena, text_of(json));
    }
    Str kind = depth < TYPE_MAX_DEPTH ? text_of(json_object_get(json, "type")) : (Str){0};
    if (str_is(kind, "array")) {
        const Type *element = parse_type(arena, json_object_get(json, "elementType"), depth + 1);
        return element ? type_array(arena, element, true) : NULL;
    }
    if (str_is(kind, "map")) {
        const Type *key = parse_type(arena, json_object_get(json, "keyType"), depth + 1);
        const Type *value = parse_type(arena, json_object_get(json, "valueType"), depth + 1);
        return key && value ? type_map(arena, key, value, true) : NULL;
    }
    return str_is(kind, "struct") ? parse_struct(arena, json_object_get(json, "fields"), depth) : NULL;
}

const Type *spark_schema_parse(Arena *arena, Str json) {
    json_t *root = json_loadb(json.data, json.size, 0, NULL);
    const Type *schema = parse_type(arena, root, 0);
    json_decref(root);
    return schema && schema->id == TYPE_STRUCT ? schema : NULL;
}
