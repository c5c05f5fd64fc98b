/* Builds the tree of a file's schema from the flat list of elements in its footer. */
#include "format/parquet/file_schema.h"

#include "format/parquet/thrift_reader.h"

typedef struct SchemaElement {
    Str name;
    Repetition repetition;
    bool has_type;
    int32_t child_count;
    LeafType type;
} SchemaElement;

/* Elements come in depth-first order, each group before its children. */
typedef struct TreeBuilder {
    Arena *arena;
    const File *file;
    const SchemaElement *next;
    const SchemaElement *end;
    size_t promised; /* children that groups have announced so far */
    size_t total;
    FileSchema *schema;
    Error *err;
} TreeBuilder;

static const LeafType converted_types[] = {
    [CONVERTED_UTF8] = {.logical = LOGICAL_STRING},
    [CONVERTED_MAP] = {.logical = LOGICAL_MAP},
    [CONVERTED_MAP_KEY_VALUE] = {.logical = LOGICAL_MAP},
    [CONVERTED_LIST] = {.logical = LOGICAL_LIST},
    [CONVERTED_ENUM] = {.logical = LOGICAL_ENUM},
    [CONVERTED_DECIMAL] = {.logical = LOGICAL_DECIMAL},
    [CONVERTED_DATE] = {.logical = LOGICAL_DATE},
    [CONVERTED_TIME_MILLIS] = {.logical = LOGICAL_TIME, .unit = TIME_UNIT_MILLIS, .is_instant = true},
    [CONVERTED_TIME_MICROS] = {.logical = LOGICAL_TIME, .unit = TIME_UNIT_MICROS, .is_instant = true},
    [CONVERTED_TIMESTAMP_MILLIS] = {.logical = LOGICAL_TIMESTAMP, .unit = TIME_UNIT_MILLIS, .is_instant = true},
    [CONVERTED_TIMESTAMP_MICROS] = {.logical = LOGICAL_TIMESTAMP, .unit = TIME_UNIT_MICROS, .is_instant = true},
    [CONVERTED_UINT_8] = {.logical = LOGICAL_INTEGER, .bits = 8, .is_unsigned = true},
    [CONVERTED_UINT_16] = {.logical = LOGICAL_INTEGER, .bits = 16, .is_unsigned = true},
    [CONVERTED_UINT_32] = {.logical = LOGICAL_INTEGER, .bits = 32, .is_unsigned = true},
    [CONVERTED_UINT_64] = {.logical = LOGICAL_INTEGER, .bits = 64, .is_unsigned = true},
    [CONVERTED_INT_8] = {.logical = LOGICAL_INTEGER, .bits = 8},
    [CONVERTED_INT_16] = {.logical = LOGICAL_INTEGER, .bits = 16},
    [CONVERTED_INT_32] = {.logical = LOGICAL_INTEGER, .bits = 32},
    [CONVERTED_INT_64] = {.logical = LOGICAL_INTEGER, .bits = 64},
    [CONVERTED_JSON] = {.logical = LOGICAL_JSON},
    [CONVERTED_BSON] = {.logical = LOGICAL_BSON},
    [CONVERTED_INTERVAL] = {.logical = LOGICAL_INTERVAL},
};

static void read_logical_parameter(ByteReader *in, ThriftField field, LeafType *type) {
    bool is_first = field.id == 1;
    switch (field.id == 1 || field.id == 2 ? type->logical : LOGICAL_NONE) {
    case LOGICAL_DECIMAL: *(is_first ? &type->scale : &type->precision) = thrift_int32(in, field.type); return;
    case LOGICAL_TIME:
    case LOGICAL_TIMESTAMP:
        if (!is_first) {
            type->unit = thrift_union_tag(in, field.type);
            return;
        }
        type->is_instant = field.type == THRIFT_TRUE;
        break;
    case LOGICAL_INTEGER:
        if (is_first) {
            type->bits = thrift_int32(in, field.type);
            return;
        }
        type->is_unsigned = field.type == THRIFT_FALSE;
        break;
    default: break;
    }
    thrift_skip(in, field.type);
}

