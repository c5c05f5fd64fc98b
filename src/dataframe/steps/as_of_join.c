/* as_of_join.c: each left row with the right row whose key is nearest before or after its own, as a ranked join. */
#include "analyze/naming/names.h"
#include "dataframe/steps/steps.h"
#include "eval/eval.h"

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

static const Expr *side_column(FrameBuilder *builder, size_t side, Str name) {
    Scope scope = {.analyzer = &builder->analyzer, .input = frame_builder_input(builder, side)->relation.symbols};
    const Expr *column = resolve_name(&scope, unresolved_column(builder, name));
    builder->failed |= !column;
    return column ? column : unresolved_null(builder);
}

/* The resolved join of `left` with the first right row in one direction from `start`. NULL on failure. */
static const Plan *look_from(FrameBuilder *builder, const AsOfJoin *request, JoinType type, Relation left,
                             const Expr *start, bool looks_back) {
    Arena *arena = builder->arena;
    ExprList conditions = EXPR_LIST(arena, request->condition ? request->condition : expr_boolean(arena, true));
    for (size_t at = 0; !builder->failed && at < request->using_columns.count; at++) {
        const Expr *key = side_column(builder, 0, request->using_columns.items[at]);
        list_push(arena, &conditions,
                  CALL(builder, "=", key, side_column(builder, 1, request->using_columns.items[at])));
    }
    static const char *const comparisons[2][2] = {{"<", "<="}, {">", ">="}};
    const char *towards = comparisons[looks_back][request->allows_exact];
    if (request->tolerance) {
        const Expr *farthest = CALL(builder, looks_back ? "-" : "+", start, request->tolerance);
        list_push(arena, &conditions, CALL(builder, towards, request->right_key, farthest));
    }
    Plan join = {.kind = PLAN_RANKED_JOIN,
                 .children = PLAN_LIST(arena, unresolved_leaf(builder, left),
                                       unresolved_leaf(builder, frame_builder_input(builder, 1)->relation)),
                 .join.type = type,
                 .join.condition = unresolved_node(builder, EXPR_AND, conditions),
                 .join.match_condition = CALL(builder, towards, start, request->right_key)};
    return frame_builder_analyze(builder, plan_make(arena, join)) ? builder->frame->relation.plan : NULL;
}

/* Adds to `left` a column with the nearest right key in one direction, or NULL where there is none, and returns it. */
static const Expr *add_neighbour(FrameBuilder *builder, const AsOfJoin *request, Relation *left, bool looks_back) {
    Arena *arena = builder->arena;
    const Plan *join = look_from(builder, request, JOIN_LEFT_OUTER, *left, request->left_key, looks_back);
    const Expr *key = join ? frame_builder_resolve(builder, request->right_key) : NULL;
    if (!key) {
        return unresolved_null(builder);
    }
    const Expr *neighbour = expr_alias(arena, key, STR("neighbour"));
    ExprList columns = left->plan->output;
    list_push(arena, &columns, neighbour);
    const Plan *extended = plan_project(arena, join, columns);
    /* The right side will be read again, so this use of it takes new ids. */
    left->plan = plan_duplicate_as(arena, extended, extended->output);
    Expr column = *expr_column_of(arena, neighbour);
    column.nullable = true;
    return expr_make(arena, column);
}

/* A ranking by distance would test every pair. So this finds the key on each side, and then a row with the nearer. */
static const Plan *look_both_ways(FrameBuilder *builder, const AsOfJoin *request, JoinType type, Relation left) {
    const Expr *before = add_neighbour(builder, request, &left, true);
    const Expr *after = add_neighbour(builder, request, &left, false);
    const Expr *is_after_nearer =
        CALL(builder, "<", CALL(builder, "-", after, request->left_key), CALL(builder, "-", request->left_key, before));
    const Expr *nearer = NODE(builder, EXPR_CASE, is_after_nearer, after, NODE(builder, EXPR_COALESCE, before, after));
    AsOfJoin exact = *request;
    exact.allows_exact = true;
    exact.tolerance = NULL;
    return look_from(builder, &exact, type, left, nearer, false);
}

bool dataframe_as_of_join(FrameBuilder *builder, const AsOfJoin *request) {
    bool is_nearest = str_is_fold(request->direction, "nearest");
    bool looks_back = str_is_fold(request->direction, "backward");
    if (!is_nearest && !looks_back && !str_is_fold(request->direction, "forward")) {
        return frame_builder_refuse(builder, ERR_AS_OF_DIRECTION, param_str("direction", request->direction));
    }
    JoinType type;
    if (!dataframe_ranked_join_type(request->type, &type)) {
        return frame_builder_unsupported(builder, "an as-of join that is neither inner nor left");
    }
    if (request->tolerance && !check_tolerance(builder, request->tolerance)) {
        return false;
    }
    Relation left = frame_builder_input(builder, 0)->relation;
    return is_nearest ? look_both_ways(builder, request, type, left)
                      : look_from(builder, request, type, left, request->left_key, looks_back);
}
