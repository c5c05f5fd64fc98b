/* deferred_columns.c: computes a column that may fail where it is used, and not where the query defines it.
 *
 *     Project if(units = 0, 0, each)           Project if(units = 0, 0, cash / units)
 *       Join                              =>     Join
 *         Project cash / units AS each             Project cash, units
 *
 * Spark does this by collapsing projections, and by generating code that computes a column when it is first read. So a
 * column rises through projections, filters, limits and the streamed side of joins, and stops at whatever stores rows.
 * It also stops where computing it later would repeat costly work. */
#include "optimize/rewrites.h"

/* All the copies of a column's expression together have no more nodes than this. */
enum { MAX_COPIED_NODES = 1000 };
/* Spark inlines a costly column that is read once. nullif and BETWEEN repeat their argument here, and not there. */
enum { MAX_COSTLY_COPIES = 4 };
/* Spark generates no code across operators for more columns than this, so only collapsing defers one of them. */
enum { MAX_GENERATED_COLUMNS = 100 };

/* Computing a column for this many rows costs too little to matter, and so does this many times for each of its own. */
#define FEW_ROWS 1e5
#define MAX_REPEATS 4

typedef struct ColumnUses {
    ColumnId id;
    size_t count;
    size_t as_structs; /* of `count`, those that only take a field */
    bool in_lambda;
} ColumnUses;

static bool is_column(const Expr *expr, void *id) { return expr->kind == EXPR_COLUMN && expr->id == *(ColumnId *)id; }

static bool count_use(const Expr *expr, void *context) {
    ColumnUses *uses = context;
    uses->count += is_column(expr, &uses->id);
    uses->as_structs += expr->kind == EXPR_GET_FIELD && is_column(expr_child(expr, 0), &uses->id);
    uses->in_lambda |= expr->kind == EXPR_LAMBDA && expr_any(expr, is_column, &uses->id);
    return false;
}

/* Anything but arithmetic, casts, choices and looking an item up. */
static bool is_costly(const Expr *expr, UNUSED void *context) {
    if (expr->kind != EXPR_CALL || expr_calls(expr, "array_item") || expr_calls(expr, "map_item")) {
        return false;
    }
    bool has_text = expr->type->storage >= STORAGE_STRING;
    for (size_t at = 0; at < expr->children.count; at++) {
        has_text |= expr_child(expr, at)->type->storage >= STORAGE_STRING;
    }
    return has_text;
}

static bool is_cheap(const Expr *value) { return !expr_any(value, is_costly, NULL); }

/* `readers` are the expressions of a node that read the column, which counts as one of them if it is passed on. */
static bool can_inline(const Expr *column, ExprList readers, bool is_one_of_many) {
    if (is_one_of_many && readers.count > 1) {
        return false;
    }
    const Expr *value = expr_unaliased(column);
    ColumnUses uses = {.id = column->id};
    for (size_t at = 0; at < readers.count; at++) {
        expr_any(readers.items[at], count_use, &uses);
    }
    if (expr_is_larger_than(value, MAX_COPIED_NODES / MAX(uses.count, 1))) {
        return false;
    }
    bool is_taken_apart = expr_calls(value, "named_struct") && uses.as_structs == uses.count;
    bool is_read_once = readers.count <= 1 && uses.count <= MAX_COSTLY_COPIES;
    return is_cheap(value) || (!uses.in_lambda && (is_read_once || is_taken_apart));
}

/* Maps each column to the expressions of the node that read it, as the children of a placeholder. */
static ColumnMap readers_of(Arena *arena, ExprList expressions) {
    ColumnMap readers = {.arena = arena};
    for (size_t at = 0; at < expressions.count; at++) {
        ExprList read = {0};
        expr_collect_columns(arena, expressions.items[at], &read);
        for (size_t column = 0; column < read.count; column++) {
            const Expr *known = column_map_get(&readers, read.items[column]->id);
            Expr holder = known ? *known : (Expr){0};
            list_push(arena, &holder.children, expressions.items[at]);
            column_map_put(&readers, read.items[column]->id, arena_copy(arena, &holder, sizeof(holder)));
        }
    }
    return readers;
}

