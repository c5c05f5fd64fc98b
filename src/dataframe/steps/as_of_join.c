/* as_of_join.c: each left row with the nearest right row, as a lateral join with the first row of a sort. */
#include "analyze/naming/names.h"
#include "dataframe/steps/steps.h"
#include "eval/eval.h"

typedef struct AsOf {
    FrameBuilder *builder;
    const AsOfJoin *request;
    const Expr *left;
    const Expr *right;
    bool looks_back;
    bool looks_ahead;
} AsOf;

static bool check_tolerance(FrameBuilder *builder, const Expr *written) {
    const Expr *tolerance = frame_builder_resolve(builder, written);
    if (!tolerance || !analyzer_is_constant(tolerance)) {
        return frame_builder_refuse(builder, ERR_AS_OF_TOLERANCE_NOT_CONSTANT);
    }
    const Expr *zero = CALL(builder, "-", tolerance, tolerance);
    const Expr *test = frame_builder_resolve(builder, CALL(builder, "<", tolerance, zero));
    const Vector *negative = test ? eval_constant(builder->arena, test, builder->err) : NULL;
    return negative && (!vector_is_valid(negative, 0) || !vector_integer_at(negative, 0) ||
                        frame_builder_refuse(builder, ERR_AS_OF_TOLERANCE_NEGATIVE));
}

static bool add_distance_conditions(const AsOf *join, ExprList *conditions) {
    FrameBuilder *builder = join->builder;
    Arena *arena = builder->arena;
    const char *before = join->request->allows_exact ? "<=" : "<";
    const Expr *earlier = CALL(builder, before, join->right, join->left);
    const Expr *later = CALL(builder, before, join->left, join->right);
    if (join->looks_back && join->looks_ahead) {
        list_push(arena, conditions, NODE(builder, EXPR_OR, earlier, later));
    } else {
        list_push(arena, conditions, join->looks_back ? earlier : later);
    }
    const Expr *tolerance = join->request->tolerance;
    if (!tolerance) {
        return true;
    }
    if (join->looks_back) {
        list_push(arena, conditions, CALL(builder, before, CALL(builder, "-", join->left, tolerance), join->right));
    }
    if (join->looks_ahead) {
        list_push(arena, conditions, CALL(builder, before, join->right, CALL(builder, "+", join->left, tolerance)));
    }
    return check_tolerance(builder, tolerance);
}

static const Expr *side_column(FrameBuilder *builder, const FrameInput *side, Str name) {
    const Expr *column = resolve_name(&(Scope){.analyzer = &builder->analyzer, .input = side->relation.symbols},
                                      unresolved_column(builder, name));
    builder->failed |= !column;
    return column ? column : unresolved_null(builder);
}

static const Expr *match_condition(const AsOf *join) {
    FrameBuilder *builder = join->builder;
    const FrameInput *sides = builder->frame->inputs.items;
    ExprList conditions = EXPR_LIST(builder->arena, expr_boolean(builder->arena, true));
    if (join->request->condition) {
        list_push(builder->arena, &conditions, join->request->condition);
    }
    for (size_t at = 0; !builder->failed && at < join->request->using_columns.count; at++) {
        Str name = join->request->using_columns.items[at];
        const Expr *left = side_column(builder, &sides[0], name);
        list_push(builder->arena, &conditions, CALL(builder, "=", left, side_column(builder, &sides[1], name)));
    }
    return add_distance_conditions(join, &conditions)
               ? frame_builder_resolve(builder, unresolved_node(builder, EXPR_AND, conditions))
               : NULL;
}

static const Expr *nearest_first(const AsOf *join) {
    FrameBuilder *builder = join->builder;
    const Expr *distance =
        NODE(builder, EXPR_CASE, CALL(builder, ">", join->left, join->right),
             CALL(builder, "-", join->left, join->right), CALL(builder, "-", join->right, join->left));
    Expr key = *unresolved_ascending(builder, join->looks_back && join->looks_ahead ? distance : join->right);
    key.sort_key.descending = !join->looks_ahead;
    return frame_builder_resolve(builder, expr_make(builder->arena, key));
}

static const Expr *left_as_outer(const Expr *expr, void *context, Error *err) {
    FrameBuilder *builder = context;
    bool is_left = expr->kind == EXPR_COLUMN &&
                   expr_find_column(builder->frame->inputs.items[0].relation.plan->output, expr->id) != SIZE_MAX;
    return is_left ? expr_as_outer(expr, builder->arena, err) : expr;
}

bool dataframe_as_of_join(FrameBuilder *builder, const AsOfJoin *request) {
    Arena *arena = builder->arena;
    const FrameInput *left = frame_builder_input(builder, 0), *right = frame_builder_input(builder, 1);
    Str direction = request->direction, how = request->type;
    bool is_nearest = str_is_fold(direction, "nearest");
    bool is_outer = str_is_fold(how, "left") || str_is_fold(how, "leftouter") || str_is_fold(how, "left_outer");
    AsOf join = {.builder = builder,
                 .request = request,
                 .left = request->left_key,
                 .right = request->right_key,
                 .looks_back = is_nearest || str_is_fold(direction, "backward"),
                 .looks_ahead = is_nearest || str_is_fold(direction, "forward")};
    if (!join.looks_back && !join.looks_ahead) {
        return frame_builder_refuse(builder, ERR_AS_OF_DIRECTION, param_str("direction", direction));
    }
    if (!is_outer && !str_is_fold(how, "inner")) {
        return frame_builder_unsupported(builder, "an as-of join that is neither inner nor left");
    }
    const Expr *condition = match_condition(&join), *order = condition ? nearest_first(&join) : NULL;
    if (!order) {
        return false;
    }
    const Plan *rows = plan_filter(arena, right->relation.plan,
                                   expr_rewrite_up(arena, condition, left_as_outer, builder, builder->err));
    order = expr_rewrite_up(arena, order, left_as_outer, builder, builder->err);
    Relation nearest = {.plan = plan_limit(arena, plan_sort(arena, rows, EXPR_LIST(arena, order), false), 1, 0),
                        .symbols = right->relation.symbols};
    Plan node = {.kind = PLAN_JOIN,
                 .join.type = is_outer ? JOIN_LEFT_OUTER : JOIN_INNER,
                 .join.is_lateral = true,
                 .children =
                     PLAN_LIST(arena, unresolved_leaf(builder, left->relation), unresolved_leaf(builder, nearest))};
    return frame_builder_analyze(builder, plan_make(arena, node));
}
