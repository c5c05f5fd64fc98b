/* normalize.c: removes views, and spells INTERSECT and EXCEPT with joins and aggregates. */
#include "optimize/rewrites.h"

/* The copies of a row are made in runs of this many, so that no array grows with their number. */
enum { COPIES_PER_RUN = 4096 };

static const Plan *distinct_by_join(Optimizer *optimizer, const Plan *plan) {
    Arena *arena = optimizer->arena;
    const Plan *left = plan_child(plan, 0), *right = plan_child(plan, 1);
    ExprList equalities = {0}, keys = {0};
    for (size_t at = 0; at < left->output.count; at++) {
        list_push(arena, &equalities, CALL(optimizer, "<=>", left->output.items[at], right->output.items[at]));
        list_push(arena, &keys, expr_alias(arena, left->output.items[at], left->output.items[at]->name));
    }
    JoinType type = plan->kind == PLAN_INTERSECT ? JOIN_LEFT_SEMI : JOIN_LEFT_ANTI;
    return plan_aggregate(arena, plan_join(arena, type, left, right, expr_and(arena, equalities)), keys, (ExprList){0});
}

static const Plan *tagged(Optimizer *optimizer, const Plan *side, bool is_left) {
    Arena *arena = optimizer->arena;
    return build_with_more_columns(optimizer, side,
                                   EXPR_LIST(arena, expr_alias(arena, expr_boolean(arena, is_left), STR("is_left"))));
}

/* Each row as often as `copies`, a BIGINT, says. */
static const Plan *repeated(Optimizer *optimizer, const Plan *plan, const Expr *copies) {
    Arena *arena = optimizer->arena;
    const Expr *one = build_integer(optimizer, TYPE_BIGINT, 1),
               *run = build_integer(optimizer, TYPE_BIGINT, COPIES_PER_RUN);
    const Expr *back = build_integer(optimizer, TYPE_BIGINT, -COPIES_PER_RUN);
    plan = plan_filter(arena, plan, CALL(optimizer, ">=", copies, one));
    plan = plan_generate(arena, plan, CALL(optimizer, "sequence", copies, one, back), false, false);
    const Expr *in_run = expr_cast(arena, CALL(optimizer, "least", plan->columns.items[0], run), type_of(TYPE_INT),
                                   CAST_ANSI, optimizer->request->semantics);
    return plan_generate(arena, plan, CALL(optimizer, "array_repeat", expr_boolean(arena, true), in_run), false, false);
}

/* Counts each distinct row on both sides, and repeats it as often as the counts say. */
static const Plan *all_by_counting(Optimizer *optimizer, const Plan *plan) {
    Arena *arena = optimizer->arena;
    size_t width = plan->output.count;
    const Plan *both = plan_union(arena, PLAN_LIST(arena, tagged(optimizer, plan_child(plan, 0), true),
                                                   tagged(optimizer, plan_child(plan, 1), false)));
    const Expr *is_left = both->output.items[width];
    const Plan *counted = plan_aggregate(
        arena, both, (ExprList){.items = both->output.items, .count = width},
        EXPR_LIST(arena, expr_alias(arena, CALL(optimizer, "count_if", is_left), STR("left")),
                  expr_alias(arena, CALL(optimizer, "count_if", CALL(optimizer, "not", is_left)), STR("right"))));
    const Expr *copies = CALL(optimizer, plan->kind == PLAN_INTERSECT ? "least" : "-", counted->output.items[width],
                              counted->output.items[width + 1]);
    return repeated(optimizer, counted, copies);
}

const Plan *rewrite_normalize(Optimizer *optimizer, const Plan *plan) {
    plan = rewrite_children(optimizer, plan, rewrite_normalize);
    switch (plan->kind) {
    case PLAN_VIEW: return build_with_renamed_output(optimizer, plan_child(plan, 0), plan->output);
    case PLAN_INTERSECT:
    case PLAN_EXCEPT:
        return build_with_renamed_output(
            optimizer, (plan->set_operation.is_distinct ? distinct_by_join : all_by_counting)(optimizer, plan),
            plan->output);
    default: return plan;
    }
}
