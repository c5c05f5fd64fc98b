/* division.c: trying each method on a plan, from the top. */
#include "incremental/plan/division.h"

#include "base/hash.h"
#include "incremental/plan/restating.h"
#include "incremental/plan/streaming.h"

/* Each use of a shared subplan must be followed. */
enum { MAX_DIVIDED_SIZE = 100000 };
enum { LEAST_FILES_OF_VALUE = 4, MAX_PUSHED_CONDITIONS = 64, MAX_PARTS = 64 };

typedef struct Divider {
    const DivisionRequest *request;
    Arena *arena;
    uint64_t visits;
    Division division;
} Divider;

static bool is_cached(const Divider *divider, const Plan *plan) {
    const DivisionRequest *request = divider->request;
    return request->is_cached && request->is_cached(request->context, plan);
}

static void note_obstacle(Divider *divider, Str obstacle) {
    if (!divider->division.obstacle.data) {
        divider->division.obstacle = obstacle;
    }
}

static FileTotal total_of(const Divider *divider, StrList locations) {
    return survey_total(divider->request->survey, locations);
}

/* ---- Methods. A part with no `plan` is none. ---- */

static Part by_file(Divider *divider, const Plan *plan, const Partials *partials) {
    Streaming streaming = streaming_find(divider->arena, plan, divider->request->survey);
    if (!streaming.locations.count) {
        note_obstacle(divider, partials ? streaming.obstacle : (Str){0});
        return (Part){0};
    }
    return (Part){.method = partials ? PART_STATES_BY_FILE : PART_ROWS_BY_FILE,
                  .plan = plan,
                  .partials = partials,
                  .locations = streaming.locations};
}

static Part by_key(const Divider *divider, const Plan *plan, ExprList candidates) {
    const Survey *survey = divider->request->survey;
    const KeyedPlan *keyed = key_trace(divider->arena, plan, candidates, true, survey);
    const KeyValues *values = keyed ? key_values_survey(divider->arena, keyed, survey) : NULL;
    if (!values) {
        return (Part){0};
    }
    return (Part){.method = PART_BY_KEY, .plan = plan, .locations = keyed->locations, .keyed = keyed, .values = values};
}

static const Partials *split(Divider *divider, const Plan *top, const Plan *input, ExprList keys) {
    Str obstacle = {0};
    const Partials *partials = partials_split(divider->arena, top, input, keys, &obstacle);
    if (!partials) {
        note_obstacle(divider, arena_format(divider->arena, "%.*s needs all rows", STR_ARG(obstacle)));
    }
    return partials;
}

static bool is_row_wise(const Plan *plan) {
    return plan->kind == PLAN_PROJECT || plan->kind == PLAN_VIEW || plan->kind == PLAN_FILTER ||
           plan->kind == PLAN_GENERATE;
}

/* The node under the steps at the top of `plan` that could pass on more of its columns. */
static const Plan *below_row_steps(const Divider *divider, const Plan *plan) {
    while (is_row_wise(plan) && !is_cached(divider, plan)) {
        plan = plan_child(plan, 0);
    }
    return plan;
}

static ExprList with_columns(Arena *arena, ExprList named, ExprList columns) {
    for (size_t at = 0; at < columns.count; at++) {
        if (expr_find_column(named, columns.items[at]->id) == SIZE_MAX) {
            list_push(arena, &named, columns.items[at]);
        }
    }
    return named;
}

/* The same rows, followed by those `columns` of `below` that it lacks. */
static const Plan *pass_on(Arena *arena, const Plan *plan, const Plan *below, ExprList columns) {
    if (exprs_read_only(columns, plan->output)) {
        return plan;
    }
    ASSERT(plan != below);
    const Plan *child = pass_on(arena, plan_child(plan, 0), below, columns);
    Plan node = *plan;
    node.children = PLAN_LIST(arena, child);
    node.output = with_columns(arena, plan->output, columns);
    if (plan->kind == PLAN_PROJECT) {
        node.project.items = with_columns(arena, plan->project.items, columns);
    } else if (plan->kind == PLAN_VIEW) {
        node.kind = PLAN_PROJECT;
        node.project.items = (ExprList){0};
        for (size_t at = 0; at < plan->output.count; at++) {
            list_push(arena, &node.project.items,
                      restate_as_column(arena, child->output.items[at], plan->output.items[at]));
        }
        node.project.items = with_columns(arena, node.project.items, columns);
    }
    return plan_make(arena, node);
}

/* A query often leaves out the column that its window or aggregate is partitioned by. */
static Part by_any_key(const Divider *divider, const Plan *plan) {
    Part shown = by_key(divider, plan, plan->output);
    const Plan *below = below_row_steps(divider, plan);
    if (below == plan || (shown.plan && shown.values->are_fine)) {
        return shown;
    }
    const KeyedPlan *hidden = key_trace(divider->arena, below, below->output, true, divider->request->survey);
    Part widened = hidden ? by_key(divider, pass_on(divider->arena, plan, below, hidden->key), hidden->key) : (Part){0};
    return widened.plan ? widened : shown;
}

