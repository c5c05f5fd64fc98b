/* partials_top.c: the states of a top-N are each part's first rows, with the values of the sort keys.
 *
 * Rows that tie keep their order, so states that are read in the order of the input give the very same rows. */
#include "incremental/plan/partials_steps.h"

#include "optimize/reductions.h"

enum { MAX_KEPT_ROWS = 100000 };

typedef struct TopSteps {
    PartialSteps steps;
    ExprList read;      /* the sort's columns that are read above it, perhaps with repeats */
    ExprList sort_keys; /* over the columns of Partials.input, which are those of the states by position */
    int64_t kept_rows;
} TopSteps;

const Plan *partials_sort_of(const Plan *top) {
    if (top->kind != PLAN_LIMIT || top->limit.count < 0) {
        return NULL;
    }
    const Plan *sort = plan_child(top, 0);
    while (sort->kind == PLAN_PROJECT) {
        sort = plan_child(sort, 0);
    }
    bool orders_all =
        sort->kind == PLAN_SORT && sort->sort.keys.count && !sort->sort.within_partitions && !sort->sort.range_count;
    return orders_all ? sort : NULL;
}

static const Plan *reduce_partitions(Arena *arena, const Partials *partials, const Plan *optimized, bool must_reduce) {
    const TopSteps *steps = partials->steps;
    Plan sort = *plan_sort(arena, optimized, steps->sort_keys, true);
    sort.sort.top_rows = steps->kept_rows;
    sort.sort.must_reduce = must_reduce;
    sort.estimated_rows = optimized->estimated_rows;
    ExprList items = {0};
    for (size_t at = 0; at < partials->states.count; at++) {
        list_push(arena, &items, expr_alias_as(arena, partials->input->output.items[at], partials->states.items[at]));
    }
    const Plan *best = reductions_optimize(arena, plan_make(arena, sort));
    return partials_estimated(arena, plan_project(arena, best, items), sort.estimated_rows);
}

static const Plan *sorted_states(Arena *arena, const Partials *partials, const Plan *states) {
    const TopSteps *steps = partials->steps;
    return plan_sort(arena, states, partials_rebind(arena, steps->sort_keys, partials->input->output, states->output),
                     false);
}

static const Plan *combine(Arena *arena, const Partials *partials, const Plan *states) {
    const TopSteps *steps = partials->steps;
    Plan sort = *sorted_states(arena, partials, states);
    sort.sort.within_partitions = true;
    sort.sort.top_rows = steps->kept_rows;
    return plan_make(arena, sort);
}

/* The limit and projections from `plan` down, over `sorted` in place of the sort. */
static const Plan *over_sorted(Arena *arena, const Plan *plan, const Plan *sorted) {
    if (plan->kind == PLAN_SORT) {
        return sorted;
    }
    Plan node = *plan;
    node.children = PLAN_LIST(arena, over_sorted(arena, plan_child(plan, 0), sorted));
    return plan_make(arena, node);
}

static const Plan *finish(Arena *arena, const Partials *partials, const Plan *states) {
    const TopSteps *steps = partials->steps;
    ExprList values = partials_rebind(arena, steps->read, partials->input->output, states->output);
    ExprList named = {0};
    for (size_t at = 0; at < values.count; at++) {
        if (expr_find_column(named, steps->read.items[at]->id) == SIZE_MAX) {
            list_push(arena, &named, expr_alias_as(arena, values.items[at], steps->read.items[at]));
        }
    }
    const Plan *sorted = plan_project(arena, sorted_states(arena, partials, states), named);
    return over_sorted(arena, partials->top, plan_project(arena, sorted, steps->read));
}

static bool is_subquery(const Expr *expr, UNUSED void *context) { return expr->kind == EXPR_SUBQUERY; }

static ExprList columns_read_above(Arena *arena, const Plan *top, const Plan *sort) {
    const Plan *parent = top;
    while (plan_child(parent, 0) != sort) {
        parent = plan_child(parent, 0);
    }
    /* A subquery may read any column as an outer one. */
    if (parent == top || plan_any_expression(parent, is_subquery, NULL)) {
        return sort->output;
    }
    ExprList read = {0};
    for (size_t at = 0; at < parent->project.items.count; at++) {
        expr_collect_columns(arena, parent->project.items.items[at], &read);
    }
    return read;
}

const Partials *partials_of_top(Arena *arena, const Plan *top, const Plan *input, ExprList keys, Str *obstacle) {
    if (top->limit.count > MAX_KEPT_ROWS - top->limit.offset) {
        *obstacle = arena_format(arena, "a limit of more than %d rows", MAX_KEPT_ROWS);
        return NULL;
    }
    const Plan *sort = partials_sort_of(top);
    TopSteps *steps = ARENA_NEW(arena, TopSteps);
    *steps = (TopSteps){.steps = {.reduce_partitions = reduce_partitions, .combine = combine, .finish = finish},
                        .read = columns_read_above(arena, top, sort),
                        .kept_rows = MAX(top->limit.count + top->limit.offset, 1)};
    ExprList items = {0};
    for (size_t at = 0; at < steps->read.count; at++) {
        partials_project(arena, &items, steps->read.items[at]);
    }
    for (size_t at = 0; at < sort->sort.keys.count; at++) {
        Expr key = *sort->sort.keys.items[at];
        key.children = EXPR_LIST(arena, partials_project(arena, &items, expr_child(&key, 0)));
        list_push(arena, &steps->sort_keys, expr_make(arena, key));
    }
    for (size_t at = 0; at < keys.count; at++) {
        list_push(arena, &items, expr_alias(arena, keys.items[at], keys.items[at]->name));
    }
    Partials partials = {.top = top, .input = plan_project(arena, input, items), .steps = steps};
    for (size_t at = 0; at < items.count; at++) {
        const Expr *item = items.items[at];
        list_push(arena, &partials.states, expr_new_column(arena, item->name, item->type, item->nullable));
    }
    return arena_copy(arena, &partials, sizeof(partials));
}
