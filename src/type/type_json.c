/* type_json.c: types to and from Spark's JSON. */
#include "type/type_json.h"

#include "base/text/json_text.h"

#include <jansson.h>

static const char *const names[TYPE_ID_COUNT] = {
    [TYPE_NULL] = "void",      [TYPE_BOOLEAN] = "boolean",     [TYPE_TINYINT] = "byte",
    [TYPE_SMALLINT] = "short", [TYPE_INT] = "integer",         [TYPE_BIGINT] = "long",
    [TYPE_FLOAT] = "float",    [TYPE_DOUBLE] = "double",       [TYPE_STRING] = "string",
    [TYPE_BINARY] = "binary",  [TYPE_TIMESTAMP] = "timestamp", [TYPE_TIMESTAMP_NTZ] = "timestamp_ntz",
    [TYPE_DATE] = "date",      [TYPE_CALENDAR] = "interval"};

/* ---- Writing. ---- */

static void append_type(Buffer *out, const Type *type);

static void append_part(Buffer *out, const char *type_key, const Field *part, const char *null_key) {
    buffer_format(out, ",\"%s\":", type_key);
    append_type(out, part->type);
    if (null_key) {
        buffer_format(out, ",\"%s\":%s", null_key, part->nullable ? "true" : "false");
    }
}

static void append_fields(Buffer *out, FieldList fields) {
    for (size_t at = 0; at < fields.count; at++) {
        const Field *field = &fields.items[at];
        buffer_append_text(out, at ? ",{\"name\":" : "{\"name\":");
        json_append_string(out, field->name);
        append_part(out, "type", field, "nullable");
        buffer_append_text(out, ",\"metadata\":{");
        if (field->comment.data) {
            buffer_append_text(out, "\"comment\":");
            json_append_string(out, field->comment);
        }
        if (field->default_text.data) {
            buffer_append_text(out, field->comment.data ? ",\"CURRENT_DEFAULT\":" : "\"CURRENT_DEFAULT\":");
            json_append_string(out, field->default_text);
        }
        buffer_append_text(out, "}}");
    }
}

static void append_type(Buffer *out, const Type *type) {
    if (type->user_defined.size) {
        buffer_append(out, str_slice(type->user_defined, 0, type->user_defined.size - 1));
        buffer_append_text(out, ",\"sqlType\":");
        append_type(out, type_user_defined(out->arena, type, (Str){0}));
        buffer_append_char(out, '}');
    } else if (type->id == TYPE_STRUCT) {
        buffer_append_text(out, "{\"type\":\"struct\",\"fields\":[");
        append_fields(out, type->fields);
        buffer_append_text(out, "]}");
    } else if (type->id == TYPE_ARRAY) {
        buffer_append_text(out, "{\"type\":\"array\"");
        append_part(out, "elementType", &type->fields.items[0], "containsNull");
        buffer_append_char(out, '}');
    } else if (type->id == TYPE_MAP) {
        buffer_append_text(out, "{\"type\":\"map\"");
        append_part(out, "keyType", &type->fields.items[0], NULL);
        append_part(out, "valueType", &type->fields.items[1], "valueContainsNull");
        buffer_append_char(out, '}');
    } else {
        json_append_string(out,
                           names[type->id] && !type->length ? str_from(names[type->id]) : type_name(out->arena, type));
    }
}

Str type_to_json(Arena *arena, const Type *type) {
    Buffer out = {.arena = arena};
    append_type(&out, type);
    return buffer_str(&out);
}

static void append_class(Buffer *out, const char *key, Str name) {
    if (name.size) {
        buffer_format(out, ",\"%s\":", key);
        json_append_string(out, name);
    }
}

Str user_classes_to_json(Arena *arena, UserClasses classes) {
    Buffer out = {.arena = arena};
    buffer_append_text(&out, "{\"type\":\"udt\"");
    append_class(&out, "class", classes.java);
    append_class(&out, "pyClass", classes.python);
    append_class(&out, "serializedClass", classes.pickled);
    buffer_append_char(&out, '}');
    return buffer_str(&out);
}

/* ---- Reading. ---- */

static bool allows_null(const json_t *json, const char *key) { return !json_is_false(json_object_get(json, key)); }

/* "char(3)" or "varchar(3)". */
static const Type *parse_sized_string(Arena *arena, Str name) {
    int64_t length;
    Str digits = str_slice(name, str_find(name, STR("(")) + 1, name.size - 1);
    bool is_valid = str_to_int64(digits, &length) && length >= 0 && length < INT32_MAX;
    return is_valid ? type_sized_string(arena, (uint32_t)length, name.data[0] == 'c') : NULL;
}

static Str text_of(const json_t *json) {
    return (Str){.data = json_string_value(json), .size = json_string_length(json)};
}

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
    if ((str_starts_with(name, STR("char(")) || str_starts_with(name, STR("varchar("))) &&
        str_ends_with(name, STR(")"))) {
        return parse_sized_string(arena, name);
    }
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

static UserClasses classes_in(Arena *arena, const json_t *json) {
    return (UserClasses){.java = arena_str(arena, text_of(json_object_get(json, "class"))),
                         .python = arena_str(arena, text_of(json_object_get(json, "pyClass"))),
                         .pickled = arena_str(arena, text_of(json_object_get(json, "serializedClass")))};
}

UserClasses user_classes_of(Arena *arena, const Type *type) {
    json_t *json = json_loadb(type->user_defined.data, type->user_defined.size, 0, NULL);
    UserClasses classes = classes_in(arena, json);
    json_decref(json);
    return classes;
}

static const Type *parse_type(Arena *arena, const json_t *json, int depth);

static const Type *parse_struct(Arena *arena, const json_t *members, int depth) {
    FieldList fields = {0};
    for (size_t index = 0; index < json_array_size(members); index++) {
        const json_t *member = json_array_get(members, index);
        const json_t *metadata = json_object_get(member, "metadata");
        Field field = {.name = arena_str(arena, text_of(json_object_get(member, "name"))),
                       .type = parse_type(arena, json_object_get(member, "type"), depth + 1),
                       .nullable = allows_null(member, "nullable"),
                       .comment = arena_str(arena, text_of(json_object_get(metadata, "comment"))),
                       .default_text = arena_str(arena, text_of(json_object_get(metadata, "CURRENT_DEFAULT")))};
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
    if (str_is(kind, "udt")) {
        const Type *stored = parse_type(arena, json_object_get(json, "sqlType"), depth + 1);
        return stored ? type_user_defined(arena, stored, user_classes_to_json(arena, classes_in(arena, json))) : NULL;
    }
    if (str_is(kind, "array")) {
        const Type *element = parse_type(arena, json_object_get(json, "elementType"), depth + 1);
        return element ? type_array(arena, element, allows_null(json, "containsNull")) : NULL;
    }
    if (str_is(kind, "map")) {
        const Type *key = parse_type(arena, json_object_get(json, "keyType"), depth + 1);
        const Type *value = parse_type(arena, json_object_get(json, "valueType"), depth + 1);
        return key && value ? type_map(arena, key, value, allows_null(json, "valueContainsNull")) : NULL;
    }
    return str_is(kind, "struct") ? parse_struct(arena, json_object_get(json, "fields"), depth) : NULL;
}

const Type *type_from_json(Arena *arena, Str json) {
    json_t *root = json_loadb(json.data, json.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    const Type *type = parse_type(arena, root, 0);
    json_decref(root);
    return type;
}
