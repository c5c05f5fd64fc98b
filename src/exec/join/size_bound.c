/* size_bound.c: a generous bound on the size of a build side, so that a small one need not be measured first. */
#include "exec/join/join.h"
#include "rdd/block/block_store.h"

#include <math.h>

/* How many times larger rows may be in memory than in files, or than their estimate. */
enum { SIZE_MARGIN = 16 };

/* Stages that are run early do not overlap. So with ample room, a join is trusted to give a small share of all pairs.
 */
enum { AMPLE_ROOM = 512 << 20 };
#define LIKELY_PAIR_SHARE 1e-3

typedef struct SizeBound {
    double size;
    bool has_ample_room;
} SizeBound;

static bool makes_values_of_any_size(const Expr *expr, UNUSED void *context) {
    bool has_size = expr->type && expr->type->storage >= STORAGE_STRING;
    return has_size && expr_is_call(expr) && !expr_calls(expr, "substring") && !expr_calls(expr, "coalesce") &&
           !(expr->kind == EXPR_AGGREGATE && phase_gives_states(expr->call.phase));
}

/* As if every row of a join had the same key, unless it is known to give each row at most once. */
static double most_pairs_size(const Plan *join) {
    if (!join_gives_left(join->join.type) || !join_gives_right(join->join.type)) {
        return 0;
    }
    double pairs = plan_child(join, 0)->estimated_rows * plan_child(join, 1)->estimated_rows;
    return pairs * plan_estimated_size(join) / fmax(join->estimated_rows, 1);
}

static bool gives_values_of_any_size(const Plan *plan) {
    bool gives = false;
    for (size_t at = 0; at < plan->output.count; at++) {
        gives |= plan->output.items[at]->type->storage >= STORAGE_STRING;
    }
    return gives;
}

static double stored_size(const Plan *plan) {
    const StoredRows *rows = plan_handle(plan) ? plan_handle(plan)->rows : NULL;
    double size = 0;
    for (size_t at = 0; rows && at < rows->count; at++) {
        size += (double)block_size(rows->items[at]->block);
    }
    return size;
}

static bool add_input_size(const Plan *plan, void *context) {
    SizeBound *bound = context;
    if ((plan->kind == PLAN_SCAN || plan->kind == PLAN_STORED) && gives_values_of_any_size(plan)) {
        /* Long values can be compressed far beyond the margin. */
        if (!bound->has_ample_room) {
            return true;
        }
        bound->size += stored_size(plan);
    }
    for (size_t at = 0; plan_listing(plan) && at < plan_listing(plan)->files.count; at++) {
        bound->size += SIZE_MARGIN * (double)plan_listing(plan)->files.items[at].status.size;
    }
    bound->size += (plan_listing(plan) ? 1 : SIZE_MARGIN) * plan_estimated_size(plan);
    double pair_share = bound->has_ample_room ? LIKELY_PAIR_SHARE : 1;
    bound->size += plan->kind == PLAN_JOIN ? pair_share * most_pairs_size(plan) : 0;
    bool has_no_bound = plan->kind == PLAN_GENERATE || plan->kind == PLAN_SCRIPT || plan->kind == PLAN_PYTHON ||
                        plan->kind == PLAN_PYTHON_MAP;
    return has_no_bound || (!plan_listing(plan) && plan_any_expression(plan, makes_values_of_any_size, NULL));
}

bool join_table_surely_fits(const Plan *join, size_t room) {
    SizeBound bound = {.has_ample_room = room >= AMPLE_ROOM};
    for (size_t key = 0; key < join->join.keys.count; key++) {
        if (expr_any(expr_child(join->join.keys.items[key], 1), makes_values_of_any_size, NULL)) {
            return false;
        }
    }
    return !plan_any(plan_child(join, 1), add_input_size, &bound) && bound.size < (double)room;
}