static bool may_be_deferred(const Expr *column) {
    return column->kind == EXPR_ALIAS && expr_may_fail(column) && expr_is_deterministic(column);
}

static bool has_column_to_defer(const Plan *plan) {
    for (size_t at = 0; plan->kind == PLAN_PROJECT && at < plan->project.items.count; at++) {
        if (may_be_deferred(plan->project.items.items[at])) {
            return true;
        }
    }
    return false;
}

static bool computes_columns(const Plan *plan) { return plan->kind == PLAN_PROJECT || plan->kind == PLAN_PYTHON; }

/* What the node computes from its input, and the columns that it passes on. */
static ExprList readers_in(Arena *arena, const Plan *plan) {
    ExprList readers = plan_items(plan);
    if (plan->kind != PLAN_PROJECT) {
        list_append(arena, &readers, plan->output);
    }
    return readers;
}

static bool is_read_by(const Plan *plan, const Expr *column) {
    return plan_any_expression(plan, is_column, (void *)&column->id);
}

/* The columns of the projection `child` that need not be computed before `plan`; of those in `wanted`, unless NULL. */
static ExprList columns_to_defer(Arena *arena, const Plan *plan, const Plan *child, const ColumnMap *wanted) {
    bool inlines = computes_columns(plan);
    bool is_wide = child->project.items.count > MAX_GENERATED_COLUMNS;
    Arena *scratch = arena_child(arena);
    ColumnMap readers = readers_of(scratch, inlines ? readers_in(scratch, plan) : (ExprList){0});
    ExprList deferred = {0};
    for (size_t at = 0; at < child->project.items.count; at++) {
        const Expr *column = child->project.items.items[at], *holder = column_map_get(&readers, column->id);
        if (!may_be_deferred(column) || (wanted && !column_map_get(wanted, column->id))) {
            continue;
        }
        bool is_repeated = plan->kind == PLAN_GENERATE && !is_cheap(expr_unaliased(column));
        if (inlines ? !holder || can_inline(column, holder->children, is_wide)
                    : !is_read_by(plan, column) && !is_repeated) {
            list_push(arena, &deferred, column);
        }
    }
    arena_free(scratch);
    return deferred;
}

/* The projection, giving what the `deferred` columns read in their place. */
static const Plan *without_columns(Optimizer *optimizer, const Plan *project, ExprList deferred) {
    Arena *arena = optimizer->arena;
    ColumnMap gone = column_map_of(arena, deferred);
    ExprList kept = {0};
    bool computes = false;
    for (size_t at = 0; at < project->project.items.count; at++) {
        const Expr *column = project->project.items.items[at];
        if (!column_map_get(&gone, column->id)) {
            list_push(arena, &kept, column);
            computes |= column->kind == EXPR_ALIAS;
        }
    }
    for (size_t at = 0; at < deferred.count; at++) {
        expr_collect_columns(arena, deferred.items[at], &kept);
    }
    return computes ? plan_project(arena, plan_child(project, 0), kept) : plan_child(project, 0);
}

typedef struct ColumnInlining {
    Optimizer *optimizer;
    ColumnMap deferred;
} ColumnInlining;

static const Expr *inline_columns(const Expr *expr, void *context, UNUSED Error *err) {
    ColumnInlining *inlining = context;
    if (!expr_reads_any(expr, &inlining->deferred)) {
        return expr;
    }
    if (expr->kind == EXPR_COLUMN) {
        return column_map_get(&inlining->deferred, expr->id);
    }
    return simplify_expression(inlining->optimizer, expr_substitute(inlining->optimizer, expr, &inlining->deferred));
}

/* Spark streams a side past another that it can broadcast. One that the join repeats many times is the one it
 * broadcasts. */
static bool may_be_streamed(const Plan *join, size_t side) {
    double rows = plan_child(join, side)->estimated_rows;
    return join_passes_on(join->join.type, side) && plan_child(join, !side)->estimated_rows <= MAX_BROADCAST_ROWS &&
           join->estimated_rows <= MAX(FEW_ROWS, MAX_REPEATS * rows);
}

