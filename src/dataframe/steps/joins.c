/* joins.c: joins of two DataFrames, which may be the same one. */
#include "dataframe/steps/steps.h"

static bool analyze_join(FrameBuilder *builder, DataFrameJoin join, const Plan *right) {
    const Plan *left = unresolved_leaf(builder, frame_builder_input(builder, 0)->relation);
    Plan node = {.kind = PLAN_JOIN,
                 .children = PLAN_LIST(builder->arena, left, right),
                 .join.type = join.type,
                 .join.is_implicit = !join.is_cross,
                 .join.is_lateral = join.is_lateral,
                 .join.using_columns = join.using_columns,
                 .join.condition = join.condition};
    return frame_builder_analyze(builder, plan_make(builder->arena, node));
}

bool dataframe_join(FrameBuilder *builder, DataFrameJoin join) {
    return analyze_join(builder, join, unresolved_leaf(builder, frame_builder_input(builder, 1)->relation));
}

bool dataframe_lateral_join(FrameBuilder *builder, DataFrameJoin join, FrameRequest right) {
    ASSERT(join.is_lateral && !join.condition && builder->frame->inputs.count == 1);
    return analyze_join(builder, join, unresolved_lateral_input(builder, right));
}

bool dataframe_is_self_join(const FrameBuilder *builder) {
    return frame_builder_input(builder, 0)->frame == frame_builder_input(builder, 1)->frame;
}

const Expr *dataframe_self_join_equality(FrameBuilder *builder, const char *comparison, ColumnReference key) {
    ASSERT(dataframe_is_self_join(builder));
    /* With the right side hidden, the key is not ambiguous. */
    size_t input_count = builder->frame->inputs.count;
    builder->frame->inputs.count = 1;
    const Expr *left = column_reference_expression(builder, key);
    builder->frame->inputs.count = input_count;
    const Expr *right = column_map_get(&frame_builder_input(builder, 1)->renamed, left->id);
    return right ? CALL(builder, comparison, left, right) : NULL;
}