/* An annotation that is newer than this code is ignored, as the format asks. */
static LeafType read_logical_type(ByteReader *in) {
    LeafType type = {0};
    for (ThriftField member = {0}; thrift_next_field(in, &member);) {
        if (thrift_struct(in, member.type)) {
            type.logical = member.id > 0 && member.id <= LOGICAL_GEOGRAPHY ? member.id : LOGICAL_NONE;
            for (ThriftField field = {0}; thrift_next_field(in, &field);) {
                read_logical_parameter(in, field, &type);
            }
        }
    }
    return type;
}

static SchemaElement read_element(ByteReader *in) {
    SchemaElement element = {.name = STR("")};
    LeafType stored = {0};
    int32_t converted = CONVERTED_NONE;
    for (ThriftField field = {0}; thrift_next_field(in, &field);) {
        switch (field.id) {
        case 1:
            stored.physical = thrift_int32(in, field.type);
            element.has_type = true;
            break;
        case 2: stored.length = thrift_int32(in, field.type); break;
        case 3: element.repetition = thrift_int32(in, field.type); break;
        case 4: element.name = thrift_binary(in, field.type); break;
        case 5: element.child_count = thrift_int32(in, field.type); break;
        case 6: converted = thrift_int32(in, field.type); break;
        case 7: stored.scale = thrift_int32(in, field.type); break;
        case 8: stored.precision = thrift_int32(in, field.type); break;
        case 10: element.type = thrift_struct(in, field.type) ? read_logical_type(in) : element.type; break;
        default: thrift_skip(in, field.type);
        }
    }
    if (element.type.logical == LOGICAL_NONE && (uint32_t)converted < COUNT_OF(converted_types)) {
        element.type = converted_types[converted];
        element.type.precision = stored.precision;
        element.type.scale = stored.scale;
    }
    element.type.physical = stored.physical;
    element.type.length = stored.length;
    return element;
}

static bool is_leaf(const SchemaElement *element) { return element->has_type && element->child_count == 0; }

static bool malformed(const TreeBuilder *builder) {
    return error_corrupt(builder->err, builder->file, "its Parquet schema is malformed");
}

static bool add_children(TreeBuilder *builder, SchemaNode *node, size_t count) {
    node->child_count = count;
    node->children = arena_try(builder->arena, count, sizeof(SchemaNode), builder->err);
    return node->children != NULL;
}

static const SchemaElement *take_element(TreeBuilder *builder) {
    const SchemaElement *element = builder->next;
    if (element == builder->end || element->child_count < 0 || (unsigned)element->repetition > REPETITION_REPEATED ||
        (size_t)element->child_count >= builder->total - builder->promised) {
        malformed(builder);
        return NULL;
    }
    builder->promised += (size_t)element->child_count;
    builder->next++;
    return element;
}

static bool build_field(TreeBuilder *builder, Levels parent, int depth, SchemaNode *node);

static void index_names(Arena *arena, SchemaNode *node) {
    enum { FEWEST_INDEXED = 64 };
    if (node->child_count < FEWEST_INDEXED) {
        return;
    }
    HashIndex *names = ARENA_NEW(arena, HashIndex);
    names->arena = arena;
    for (size_t child = 0; child < node->child_count; child++) {
        hash_index_add_name(names, node->children[child].name);
    }
    node->names = names;
}

static bool build_fields(TreeBuilder *builder, const SchemaElement *group, Levels levels, int depth, SchemaNode *node) {
    if (!add_children(builder, node, (size_t)group->child_count)) {
        return false;
    }
    for (size_t child = 0; child < node->child_count; child++) {
        if (!build_field(builder, levels, depth + 1, &node->children[child])) {
            return false;
        }
    }
    index_names(builder->arena, node);
    return true;
}

