/* set_operations.c: union, intersect and except, by position or by name. */
#include "analyze/naming/messages.h"
#include "dataframe/steps/conform.h"
#include "dataframe/steps/steps.h"

/* `left` with the fields that only `right` has after its own, at every depth. */
static const Type *with_missing_fields(FrameBuilder *builder, const Type *left, const Type *right, bool allowed) {
    Arena *arena = builder->arena;
    if (left->id == TYPE_ARRAY && right->id == TYPE_ARRAY) {
        return type_array(arena, with_missing_fields(builder, type_child(left, 0), type_child(right, 0), allowed),
                          true);
    }
    if (left->id != TYPE_STRUCT || right->id != TYPE_STRUCT) {
        return left;
    }
    FieldList fields = {0};
    for (size_t at = 0; at < left->fields.count; at++) {
        Field field = left->fields.items[at];
        size_t other = conform_find_field(builder, right->fields, field.name);
        if (conform_find_field(builder, left->fields, field.name) != at) {
            frame_builder_refuse(builder, ERR_COLUMN_ALREADY_EXISTS, param_id("columnName", field.name));
        } else if (other == SIZE_MAX && !allowed) {
            frame_builder_refuse(builder, ERR_UNRESOLVED_COLUMN_AMONG_FIELD_NAMES, param_id("colName", field.name),
                                 param_names(&builder->analyzer, "fieldNames", right->fields));
        }
        field.type = other == SIZE_MAX ? field.type
                                       : with_missing_fields(builder, field.type, type_child(right, other), allowed);
        list_push(arena, &fields, field);
    }
    for (size_t at = 0; at < right->fields.count; at++) {
        Str name = right->fields.items[at].name;
        if (conform_find_field(builder, right->fields, name) != at) {
            frame_builder_refuse(builder, ERR_COLUMN_ALREADY_EXISTS, param_id("columnName", name));
        } else if (conform_find_field(builder, left->fields, name) == SIZE_MAX) {
            list_push(arena, &fields, right->fields.items[at]);
        }
    }
    if (!allowed && (fields.count != left->fields.count || fields.count != right->fields.count)) {
        frame_builder_refuse(builder, ERR_NUM_COLUMNS_MISMATCH, param_text("operator", "UNION"),
                             param_int("firstNumColumns", (int64_t)left->fields.count),
                             param_ordinal("invalidOrdinalNum", 1),
                             param_int("invalidNumColumns", (int64_t)right->fields.count));
    }
    return type_struct(arena, fields);
}

static const Plan *arranged(FrameBuilder *builder, Relation side, const Type *schema) {
    Arena *arena = builder->arena;
    ExprList columns = relation_columns(arena, side), items = {0};
    FieldList own = expr_schema(arena, columns)->fields;
    for (const Field *field = schema->fields.items; field < schema->fields.items + schema->fields.count; field++) {
        size_t at = conform_find_field(builder, own, field->name);
        const Expr *value = at == SIZE_MAX
                                ? expr_null(arena, field->type)
                                : conform_value(builder, columns.items[at], own.items[at].type, field->type, false);
        list_push(arena, &items, value->kind == EXPR_COLUMN ? value : unresolved_alias(builder, value, field->name));
    }
    return unresolved_select(builder, unresolved_leaf(builder, side), items, (ExprList){0});
}

bool dataframe_set_operation(FrameBuilder *builder, DataFrameSetOperation operation) {
    Arena *arena = builder->arena;
    Relation left = frame_builder_input(builder, 0)->relation, right = frame_builder_input(builder, 1)->relation;
    Plan node = {.kind = operation.kind, .set_operation.is_distinct = operation.is_distinct};
    if (operation.by_name) {
        const Type *schema =
            with_missing_fields(builder, expr_schema(arena, relation_columns(arena, left)),
                                expr_schema(arena, relation_columns(arena, right)), operation.allows_missing_columns);
        node.children = PLAN_LIST(arena, arranged(builder, left, schema), arranged(builder, right, schema));
    } else {
        node.children = PLAN_LIST(arena, unresolved_leaf(builder, left), unresolved_leaf(builder, right));
    }
    if (!frame_builder_analyze(builder, plan_make(arena, node))) {
        return false;
    }
    if (operation.kind != PLAN_UNION) { /* in a union, two copies of a column may meet different columns */
        frame_builder_keep_identities(builder);
    }
    frame_builder_keep_lineage(builder);
    return true;
}
