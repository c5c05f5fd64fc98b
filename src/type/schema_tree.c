/* schema_tree.c: the indented lines of a schema. */
#include "type/schema_tree.h"

static const char *nullability_name(const Type *parent) {
    switch (parent->id) {
    case TYPE_STRUCT: return "nullable";
    case TYPE_MAP: return "valueContainsNull";
    default: return "containsNull";
    }
}

static void put_tree(Buffer *out, const Type *type, int depth, int max_depth) {
    static const char *const own_names[TYPE_ID_COUNT] = {
        [TYPE_TINYINT] = "byte", [TYPE_SMALLINT] = "short", [TYPE_INT] = "integer",  [TYPE_BIGINT] = "long",
        [TYPE_ARRAY] = "array",  [TYPE_MAP] = "map",        [TYPE_STRUCT] = "struct"};
    for (size_t at = 0; depth < max_depth && at < type->fields.count; at++) {
        const Field *field = &type->fields.items[at];
        for (int level = 0; level < depth; level++) {
            buffer_append_text(out, " |   ");
        }
        const char *name = own_names[field->type->id];
        buffer_format(out, " |-- %.*s: %s", STR_ARG(field->name),
                      name ? name : type_name(out->arena, field->type).data);
        if (type->id != TYPE_MAP || at == 1) {
            buffer_format(out, " (%s = %s)", nullability_name(type), field->nullable ? "true" : "false");
        }
        buffer_append_char(out, '\n');
        put_tree(out, field->type, depth + 1, max_depth);
    }
}

void schema_tree_print(const Type *schema, int max_depth, Buffer *out) {
    buffer_append_text(out, "root\n");
    put_tree(out, schema, 0, max_depth);
}