static bool build_leaf(TreeBuilder *builder, SchemaNode *node) {
    PhysicalType physical = node->type.physical;
    if ((unsigned)physical > PHYSICAL_FIXED_LEN_BYTE_ARRAY ||
        (physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY && node->type.length <= 0)) {
        return malformed(builder);
    }
    FileSchema *schema = builder->schema;
    node->kind = NODE_LEAF;
    node->column = schema->leaf_count;
    schema->leaves[schema->leaf_count++] = node;
    return true;
}

/* Older writers made the repeated field itself the element, with no group around it. */
static bool repeated_field_is_element(const SchemaElement *repeated, Str list_name) {
    Str name = repeated->name;
    bool is_tuple = name.size == list_name.size + STR("_tuple").size && str_starts_with(name, list_name) &&
                    str_ends_with(name, STR("_tuple"));
    return repeated->child_count != 1 || str_is(name, "array") || is_tuple;
}

static Levels levels_of_items(Levels levels) {
    return (Levels){.definition = levels.definition + 1, .repetition = levels.repetition + 1};
}

static bool build_value(TreeBuilder *builder, const SchemaElement *element, Levels levels, int depth, SchemaNode *node);

/* Makes `node` a list whose items are the values of `repeated`. */
static bool build_repeated(TreeBuilder *builder, const SchemaElement *repeated, int depth, SchemaNode *node) {
    node->kind = NODE_LIST;
    node->item_levels = levels_of_items(node->levels);
    return add_children(builder, node, 1) &&
           build_value(builder, repeated, node->item_levels, depth + 1, &node->children[0]);
}

/* `group` is annotated as a list or a map, and holds one repeated field. */
static bool build_collection(TreeBuilder *builder, const SchemaElement *group, int depth, SchemaNode *node) {
    const SchemaElement *repeated = take_element(builder);
    if (!repeated) {
        return false;
    }
    bool is_list = group->type.logical == LOGICAL_LIST;
    if (is_list && repeated_field_is_element(repeated, group->name)) {
        return build_repeated(builder, repeated, depth, node);
    }
    node->kind = is_list ? NODE_LIST : NODE_MAP;
    node->item_levels = levels_of_items(node->levels);
    return build_fields(builder, repeated, node->item_levels, depth + 1, node);
}

/* `levels` already count the element's own repetition. */
static bool build_value(TreeBuilder *builder, const SchemaElement *element, Levels levels, int depth,
                        SchemaNode *node) {
    if (depth > SCHEMA_MAX_DEPTH) {
        error_limit(builder->err, "The depth of a Parquet schema", SCHEMA_MAX_DEPTH);
        return error_in(builder->err, "file %s", file_path(builder->file));
    }
    *node = (SchemaNode){.name = element->name, .levels = levels, .type = element->type};
    if (is_leaf(element)) {
        return build_leaf(builder, node);
    }
    LogicalType logical = element->type.logical;
    const SchemaElement *inner = builder->next;
    bool holds_repeated = element->child_count == 1 && inner < builder->end && inner->repetition == REPETITION_REPEATED;
    if (holds_repeated && (logical == LOGICAL_LIST || (logical == LOGICAL_MAP && inner->child_count == 2))) {
        return build_collection(builder, element, depth, node);
    }
    node->kind = logical == LOGICAL_NONE && element->child_count > 0 ? NODE_STRUCT : NODE_ILLEGAL;
    return build_fields(builder, element, levels, depth, node);
}

static bool build_field(TreeBuilder *builder, Levels parent, int depth, SchemaNode *node) {
    const SchemaElement *element = take_element(builder);
    if (!element) {
        return false;
    }
    if (element->repetition == REPETITION_REPEATED) {
        *node = (SchemaNode){.name = element->name, .levels = parent};
        return build_repeated(builder, element, depth, node);
    }
    parent.definition += element->repetition == REPETITION_OPTIONAL;
    return build_value(builder, element, parent, depth, node);
}

