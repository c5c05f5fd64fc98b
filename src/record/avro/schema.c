/* schema.c: parsing and writing schemas. A named type is expanded wherever it is used. */
#include "record/avro/schema.h"

#include "base/text/json_text.h"
#include "io/file_system.h"
#include "record/avro/defaults.h"
#include "type/type_json.h"
#include "value/scanner.h"

enum { MAX_NODES = 100000, MAX_DEFAULTS_SIZE = 16 << 20 };

typedef struct SchemaParser {
    Arena *arena;
    json_t *named; /* each definition, by its full name */
    size_t nodes;
    int64_t defaults_budget;
    Error *err;
} SchemaParser;

static const struct {
    const char *name;
    TypeId type;
} kinds[] = {
    [AVRO_NULL] = {.name = "null", .type = TYPE_NULL},       [AVRO_BOOLEAN] = {.name = "boolean", .type = TYPE_BOOLEAN},
    [AVRO_INT] = {.name = "int", .type = TYPE_INT},          [AVRO_LONG] = {.name = "long", .type = TYPE_BIGINT},
    [AVRO_FLOAT] = {.name = "float", .type = TYPE_FLOAT},    [AVRO_DOUBLE] = {.name = "double", .type = TYPE_DOUBLE},
    [AVRO_BYTES] = {.name = "bytes", .type = TYPE_BINARY},   [AVRO_STRING] = {.name = "string", .type = TYPE_STRING},
    [AVRO_FIXED] = {.name = "fixed", .type = TYPE_BINARY},   [AVRO_ENUM] = {.name = "enum", .type = TYPE_STRING},
    [AVRO_ARRAY] = {.name = "array", .type = TYPE_ARRAY},    [AVRO_MAP] = {.name = "map", .type = TYPE_MAP},
    [AVRO_RECORD] = {.name = "record", .type = TYPE_STRUCT},
};

static const struct {
    const char *name;
    AvroKind kind;
    TypeId type;
    bool in_millis;
} logical_types[] = {
    {.name = "date", .kind = AVRO_INT, .type = TYPE_DATE},
    {.name = "timestamp-millis", .kind = AVRO_LONG, .type = TYPE_TIMESTAMP, .in_millis = true},
    {.name = "timestamp-micros", .kind = AVRO_LONG, .type = TYPE_TIMESTAMP},
    {.name = "local-timestamp-millis", .kind = AVRO_LONG, .type = TYPE_TIMESTAMP_NTZ, .in_millis = true},
    {.name = "local-timestamp-micros", .kind = AVRO_LONG, .type = TYPE_TIMESTAMP_NTZ},
};

const char *avro_kind_name(AvroKind kind) { return kind == AVRO_UNION ? "a union" : kinds[kind].name; }

size_t avro_find_symbol(const AvroNode *node, Str symbol) {
    size_t at = 0;
    while (at < node->symbols.count && !str_equal(node->symbols.items[at], symbol)) {
        at++;
    }
    return at;
}

static bool invalid(const SchemaParser *parser, const char *reason) {
    return error_set(parser->err, ERR_INVALID_AVRO_SCHEMA, param_text("reason", reason));
}

static Str text_of(const json_t *object, const char *key) {
    return str_from(json_string_value(json_object_get(object, key)));
}

static StrList texts_of(SchemaParser *parser, const json_t *object, const char *key) {
    const json_t *array = json_object_get(object, key);
    StrList texts = {0};
    for (size_t at = 0; at < json_array_size(array); at++) {
        const char *text = json_string_value(json_array_get(array, at));
        list_push(parser->arena, &texts, arena_str(parser->arena, str_from(text ? text : "")));
    }
    parser->nodes += texts.count / 16;
    return texts;
}

static AvroNode *parse_node(SchemaParser *parser, json_t *json, Str space, size_t depth);

static bool add_child(SchemaParser *parser, AvroNode *node, json_t *json, Str space, size_t depth) {
    const AvroNode *child = parse_node(parser, json, space, depth + 1);
    list_push(parser->arena, &node->children, child);
    return child;
}

