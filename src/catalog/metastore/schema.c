/* schema.c: Hive's spelling of types, and Spark's JSON of a table's columns. */
#include "catalog/metastore/schema.h"

#include "catalog/metastore/records.h"
#include "type/type_json.h"

#include <ctype.h>
#include <jansson.h>

#define DECLARED_TYPE "__CHAR_VARCHAR_TYPE_STRING"

enum { LONGEST_TYPE = 2000, LONGEST_COMMENT = 256 };

/* ---- Hive's types. ---- */

typedef struct TypeReader {
    Arena *arena;
    const char *next;
} TypeReader;

static bool accept(TypeReader *reader, char symbol) {
    reader->next += strspn(reader->next, " ");
    bool found = *reader->next == symbol;
    reader->next += found;
    return found;
}

static Str take_until(TypeReader *reader, const char *ends) {
    Str text = {.data = reader->next, .size = strcspn(reader->next, ends)};
    reader->next += text.size;
    return str_trim(text);
}

static const Type *read_type(TypeReader *reader, int depth);

static const Type *read_struct(TypeReader *reader, int depth) {
    FieldList fields = {0};
    if (accept(reader, '>')) {
        return type_struct(reader->arena, fields);
    }
    do {
        bool quoted = accept(reader, '`');
        Field field = {.name = arena_str(reader->arena, take_until(reader, quoted ? "`" : ":")), .nullable = true};
        field.type = (!quoted || accept(reader, '`')) && accept(reader, ':') ? read_type(reader, depth + 1) : NULL;
        if (!field.type) {
            return NULL;
        }
        list_push(reader->arena, &fields, field);
    } while (accept(reader, ','));
    return accept(reader, '>') ? type_struct(reader->arena, fields) : NULL;
}

/* Spark's JSON spells the others as Hive does. */
static const Type *plain_type(Arena *arena, Str name) {
    static const char *const spellings[][2] = {
        {"tinyint", "byte"}, {"smallint", "short"},          {"int", "integer"},
        {"bigint", "long"},  {"double precision", "double"}, {"decimal", "decimal(10,0)"}};
    for (size_t at = 0; at < COUNT_OF(spellings); at++) {
        name = str_is(name, spellings[at][0]) ? str_from(spellings[at][1]) : name;
    }
    if (str_starts_with(name, STR("decimal(")) && !strchr(name.data, ',')) {
        name = arena_format(arena, "%.*s,0)", (int)name.size - 1, name.data);
    }
    return type_from_json(arena, arena_format(arena, "\"%s\"", name.data));
}

static const Type *read_type(TypeReader *reader, int depth) {
    Arena *arena = reader->arena;
    Str name = arena_lower(arena, take_until(reader, "<>(,"));
    if (accept(reader, '(')) {
        name = arena_format(arena, "%s(%s)", name.data, arena_str(arena, take_until(reader, ")")).data);
        return accept(reader, ')') ? plain_type(arena, name) : NULL;
    }
    if (!accept(reader, '<')) {
        return plain_type(arena, name);
    }
    if (depth >= TYPE_MAX_DEPTH || str_is(name, "struct")) {
        return depth < TYPE_MAX_DEPTH ? read_struct(reader, depth) : NULL;
    }
    const Type *first = read_type(reader, depth + 1);
    if (first && str_is(name, "array")) {
        return accept(reader, '>') ? type_array(arena, first, true) : NULL;
    }
    const Type *second = first && str_is(name, "map") && accept(reader, ',') ? read_type(reader, depth + 1) : NULL;
    return second && accept(reader, '>') ? type_map(arena, first, second, true) : NULL;
}

/* Hive's spelling, such as `map<string,decimal(5,2)>`. NULL if it is malformed, or a type that the engine lacks. */
static const Type *parse_hive_type(Arena *arena, Str text) {
    TypeReader reader = {.arena = arena, .next = text.data ? arena_str(arena, text).data : ""};
    const Type *type = read_type(&reader, 0);
    return accept(&reader, '\0') ? type : NULL;
}

static bool hive_takes_type(const Type *type) {
    bool takes = type->id != TYPE_TIMESTAMP_NTZ && type->id != TYPE_CALENDAR && type->id != TYPE_NULL &&
                 !type_is_interval(type) && !type->user_defined.size && (type->id != TYPE_STRUCT || type->fields.count);
    for (size_t at = 0; takes && at < type->fields.count; at++) {
        Field field = type->fields.items[at];
        for (size_t letter = 0; letter < field.name.size; letter++) {
            unsigned char byte = (unsigned char)field.name.data[letter];
            takes &= isalnum(byte) || byte == '_' || byte >= 0x80;
        }
        takes = takes && hive_takes_type(field.type);
    }
    return takes;
}

bool hive_takes_column(Arena *arena, Field column) {
    return hive_takes_type(column.type) && type_name(arena, column.type).size <= LONGEST_TYPE &&
           str_find(column.name, STR(",")) == SIZE_MAX;
}

Str hive_columns_decode(Arena *arena, Thrift columns, FieldList *fields) {
    *fields = (FieldList){0};
    for (size_t at = 0; at < columns.items.count; at++) {
        Thrift column = columns.items.items[at];
        Str spelling = thrift_get_text(column, HIVE_COLUMN_TYPE);
        Field field = {.name = thrift_get_text(column, HIVE_COLUMN_NAME),
                       .type = parse_hive_type(arena, spelling),
                       .nullable = true,
                       .comment = thrift_get_text(column, HIVE_COLUMN_COMMENT)};
        if (!field.name.data || !field.type) {
            return spelling.data ? spelling : STR("");
        }
        list_push(arena, fields, field);
    }
    return (Str){0};
}

