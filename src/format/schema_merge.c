/* schema_merge.c: merging schemas by the names of their fields. */
#include "format/schema_merge.h"

bool schema_merge_wanted(const FormatContext *context) {
    return str_is_fold(options_get(context->options, "mergeSchema"), "true");
}

const Type *schema_merge(Arena *arena, const FormatContext *context, const Type *a, const Type *b, Error *err) {
    if (type_equal(a, b)) {
        return a;
    }
    if (a->id == TYPE_DECIMAL && b->id == TYPE_DECIMAL && a->scale == b->scale) {
        return a->precision > b->precision ? a : b;
    }
    if (a->id != b->id || !type_is_nested(a)) {
        error_set(err, ERR_CANNOT_MERGE_SCHEMAS, param_type("left", a), param_type("right", b));
        return NULL;
    }
    FieldList fields = {0};
    list_append(arena, &fields, a->fields);
    for (const Field *field = b->fields.items; field < b->fields.items + b->fields.count; field++) {
        size_t at = 0;
        while (at < fields.count && !semantics_same_name(context->semantics, fields.items[at].name, field->name)) {
            at++;
        }
        if (at == fields.count) {
            list_push(arena, &fields, *field);
        }
        fields.items[at].type = schema_merge(arena, context, fields.items[at].type, field->type, err);
        if (!fields.items[at].type) {
            return NULL;
        }
    }
    return type_nested(arena, a->id, fields);
}