static bool parse_fields(SchemaParser *parser, AvroNode *node, json_t *json, Str space, size_t depth) {
    FieldList fields = {0};
    for (size_t at = 0; at < json_array_size(json); at++) {
        json_t *field = json_array_get(json, at), *given_default = json_object_get(field, "default");
        AvroNode *child = parse_node(parser, json_object_get(field, "type"), space, depth + 1);
        if (!child || (!text_of(field, "name").data && !invalid(parser, "a field has no name"))) {
            return false;
        }
        child->name = arena_str(parser->arena, text_of(field, "name"));
        child->aliases = texts_of(parser, field, "aliases");
        if (given_default) {
            child->default_value = avro_default_encode(parser->arena, child, given_default, &parser->defaults_budget);
        }
        list_push(parser->arena, &node->children, child);
        list_push(parser->arena, &fields, (Field){.name = child->name, .type = child->type, .nullable = true});
    }
    node->type = type_struct(parser->arena, fields);
    return true;
}

/* Null makes nothing but a type nullable, and two sizes of one kind of number are the larger. */
static bool parse_union(SchemaParser *parser, AvroNode *node, json_t *json, Str space, size_t depth) {
    FieldList members = {0};
    unsigned ids = 0;
    for (size_t at = 0; at < json_array_size(json); at++) {
        if (!add_child(parser, node, json_array_get(json, at), space, depth)) {
            return false;
        }
        const AvroNode *branch = node->children.items[at];
        if (branch->kind != AVRO_NULL) {
            ids |= 1U << branch->type->id;
            list_push(parser->arena, &members,
                      (Field){.name = arena_format(parser->arena, "member%zu", members.count),
                              .type = branch->type,
                              .nullable = true});
        }
    }
    node->kind = AVRO_UNION;
    if (members.count <= 1) {
        node->type = members.count ? members.items[0].type : type_of(TYPE_NULL);
    } else if (ids == (1U << TYPE_INT | 1U << TYPE_BIGINT) || ids == (1U << TYPE_FLOAT | 1U << TYPE_DOUBLE)) {
        node->type = type_of(ids >> TYPE_DOUBLE ? TYPE_DOUBLE : TYPE_BIGINT);
    } else {
        node->type = type_struct(parser->arena, members);
        node->is_choice = true;
    }
    return true;
}

/* As the specification says, a logical type that is unknown or invalid is ignored. */
static void apply_logical_type(Arena *arena, AvroNode *node, const json_t *json) {
    Str name = text_of(json, "logicalType");
    json_int_t precision = json_integer_value(json_object_get(json, "precision"));
    json_int_t scale = json_integer_value(json_object_get(json, "scale"));
    if (str_is(name, "decimal") && node->type->id == TYPE_BINARY && precision >= 1 &&
        precision <= DECIMAL_MAX_PRECISION && scale >= 0 && scale <= precision) {
        node->type = type_decimal((int)precision, (int)scale);
    }
    for (size_t at = 0; at < COUNT_OF(logical_types); at++) {
        if (node->kind == logical_types[at].kind && str_is(name, logical_types[at].name)) {
            node->type = type_of(logical_types[at].type);
            node->in_millis = logical_types[at].in_millis;
        }
    }
    /* Spark keeps an interval in an int or a long, and names its type. */
    Str spark_type = text_of(json, "spark.sql.catalyst.type");
    if (type_is_integral(node->type) && str_starts_with(spark_type, STR("interval "))) {
        const Type *named = type_from_json(arena, arena_format(arena, "\"%s\"", spark_type.data));
        node->type = named && named->storage == node->type->storage ? named : node->type;
    }
}

static Str qualify(Arena *arena, Str name, Str space) {
    if (!space.size || str_find(name, STR(".")) != SIZE_MAX) {
        return arena_format(arena, "%.*s", STR_ARG(name));
    }
    return arena_format(arena, "%.*s.%.*s", STR_ARG(space), STR_ARG(name));
}

static Str namespace_of(Str full_name) {
    const char *dot = str_find_last(full_name, '.');
    return str_slice(full_name, 0, dot ? (size_t)(dot - full_name.data) : 0);
}

/* Returns the namespace of what the definition holds. */
static Str define(SchemaParser *parser, AvroNode *node, json_t *json, Str space) {
    Str own_space = text_of(json, "namespace");
    node->full_name = qualify(parser->arena, text_of(json, "name"), own_space.data ? own_space : space);
    json_object_set(parser->named, node->full_name.data, json);
    space = namespace_of(node->full_name);
    node->type_aliases = texts_of(parser, json, "aliases");
    for (size_t at = 0; at < node->type_aliases.count; at++) {
        node->type_aliases.items[at] = qualify(parser->arena, node->type_aliases.items[at], space);
    }
    return space;
}

/* A name that is not defined in `*space` may be in no namespace. `*space` becomes the definition's. */
static json_t *find_definition(const SchemaParser *parser, Str name, Str *space) {
    Str full_name = qualify(parser->arena, name, *space);
    if (!json_object_get(parser->named, full_name.data)) {
        full_name = name;
    }
    *space = namespace_of(full_name);
    return json_object_get(parser->named, full_name.data);
}