bool file_schema_read(Arena *arena, ByteReader *in, size_t count, const File *file, FileSchema *schema, Error *err) {
    SchemaElement *elements = arena_try(arena, count, sizeof(SchemaElement), err);
    *schema = (FileSchema){.root.kind = NODE_STRUCT};
    schema->leaves = elements ? arena_try(arena, count, sizeof(SchemaNode *), err) : NULL;
    if (!schema->leaves) {
        return false;
    }
    for (size_t at = 0; at < count; at++) {
        elements[at] = read_element(in);
    }
    TreeBuilder builder = {.arena = arena,
                           .file = file,
                           .next = elements,
                           .end = elements + count,
                           .total = count,
                           .schema = schema,
                           .err = err};
    const SchemaElement *root = take_element(&builder);
    return root && build_fields(&builder, root, (Levels){0}, 0, &schema->root) &&
           ((!in->failed && builder.next == builder.end) || malformed(&builder));
}

const SchemaNode *schema_node_find(const SchemaNode *parent, Str name, bool case_sensitive, bool *ambiguous) {
    const SchemaNode *found = NULL;
    PositionList likely =
        parent->names ? hash_index_find_name(parent->names, name) : (PositionList){.count = parent->child_count};
    *ambiguous = false;
    for (size_t at = 0; at < likely.count; at++) {
        const SchemaNode *node = &parent->children[likely.items ? likely.items[at] : at];
        if (case_sensitive ? str_equal(node->name, name) : str_equal_fold(node->name, name)) {
            *ambiguous = found != NULL;
            found = found ? found : node;
        }
    }
    return found;
}

static const char *unit_name(TimeUnit unit) {
    switch (unit) {
    case TIME_UNIT_MILLIS: return "MILLIS";
    case TIME_UNIT_MICROS: return "MICROS";
    default: return "NANOS";
    }
}

Str schema_node_describe(Arena *arena, const SchemaNode *node) {
    static const char *const kinds[] = {
        [NODE_STRUCT] = "group", [NODE_LIST] = "group (LIST)", [NODE_MAP] = "group (MAP)"};
    static const char *const physicals[] = {"BOOLEAN", "INT32",  "INT64",  "INT96",
                                            "FLOAT",   "DOUBLE", "BINARY", "FIXED_LEN_BYTE_ARRAY"};
    static const char *const logicals[] = {"",     "STRING",    "MAP",      "LIST",     "ENUM",     "DECIMAL", "DATE",
                                           "TIME", "TIMESTAMP", "INTERVAL", "INTEGER",  "UNKNOWN",  "JSON",    "BSON",
                                           "UUID", "FLOAT16",   "VARIANT",  "GEOMETRY", "GEOGRAPHY"};
    const LeafType *type = &node->type;
    if (node->kind != NODE_LEAF && node->kind != NODE_ILLEGAL) {
        return str_from(kinds[node->kind]);
    }
    const char *stored = node->kind == NODE_LEAF ? physicals[type->physical] : "group";
    const char *meaning = logicals[type->logical];
    const char *unit = unit_name(type->unit);
    switch (type->logical) {
    case LOGICAL_NONE: return str_from(stored);
    case LOGICAL_DECIMAL: return arena_format(arena, "%s (%s(%d,%d))", stored, meaning, type->precision, type->scale);
    case LOGICAL_TIME:
    case LOGICAL_TIMESTAMP:
        return arena_format(arena, "%s (%s(%s,%s))", stored, meaning, unit, type->is_instant ? "true" : "false");
    default: return arena_format(arena, "%s (%s)", stored, meaning);
    }
}

size_t file_schema_leaf_width(const LeafType *type) {
    static const size_t widths[] = {
        [PHYSICAL_BOOLEAN] = 1, [PHYSICAL_INT32] = 4,  [PHYSICAL_INT64] = 8,     [PHYSICAL_INT96] = INT96_SIZE,
        [PHYSICAL_FLOAT] = 4,   [PHYSICAL_DOUBLE] = 8, [PHYSICAL_BYTE_ARRAY] = 0};
    return type->physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY ? (size_t)type->length : widths[type->physical];
}
