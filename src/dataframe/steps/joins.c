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

bool dataframe_ranked_join_type(Str name, JoinType *type) {
    bool is_outer = str_is_fold(name, "left") || str_is_fold(name, "leftouter") || str_is_fold(name, "left_outer");
    *type = is_outer ? JOIN_LEFT_OUTER : JOIN_INNER;
    return is_outer || str_is_fold(name, "inner");
}

static bool check_nearest_by_join(FrameBuilder *builder, const NearestByJoin *request) {
    if (request->count < 1 || request->count > JOIN_MAX_NEAREST) {
        return frame_builder_refuse(builder, ERR_NEAREST_COUNT_OUT_OF_RANGE, param_int("numResults", request->count),
                                    param_int("min", 1), param_int("max", JOIN_MAX_NEAREST));
    }
    if (!str_is_fold(request->mode, "approx") && !str_is_fold(request->mode, "exact")) {
        return frame_builder_refuse(builder, ERR_NEAREST_MODE, param_str("mode", request->mode),
                                    param_text("supported", "'approx', 'exact'"));
    }
    if (!str_is_fold(request->direction, "distance") && !str_is_fold(request->direction, "similarity")) {
        return frame_builder_refuse(builder, ERR_NEAREST_DIRECTION, param_str("direction", request->direction),
                                    param_text("supported", "'distance', 'similarity'"));
    }
    return true;
}

bool dataframe_nearest_by_join(FrameBuilder *builder, const NearestByJoin *request) {
    JoinType type;
    if (!dataframe_ranked_join_type(request->type, &type)) {
        return frame_builder_refuse(builder, ERR_NEAREST_JOIN_TYPE, param_str("joinType", request->type),
                                    param_text("supported", "'INNER', 'LEFT OUTER'"));
    }
    Expr ranking = {.kind = EXPR_SORT_KEY,
                    .children = EXPR_LIST(builder->arena, request->score),
                    .sort_key.descending = str_is_fold(request->direction, "similarity")};
    const Plan *left = unresolved_leaf(builder, frame_builder_input(builder, 0)->relation);
    const Plan *right = unresolved_leaf(builder, frame_builder_input(builder, 1)->relation);
    Plan node = {.kind = PLAN_RANKED_JOIN,
                 .children = PLAN_LIST(builder->arena, left, right),
                 .join.type = type,
                 .join.ranking = expr_make(builder->arena, ranking),
                 .join.rank_limit = (uint32_t)request->count};
    return check_nearest_by_join(builder, request) && frame_builder_analyze(builder, plan_make(builder->arena, node));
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
