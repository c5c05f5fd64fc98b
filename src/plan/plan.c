/* plan.c: making and walking plans. */
#include "plan/plan.h"

#include "plan/identity.h"
#include "plan/node/fields.h"

/* The expressions that a field holds for the node to evaluate, if any. */
static ExprList expressions_in(const Plan *plan, const NodeField *field) {
    if (field->type == NODE_EXPR_LIST && field->role == ROLE_MEANING) {
        return NODE_GET(ExprList, plan, field);
    }
    if (field->type == NODE_EXPR && NODE_GET(const Expr *, plan, field)) {
        return (ExprList){.items = &NODE_SLOT(const Expr *, plan, field), .count = 1};
    }
    return (ExprList){0};
}

const Plan *plan_make(Arena *arena, Plan node) {
    uint32_t below = 0;
    node.tree_size = 1;
    for (size_t at = 0; at < node.children.count; at++) {
        below = MAX(below, node.children.items[at]->height);
        node.tree_size = tree_size_add(node.tree_size, node.children.items[at]->tree_size);
    }
    NodeFields fields = plan_fields(node.kind);
    for (size_t field = 0; field < fields.count; field++) {
        ExprList expressions = expressions_in(&node, &fields.items[field]);
        for (size_t at = 0; at < expressions.count; at++) {
            below = MAX(below, expressions.items[at]->height);
            node.tree_size = tree_size_add(node.tree_size, expressions.items[at]->subquery_size);
        }
    }
    node.height = below + 1;
    node.identity = 0;
    node.serial = plan_new_serial(&node);
    return arena_copy(arena, &node, sizeof(node));
}

PlanList plan_list(Arena *arena, const Plan *const *items, size_t count) {
    return count ? (PlanList){.items = arena_copy(arena, items, count * sizeof(*items)), .count = count}
                 : (PlanList){0};
}

/* ---- What several kinds have. ---- */

const Expr *plan_condition(const Plan *plan) {
    switch (plan->kind) {
    case PLAN_FILTER: return plan->filter.condition;
    case PLAN_RANKED_JOIN:
    case PLAN_JOIN: return plan->join.condition;
    default: return NULL;
    }
}

static const ExprList *items_of(const Plan *plan) {
    switch (plan->kind) {
    case PLAN_PROJECT: return &plan->project.items;
    case PLAN_AGGREGATE: return &plan->aggregate.calls;
    case PLAN_JOIN: return &plan->join.calls;
    case PLAN_WINDOW: return &plan->window.calls;
    case PLAN_PYTHON: return &plan->python.calls;
    default: return NULL;
    }
}

ExprList plan_items(const Plan *plan) {
    const ExprList *items = items_of(plan);
    return items ? *items : (ExprList){0};
}

void plan_set_items(Plan *plan, ExprList items) {
    ASSERT(items_of(plan));
    *(ExprList *)items_of(plan) = items;
}

int64_t plan_row_bound(const Plan *plan) {
    switch (plan->kind) {
    case PLAN_VALUES: return plan->values.row_count;
    case PLAN_LIMIT: return plan->limit.count;
    default: return -1;
    }
}

/* ---- Resolved nodes. ---- */

static void push_columns_of(Arena *arena, ExprList *output, ExprList named) {
    for (size_t at = 0; at < named.count; at++) {
        list_push(arena, output, expr_column_of(arena, named.items[at]));
    }
}

static void push_new_columns(Arena *arena, ExprList *output, FieldList fields) {
    for (size_t at = 0; at < fields.count; at++) {
        const Field *field = &fields.items[at];
        list_push(arena, output, expr_new_column(arena, field->name, field->type, field->nullable));
    }
}

const Plan *plan_empty(Arena *arena, ExprList output) {
    return plan_make(arena, (Plan){.kind = PLAN_VALUES, .output = output});
}

const Plan *plan_scan(Arena *arena, const Source *source) {
    ExprList columns = {0};
    push_new_columns(arena, &columns, source->data_schema->fields);
    push_new_columns(arena, &columns, source->partition_schema->fields);
    return plan_make(arena, (Plan){.kind = PLAN_SCAN, .output = columns, .columns = columns, .scan.source = source});
}

static const Plan *make_unary(Arena *arena, const Plan *child, ExprList output, Plan node) {
    node.children = PLAN_LIST(arena, child);
    node.output = output;
    node.estimated_rows = child->estimated_rows;
    return plan_make(arena, node);
}

