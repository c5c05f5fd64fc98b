/* reshaping.c: the steps that turn rows into columns, or back. */
#include "analyze/call/calls.h"
#include "analyze/expression/casts.h"
#include "analyze/naming/messages.h"
#include "dataframe/steps/steps.h"
#include "function/coerce.h"

static const Expr *literal_at(Arena *arena, const Vector *vector, size_t row) {
    return expr_literal(arena, vector_copy(arena, vector_slice(arena, vector, (uint32_t)row, 1)));
}

/* Resolves and runs a plan, as far as one row more than `limit`. */
static bool collect_few(FrameBuilder *builder, const Plan *plan, int64_t limit, Batch *rows) {
    Arena *arena = builder->arena;
    return frame_builder_analyze(builder, plan) &&
           frame_builder_collect(builder, plan_limit(arena, frame_plan(arena, builder->frame), limit + 1, 0), rows);
}

/* ---- pivot and crosstab. ---- */

static bool find_pivot_values(FrameBuilder *builder, Relation input, const Expr *column, ExprList *values) {
    Arena *arena = builder->arena;
    Plan distinct = {.kind = PLAN_SELECT,
                     .select.is_distinct = true,
                     .select.items = EXPR_LIST(arena, unresolved_alias(builder, column, STR("value")))};
    Plan sort = {.kind = PLAN_SORT,
                 .sort.keys = EXPR_LIST(arena, unresolved_ascending(builder, unresolved_name(builder, STR("value"))))};
    const Plan *query =
        unresolved_over(builder, unresolved_over(builder, unresolved_leaf(builder, input), distinct), sort);
    int64_t limit = settings_integer(builder->command.session->settings, "spark.sql.pivotMaxValues");
    Batch rows;
    if (!collect_few(builder, query, limit, &rows)) {
        return false;
    }
    if (rows.rows > limit) {
        return error_limit(builder->err, "The number of a pivot's values (spark.sql.pivotMaxValues)", limit);
    }
    for (size_t row = 0; row < rows.rows; row++) {
        list_push(arena, values, literal_at(arena, rows.columns[0], row));
    }
    return true;
}

static bool analyze_pivot(FrameBuilder *builder, Relation input, Plan node) {
    return (node.pivot.values.count || find_pivot_values(builder, input, node.pivot.column, &node.pivot.values)) &&
           frame_builder_analyze_over(builder, input, node);
}

bool dataframe_pivot(FrameBuilder *builder, const DataFrameGrouping *grouping, const Expr *column, ExprList values) {
    ExprList items = grouping->keys;
    list_append(builder->arena, &items, grouping->aggregates);
    Plan node = {.kind = PLAN_PIVOT,
                 .pivot.group_by = grouping->keys,
                 .pivot.aggregates = grouping->aggregates,
                 .pivot.column = expr_unaliased(column),
                 .pivot.values = values};
    return analyze_pivot(builder, frame_reach(&builder->analyzer, frame_builder_input(builder, 0), items, false), node);
}

static const Expr *label_of(FrameBuilder *builder, Str column) {
    const Expr *value = unresolved_column(builder, column);
    return NODE(builder, EXPR_CASE, CALL(builder, "isnull", value), make_string(builder->arena, STR("null")),
                unresolved_cast(builder, value, type_of(TYPE_STRING)));
}

bool dataframe_crosstab(FrameBuilder *builder, Str row_column, Str pivot_column) {
    Arena *arena = builder->arena;
    Str corner = arena_format(arena, "%.*s_%.*s", STR_ARG(row_column), STR_ARG(pivot_column));
    const Expr *row_label = unresolved_alias(builder, label_of(builder, row_column), corner);
    Plan node = {.kind = PLAN_PIVOT,
                 .pivot.group_by = EXPR_LIST(arena, row_label),
                 .pivot.column = label_of(builder, pivot_column),
                 .pivot.aggregates = EXPR_LIST(arena, CALL(builder, "count", make_integer(arena, TYPE_INT, 1)))};
    if (!analyze_pivot(builder, frame_builder_input(builder, 0)->relation, node)) {
        return false;
    }
    ExprList columns = relation_columns(arena, builder->frame->relation);
    for (size_t at = 1; at < columns.count; at++) {
        columns.items[at] = unresolved_alias(
            builder, NODE(builder, EXPR_COALESCE, columns.items[at], make_integer(arena, TYPE_BIGINT, 0)),
            columns.items[at]->name);
    }
    return frame_builder_analyze_select(builder, builder->frame->relation, columns);
}

