/* The SQL types of a file's columns: those that Spark recorded in it, or else those that its schema implies. */
#include "format/parquet/read/reader.h"

#include "format/parquet/read/settings.h"
#include "type/type_json.h"

typedef struct ParquetInference {
    Arena *arena;
    ReadSettings settings;
    const File *file;
    Error *err;
} ParquetInference;

static const Type *integer_type(const LeafType *leaf) {
    if ((leaf->physical == PHYSICAL_INT64) != (leaf->bits == 64)) {
        return NULL;
    }
    switch (leaf->bits) {
    case 8: return type_of(leaf->is_unsigned ? TYPE_SMALLINT : TYPE_TINYINT);
    case 16: return type_of(leaf->is_unsigned ? TYPE_INT : TYPE_SMALLINT);
    case 32: return type_of(leaf->is_unsigned ? TYPE_BIGINT : TYPE_INT);
    case 64: return leaf->is_unsigned ? type_decimal(20, 0) : type_of(TYPE_BIGINT);
    default: return NULL;
    }
}

static const Type *timestamp_type(const LeafType *leaf, const ReadSettings *settings) {
    if (leaf->unit == TIME_UNIT_NANOS) {
        return settings->nanos_as_long ? type_of(TYPE_BIGINT) : NULL;
    }
    return type_of(leaf->is_instant || !settings->infer_timestamp_ntz ? TYPE_TIMESTAMP : TYPE_TIMESTAMP_NTZ);
}

static const Type *leaf_type(const LeafType *leaf, const ReadSettings *settings) {
    static const TypeId unannotated[] = {
        [PHYSICAL_BOOLEAN] = TYPE_BOOLEAN,   [PHYSICAL_INT32] = TYPE_INT,
        [PHYSICAL_INT64] = TYPE_BIGINT,      [PHYSICAL_INT96] = TYPE_TIMESTAMP,
        [PHYSICAL_FLOAT] = TYPE_FLOAT,       [PHYSICAL_DOUBLE] = TYPE_DOUBLE,
        [PHYSICAL_BYTE_ARRAY] = TYPE_BINARY, [PHYSICAL_FIXED_LEN_BYTE_ARRAY] = TYPE_BINARY};
    bool is_binary = leaf->physical == PHYSICAL_BYTE_ARRAY;
    bool is_decimal = leaf->precision >= MAX(leaf->scale, 1) && leaf->precision <= DECIMAL_MAX_PRECISION;
    if (leaf->physical == PHYSICAL_INT96 && !settings->int96_as_timestamp) {
        return NULL;
    }
    switch (leaf->logical) {
    case LOGICAL_NONE:
    case LOGICAL_UNKNOWN:
        return type_of(is_binary && settings->binary_as_string ? TYPE_STRING : unannotated[leaf->physical]);
    case LOGICAL_STRING:
    case LOGICAL_ENUM:
    case LOGICAL_JSON: return is_binary ? type_of(TYPE_STRING) : NULL;
    case LOGICAL_BSON: return is_binary ? type_of(TYPE_BINARY) : NULL;
    case LOGICAL_DECIMAL: return is_decimal && leaf->scale >= 0 ? type_decimal(leaf->precision, leaf->scale) : NULL;
    case LOGICAL_DATE: return leaf->physical == PHYSICAL_INT32 ? type_of(TYPE_DATE) : NULL;
    case LOGICAL_TIMESTAMP: return leaf->physical == PHYSICAL_INT64 ? timestamp_type(leaf, settings) : NULL;
    case LOGICAL_INTEGER: return integer_type(leaf);
    default: return NULL;
    }
}

static const Type *node_type(const ParquetInference *inference, const SchemaNode *node) {
    Arena *arena = inference->arena;
    const Type *type = node->kind == NODE_LEAF ? leaf_type(&node->type, &inference->settings) : NULL;
    if (node->kind == NODE_ILLEGAL || (node->kind == NODE_LEAF && !type)) {
        error_set(inference->err, ERR_PARQUET_TYPE_ILLEGAL,
                  param_str("parquetType", schema_node_describe(arena, node)));
        error_in(inference->err, "file %s, column %.*s", file_path(inference->file), STR_ARG(node->name));
        return NULL;
    }
    FieldList fields = {0};
    for (const SchemaNode *child = node->children; fields.count < node->child_count; child++) {
        Field field = {.name = arena_str(arena, child->name), .type = node_type(inference, child), .nullable = true};
        if (!field.type) {
            return NULL;
        }
        list_push(arena, &fields, field);
    }
    switch (node->kind) {
    case NODE_STRUCT: return type_struct(arena, fields);
    case NODE_LIST: return type_array(arena, fields.items[0].type, true);
    case NODE_MAP: return type_map(arena, fields.items[0].type, fields.items[1].type, true);
    default: return type;
    }
}

const Type *parquet_infer_schema(Arena *arena, const FormatContext *context, File *file, Error *err) {
    ParquetInference inference = {.arena = arena, .file = file, .err = err};
    Arena *scratch = arena_child(arena);
    const Type *schema = NULL;
    Footer footer;
    if (read_settings_parse(context, &inference.settings, err) && footer_read_schema(scratch, file, &footer, err)) {
        schema = footer.spark_schema.data ? type_from_json(arena, footer.spark_schema) : NULL;
        schema = schema && schema->id == TYPE_STRUCT ? type_as_read(arena, schema)
                                                     : node_type(&inference, &footer.schema.root);
    }
    arena_free(scratch);
    return schema;
}
