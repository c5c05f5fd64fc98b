/* key_trace.c: following columns down to the partition columns that they are computed from. */
#include "incremental/plan/key_trace.h"

#include "incremental/plan/equalities.h"
#include "incremental/plan/key_candidates.h"
#include "incremental/plan/restating.h"

enum { MAX_CANDIDATES = 16 };

typedef struct Tracer {
    Arena *arena;
    KeyedScans scans;
} Tracer;

/* What holds at one node, because of those above it. */
typedef struct Trace {
    ExprList key;
    Equalities equalities;    /* rows in which these do not hold are dropped further up */
    bool is_below_inner_join; /* so they include those that equalities_add_plan would find here */
    bool keeps_layout;
} Trace;

static bool trace_node(Tracer *tracer, const Plan *plan, Trace trace);

/* On failure it has noted no scan. */
static bool trace_child(Tracer *tracer, const Plan *plan, size_t child, const ExprList *key, Trace trace) {
    size_t before = tracer->scans.count;
    trace.key = key ? *key : trace.key;
    if (key && trace_node(tracer, plan_child(plan, child), trace)) {
        return true;
    }
    tracer->scans.count = before;
    return false;
}

static bool trace_scan(Tracer *tracer, const Plan *scan, ExprList key) {
    const Source *source = scan->scan.source;
    ExprList columns = plan_scan_partition_columns(scan);
    list_push(tracer->arena, &tracer->scans, (KeyedScan){.source = source, .columns = columns, .key = key});
    return !source->rewrite && exprs_read_only(key, columns);
}

static bool is_function_of(const Expr *expr, ExprList arguments) {
    if (expr_list_contains(arguments, expr)) {
        return type_has_exact_equality(expr->type);
    }
    bool is_function = expr->kind != EXPR_COLUMN;
    for (size_t at = 0; is_function && at < expr->children.count; at++) {
        is_function = is_function_of(expr_child(expr, at), arguments);
    }
    return is_function;
}

static bool trace_window(Tracer *tracer, const Plan *window, ExprList key) {
    ExprList partition_keys = {.items = window->window.keys.items, .count = plan_partition_key_count(window)};
    for (size_t at = 0; at < key.count; at++) {
        if (!is_function_of(key.items[at], partition_keys)) {
            return false;
        }
    }
    return trace_child(tracer, window, 0, &key, (Trace){0});
}

/* A column of grouping sets counts if every set has it. */
static const Expr *unexpand_column(const Expr *expr, void *context, UNUSED Error *err) {
    const Plan *expand = context;
    size_t column = expr->kind == EXPR_COLUMN ? expr_find_column(expand->columns, expr->id) : SIZE_MAX;
    if (column == SIZE_MAX) {
        return expr;
    }
    ExprList cells = expand->expand.cells;
    for (size_t at = column; at < cells.count; at += expand->columns.count) {
        if (!expr_equal(cells.items[at], cells.items[column])) {
            return NULL;
        }
    }
    return column < cells.count && restate_is_possible(cells.items[column]) ? cells.items[column] : NULL;
}

static bool trace_expand(Tracer *tracer, const Plan *expand, Trace trace) {
    ExprList key = {0};
    for (size_t at = 0; at < trace.key.count; at++) {
        Error differs;
        list_push(tracer->arena, &key,
                  expr_rewrite_up(tracer->arena, trace.key.items[at], unexpand_column, (void *)expand, &differs));
        if (!key.items[at]) {
            return false;
        }
    }
    return trace_child(tracer, expand, 0, &key, (Trace){.keeps_layout = trace.keeps_layout});
}

static bool trace_renamed(Tracer *tracer, const Plan *plan, size_t child, Trace trace) {
    const ExprList *key = restate_below(tracer->arena, plan, child, trace.key);
    return trace_child(tracer, plan, child, key, (Trace){.keeps_layout = trace.keeps_layout});
}

static bool trace_union(Tracer *tracer, const Plan *plan, Trace trace) {
    bool ok = true;
    for (size_t at = 0; ok && at < plan->children.count; at++) {
        ok = trace_renamed(tracer, plan, at, trace);
    }
    return ok;
}

/* ---- Joins. ---- */

static bool trace_side(Tracer *tracer, const Plan *join, size_t side, Trace trace) {
    const ExprList *key =
        equalities_restate(tracer->arena, trace.equalities, trace.key, plan_child(join, side)->output);
    if (join->kind != PLAN_JOIN || join->join.type != JOIN_INNER) {
        trace = (Trace){.keeps_layout = trace.keeps_layout};
    }
    return !(side == 1 && join->join.is_lateral) && trace_child(tracer, join, side, key, trace);
}