static Part states_by_key(Divider *divider, const Plan *top, const Plan *input) {
    Part rows = by_any_key(divider, input);
    const Partials *partials = rows.plan ? split(divider, top, rows.plan, rows.keyed->key) : NULL;
    const Plan *states = partials ? partials_reduce_by_keys(divider->arena, partials) : NULL;
    if (!states) {
        return (Part){0};
    }
    size_t key_count = rows.keyed->key.count;
    Part part =
        by_key(divider, states,
               (ExprList){.items = states->output.items + states->output.count - key_count, .count = key_count});
    part.partials = part.plan ? partials : NULL;
    return part;
}

/* `a` wins a tie, so it is the one that recomputes less. */
static Part better_of(const Divider *divider, Part a, Part b) {
    if (!a.plan || !b.plan) {
        return a.plan ? a : b;
    }
    return total_of(divider, b.locations).size > total_of(divider, a.locations).size ? b : a;
}

static bool is_fine(Part part) { return part.plan && (!part.values || part.values->are_fine); }

static uint64_t size_of(const Divider *divider, const Plan *plan) {
    return total_of(divider, survey_locations_of(divider->arena, plan)).size;
}

static bool covers_all(const Divider *divider, Part part, const Plan *plan) {
    return part.plan && total_of(divider, part.locations).size == size_of(divider, plan);
}

/* What is not divided is read again after any change. */
static bool covers_most(const Divider *divider, Part part, const Plan *plan) {
    return part.plan && 2 * total_of(divider, part.locations).size >= size_of(divider, plan);
}

/* ---- Merged parts. ---- */

/* Those of `conditions` that can be tested on the child instead. */
static ExprList conditions_below(Arena *arena, const Plan *plan, size_t child, ExprList conditions) {
    bool is_renaming = plan->kind == PLAN_PROJECT || plan->kind == PLAN_VIEW || plan->kind == PLAN_UNION ||
                       (plan->kind == PLAN_AGGREGATE && plan->aggregate.keys.count);
    bool is_passing = plan->kind == PLAN_FILTER || plan->kind == PLAN_SORT ||
                      (plan->kind == PLAN_JOIN && plan->join.type == JOIN_INNER);
    ExprList below = {0};
    list_append(arena, &conditions, is_passing ? expr_conjuncts(arena, plan_condition(plan)) : (ExprList){0});
    for (size_t at = 0; (is_renaming || is_passing) && at < MIN(conditions.count, MAX_PUSHED_CONDITIONS); at++) {
        ExprList one = {.items = conditions.items + at, .count = 1};
        ExprList columns = plan_child(plan, child)->output;
        const ExprList *restated =
            is_renaming ? restate_below(arena, plan, child, one) : restate_by_position(arena, columns, columns, one);
        if (restated && exprs_have_exact_columns(*restated)) {
            list_append(arena, &below, *restated);
        }
    }
    return below;
}

static uint64_t shape_of(const Divider *divider, const Part *part) {
    uint64_t shape = hash_combine(hash_combine(hash_integer(part->method), divider->visits), part->partials != NULL);
    for (const Str *location = part->locations.items; location < part->locations.items + part->locations.count;
         location++) {
        shape = hash_combine(shape, hash_bytes(location->data, location->size));
    }
    for (size_t at = 0; part->keyed && at < part->keyed->key.count; at++) {
        const Expr *column = part->keyed->key.items[at];
        shape = hash_combine(shape, hash_bytes(column->name.data, column->name.size));
        shape = hash_combine(shape, expr_find_column(part->plan->output, column->id));
    }
    return shape;
}

static Part unless_too_large(Divider *divider, Part part) {
    Shapes too_large = divider->request->too_large;
    for (size_t at = 0; part.plan && at < too_large.count; at++) {
        if (too_large.items[at] == shape_of(divider, &part)) {
            note_obstacle(divider, STR(PART_IS_TOO_LARGE));
            return (Part){0};
        }
    }
    return part;
}

static Part divide_operator(Divider *divider, const Plan *top) {
    const Plan *input = partials_input_of(top);
    Part all_rows = top->kind == PLAN_AGGREGATE ? by_key(divider, top, top->output) : (Part){0};
    const Partials *partials = split(divider, top, input, (ExprList){0});
    Part all_states = partials ? by_file(divider, partials->input, partials) : (Part){0};
    Part rows = unless_too_large(divider, all_rows), states = unless_too_large(divider, all_states);
    if (is_fine(rows)) {
        return better_of(divider, rows, states);
    }
    bool needs_no_key = all_rows.plan || covers_all(divider, states, input);
    Part keyed = needs_no_key ? rows : unless_too_large(divider, states_by_key(divider, top, input));
    /* States by key are fewer than those by file only where a value has several files. */
    if (all_states.plan && !states.plan && keyed.partials &&
        total_of(divider, keyed.locations).count < LEAST_FILES_OF_VALUE * keyed.values->all.count) {
        return (Part){0};
    }
    return states.plan && !is_fine(keyed) ? states : better_of(divider, states, keyed);
}