static bool parse_parts(SchemaParser *parser, AvroNode *node, json_t *json, Str space, size_t depth) {
    Arena *arena = parser->arena;
    if (node->kind == AVRO_RECORD) {
        return parse_fields(parser, node, json_object_get(json, "fields"), define(parser, node, json, space), depth);
    }
    if (node->kind == AVRO_ARRAY || node->kind == AVRO_MAP) {
        if (!add_child(parser, node, json_object_get(json, node->kind == AVRO_MAP ? "values" : "items"), space,
                       depth)) {
            return false;
        }
        const Type *item = node->children.items[0]->type;
        node->type =
            node->kind == AVRO_MAP ? type_map(arena, type_of(TYPE_STRING), item, true) : type_array(arena, item, true);
        return true;
    }
    if (node->kind == AVRO_FIXED || node->kind == AVRO_ENUM) {
        define(parser, node, json, space);
    }
    node->symbols = texts_of(parser, json, "symbols");
    size_t symbol = avro_find_symbol(node, text_of(json, "default"));
    node->default_symbol = symbol < node->symbols.count ? node->symbols.items[symbol] : (Str){0};
    node->size = (size_t)json_integer_value(json_object_get(json, "size"));
    node->type = type_of(kinds[node->kind].type);
    apply_logical_type(arena, node, json);
    return true;
}

static AvroNode *parse_node(SchemaParser *parser, json_t *json, Str space, size_t depth) {
    if (depth >= TYPE_MAX_DEPTH || ++parser->nodes > MAX_NODES) {
        invalid(parser, "it is recursive, is nested more than 200 deep, or has more than 100000 parts");
        return NULL;
    }
    AvroNode *node = ARENA_NEW(parser->arena, AvroNode);
    if (json_is_array(json)) {
        return parse_union(parser, node, json, space, depth) ? node : NULL;
    }
    json_t *kind = json_is_object(json) ? json_object_get(json, "type") : json;
    Str name = str_from(json_string_value(kind));
    for (node->kind = 0; node->kind < COUNT_OF(kinds); node->kind++) {
        if (str_is(name, kinds[node->kind].name)) {
            return parse_parts(parser, node, json, space, depth) ? node : NULL;
        }
    }
    /* What is left is the name of a type, or an object whose "type" is a whole schema. */
    json_t *inner = kind != json ? kind : NULL;
    json_t *meant = name.data ? find_definition(parser, name, &space) : inner;
    if (!meant) {
        invalid(parser, "a type is missing or is not defined");
        return NULL;
    }
    return parse_node(parser, meant, space, depth + 1);
}

