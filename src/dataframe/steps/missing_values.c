/* missing_values.c: DataFrame.na. A NaN counts as missing too. */
#include "analyze/call/calls.h"
#include "dataframe/steps/steps.h"

/* The input's columns that `names` mean; all of them if there are none. */
static ExprList chosen_columns(FrameBuilder *builder, StrList names) {
    ExprList columns = names.count ? (ExprList){0} : frame_builder_input_columns(builder);
    for (size_t at = 0; at < names.count; at++) {
        const Expr *column = frame_builder_resolve(builder, unresolved_column(builder, names.items[at]));
        list_push(builder->arena, &columns, column ? column : unresolved_null(builder));
    }
    return columns;
}

/* `values`, by the identities of the columns that they are for. So a name means every copy of a column that was
 * selected twice. The first value for a column counts. */
static ColumnMap by_identity(FrameBuilder *builder, ExprList columns, ExprList values) {
    ColumnMap map = {.arena = builder->arena};
    for (size_t at = columns.count; at-- > 0;) {
        column_map_put(&map, frame_input_identity(frame_builder_input(builder, 0), columns.items[at]),
                       values.items[at]);
    }
    return map;
}

/* Values cannot be put into the fields of a struct. */
static void refuse_fields(FrameBuilder *builder, ExprList chosen, StrList names) {
    for (size_t at = 0; at < names.count && !builder->failed; at++) {
        if (chosen.items[at]->kind != EXPR_COLUMN) {
            frame_builder_refuse(builder, ERR_REPLACE_NESTED_COLUMN, param_id("colName", names.items[at]));
        }
    }
}

/* Whether a value is of the column's kind: a number, a string or a boolean. */
static bool suits(const Type *value, const Type *column) {
    return type_is_numeric(value) ? type_is_numeric(column) : value->id == column->id;
}

static const Expr *without_nan(FrameBuilder *builder, const Expr *column) {
    return type_is_floating(column->type) ? CALL(builder, "nanvl", column, expr_null(builder->arena, column->type))
                                          : column;
}

/* The client sends every integer as a BIGINT. A small one fits more columns as an INT, which keeps them NOT NULL. */
static const Expr *narrowed(FrameBuilder *builder, const Expr *value) {
    if (value->type->id != TYPE_BIGINT || value->nullable) {
        return value;
    }
    int64_t number = (int64_t)vector_integer_at(expr_value(value), 0);
    return number == (int32_t)number ? make_integer(builder->arena, TYPE_INT, number) : value;
}

bool dataframe_fill_na(FrameBuilder *builder, StrList columns, ExprList values) {
    const FrameInput *input = frame_builder_input(builder, 0);
    if (values.count != 1 && values.count != columns.count) {
        return frame_builder_invalid(builder, "fillna needs one value, or one for each column");
    }
    bool has_value_for_each = values.count > 1;
    ExprList items = frame_builder_input_columns(builder);
    ExprList chosen = values.count ? chosen_columns(builder, columns) : (ExprList){0}, chosen_values = {0};
    if (has_value_for_each) {
        refuse_fields(builder, chosen, columns);
    }
    for (size_t at = 0; at < chosen.count; at++) {
        list_push(builder->arena, &chosen_values, narrowed(builder, values.items[has_value_for_each ? at : 0]));
    }
    ColumnMap fillers = by_identity(builder, chosen, chosen_values);
    for (size_t at = 0; at < items.count; at++) {
        const Expr *column = items.items[at], *value = column_map_get(&fillers, frame_input_identity(input, column));
        if (!value) {
            continue;
        }
        if (has_value_for_each || suits(value->type, column->type)) {
            items.items[at] = unresolved_alias(builder,
                                               NODE(builder, EXPR_COALESCE, without_nan(builder, column),
                                                    unresolved_cast(builder, value, column->type)),
                                               column->name);
        }
    }
    return frame_builder_analyze_select(builder, input->relation, items);
}

bool dataframe_drop_na(FrameBuilder *builder, StrList columns, const int32_t *least_present) {
    Arena *arena = builder->arena;
    ExprList chosen = chosen_columns(builder, columns), tests = {0};
    const Expr *count = make_integer(arena, TYPE_INT, 0);
    for (size_t at = 0; at < chosen.count; at++) {
        list_push(arena, &tests, CALL(builder, "isnotnull", without_nan(builder, chosen.items[at])));
        count = CALL(builder, "+", count, unresolved_cast(builder, tests.items[at], type_of(TYPE_INT)));
    }
    int64_t least = least_present ? *least_present : (int64_t)chosen.count;
    Plan filter = {.kind = PLAN_FILTER,
                   .filter.condition = CALL(builder, ">=", count, make_integer(arena, TYPE_INT, least))};
    if (chosen.count > 1 && (least == 1 || least == (int64_t)chosen.count)) {
        filter.filter.condition = unresolved_node(builder, least == 1 ? EXPR_OR : EXPR_AND, tests);
    }
    return frame_builder_analyze_over(builder, frame_builder_input(builder, 0)->relation, filter);
}

static const Expr *replaced(FrameBuilder *builder, const Expr *column, ExprList old_values, ExprList new_values) {
    Arena *arena = builder->arena;
    ExprList choices = {0};
    for (size_t at = 0; at < old_values.count; at++) {
        if (suits(old_values.items[at]->type, column->type)) {
            list_push(arena, &choices, CALL(builder, "=", column, old_values.items[at]));
            list_push(arena, &choices, unresolved_cast(builder, new_values.items[at], column->type));
        }
    }
    if (!choices.count) {
        return column;
    }
    list_push(arena, &choices, column);
    return unresolved_alias(builder, unresolved_node(builder, EXPR_CASE, choices), column->name);
}

/* Spark finds a name in any case, but then replaces values only where the case is the column's own. A column that was
 * found by name has the spelling by which it was called. */
static ExprList spelled_exactly(Arena *arena, ExprList chosen, ExprList columns) {
    ColumnMap by_id = column_map_of(arena, columns);
    ExprList exact = {0};
    for (size_t at = 0; at < chosen.count; at++) {
        const Expr *column = column_map_get(&by_id, chosen.items[at]->id);
        if (column && str_equal(column->name, chosen.items[at]->name)) {
            list_push(arena, &exact, column);
        }
    }
    return exact;
}

bool dataframe_replace(FrameBuilder *builder, StrList columns, ExprList old_values, ExprList new_values) {
    ASSERT(old_values.count == new_values.count);
    const FrameInput *input = frame_builder_input(builder, 0);
    if (columns.count == 1 && str_is(columns.items[0], "*")) {
        columns = (StrList){0};
    }
    ExprList items = frame_builder_input_columns(builder), chosen = chosen_columns(builder, columns);
    refuse_fields(builder, chosen, columns);
    chosen = spelled_exactly(builder->arena, chosen, items);
    ColumnMap meant = by_identity(builder, chosen, chosen);
    for (size_t at = 0; at < items.count; at++) {
        if (column_map_get(&meant, frame_input_identity(input, items.items[at]))) {
            items.items[at] = replaced(builder, items.items[at], old_values, new_values);
        }
    }
    return frame_builder_analyze_select(builder, input->relation, items);
}