/* The rows of `side` carry the key. The other side is keyed too if only its rows with the same value can match. */
static bool trace_preserved_side(Tracer *tracer, const Plan *join, size_t side, Trace trace) {
    trace.equalities = (Equalities){0};
    if (!trace_side(tracer, join, side, trace)) {
        return false;
    }
    equalities_add_condition(tracer->arena, &trace.equalities, join->join.condition);
    equalities_add_plan(tracer->arena, &trace.equalities, plan_child(join, side));
    trace_side(tracer, join, 1 - side, trace);
    return true;
}

static bool trace_full_join(Tracer *tracer, const Plan *join, Trace trace) {
    Equalities equalities = {0};
    equalities_add_condition(tracer->arena, &equalities, join->join.condition);
    bool ok = true;
    for (size_t side = 0; ok && side < 2; side++) {
        const ExprList *key =
            equalities_restate_coalesced(tracer->arena, equalities, trace.key, plan_child(join, side)->output);
        ok = trace_child(tracer, join, side, key, (Trace){0});
    }
    return ok;
}

static bool trace_join(Tracer *tracer, const Plan *join, Trace trace) {
    switch (join->kind == PLAN_RANKED_JOIN ? JOIN_LEFT_OUTER : join->join.type) {
    case JOIN_INNER: {
        if (!trace.is_below_inner_join) {
            equalities_add_plan(tracer->arena, &trace.equalities, join);
        }
        trace.is_below_inner_join = true;
        bool is_left_keyed = trace_side(tracer, join, 0, trace);
        return trace_side(tracer, join, 1, trace) || is_left_keyed;
    }
    case JOIN_FULL_OUTER: return trace_full_join(tracer, join, trace);
    case JOIN_LEFT_OUTER:
    case JOIN_LEFT_SEMI:
    case JOIN_LEFT_ANTI: return trace_preserved_side(tracer, join, 0, trace);
    case JOIN_RIGHT_OUTER: return trace_preserved_side(tracer, join, 1, trace);
    default: return false;
    }
}

/* ---- Correlated subqueries. ---- */

typedef struct SubqueryTrace {
    Tracer *tracer;
    ExprList key; /* of the outer row */
} SubqueryTrace;

static const Expr *as_plain_column(const Expr *expr, void *arena, UNUSED Error *err) {
    Expr column = *expr;
    column.kind = EXPR_COLUMN;
    return expr->kind == EXPR_OUTER_COLUMN ? expr_make(arena, column) : expr;
}

/* A filter that compares its rows' key with the outer row's lets no other value through. */
static void trace_correlated_filters(const SubqueryTrace *outer, const Plan *plan) {
    Arena *arena = outer->tracer->arena;
    if (plan->kind == PLAN_FILTER && expr_contains_kind(plan->filter.condition, EXPR_OUTER_COLUMN)) {
        Equalities equalities = {0};
        equalities_add_condition(arena, &equalities,
                                 expr_rewrite_up(arena, plan->filter.condition, as_plain_column, arena, NULL));
        const ExprList *key = equalities_restate(arena, equalities, outer->key, plan_child(plan, 0)->output);
        trace_child(outer->tracer, plan, 0, key, (Trace){0});
        return;
    }
    for (size_t at = 0; plan->kind != PLAN_REFERENCE && at < plan->children.count; at++) {
        trace_correlated_filters(outer, plan_child(plan, at));
    }
}

static bool trace_subquery(const Expr *expr, void *outer) {
    if (expr_subquery(expr)) {
        trace_correlated_filters(outer, expr_subquery(expr));
    }
    return false;
}

/* Of a filter or a projection, with the key over its input. */
static bool trace_row_step(Tracer *tracer, const Plan *plan, const ExprList *key, Trace trace) {
    if (!trace_child(tracer, plan, 0, key, trace)) {
        return false;
    }
    plan_any_expression(plan, trace_subquery, &(SubqueryTrace){.tracer = tracer, .key = *key});
    return true;
}

/* ---- Any node. ---- */

