/* python.c: the steps that hand whole partitions or groups to a Python function. */
#include "dataframe/steps/steps.h"

/* The function takes the columns of `input`, and gives the frame's rows. */
static bool map_with(FrameBuilder *builder, Relation input, PythonFunction function) {
    Arena *arena = builder->arena;
    if (builder->failed || python_function_shape(&function) < PYTHON_MAP) {
        return frame_builder_invalid(builder, "this Python function does not map rows");
    }
    Plan map = {.kind = PLAN_PYTHON_MAP, .python_map.input_columns = relation_columns(arena, input)};
    for (size_t at = 0; at < map.python_map.input_columns.count; at++) {
        list_push(arena, &function.keywords, map.python_map.input_columns.items[at]->name);
    }
    const Expr *call =
        python_function_bind(arena, &function, function.type, (ExprList){0}, builder->command.semantics, builder->err);
    if (!call) {
        return false;
    }
    map.python_map.call = call;
    for (size_t at = 0; at < function.type->fields.count; at++) {
        list_push(arena, &map.columns,
                  expr_new_column(arena, function.type->fields.items[at].name, type_child(function.type, at), true));
    }
    map.output = map.columns;
    return frame_builder_adopt(builder, unresolved_over(builder, input.plan, map));
}

bool dataframe_map_partitions(FrameBuilder *builder, PythonFunction function) {
    return map_with(builder, frame_builder_input(builder, 0)->relation, function);
}

static const Expr *whole_row(FrameBuilder *builder, Relation relation) {
    return unresolved_call(builder, "struct", relation_columns(builder->arena, relation));
}

/* The keys and then `sides`, under names that cannot clash. */
static const Plan *select_keyed(FrameBuilder *builder, GroupedRows grouped, ExprList sides) {
    Arena *arena = builder->arena;
    ExprList values = grouped.keys, items = {0};
    list_append(arena, &values, sides);
    for (size_t at = 0; at < values.count; at++) {
        list_push(arena, &items,
                  unresolved_alias(builder, expr_unaliased(values.items[at]), arena_format(arena, "_%zu", at)));
    }
    return unresolved_select(builder, unresolved_leaf(builder, grouped.rows), items, (ExprList){0});
}

/* `rows` has `key_count` keys, and then a struct for each side. A group becomes its keys and a list for each side. */
static bool map_groups(FrameBuilder *builder, const Plan *rows, size_t key_count, PythonFunction function) {
    Arena *arena = builder->arena;
    if (!frame_builder_analyze(builder, rows)) {
        return false;
    }
    ExprList items = relation_columns(arena, builder->frame->relation);
    for (size_t at = key_count; at < items.count; at++) {
        items.items[at] = CALL(builder, "collect_list", items.items[at]);
    }
    return frame_builder_analyze(builder,
                                 unresolved_select(builder, unresolved_leaf(builder, builder->frame->relation), items,
                                                   (ExprList){.items = items.items, .count = key_count})) &&
           map_with(builder, builder->frame->relation, function);
}

bool dataframe_map_groups(FrameBuilder *builder, ExprList keys, PythonFunction function) {
    GroupedRows input = {.rows = frame_builder_input(builder, 0)->relation, .keys = keys};
    ExprList sides = EXPR_LIST(builder->arena, whole_row(builder, input.rows));
    return map_groups(builder, select_keyed(builder, input, sides), keys.count, function);
}

Relation dataframe_begin_cogroup_side(FrameBuilder *builder, Frame *side, bool is_right) {
    builder->frame->inputs.count = 0;
    return frame_builder_add_input(builder, side, is_right)->relation;
}

/* In the union of the two, each row has NULL for the other side, which collect_list leaves out. */
bool dataframe_map_cogroups(FrameBuilder *builder, GroupedRows left, GroupedRows right, PythonFunction function) {
    Arena *arena = builder->arena;
    const Expr *none = unresolved_null(builder);
    const Plan *left_rows = select_keyed(builder, left, EXPR_LIST(arena, whole_row(builder, left.rows), none));
    const Plan *right_rows = select_keyed(builder, right, EXPR_LIST(arena, none, whole_row(builder, right.rows)));
    Plan both = {.kind = PLAN_UNION, .children = PLAN_LIST(arena, left_rows, right_rows)};
    return map_groups(builder, plan_make(arena, both), right.keys.count, function);
}
