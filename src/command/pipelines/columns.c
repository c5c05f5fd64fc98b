/* columns.c: a projection in the order of a schema, or under a list of names. */
#include "command/pipelines/columns.h"

static bool have_types(FieldList columns) {
    for (size_t at = 0; at < columns.count; at++) {
        if (!columns.items[at].type) {
            return false;
        }
    }
    return true;
}

static const Plan *rename_by_position(Arena *arena, const Dataset *dataset, FieldList names, const Plan *rows,
                                      Error *err) {
    if (names.count != rows->output.count) {
        error_set(err, names.count > rows->output.count ? ERR_VIEW_TOO_FEW_COLUMNS : ERR_VIEW_TOO_MANY_COLUMNS,
                  param_object("viewName", dataset->name));
        return NULL;
    }
    ExprList columns = {0};
    for (size_t at = 0; at < names.count; at++) {
        list_push(arena, &columns, expr_alias(arena, rows->output.items[at], names.items[at].name));
    }
    return plan_project(arena, rows, columns);
}

static const Plan *order_by_name(const Command *command, const Dataset *dataset, FieldList declared, const Plan *rows,
                                 Error *err) {
    Arena *arena = command->arena;
    const Type *given = expr_schema(arena, rows->output);
    if (!command_check_distinct_columns(command, declared, err)) {
        return NULL;
    }
    ExprList columns = {0};
    for (const Field *field = declared.items; field < declared.items + declared.count; field++) {
        size_t position = command_find_column(command, given->fields, field->name);
        if (position != SIZE_MAX &&
            type_equal(type_as_read(arena, field->type), type_as_read(arena, given->fields.items[position].type))) {
            list_push(arena, &columns, rows->output.items[position]);
        }
    }
    if (columns.count != declared.count || columns.count != rows->output.count) {
        error_set(err, ERR_PIPELINE_SCHEMA_DIFFERS, param_str("tableName", dataset->label),
                  param_type("specifiedSchema", type_struct(arena, declared)), param_type("inferredDataSchema", given));
        return NULL;
    }
    return plan_project(arena, rows, columns);
}

const Plan *columns_fit(const Command *command, const Dataset *dataset, FieldList declared, const Plan *rows,
                        Error *err) {
    if (!declared.count) {
        return rows;
    }
    return have_types(declared) ? order_by_name(command, dataset, declared, rows, err)
                                : rename_by_position(command->arena, dataset, declared, rows, err);
}

bool columns_are_reordered(const Command *command, FieldList declared, const Plan *rows) {
    for (size_t at = 0; at < declared.count; at++) {
        if (!semantics_same_name(command->semantics, declared.items[at].name, rows->output.items[at]->name)) {
            return have_types(declared);
        }
    }
    return false;
}