const Plan *plan_project(Arena *arena, const Plan *child, ExprList expressions) {
    ExprList output = expr_list(arena, expressions.items, expressions.count);
    for (size_t at = 0; at < output.count; at++) {
        output.items[at] = expr_column_of(arena, output.items[at]);
    }
    return make_unary(arena, child, output, (Plan){.kind = PLAN_PROJECT, .project.items = expressions});
}

const Plan *plan_filter(Arena *arena, const Plan *child, const Expr *condition) {
    return make_unary(arena, child, child->output, (Plan){.kind = PLAN_FILTER, .filter.condition = condition});
}

const Plan *plan_aggregate(Arena *arena, const Plan *child, ExprList keys, ExprList aggregates) {
    ExprList output = {0};
    push_columns_of(arena, &output, keys);
    push_columns_of(arena, &output, aggregates);
    return make_unary(arena, child, output,
                      (Plan){.kind = PLAN_AGGREGATE, .aggregate.keys = keys, .aggregate.calls = aggregates});
}

const Plan *plan_sort(Arena *arena, const Plan *child, ExprList keys, bool within_partitions) {
    return make_unary(arena, child, child->output,
                      (Plan){.kind = PLAN_SORT, .sort.keys = keys, .sort.within_partitions = within_partitions});
}

const Plan *plan_limit(Arena *arena, const Plan *child, int64_t row_count, int64_t offset) {
    return make_unary(arena, child, child->output,
                      (Plan){.kind = PLAN_LIMIT, .limit.count = row_count, .limit.offset = offset});
}

static void push_side(Arena *arena, ExprList *output, const Plan *side, bool padded) {
    for (size_t at = 0; at < side->output.count; at++) {
        const Expr *column = side->output.items[at];
        if (padded && !column->nullable) {
            Expr nullable = *column;
            nullable.nullable = true;
            column = expr_make(arena, nullable);
        }
        list_push(arena, output, column);
    }
}

ExprList plan_join_output(Arena *arena, const Plan *join) {
    JoinType type = join->join.type;
    ExprList output = {0};
    if (join_gives_left(type)) {
        push_side(arena, &output, plan_child(join, 0), join_pads_left(type));
    }
    if (join_gives_right(type)) {
        push_side(arena, &output, plan_child(join, 1), join_pads_right(type));
    }
    list_append(arena, &output, join->columns);
    return output;
}

const Plan *plan_join(Arena *arena, JoinType type, const Plan *left, const Plan *right, const Expr *condition) {
    Plan node = {
        .kind = PLAN_JOIN, .children = PLAN_LIST(arena, left, right), .join.type = type, .join.condition = condition};
    if (type == JOIN_MARK) {
        node.columns = EXPR_LIST(arena, expr_new_column(arena, STR("exists"), type_of(TYPE_BOOLEAN), false));
    }
    node.output = plan_join_output(arena, &node);
    return plan_make(arena, node);
}

const Plan *plan_ranked_join(Arena *arena, const Plan *join, const Expr *ranking, uint32_t limit) {
    ASSERT(join->join.type == JOIN_INNER || join->join.type == JOIN_LEFT_OUTER);
    Plan node = *join;
    node.kind = PLAN_RANKED_JOIN;
    node.join.ranking = ranking;
    node.join.rank_limit = limit;
    node.join.rank_rule = RANK_EXACTLY_FIRST;
    return plan_make(arena, node);
}

/* Of two equal types, the one whose parts are nullable wherever either's are. */
static const Type *merge_nullability(Arena *arena, const Type *a, const Type *b) {
    if (a == b || !type_is_nested(a)) {
        return a;
    }
    Type *merged = arena_copy(arena, a, sizeof(*a));
    merged->fields = (FieldList){0};
    for (size_t at = 0; at < a->fields.count; at++) {
        Field field = a->fields.items[at];
        field.type = merge_nullability(arena, field.type, type_child(b, at));
        field.nullable |= b->fields.items[at].nullable;
        list_push(arena, &merged->fields, field);
    }
    return merged;
}

const Plan *plan_union(Arena *arena, PlanList children) {
    ExprList first = children.items[0]->output;
    ExprList output = {0};
    for (size_t at = 0; at < first.count; at++) {
        const Type *type = first.items[at]->type;
        bool nullable = false;
        for (size_t child = 0; child < children.count; child++) {
            const Expr *column = children.items[child]->output.items[at];
            type = merge_nullability(arena, type, column->type);
            nullable |= column->nullable;
        }
        list_push(arena, &output, expr_new_column(arena, first.items[at]->name, type, nullable));
    }
    return plan_make(arena, (Plan){.kind = PLAN_UNION, .children = children, .output = output});
}