const AvroNode *avro_value_schema_parse(Arena *arena, Str json, Error *err) {
    SchemaParser parser = {.arena = arena, .named = json_object(), .defaults_budget = MAX_DEFAULTS_SIZE, .err = err};
    json_t *root = json_loadb(json.data, json.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    const AvroNode *node = root || invalid(&parser, "it is not JSON") ? parse_node(&parser, root, STR(""), 0) : NULL;
    json_decref(root);
    json_decref(parser.named);
    return node;
}

const AvroNode *avro_schema_parse(Arena *arena, Str json, Error *err) {
    const AvroNode *node = avro_value_schema_parse(arena, json, err);
    return node && (node->kind == AVRO_RECORD || invalid(&(SchemaParser){.err = err}, "it is not a record")) ? node
                                                                                                             : NULL;
}

bool avro_given_text(Arena *arena, Options options, Str *text, Error *err) {
    Str path = options_get(options, "avroSchemaUrl");
    path = path.data ? path : options_get(options, "avro.schema.url");
    *text = options_get(options, "avroSchema");
    *text = text->data ? *text : options_get(options, "avro.schema.literal");
    if (text->data || !path.data || file_read_all(arena, arena_str(arena, path).data, text, err)) {
        return true;
    }
    /* It is not a data file, so ignoreMissingFiles must not take it for one. */
    return err->condition == ERR_FILE_NOT_EXIST &&
           error_set(err, ERR_INVALID_AVRO_SCHEMA,
                     param_format("reason", "the file %.*s does not exist", STR_ARG(path)));
}

bool avro_given_schema(Arena *arena, Options options, const AvroNode **schema, Error *err) {
    Str text;
    *schema = NULL;
    if (!avro_given_text(arena, options, &text, err)) {
        return false;
    }
    *schema = text.data ? avro_schema_parse(arena, text, err) : NULL;
    return *schema || !text.data;
}

typedef struct SchemaWriter {
    Buffer *out;
    Options options;
    bool in_millis;
    size_t records;
    Error *err;
} SchemaWriter;

static bool write_nullable(SchemaWriter *writer, const Type *type);

static bool is_name(Str name) {
    bool valid = name.size && !ascii_is_digit(name.data[0]);
    for (size_t at = 0; at < name.size; at++) {
        char byte = name.data[at];
        valid &= ascii_is_letter(byte) || ascii_is_digit(byte) || byte == '_' || byte & 0x80;
    }
    return valid;
}

static bool write_outermost_name(const SchemaWriter *writer) {
    Str name = option_text(writer->options, "recordName", "topLevelRecord");
    Str space = options_get(writer->options, "recordNamespace");
    json_append_string(writer->out, name);
    if (space.size) {
        buffer_append_text(writer->out, ",\"namespace\":");
        json_append_string(writer->out, space);
    }
    size_t start = name.size;
    while (start > 0 && name.data[start - 1] != '.') {
        start--;
    }
    return is_name(str_slice(name, start, name.size)) ||
           option_refuse(writer->options, "recordName", "it must contain only letters, digits and underscores",
                         writer->err);
}

static bool write_record(SchemaWriter *writer, const Type *type) {
    buffer_append_text(writer->out, "{\"type\":\"record\",\"name\":");
    if (writer->records) {
        buffer_format(writer->out, "\"record_%zu\"", writer->records);
    } else if (!write_outermost_name(writer)) {
        return false;
    }
    writer->records++;
    buffer_append_text(writer->out, ",\"fields\":[");
    for (size_t at = 0; at < type->fields.count; at++) {
        const Field *field = &type->fields.items[at];
        if (!is_name(field->name)) {
            return error_set(writer->err, ERR_INVALID_AVRO_NAME, param_id("columnName", field->name));
        }
        buffer_append_text(writer->out, at ? ",{\"name\":" : "{\"name\":");
        json_append_string(writer->out, field->name);
        buffer_append_text(writer->out, ",\"default\":null,\"type\":");
        if (!write_nullable(writer, field->type)) {
            return false;
        }
        buffer_append_char(writer->out, '}');
    }
    buffer_append_text(writer->out, "]}");
    return true;
}

static void write_scalar(const SchemaWriter *writer, const Type *type) {
    if (type->length) {
        buffer_format(writer->out, "{\"type\":\"string\",\"logicalType\":\"%s\",\"maxLength\":%u}",
                      type->padded ? "char" : "varchar", type->length - 1);
        return;
    }
    if (type->id == TYPE_DECIMAL) {
        buffer_format(writer->out, "{\"type\":\"bytes\",\"logicalType\":\"decimal\",\"precision\":%d,\"scale\":%d}",
                      type->precision, type->scale);
        return;
    }
    for (size_t at = 0; at < COUNT_OF(logical_types); at++) {
        if (logical_types[at].type == type->id &&
            (type->id == TYPE_DATE || logical_types[at].in_millis == writer->in_millis)) {
            buffer_format(writer->out, "{\"type\":\"%s\",\"logicalType\":\"%s\"}", kinds[logical_types[at].kind].name,
                          logical_types[at].name);
            return;
        }
    }
    AvroKind kind = AVRO_STRING;
    while (kind && kinds[kind].type != type->id) {
        kind--;
    }
    buffer_format(writer->out, "\"%s\"", kinds[kind ? kind : AVRO_INT].name); /* the small integers have no kind */
}

static bool write_nullable(SchemaWriter *writer, const Type *type) {
    bool ok = true;
    buffer_append_text(writer->out, "[\"null\",");
    if (type->id == TYPE_STRUCT) {
        ok = write_record(writer, type);
    } else if (type_is_nested(type)) {
        buffer_append_text(writer->out,
                           type->id == TYPE_MAP ? "{\"type\":\"map\",\"values\":" : "{\"type\":\"array\",\"items\":");
        ok = write_nullable(writer, type_child(type, type->id == TYPE_MAP));
        buffer_append_char(writer->out, '}');
    } else {
        write_scalar(writer, type);
    }
    buffer_append_char(writer->out, ']');
    return ok;
}

bool avro_schema_write(const Type *schema, Options options, bool in_millis, Buffer *out, Error *err) {
    return write_record(&(SchemaWriter){.out = out, .options = options, .in_millis = in_millis, .err = err}, schema);
}