static bool trace_node(Tracer *tracer, const Plan *plan, Trace trace) {
    Trace below = {.key = trace.key, .keeps_layout = trace.keeps_layout};
    switch (plan->kind) {
    case PLAN_SCAN: return trace_scan(tracer, plan, trace.key);
    case PLAN_VIEW:
    case PLAN_REFERENCE: return trace_renamed(tracer, plan, 0, trace);
    case PLAN_PROJECT: return trace_row_step(tracer, plan, restate_below(tracer->arena, plan, 0, trace.key), below);
    case PLAN_FILTER:
        equalities_add_condition(tracer->arena, &trace.equalities, plan->filter.condition);
        return trace_row_step(tracer, plan, &trace.key, trace);
    case PLAN_GENERATE:
        return exprs_read_only(trace.key, plan_child(plan, 0)->output) &&
               trace_node(tracer, plan_child(plan, 0), below);
    case PLAN_SORT:
    case PLAN_REPARTITION: return !trace.keeps_layout && trace_node(tracer, plan_child(plan, 0), below);
    case PLAN_AGGREGATE:
        return plan->aggregate.keys.count && exprs_have_exact_columns(trace.key) &&
               trace_renamed(tracer, plan, 0, (Trace){.key = trace.key});
    case PLAN_WINDOW: return plan_partition_key_count(plan) && trace_window(tracer, plan, trace.key);
    case PLAN_EXPAND: return trace_expand(tracer, plan, trace);
    case PLAN_UNION: return trace_union(tracer, plan, trace);
    case PLAN_INTERSECT:
    case PLAN_EXCEPT:
        if (!exprs_have_exact_columns(trace.key) || !trace_renamed(tracer, plan, 0, below)) {
            return false;
        }
        trace_renamed(tracer, plan, 1, below);
        return true;
    case PLAN_RANKED_JOIN:
    case PLAN_JOIN: return trace_join(tracer, plan, trace);
    default: return false;
    }
}

/* ---- Choosing. ---- */

/* The locations that only keyed scans read, with partitions of one form. */
static StrList keyed_locations(Arena *arena, const Plan *plan, KeyedScans scans) {
    StrList all = survey_locations_by_use(arena, plan), locations = {0};
    size_t *unkeyed = ARENA_ARRAY(arena, size_t, all.count); /* at the position that a search finds */
    const Type **forms = ARENA_ARRAY(arena, const Type *, all.count);
    for (size_t at = 0; at < all.count; at++) {
        unkeyed[names_find(all, all.items[at])]++;
    }
    for (const KeyedScan *scan = scans.items; scan < scans.items + scans.count; scan++) {
        size_t position = names_find(all, scan->source->location);
        forms[position] = forms[position] ? forms[position] : scan->source->partition_schema;
        unkeyed[position] -= type_equal(forms[position], scan->source->partition_schema);
    }
    for (size_t at = 0; at < all.count; at++) {
        if (forms[at] && !unkeyed[at]) {
            list_push(arena, &locations, all.items[at]);
        }
    }
    return locations;
}

static bool reads_partitions(KeyedScans scans) {
    for (size_t at = 0; at < scans.count; at++) {
        if (!exprs_read_only(scans.items[at].key, (ExprList){0})) {
            return true;
        }
    }
    return false;
}

static const KeyedPlan *try_key(Arena *arena, const Plan *plan, Trace trace, const Survey *survey) {
    Tracer tracer = {.arena = arena};
    if (!trace_node(&tracer, plan, trace) || !reads_partitions(tracer.scans)) {
        return NULL;
    }
    KeyedPlan keyed = {.plan = plan, .key = trace.key, .scans = tracer.scans};
    keyed.locations = keyed_locations(arena, plan, keyed.scans);
    keyed.size = survey_total(survey, keyed.locations).size;
    return keyed.locations.count ? arena_copy(arena, &keyed, sizeof(keyed)) : NULL;
}

/* Whether the key's last column says nothing that the others do not. */
static bool ends_needlessly(const KeyedPlan *keyed) {
    for (size_t at = 0; at < keyed->scans.count; at++) {
        ExprList key = keyed->scans.items[at].key;
        if (!is_function_of(key.items[key.count - 1], (ExprList){.items = key.items, .count = key.count - 1})) {
            return false;
        }
    }
    return true;
}

/* Each column makes the key finer. But one that another table lacks would have all of that table count for each value.
 */
const KeyedPlan *key_trace(Arena *arena, const Plan *plan, ExprList candidates, bool keeps_layout,
                           const Survey *survey) {
    const KeyedPlan *best = NULL;
    candidates = key_candidates(arena, plan, candidates);
    for (size_t at = 0; at < MIN(candidates.count, MAX_CANDIDATES); at++) {
        const Expr *column = candidates.items[at];
        Trace trace = {.key = EXPR_LIST(arena, column), .keeps_layout = keeps_layout};
        bool is_usable = type_has_exact_equality(column->type) && column->type->id != TYPE_NULL;
        const KeyedPlan *alone = is_usable ? try_key(arena, plan, trace, survey) : NULL;
        if (alone && (!best || alone->size > best->size)) {
            best = alone;
        } else if (alone && alone->size == best->size) {
            trace.key = best->key;
            list_push(arena, &trace.key, column);
            const KeyedPlan *finer = try_key(arena, plan, trace, survey);
            best = finer && finer->size == best->size && !ends_needlessly(finer) ? finer : best;
        }
    }
    return best;
}