/* ---- unpivot. ---- */

bool dataframe_unpivot(FrameBuilder *builder, const DataFrameUnpivot *unpivot) {
    if (unpivot->has_values && !unpivot->values.count) {
        return frame_builder_refuse(builder, ERR_UNPIVOT_REQUIRES_VALUE_COLUMNS);
    }
    Plan node = {.kind = PLAN_UNPIVOT,
                 .unpivot.keeps_nulls = true,
                 .unpivot.name_column = unpivot->name_column,
                 .unpivot.value_columns = names_of_one(builder->arena, unpivot->value_column),
                 .unpivot.ids = unpivot->ids,
                 .unpivot.value_sets = unpivot->values};
    return frame_builder_analyze_over(builder, frame_builder_input(builder, 0)->relation, node);
}

/* ---- transpose. ---- */

/* The index as text, and then the other columns in their common type, in the order of the index. */
static const Plan *rows_to_transpose(FrameBuilder *builder, const Expr *index) {
    Arena *arena = builder->arena;
    ExprList columns = frame_builder_input_columns(builder), others = {0};
    for (size_t at = 0; at < columns.count; at++) {
        if (columns.items[at]->id != index->id) {
            list_push(arena, &others, columns.items[at]);
        }
    }
    TypeList types = expr_list_types(arena, others);
    const Type *common =
        others.count ? coerce_common_without_strings(arena, types.items, types.count, false) : type_of(TYPE_STRING);
    if (!common) {
        frame_builder_refuse(builder, ERR_TRANSPOSE_NO_LEAST_COMMON_TYPE,
                             param_types(&builder->analyzer, "types", types));
    }
    ExprList items = EXPR_LIST(arena, unresolved_cast(builder, index, type_of(TYPE_STRING)));
    for (size_t at = 0; common && at < others.count; at++) {
        list_push(arena, &items, unresolved_cast(builder, others.items[at], common));
    }
    const Plan *rows =
        unresolved_over(builder, unresolved_leaf(builder, frame_builder_input(builder, 0)->relation),
                        (Plan){.kind = PLAN_FILTER, .filter.condition = CALL(builder, "isnotnull", index)});
    return unresolved_over(
        builder, unresolved_select(builder, rows, items, (ExprList){0}),
        (Plan){.kind = PLAN_SORT, .sort.keys = EXPR_LIST(arena, unresolved_ascending(builder, index))});
}

bool dataframe_transpose(FrameBuilder *builder, ExprList index) {
    Arena *arena = builder->arena;
    if (!index.count) {
        return frame_builder_invalid(builder, "transpose needs an index column");
    }
    const Expr *column = frame_builder_resolve(builder, index.items[0]);
    int64_t limit = settings_integer(builder->command.session->settings, "spark.sql.transposeMaxValues");
    Batch rows;
    if (!column || !collect_few(builder, rows_to_transpose(builder, column), limit, &rows)) {
        return false;
    }
    if (rows.rows > limit) {
        return frame_builder_invalid(builder,
                                     "there are more rows to transpose than spark.sql.transposeMaxValues allows");
    }
    ExprList old = relation_columns(arena, builder->frame->relation);
    Plan values = {.kind = PLAN_VALUES, .values.row_count = (int64_t)old.count - 1};
    list_push(arena, &values.output, expr_new_column(arena, STR("key"), type_of(TYPE_STRING), false));
    for (size_t row = 0; row < rows.rows; row++) {
        list_push(arena, &values.output,
                  expr_new_column(arena, arena_str(arena, vector_str_at(rows.columns[0], row)),
                                  old.items[old.count - 1]->type, true));
    }
    for (size_t at = 1; at < old.count; at++) {
        list_push(arena, &values.values.cells, make_string(arena, old.items[at]->name));
        for (size_t row = 0; row < rows.rows; row++) {
            list_push(arena, &values.values.cells, literal_at(arena, rows.columns[at], row));
        }
    }
    return frame_builder_adopt(builder, plan_make(arena, values));
}