static bool lets_columns_rise(const Plan *plan, size_t child) {
    switch (plan->kind) {
    case PLAN_PROJECT:
    case PLAN_PYTHON:
    case PLAN_FILTER:
    case PLAN_LIMIT:
    case PLAN_WINDOW:
    case PLAN_GENERATE: return true;
    case PLAN_JOIN: return may_be_streamed(plan, child);
    default: return false;
    }
}

/* The node, giving what the deferred columns read, under a projection that computes them. */
static const Plan *with_columns_above(ColumnInlining *inlining, const Plan *plan, PlanList children) {
    Arena *arena = inlining->optimizer->arena;
    Plan node = *plan;
    node.output = (ExprList){0};
    ExprList above = {0};
    for (size_t at = 0; at < plan->output.count; at++) {
        list_push(arena, &above, inline_columns(plan->output.items[at], inlining, NULL));
        expr_collect_columns(arena, above.items[at], &node.output);
    }
    return plan_project(arena, build_with_children(inlining->optimizer, &node, children), above);
}

static const Plan *take_columns(Optimizer *optimizer, const Plan *plan, const ColumnMap *wanted) {
    Arena *arena = optimizer->arena;
    ColumnInlining inlining = {.optimizer = optimizer, .deferred = {.arena = arena}};
    PlanList children = {0};
    for (size_t at = 0; at < plan->children.count; at++) {
        const Plan *child = plan_child(plan, at);
        bool offers = has_column_to_defer(child) && lets_columns_rise(plan, at);
        ExprList deferred = offers ? columns_to_defer(arena, plan, child, wanted) : (ExprList){0};
        column_map_add(&inlining.deferred, deferred);
        list_push(arena, &children, deferred.count ? without_columns(optimizer, child, deferred) : child);
    }
    if (!inlining.deferred.count) {
        return plan;
    }
    plan = plan_map_expressions(arena, plan, inline_columns, &inlining, NULL);
    if (plan->kind == PLAN_PROJECT) {
        return build_with_children(optimizer, plan, children);
    }
    return with_columns_above(&inlining, plan, children);
}

static bool is_choice(const Expr *expr, UNUSED void *context) {
    return expr->kind == EXPR_CASE || expr->kind == EXPR_COALESCE || expr->kind == EXPR_AND || expr->kind == EXPR_OR;
}

static const Plan *through_windows(Optimizer *optimizer, const Plan *plan, const ColumnMap *wanted) {
    if (plan->kind != PLAN_WINDOW && (plan->kind != PLAN_PROJECT || plan_child(plan, 0)->kind != PLAN_WINDOW)) {
        return plan;
    }
    const Plan *child = through_windows(optimizer, plan_child(plan, 0), wanted);
    return take_columns(optimizer, build_with_child(optimizer, plan, child), wanted);
}

/* Spark computes the other columns of a SELECT before its windows. So a column that is read only in choices rises
 * through them, though what it reads must then be stored in its place. */
static const Plan *with_guarded_columns_raised(Optimizer *optimizer, const Plan *project) {
    Arena *arena = optimizer->arena;
    ColumnMap needed = {.arena = arena}, guarded = {.arena = arena};
    ExprList read = {0};
    for (size_t at = 0; at < project->project.items.count; at++) {
        if (expr_any(project->project.items.items[at], is_choice, NULL)) {
            expr_collect_columns(arena, project->project.items.items[at], &read);
        } else {
            column_map_add_read(&needed, project->project.items.items[at]);
        }
    }
    for (size_t at = 0; at < read.count; at++) {
        if (!column_map_get(&needed, read.items[at]->id)) {
            column_map_put(&guarded, read.items[at]->id, read.items[at]);
        }
    }
    return build_with_child(optimizer, project, through_windows(optimizer, plan_child(project, 0), &guarded));
}

static const Plan *take_columns_of_children(Optimizer *optimizer, const Plan *plan);

static bool ends_in_column_to_defer(const Plan *plan) {
    for (size_t at = 0; plan->kind == PLAN_UNION && at < plan->children.count; at++) {
        if (ends_in_column_to_defer(plan_child(plan, at))) {
            return true;
        }
    }
    return has_column_to_defer(plan);
}

