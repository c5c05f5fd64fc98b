/* domain_join.c: running a correlated plan once for all outer rows.
 *
 * The domain is crossed with the plan's uncorrelated parts. Its columns, the tags, travel up with every row, stand in
 * for the outer columns, and keep apart whatever must be done for each outer row alone: groups, windows, limits. */
#include "optimize/shared_parts.h"
#include "optimize/subquery/correlation.h"

typedef struct Domain {
    Optimizer *optimizer;
    ColumnMap outer;
    ExprList columns; /* the outer columns that are read */
    const Plan *values;
    const Plan *padded_later; /* a global aggregate that need give no row for a tag with no input; may be NULL */
} Domain;

typedef struct Tagged {
    const Plan *plan;
    ExprList tags; /* one for each of the domain's columns */
} Tagged;

static Tagged push_domain(const Domain *domain, const Plan *plan);

static Tagged fresh_domain(const Domain *domain) {
    const Plan *copy = plan_duplicate(domain->optimizer->arena, domain->values);
    return (Tagged){.plan = copy, .tags = copy->output};
}

static ExprList same_tags(Optimizer *optimizer, ExprList left, ExprList right) {
    ExprList conditions = {0};
    for (size_t at = 0; at < left.count; at++) {
        /* SQL cannot compare maps, but here a value only has to find its own copy. */
        const Expr *any = expr_null(optimizer->arena, type_of(TYPE_INT));
        Expr same = *CALL(optimizer, "<=>", any, any);
        same.children = EXPR_LIST(optimizer->arena, left.items[at], right.items[at]);
        list_push(optimizer->arena, &conditions, expr_make(optimizer->arena, same));
    }
    return conditions;
}

static ExprList followed_by(Arena *arena, ExprList first, ExprList second) {
    list_append(arena, &first, second);
    return first;
}

typedef struct TagBinding {
    Optimizer *optimizer;
    ColumnMap tags;
} TagBinding;

static const Expr *bind_expression(const Expr *expr, void *context, UNUSED Error *err) {
    TagBinding *binding = context;
    return correlation_bind_outer_columns(binding->optimizer, expr, &binding->tags);
}

static Plan bound_to(const Domain *domain, const Plan *plan, ExprList tags) {
    Arena *arena = domain->optimizer->arena;
    TagBinding binding = {.optimizer = domain->optimizer, .tags = column_map_between(arena, domain->columns, tags)};
    return *plan_map_expressions(arena, plan, bind_expression, &binding, NULL);
}

static Tagged merge_tags(Optimizer *optimizer, const Plan *join, ExprList left, ExprList right) {
    ExprList merged = {0};
    for (size_t at = 0; at < left.count; at++) {
        list_push(optimizer->arena, &merged,
                  expr_alias(optimizer->arena, build_coalesce(optimizer, left.items[at], right.items[at]), STR("tag")));
    }
    const Plan *plan = build_with_more_columns(optimizer, join, merged);
    return (Tagged){.plan = plan, .tags = {.items = plan->output.items + join->output.count, .count = merged.count}};
}

/* A side whose rows can come out alone, or are each given their best pairs, needs tags even if it is uncorrelated. */
static Tagged push_into_join(const Domain *domain, const Plan *join) {
    Arena *arena = domain->optimizer->arena;
    Tagged left = {.plan = plan_child(join, 0)}, right = {.plan = plan_child(join, 1)};
    bool keeps_right = join_pads_left(join->join.type);
    if (keeps_right || plan_is_correlated(right.plan, &domain->outer)) {
        right = push_domain(domain, right.plan);
    }
    if (!right.tags.count || (join->join.type != JOIN_INNER && join->join.type != JOIN_RIGHT_OUTER) ||
        join->kind == PLAN_RANKED_JOIN || plan_is_correlated(left.plan, &domain->outer)) {
        left = push_domain(domain, left.plan);
    }
    ExprList tags = keeps_right || !left.tags.count ? right.tags : left.tags;
    Plan node = bound_to(domain, join, tags);
    ExprList conditions =
        left.tags.count && right.tags.count ? same_tags(domain->optimizer, left.tags, right.tags) : (ExprList){0};
    node.join.condition = expr_and(arena, followed_by(arena, conditions, expr_conjuncts(arena, node.join.condition)));
    node.children = PLAN_LIST(arena, left.plan, right.plan);
    node.output = plan_join_output(arena, &node);
    const Plan *plan = plan_make(arena, node);
    return join->join.type == JOIN_FULL_OUTER ? merge_tags(domain->optimizer, plan, left.tags, right.tags)
                                              : (Tagged){.plan = plan, .tags = tags};
}