/* `conditions` are tested further up, so the groups that fail them need not be computed. */
static const Plan *with_conditions(Arena *arena, const Plan *top, ExprList conditions) {
    conditions = top->kind == PLAN_AGGREGATE ? conditions_below(arena, top, 0, conditions) : (ExprList){0};
    if (!conditions.count) {
        return top;
    }
    const Plan *input = plan_filter(arena, plan_child(top, 0), expr_and(arena, conditions));
    return plan_aggregate(arena, input, top->aggregate.keys, top->aggregate.calls);
}

static void add_part(Divider *divider, Part part, const Plan *top, const Plan *replaced) {
    part.top = top;
    part.replaced = PLAN_LIST(divider->arena, replaced);
    part.shape = shape_of(divider, &part);
    list_push(divider->arena, &divider->division.parts, part);
}

/* A view or CTE that is read twice is computed once. Equal DataFrames over a path may know different files. */
static bool joins_equal_part(Divider *divider, const Plan *top, const Plan *replaced) {
    for (size_t at = 0; at < divider->division.parts.count; at++) {
        Part *part = &divider->division.parts.items[at];
        if (plan_same_result(divider->arena, part->top, top) && !plan_has_pinned_source(top)) {
            list_push(divider->arena, &part->replaced, replaced);
            return true;
        }
    }
    return false;
}

static bool becomes_part(Divider *divider, const Plan *plan, ExprList conditions) {
    const Plan *top = with_conditions(divider->arena, plan, conditions);
    if (joins_equal_part(divider, top, plan)) {
        return true;
    }
    Part part = divide_operator(divider, top);
    if (!part.plan) {
        return false;
    }
    if (total_of(divider, part.locations).count < 2) {
        note_obstacle(divider, STR("its aggregate reads no more than one file"));
        return false;
    }
    if (!covers_most(divider, part, top)) {
        note_obstacle(divider, STR("every row needs most of its input"));
        return false;
    }
    add_part(divider, part, top, plan);
    return true;
}

static void find_merged_parts(Divider *divider, const Plan *plan, ExprList conditions) {
    divider->visits++;
    if (plan->kind == PLAN_REFERENCE || is_cached(divider, plan) || divider->division.parts.count == MAX_PARTS ||
        (partials_input_of(plan) && becomes_part(divider, plan, conditions))) {
        return;
    }
    bool is_lateral = plan_is_any_join(plan) && plan->join.is_lateral; /* so its right side reads the left */
    for (size_t at = 0; at < plan->children.count - is_lateral; at++) {
        find_merged_parts(divider, plan_child(plan, at), conditions_below(divider->arena, plan, at, conditions));
    }
}

/* ---- The whole plan. ---- */

Str division_obstacle(const Plan *plan) {
    if (plan->tree_size > MAX_DIVIDED_SIZE) {
        return STR("its plan is too large to divide");
    }
    if (plan_contains_kind(plan, PLAN_RECURSION)) {
        return STR("it has a recursive query");
    }
    return plan_is_random(plan)
               ? STR("it has a random value, such as rand() gives, or one that depends on a row's position")
               : (Str){0};
}

static Part divide_whole_plan(Divider *divider, const Plan *plan) {
    Part rows = by_file(divider, plan, NULL);
    if (covers_all(divider, rows, plan) || divider->request->only_rows_by_file) {
        return rows;
    }
    Part keyed = by_any_key(divider, plan);
    return rows.plan && !is_fine(keyed) ? rows : better_of(divider, rows, keyed);
}

Division division_find(const DivisionRequest *request, const Plan *plan) {
    Divider divider = {.request = request, .arena = request->arena, .division.obstacle = division_obstacle(plan)};
    if (divider.division.obstacle.data) {
        divider.division.is_merged = true;
        return divider.division;
    }
    Part whole = request->keeps_result ? divide_whole_plan(&divider, plan) : (Part){0};
    bool is_enough = is_fine(whole) && covers_most(&divider, whole, plan);
    if (!is_enough && !request->only_rows_by_file) {
        find_merged_parts(&divider, plan, (ExprList){0});
    }
    divider.division.is_merged = divider.division.parts.count || !whole.plan;
    if (!divider.division.is_merged) {
        divider.visits = 0;
        add_part(&divider, whole, plan, plan);
    }
    note_obstacle(&divider, streaming_find(divider.arena, plan, request->survey).obstacle);
    note_obstacle(&divider, STR("its target is not partitioned as its input is"));
    return divider.division;
}