/* A copy of a projection or of Python calls, under new ids, over one branch of the union that is its child. */
static const Plan *over_branch(Optimizer *optimizer, const Plan *plan, const Plan *branch) {
    Arena *arena = optimizer->arena;
    ColumnMap renamed = column_map_between(arena, plan_child(plan, 0)->output, branch->output);
    ExprList own = {0};
    for (size_t at = 0; at < plan_items(plan).count; at++) {
        const Expr *column = plan_items(plan).items[at];
        list_push(arena, &own,
                  expr_alias(arena, expr_substitute(optimizer, expr_unaliased(column), &renamed), column->name));
    }
    if (plan->kind == PLAN_PROJECT) {
        return plan_project(arena, branch, own);
    }
    Plan node = *plan;
    plan_set_items(&node, own);
    node.output = (ExprList){0};
    for (size_t at = 0; at < own.count; at++) {
        column_map_put(&renamed, plan_items(plan).items[at]->id, expr_column_of(arena, own.items[at]));
    }
    for (size_t at = 0; at < plan->output.count; at++) {
        list_push(arena, &node.output, column_map_get(&renamed, plan->output.items[at]->id));
    }
    return build_with_child(optimizer, &node, branch);
}

/* No column can rise through a union, so the node above it goes down into each branch. */
static const Plan *into_branches(Optimizer *optimizer, const Plan *plan) {
    Plan node = *plan_child(plan, 0);
    PlanList branches = {0};
    for (size_t at = 0; at < node.children.count; at++) {
        const Plan *branch = over_branch(optimizer, plan, plan_child(&node, at));
        list_push(optimizer->arena, &branches, take_columns_of_children(optimizer, branch));
    }
    node.output = plan->output;
    return build_with_children(optimizer, &node, branches);
}

static const Plan *take_columns_of_children(Optimizer *optimizer, const Plan *plan) {
    if (computes_columns(plan) && plan_child(plan, 0)->kind == PLAN_UNION && plan_node_is_deterministic(plan) &&
        ends_in_column_to_defer(plan_child(plan, 0))) {
        return into_branches(optimizer, plan);
    }
    if (plan->kind == PLAN_PROJECT && plan_child(plan, 0)->kind == PLAN_WINDOW) {
        plan = with_guarded_columns_raised(optimizer, plan);
    }
    return plan->kind == PLAN_WINDOW ? plan : take_columns(optimizer, plan, NULL);
}

const Plan *rewrite_defer_failing_columns(Optimizer *optimizer, const Plan *plan) {
    return take_columns_of_children(optimizer, rewrite_children(optimizer, plan, rewrite_defer_failing_columns));
}

/* Once they are operators, Python calls cannot rise. They pass no join, which could repeat them. */
const Plan *rewrite_defer_python_columns(Optimizer *optimizer, const Plan *plan) {
    plan = rewrite_children(optimizer, plan, rewrite_defer_python_columns);
    if (plan->kind != PLAN_PROJECT && plan->kind != PLAN_FILTER) {
        return plan;
    }
    ColumnMap calls = {.arena = optimizer->arena};
    ExprList columns = plan_child(plan, 0)->kind == PLAN_PROJECT ? plan_child(plan, 0)->project.items : (ExprList){0};
    for (size_t at = 0; at < columns.count; at++) {
        if (expr_contains_python(columns.items[at])) {
            column_map_put(&calls, columns.items[at]->id, columns.items[at]);
        }
    }
    return take_columns(optimizer, plan, &calls);
}

bool plan_columns_may_fail(Arena *arena, const Plan *plan, ExprList columns) {
    if (plan->kind != PLAN_PROJECT && plan->kind != PLAN_FILTER && !plan_is_any_join(plan)) {
        return false;
    }
    ColumnMap wanted = column_map_of(arena, columns);
    ExprList defined = expr_list_among(arena, plan->kind == PLAN_PROJECT ? plan->project.items : plan->output, &wanted);
    ExprList read = {0};
    for (size_t at = 0; at < defined.count; at++) {
        if (expr_may_fail(defined.items[at])) {
            return true;
        }
        expr_collect_columns(arena, defined.items[at], &read);
    }
    for (size_t at = 0; read.count && at < plan->children.count; at++) {
        if (plan_columns_may_fail(arena, plan_child(plan, at), read)) {
            return true;
        }
    }
    return false;
}