static Tagged push_into_union(const Domain *domain, const Plan *plan) {
    Arena *arena = domain->optimizer->arena;
    PlanList branches = {0};
    for (size_t at = 0; at < plan->children.count; at++) {
        Tagged branch = push_domain(domain, plan_child(plan, at));
        list_push(arena, &branches,
                  plan_project(arena, branch.plan, followed_by(arena, plan_child(plan, at)->output, branch.tags)));
    }
    Plan node = *plan_union(arena, branches);
    ExprList tags = {.items = node.output.items + plan->output.count, .count = domain->columns.count};
    node.output = followed_by(arena, plan->output, tags);
    return (Tagged){.plan = plan_make(arena, node), .tags = tags};
}

static Tagged push_into_values(const Domain *domain, const Plan *values) {
    Arena *arena = domain->optimizer->arena;
    Tagged input = fresh_domain(domain);
    Plan bound = bound_to(domain, values, input.tags);
    return (Tagged){
        .plan = plan_expand(arena, input.plan, values->output, (size_t)values->values.row_count, bound.values.cells),
        .tags = input.tags};
}

/* Each tag gets a padded row, which no aggregate then counts. */
static Tagged pad_then_aggregate(const Domain *domain, const Plan *aggregate, Tagged input) {
    Optimizer *optimizer = domain->optimizer;
    Arena *arena = optimizer->arena;
    Expr present = *expr_alias(arena, expr_boolean(arena, true), STR("present"));
    const Plan *marked = build_with_more_columns(optimizer, input.plan, EXPR_LIST(arena, expr_make(arena, present)));
    Tagged all = fresh_domain(domain);
    const Plan *padded = plan_join(arena, JOIN_LEFT_OUTER, all.plan, marked,
                                   expr_and(arena, same_tags(optimizer, all.tags, input.tags)));
    ExprList calls = bound_to(domain, aggregate, all.tags).aggregate.calls, filtered = {0};
    for (size_t at = 0; at < calls.count; at++) {
        Expr call = *expr_unaliased(calls.items[at]);
        ExprList conditions = EXPR_LIST(arena, padded->output.items[padded->output.count - 1]);
        call.call.filter = expr_and(arena, followed_by(arena, conditions, expr_conjuncts(arena, call.call.filter)));
        list_push(arena, &filtered, expr_alias_as(arena, expr_make(arena, call), calls.items[at]));
    }
    return (Tagged){.plan = plan_aggregate(arena, padded, all.tags, filtered), .tags = all.tags};
}

/* A global aggregate gives a row even for an outer row with no input. Where that row is known, it is added afterwards,
 * so that the aggregate stays directly over any join below it. */
static Tagged aggregate_every_tag(const Domain *domain, const Plan *aggregate, Tagged input) {
    Optimizer *optimizer = domain->optimizer;
    Arena *arena = optimizer->arena;
    ExprList calls = bound_to(domain, aggregate, input.tags).aggregate.calls, renamed = {0}, columns = {0};
    for (size_t at = 0; at < calls.count; at++) {
        list_push(arena, &renamed, expr_alias(arena, expr_unaliased(calls.items[at]), calls.items[at]->name));
        const Expr *value = correlation_pad_aggregate(optimizer, expr_column_of(arena, renamed.items[at]));
        if (!value) {
            return pad_then_aggregate(domain, aggregate, input);
        }
        list_push(arena, &columns, expr_alias_as(arena, value, calls.items[at]));
    }
    Tagged all = fresh_domain(domain);
    const Plan *padded =
        plan_join(arena, JOIN_LEFT_OUTER, all.plan, plan_aggregate(arena, input.plan, input.tags, renamed),
                  expr_and(arena, same_tags(optimizer, all.tags, input.tags)));
    return (Tagged){.plan = plan_project(arena, padded, followed_by(arena, columns, all.tags)), .tags = all.tags};
}

/* Numbers each outer row's rows in the order of the sort below, and keeps those within the limit. */
static Tagged push_into_limit(const Domain *domain, const Plan *limit) {
    Optimizer *optimizer = domain->optimizer;
    Arena *arena = optimizer->arena;
    const Plan *child = plan_child(limit, 0);
    if (child->kind == PLAN_PROJECT) {
        return push_domain(
            domain, build_with_child(optimizer, child, build_with_child(optimizer, limit, plan_child(child, 0))));
    }
    bool sorted = child->kind == PLAN_SORT;
    Tagged input = push_domain(domain, sorted ? plan_child(child, 0) : child);
    ExprList keys =
        followed_by(arena, input.tags, sorted ? bound_to(domain, child, input.tags).sort.keys : (ExprList){0});
    return (Tagged){.plan =
                        build_limit_of_each_group(optimizer, input.plan, keys, limit->limit.offset, limit->limit.count),
                    .tags = input.tags};
}

