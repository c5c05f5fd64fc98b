/* conform.c: a struct is rebuilt with named_struct, and an array of them with transform. */
#include "dataframe/steps/conform.h"

#include "analyze/call/calls.h"
#include "analyze/naming/messages.h"
#include "dataframe/unresolved.h"

size_t conform_find_field(const FrameBuilder *builder, FieldList fields, Str name) {
    for (size_t at = 0; at < fields.count; at++) {
        if (frame_builder_same_name(builder, fields.items[at].name, name)) {
            return at;
        }
    }
    return SIZE_MAX;
}

const Expr *conform_value(FrameBuilder *builder, const Expr *value, const Type *from, const Type *to, bool casts) {
    Arena *arena = builder->arena;
    if (type_equal(from, to)) {
        return value;
    }
    if (from->id == TYPE_ARRAY && to->id == TYPE_ARRAY && type_contains(from, TYPE_STRUCT)) {
        Expr lambda = {.kind = EXPR_LAMBDA, .lambda.parameters = names_of_one(arena, STR("element"))};
        lambda.children = EXPR_LIST(arena, conform_value(builder, unresolved_name(builder, STR("element")),
                                                         type_child(from, 0), type_child(to, 0), casts));
        return CALL(builder, "transform", value, expr_make(arena, lambda));
    }
    if (from->id != TYPE_STRUCT || to->id != TYPE_STRUCT) {
        if (casts && !cast_is_allowed(from, to, CAST_STORE)) {
            frame_builder_refuse(builder, ERR_INVALID_COLUMN_OR_FIELD_DATA_TYPE,
                                 param_expr(&builder->analyzer, "name", value), param_type("type", from),
                                 param_type("expectedType", to));
        }
        return casts ? unresolved_cast(builder, value, to) : value;
    }
    ExprList parts = {0};
    for (const Field *wanted = to->fields.items; wanted < to->fields.items + to->fields.count; wanted++) {
        size_t found = conform_find_field(builder, from->fields, wanted->name);
        list_push(arena, &parts, make_string(arena, wanted->name));
        if (found == SIZE_MAX) {
            list_push(arena, &parts, expr_null(arena, type_as_read(arena, wanted->type)));
        } else {
            Field field = from->fields.items[found];
            const Expr *part = unresolved_field(builder, value, field.name);
            list_push(arena, &parts, conform_value(builder, part, field.type, wanted->type, casts));
        }
    }
    return NODE(builder, EXPR_CASE, CALL(builder, "isnotnull", value), unresolved_call(builder, "named_struct", parts));
}