const Plan *plan_window(Arena *arena, const Plan *child, ExprList keys, ExprList calls) {
    ExprList output = expr_list(arena, child->output.items, child->output.count);
    push_columns_of(arena, &output, calls);
    return make_unary(arena, child, output, (Plan){.kind = PLAN_WINDOW, .window.keys = keys, .window.calls = calls});
}

size_t plan_partition_key_count(const Plan *window) {
    size_t count = 0;
    while (count < window->window.keys.count && window->window.keys.items[count]->kind != EXPR_SORT_KEY) {
        count++;
    }
    return count;
}

static const Plan *make_with_columns(Arena *arena, const Plan *child, Plan node) {
    ExprList output = expr_list(arena, child->output.items, child->output.count);
    list_append(arena, &output, node.columns);
    return make_unary(arena, child, output, node);
}

const Plan *plan_generate(Arena *arena, const Plan *child, const Expr *collection, bool with_position, bool outer) {
    Plan node = {.kind = PLAN_GENERATE,
                 .generate.collection = collection,
                 .generate.is_outer = outer,
                 .generate.with_position = with_position};
    if (with_position) {
        list_push(arena, &node.columns, expr_new_column(arena, STR("pos"), type_of(TYPE_INT), outer));
    }
    FieldList parts = collection->type->fields;
    for (size_t at = 0; at < parts.count; at++) {
        Str map_part = at == 0 ? STR("key") : STR("value");
        Str name = parts.count == 1 ? STR("col") : map_part;
        list_push(arena, &node.columns,
                  expr_new_column(arena, name, parts.items[at].type, outer || parts.items[at].nullable));
    }
    return make_with_columns(arena, child, node);
}

const Plan *plan_expand(Arena *arena, const Plan *child, ExprList columns, size_t copies, ExprList expressions) {
    return make_with_columns(
        arena, child,
        (Plan){.kind = PLAN_EXPAND, .columns = columns, .expand.copies = (int64_t)copies, .expand.cells = expressions});
}

/* ---- Walking. ---- */

bool plan_any_expression(const Plan *plan, bool (*test)(const Expr *expr, void *context), void *context) {
    NodeFields fields = plan_fields(plan->kind);
    for (size_t field = 0; field < fields.count; field++) {
        ExprList expressions = expressions_in(plan, &fields.items[field]);
        for (size_t at = 0; at < expressions.count; at++) {
            if (expr_any(expressions.items[at], test, context)) {
                return true;
            }
        }
    }
    return false;
}

static bool is_subquery(const Expr *expr, UNUSED void *context) { return expr_subquery(expr); }

/* Without a look at its expressions. A size that has stopped at the largest says nothing. */
static bool may_have_subqueries(const Plan *plan) {
    uint32_t without_subqueries = 1;
    for (size_t at = 0; at < plan->children.count; at++) {
        without_subqueries = tree_size_add(without_subqueries, plan_child(plan, at)->tree_size);
    }
    bool may_have = plan->tree_size != without_subqueries || plan->tree_size == UINT32_MAX;
    ASSERT(may_have || !plan_any_expression(plan, is_subquery, NULL));
    return may_have;
}

typedef struct PlanSearch {
    bool (*test)(const Plan *plan, void *context);
    void *context;
    bool may_be_shared; /* the node in hand is under a PLAN_REFERENCE or a PLAN_SHARED */
    NodeMap visited;    /* the large nodes that have been met there */
} PlanSearch;

static bool search_plan(PlanSearch *search, const Plan *plan);

static bool search_subquery(const Expr *expr, void *search) {
    return expr_subquery(expr) && search_plan(search, expr_subquery(expr));
}

static bool search_plan(PlanSearch *search, const Plan *plan) {
    bool may_be_shared = search->may_be_shared;
    if (may_be_shared && plan_is_large(plan)) {
        if (node_map_get(&search->visited, plan)) {
            return false;
        }
        node_map_put(&search->visited, plan, plan);
    }
    bool found = search->test(plan, search->context);
    search->may_be_shared |= plan->kind == PLAN_REFERENCE || plan->kind == PLAN_SHARED;
    for (size_t at = 0; !found && at < plan->children.count; at++) {
        found = search_plan(search, plan_child(plan, at));
    }
    search->may_be_shared = may_be_shared;
    return found || (may_have_subqueries(plan) && plan_any_expression(plan, search_subquery, search));
}

bool plan_any(const Plan *plan, bool (*test)(const Plan *plan, void *context), void *context) {
    PlanSearch search = {.test = test, .context = context};
    bool found = search_plan(&search, plan);
    node_map_free(&search.visited);
    return found;
}

static bool is_random_call(const Expr *expr, UNUSED void *context) { return !expr_node_is_deterministic(expr); }