static Tagged push_into_unary(const Domain *domain, const Plan *plan) {
    Optimizer *optimizer = domain->optimizer;
    Arena *arena = optimizer->arena;
    Tagged input = push_domain(domain, plan_child(plan, 0));
    Plan node = bound_to(domain, plan, input.tags);
    node.output = followed_by(arena, node.output, input.tags);
    switch (plan->kind) {
    case PLAN_SORT:
    case PLAN_REPARTITION: return input;
    case PLAN_AGGREGATE:
        if (plan_is_global_aggregate(plan) && plan != domain->padded_later) {
            return aggregate_every_tag(domain, plan, input);
        }
        return (Tagged){.plan = plan_aggregate(arena, input.plan, followed_by(arena, node.aggregate.keys, input.tags),
                                               node.aggregate.calls),
                        .tags = input.tags};
    case PLAN_PROJECT: node.project.items = followed_by(arena, node.project.items, input.tags); break;
    case PLAN_WINDOW: node.window.keys = followed_by(arena, input.tags, node.window.keys); break;
    case PLAN_FILTER:
    case PLAN_GENERATE:
    case PLAN_EXPAND: break;
    default: {
        Error err;
        error_unsupported(&err, "a correlated subquery across %s", plan_describe(arena, plan).data);
        optimizer_fail(optimizer, &err);
    }
    }
    return (Tagged){.plan = build_with_child(optimizer, &node, input.plan), .tags = input.tags};
}

static Tagged push_domain(const Domain *domain, const Plan *plan) {
    if (!plan_is_correlated(plan, &domain->outer)) {
        Tagged all = fresh_domain(domain);
        return (Tagged){.plan = plan_join(domain->optimizer->arena, JOIN_INNER, plan, all.plan, NULL),
                        .tags = all.tags};
    }
    switch (plan->kind) {
    case PLAN_RANKED_JOIN:
    case PLAN_JOIN: return push_into_join(domain, plan);
    case PLAN_UNION: return push_into_union(domain, plan);
    case PLAN_VALUES: return push_into_values(domain, plan);
    case PLAN_LIMIT: return push_into_limit(domain, plan);
    case PLAN_SHARED:
        return push_domain(domain, build_with_renamed_output(domain->optimizer, plan_child(plan, 0), plan->columns));
    default: return push_into_unary(domain, plan);
    }
}

/* A limit may keep other rows the second time, and a floating-point sum may round differently. */
static bool may_vary(const Plan *plan, UNUSED void *context) {
    return plan->kind == PLAN_LIMIT || plan->kind == PLAN_WINDOW || plan->kind == PLAN_RANKED_JOIN ||
           !plan_node_is_deterministic(plan) || (plan->kind == PLAN_AGGREGATE && plan->aggregate.calls.count);
}

static Decorrelated run_over_domain(Optimizer *optimizer, const Plan *plan, const Plan **outer,
                                    const Plan *padded_later) {
    Arena *arena = optimizer->arena;
    /* Each subquery copies the plan that the one before it has made, so a large one is shared too. */
    if ((*outer)->tree_size > MAX_CHEAP_SIZE || plan_any(*outer, may_vary, NULL)) {
        *outer = shared_parts_share(optimizer, *outer);
    }
    Domain domain = {
        .optimizer = optimizer, .outer = column_map_of(arena, (*outer)->output), .padded_later = padded_later};
    for (size_t at = 0; at < (*outer)->output.count; at++) {
        const Expr *column = (*outer)->output.items[at];
        ColumnMap only = column_map_of(arena, (ExprList){.items = &column, .count = 1});
        if (expr_find_column(domain.columns, column->id) == SIZE_MAX && plan_is_correlated(plan, &only)) {
            list_push(arena, &domain.columns, column);
        }
    }
    if (!domain.columns.count) {
        return (Decorrelated){.plan = plan};
    }
    domain.values = plan_aggregate(arena, *outer, domain.columns, (ExprList){0});
    Tagged tagged = push_domain(&domain, plan);
    return (Decorrelated){.plan = tagged.plan, .conditions = same_tags(optimizer, domain.columns, tagged.tags)};
}

Decorrelated correlation_over_domain(Optimizer *optimizer, const Plan *plan, const Plan **outer) {
    return run_over_domain(optimizer, plan, outer, NULL);
}

Decorrelated correlation_groups_over_domain(Optimizer *optimizer, const Plan *aggregate, const Plan **outer) {
    ASSERT(plan_is_global_aggregate(aggregate));
    return run_over_domain(optimizer, aggregate, outer, aggregate);
}