Thrift hive_columns_encode(Arena *arena, FieldList fields) {
    ThriftList columns = {0};
    for (size_t at = 0; at < fields.count; at++) {
        Field field = fields.items[at];
        Str comment = field.comment.size ? parameter_text_in_parts(arena, field.comment, LONGEST_COMMENT).items[0]
                                         : field.comment;
        Str type = hive_takes_column(arena, field) ? type_name(arena, field.type) : STR("string");
        list_push(arena, &columns,
                  THRIFT_FIELDS(arena, [HIVE_COLUMN_NAME] = thrift_text(arena_lower(arena, field.name)),
                                [HIVE_COLUMN_TYPE] = thrift_text(type), [HIVE_COLUMN_COMMENT] = thrift_text(comment)));
    }
    return thrift_list_of(THRIFT_STRUCT, columns);
}

/* ---- Spark's JSON. ---- */

bool spark_schema_get(Arena *arena, Options parameters, Str *json) {
    StrList parts = {0};
    *json = parameter_get(parameters, STR(SPARK_SCHEMA));
    if (!json->data &&
        !parameters_get_list(arena, parameters, SPARK_SCHEMA ".numParts", SPARK_SCHEMA ".part.", &parts)) {
        return false;
    }
    Buffer joined = {.arena = arena};
    for (size_t at = 0; at < parts.count; at++) {
        buffer_append(&joined, parts.items[at]);
    }
    *json = parts.count ? buffer_str(&joined) : *json;
    return true;
}

static json_t *load(Str json) { return json_loadb(json.data, json.size, JSON_ALLOW_NUL, NULL); }

/* A column with a collation is a plain string with a note among its metadata, at any depth. */
static bool has_collations(Str json) { return str_find(json, STR("\"__COLLATIONS\":")) != SIZE_MAX; }

const Type *spark_schema_decode(Arena *arena, Str json, StrList *added_defaults) {
    const Type *schema = has_collations(json) ? NULL : type_from_json(arena, json);
    if (!schema || schema->id != TYPE_STRUCT) {
        return NULL;
    }
    json_t *root = load(json);
    FieldList columns = {0};
    bool ok = true;
    for (size_t at = 0; ok && at < schema->fields.count; at++) {
        const json_t *metadata = json_object_get(json_array_get(json_object_get(root, "fields"), at), "metadata");
        Str declared = str_from(json_string_value(json_object_get(metadata, DECLARED_TYPE)));
        Field column = schema->fields.items[at];
        column.type = declared.data ? parse_hive_type(arena, declared) : column.type;
        ok = column.type;
        Str existing = str_from(json_string_value(json_object_get(metadata, "EXISTS_DEFAULT")));
        if (existing.data && !str_is_fold(existing, "NULL") && !str_starts_with(existing, STR("CAST(NULL AS"))) {
            list_push(arena, added_defaults, column.name);
        }
        list_push(arena, &columns, column);
    }
    json_decref(root);
    return ok ? type_struct(arena, columns) : NULL;
}

static void keep_metadata(json_t *column, const json_t *old_columns) {
    for (size_t at = 0; at < json_array_size(old_columns); at++) {
        const json_t *old = json_array_get(old_columns, at);
        if (json_equal(json_object_get(old, "name"), json_object_get(column, "name"))) {
            json_t *metadata = json_object_get(old, "metadata");
            (void)json_object_del(metadata, "comment");
            (void)json_object_del(metadata, "CURRENT_DEFAULT");
            (void)json_object_del(metadata, DECLARED_TYPE);
            (void)json_object_update_missing(json_object_get(column, "metadata"), metadata);
        }
    }
}

static Str with_old_metadata(Arena *arena, Str json, Str old_json) {
    json_t *root = load(json), *old = load(old_json), *columns = json_object_get(root, "fields");
    for (size_t at = 0; at < json_array_size(columns); at++) {
        keep_metadata(json_array_get(columns, at), json_object_get(old, "fields"));
    }
    size_t size = json_dumpb(root, NULL, 0, JSON_COMPACT);
    char *text = arena_allocate(arena, size);
    json = size && json_dumpb(root, text, size, JSON_COMPACT) == size ? (Str){.data = text, .size = size} : json;
    json_decref(root);
    json_decref(old);
    return json;
}

Options spark_schema_put(Arena *arena, Options parameters, FieldList columns) {
    Str json = type_to_json(arena, type_struct(arena, columns)), old;
    if (spark_schema_get(arena, parameters, &old) && old.data) {
        json = with_old_metadata(arena, json, old);
    }
    Options changed = {0};
    for (size_t at = 0; at < parameters.count; at++) {
        Str key = parameters.items[at].key;
        if (!str_is(key, SPARK_SCHEMA) && !str_is(key, SPARK_SCHEMA ".numParts") &&
            !str_starts_with(key, STR(SPARK_SCHEMA ".part."))) {
            list_push(arena, &changed, parameters.items[at]);
        }
    }
    if (json.size <= HIVE_LONGEST_VALUE) {
        list_push(arena, &changed, (Option){.key = STR(SPARK_SCHEMA), .value = json});
    } else {
        parameters_add_list(arena, &changed, SPARK_SCHEMA ".numParts", SPARK_SCHEMA ".part.",
                            parameter_text_in_parts(arena, json, HIVE_LONGEST_VALUE));
    }
    return changed;
}
