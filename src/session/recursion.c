/* recursion.c: PLAN_RECURSION, level by level. */
#include "session/recursion.h"

#include "eval/eval.h"
#include "session/query.h"

typedef struct Unrolling {
    Command *command;
    bool run;
    int64_t wanted; /* rows, by a LIMIT above; or -1 */
    PlanMemo *memo; /* of the nodes that no LIMIT reaches */
} Unrolling;

typedef struct Level {
    Arena *arena;
    uint64_t id;
    const PlanHandle *rows;
    int64_t number; /* from 0 */
    PlanMemo memo;
} Level;

static const Plan *stored(Arena *arena, const PlanHandle *rows, ExprList columns) {
    return plan_make(arena, (Plan){.kind = PLAN_STORED, .output = columns, .columns = columns, .stored.handle = rows});
}

/* Or every level would draw the same numbers. */
static const Expr *with_shifted_seed(const Expr *expr, void *context, Error *err) {
    const Level *level = context;
    expr = expr_map_children(level->arena, expr, with_shifted_seed, context, err);
    if (expr->kind != EXPR_CALL || !(expr_function(expr)->flags & FUNCTION_TAKES_SEED)) {
        return expr;
    }
    Expr call = *expr;
    call.children = expr_list(level->arena, expr->children.items, expr->children.count);
    const Expr **seed = &call.children.items[call.children.count - 1];
    const Vector *value = eval_constant(level->arena, *seed, &(Error){0});
    uint64_t number = value && vector_is_valid(value, 0) ? (uint64_t)vector_integer_at(value, 0) : 0;
    *seed = expr_literal(level->arena,
                         value_integer(level->arena, (*seed)->type, (int64_t)(number + (uint64_t)level->number)));
    return expr_make(level->arena, call);
}

static PlanRewrite with_level;

static const Plan *operator_with_level(const Plan *plan, void *context, Error *err) {
    const Level *level = context;
    if (plan->kind == PLAN_PREVIOUS_LEVEL && plan->previous_level.recursion_id == level->id) {
        return stored(level->arena, level->rows, plan->output);
    }
    plan = plan_map_children(level->arena, plan, with_level, context, err);
    plan = plan_map_subqueries(level->arena, plan, with_level, context, err);
    return plan_map_expressions(level->arena, plan, with_shifted_seed, context, err);
}

static const Plan *with_level(const Plan *plan, void *context, Error *err) {
    return plan_rewrite_once(&((Level *)context)->memo, plan, operator_with_level, context, err);
}

static const PlanHandle *run_level(Command *command, const Plan *plan, Error *err) {
    const Plan *rows = query_materialize(command, STR("level"), plan, err);
    return rows ? plan_handle(rows) : NULL;
}

static bool check_limits(const Unrolling *unrolling, const Plan *recursion, size_t levels, double rows, Error *err) {
    int64_t most_rows = -1;
    str_to_int64(settings_text(unrolling->command->session->settings, "spark.sql.cteRecursionRowLimit"), &most_rows);
    if (most_rows >= 0 && unrolling->wanted < 0 && rows > (double)most_rows) {
        return error_set(err, ERR_RECURSION_ROW_LIMIT_EXCEEDED, param_int("rowLimit", most_rows));
    }
    return recursion->recursion.max_levels < 0 || (int64_t)levels <= recursion->recursion.max_levels ||
           error_set(err, ERR_RECURSION_LEVEL_LIMIT_EXCEEDED, param_int("levelLimit", recursion->recursion.max_levels));
}

static bool run_levels(const Unrolling *unrolling, const Plan *recursion, PlanList *levels, Error *err) {
    Arena *arena = unrolling->command->arena;
    const Plan *next = plan_child(recursion, 0);
    double total = 0;
    do {
        Level level = {.arena = arena,
                       .id = recursion->recursion.id,
                       .memo = {.arena = arena},
                       .rows = run_level(unrolling->command, next, err),
                       .number = (int64_t)levels->count};
        if (!level.rows || level.rows->row_count == 0) {
            return level.rows;
        }
        list_push(arena, levels, plan_renew_ids(arena, stored(arena, level.rows, recursion->output)));
        total += level.rows->row_count;
        if (unrolling->wanted >= 0 && total >= (double)unrolling->wanted) {
            return true;
        }
        next = with_level(plan_child(recursion, 1), &level, err);
    } while (check_limits(unrolling, recursion, levels->count, total, err) && arena_check(arena, err));
    return false;
}

static const Plan *unroll(const Plan *plan, void *context, Error *err);

static const Plan *unroll_recursion(const Unrolling *unrolling, const Plan *recursion, Error *err) {
    Arena *arena = unrolling->command->arena;
    PlanList levels = {0};
    if (!unrolling->run) {
        Level level = {.arena = arena,
                       .id = recursion->recursion.id,
                       .memo = {.arena = arena},
                       .rows =
                           arena_copy(arena, &(PlanHandle){.name = STR("level"), .row_count = 1}, sizeof(PlanHandle))};
        levels = PLAN_LIST(arena, unroll(plan_child(recursion, 0), (void *)unrolling, err),
                           unroll(with_level(plan_child(recursion, 1), &level, err), (void *)unrolling, err));
    } else if (!run_levels(unrolling, recursion, &levels, err)) {
        return NULL;
    }
    while (levels.count < 2) {
        list_push(arena, &levels, plan_renew_ids(arena, plan_empty(arena, recursion->output)));
    }
    return plan_make(arena, (Plan){.kind = PLAN_UNION, .children = levels, .output = recursion->output});
}

static const Plan *unroll_operator(const Plan *plan, void *context, Error *err) {
    Unrolling below = *(const Unrolling *)context;
    Arena *arena = below.command->arena;
    if (plan->kind == PLAN_RECURSION) {
        return unroll_recursion(&below, plan, err);
    }
    if (plan->kind == PLAN_LIMIT && plan->limit.count >= 0) {
        below.wanted = plan->limit.count + plan->limit.offset;
    } else if (plan->kind == PLAN_LIMIT) {
        below.wanted = plan->limit.offset ? -1 : INT64_MAX; /* an OFFSET alone, or LIMIT ALL */
    } else if (plan->kind != PLAN_PROJECT && plan->kind != PLAN_VIEW && plan->kind != PLAN_REFERENCE &&
               plan->kind != PLAN_UNION) {
        below.wanted = -1;
    }
    plan = plan_map_children(arena, plan, unroll, &below, err);
    below.wanted = -1;
    return plan ? plan_map_subqueries(arena, plan, unroll, &below, err) : NULL;
}

static const Plan *unroll(const Plan *plan, void *context, Error *err) {
    const Unrolling *unrolling = context;
    return unrolling->wanted < 0 ? plan_rewrite_once(unrolling->memo, plan, unroll_operator, context, err)
                                 : unroll_operator(plan, context, err);
}

const Plan *recursions_unroll(Command *command, const Plan *plan, bool run, Error *err) {
    PlanMemo memo = {.arena = command->arena};
    return unroll(plan, &(Unrolling){.command = command, .run = run, .wanted = -1, .memo = &memo}, err);
}