bool plan_node_is_deterministic(const Plan *plan) { return !plan_any_expression(plan, is_random_call, NULL); }

static bool is_random_node(const Plan *plan, UNUSED void *context) { return !plan_node_is_deterministic(plan); }

bool plan_is_random(const Plan *plan) { return plan_any(plan, is_random_node, NULL); }

static bool has_kind(const Plan *plan, void *kind) { return plan->kind == *(const PlanKind *)kind; }

bool plan_contains_kind(const Plan *plan, PlanKind kind) { return plan_any(plan, has_kind, &kind); }

static bool is_pinned(const Plan *plan, UNUSED void *context) {
    return plan_source(plan) && plan_source(plan)->is_pinned;
}

bool plan_has_pinned_source(const Plan *plan) { return plan_any(plan, is_pinned, NULL); }

const Plan *plan_map_children(Arena *arena, const Plan *plan, PlanRewrite *rewrite, void *context, Error *err) {
    PlanList children = plan->children;
    for (size_t at = 0; at < children.count; at++) {
        const Plan *child = rewrite(children.items[at], context, err);
        if (!child) {
            return NULL;
        }
        if (child != children.items[at]) {
            if (children.items == plan->children.items) {
                children = plan_list(arena, children.items, children.count);
            }
            children.items[at] = child;
        }
    }
    if (children.items == plan->children.items) {
        return plan;
    }
    Plan node = *plan;
    node.children = children;
    return plan_make(arena, node);
}

const Plan *plan_map_expressions(Arena *arena, const Plan *plan, ExprRewrite *rewrite, void *context, Error *err) {
    Plan node = *plan;
    bool changed = false;
    NodeFields fields = plan_fields(plan->kind);
    for (const NodeField *field = fields.items; field < fields.items + fields.count; field++) {
        ExprList before = expressions_in(plan, field);
        ExprList after = before;
        if (before.count && !expr_map_list(arena, &after, rewrite, context, err)) {
            return NULL;
        }
        if (after.items == before.items) {
            continue;
        }
        changed = true;
        if (field->type == NODE_EXPR) {
            NODE_SLOT(const Expr *, &node, field) = after.items[0];
        } else {
            NODE_SLOT(ExprList, &node, field) = after;
        }
    }
    return changed ? plan_make(arena, node) : plan;
}

typedef struct SubqueryRewrite {
    Arena *arena;
    PlanRewrite *rewrite;
    void *context;
} SubqueryRewrite;

static const Expr *rewrite_subqueries(const Expr *expr, void *context, Error *err) {
    const SubqueryRewrite *walk = context;
    if (!expr->subquery_size) {
        return expr;
    }
    expr = expr_map_children(walk->arena, expr, rewrite_subqueries, context, err);
    if (!expr || !expr_subquery(expr)) {
        return expr;
    }
    Expr node = *expr;
    node.subquery.plan = walk->rewrite(expr_subquery(expr), walk->context, err);
    if (!node.subquery.plan) {
        return NULL;
    }
    return node.subquery.plan == expr_subquery(expr) ? expr : expr_make(walk->arena, node);
}

const Plan *plan_map_subqueries(Arena *arena, const Plan *plan, PlanRewrite *rewrite, void *context, Error *err) {
    if (!may_have_subqueries(plan)) {
        return plan;
    }
    return plan_map_expressions(arena, plan, rewrite_subqueries,
                                &(SubqueryRewrite){.arena = arena, .rewrite = rewrite, .context = context}, err);
}

const Plan *plan_rewrite_once(PlanMemo *memo, const Plan *plan, PlanRewrite *rewrite, void *context, Error *err) {
    ASSERT(memo->arena);
    if (!plan_is_large(plan)) {
        return rewrite(plan, context, err);
    }
    const Plan *result = node_map_get(memo, plan);
    if (!result && (result = rewrite(plan, context, err))) {
        node_map_put(memo, plan, result);
    }
    return result;
}

typedef struct MemoizedRewrite {
    PlanMemo *memo;
    PlanRewrite *rewrite;
    void *context;
} MemoizedRewrite;

static const Plan *rewrite_input(const Plan *plan, void *context, Error *err) {
    const MemoizedRewrite *walk = context;
    return plan_rewrite_once(walk->memo, plan, walk->rewrite, walk->context, err);
}

const Plan *plan_rewrite_inputs(PlanMemo *memo, const Plan *plan, PlanRewrite *rewrite, void *context, Error *err) {
    MemoizedRewrite walk = {.memo = memo, .rewrite = rewrite, .context = context};
    return plan_map_inputs(memo->arena, plan, rewrite_input, &walk, err);
}
