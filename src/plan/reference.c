/* reference.c: a second use of a plan, as a copy or as a PLAN_REFERENCE. */
#include "plan/column_map.h"
#include "plan/identity.h"

typedef struct ColumnScope {
    ColumnMap defined;
    ExprList read_from_outside; /* by a subquery, though perhaps from a query that is still inside the plan */
} ColumnScope;

static void note_columns(const Plan *plan, ColumnScope *scope);

static bool note_outer_column(const Expr *expr, void *context) {
    ColumnScope *scope = context;
    if (expr->kind == EXPR_OUTER_COLUMN) {
        list_push(scope->defined.arena, &scope->read_from_outside, expr);
    } else if (expr_subquery(expr)) {
        note_columns(expr_subquery(expr), scope);
    }
    return false;
}

/* A plan that reads the columns of an outer query is never the child of a reference, so those are left out. A column
 * that a subquery reads is an output of a child of the node that holds the subquery, or the lateral join. */
static void note_columns(const Plan *plan, ColumnScope *scope) {
    if (plan->kind == PLAN_REFERENCE) {
        return;
    }
    size_t read_before = scope->read_from_outside.count;
    plan_any_expression(plan, note_outer_column, scope);
    for (size_t at = 0; at < plan->children.count; at++) {
        note_columns(plan_child(plan, at), scope);
    }
    for (size_t at = 0; scope->read_from_outside.count > read_before && at < plan->children.count; at++) {
        column_map_add(&scope->defined, plan_child(plan, at)->output);
    }
}

bool plan_reads_outer_query(Arena *parent, const Plan *plan) {
    Arena *scratch = arena_child(parent);
    ColumnScope scope = {.defined = {.arena = scratch}};
    note_columns(plan, &scope);
    bool reads = false;
    for (size_t at = 0; !reads && at < scope.read_from_outside.count; at++) {
        reads = !column_map_get(&scope.defined, scope.read_from_outside.items[at]->id);
    }
    arena_free(scratch);
    return reads;
}

/* A column that comes twice gets one new id, as it does in a copy. */
static ExprList with_new_ids(Arena *arena, ExprList columns) {
    ColumnMap first_copies = {.arena = arena};
    ExprList renewed = {0};
    for (size_t at = 0; at < columns.count; at++) {
        Expr column = *columns.items[at];
        const Expr *first = column_map_get(&first_copies, column.id);
        column.id = first ? first->id : column_id_new();
        list_push(arena, &renewed, expr_make(arena, column));
        column_map_put(&first_copies, columns.items[at]->id, renewed.items[at]);
    }
    return renewed;
}

/* A view stays on top, where the cache and the commands look for it. */
static const Plan *reference_to(Arena *arena, const Plan *plan) {
    Plan node = *plan;
    if (plan->kind == PLAN_VIEW) {
        node.children = PLAN_LIST(arena, reference_to(arena, plan_child(plan, 0)));
        node.output = node.children.items[0]->output;
    } else {
        node = (Plan){.kind = PLAN_REFERENCE,
                      .origin = plan->origin,
                      .children = plan->kind == PLAN_REFERENCE ? plan->children : PLAN_LIST(arena, plan)};
        node.output = node.columns = with_new_ids(arena, plan->output);
    }
    return plan_with_identity(arena, plan_make(arena, node), plan->identity);
}

const Plan *plan_renew_ids(Arena *arena, const Plan *plan) {
    if (!plan_is_large(plan) || plan_reads_outer_query(arena, plan)) {
        return plan_duplicate(arena, plan);
    }
    return reference_to(arena, plan);
}

static const Plan *write_out(const Plan *plan, void *context, Error *err) {
    PlanMemo *memo = context;
    plan = plan_rewrite_inputs(memo, plan, write_out, memo, err);
    return plan->kind == PLAN_REFERENCE ? plan_duplicate_as(memo->arena, plan_child(plan, 0), plan->columns) : plan;
}

const Plan *plan_write_out(Arena *arena, const Plan *plan) {
    return plan_contains_kind(plan, PLAN_REFERENCE) ? write_out(plan, &(PlanMemo){.arena = arena}, NULL) : plan;
}
