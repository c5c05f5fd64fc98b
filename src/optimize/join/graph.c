/* graph.c: taking joins apart. */
#include "optimize/join/graph.h"

#include <math.h>

bool join_is_movable(const Plan *plan) {
    return plan->kind == PLAN_JOIN && !join_pads_left(plan->join.type) && plan_node_is_deterministic(plan);
}

static bool only_chooses_columns(const Plan *plan) {
    bool only = plan->kind == PLAN_PROJECT;
    for (size_t at = 0; only && at < plan->project.items.count; at++) {
        only = plan->project.items.items[at]->kind == EXPR_COLUMN;
    }
    return only;
}

static bool leads_to_join(const Plan *plan) {
    while (only_chooses_columns(plan) || (plan->kind == PLAN_FILTER && plan_node_is_deterministic(plan))) {
        plan = plan_child(plan, 0);
    }
    return join_is_movable(plan);
}

/* Whether a condition may fail, among the joins that would be taken apart. */
static bool has_failing_condition(Arena *arena, const Plan *plan) {
    for (; leads_to_join(plan); plan = plan_child(plan, 0)) {
        bool is_inner = plan->kind == PLAN_JOIN && plan->join.type == JOIN_INNER;
        if (plan_condition_may_fail(arena, plan) || (is_inner && has_failing_condition(arena, plan_child(plan, 1)))) {
            return true;
        }
    }
    return false;
}

/* `room` is how many more joins may be taken apart. With `keeps_right`, those on the right of another are not. */
static void collect(JoinGraph *graph, const Plan *plan, size_t *room, bool keeps_right, ExprList *conditions) {
    Arena *arena = graph->optimizer->arena;
    if (!*room || !leads_to_join(plan)) {
        const Plan *planned = rewrite_order_joins(graph->optimizer, plan);
        list_push(arena, &graph->relations, (JoinRelation){.plan = planned, .factor = planned->estimated_rows});
        return;
    }
    *room -= plan->kind == PLAN_JOIN;
    size_t first = graph->relations.count;
    collect(graph, plan_child(plan, 0), room, keeps_right, conditions);
    if (plan->kind == PLAN_JOIN && plan->join.type != JOIN_INNER) {
        JoinRelation attached = {.plan = rewrite_order_joins(graph->optimizer, plan_child(plan, 1)),
                                 .attachment = plan,
                                 .required = relation_bit(first),
                                 .may_fail = plan_condition_may_fail(arena, plan)};
        list_push(arena, &graph->relations, attached);
        return;
    }
    if (plan->kind == PLAN_JOIN) {
        collect(graph, plan_child(plan, 1), keeps_right ? &(size_t){0} : room, keeps_right, conditions);
    }
    list_append(arena, conditions, expr_conjuncts(arena, plan_condition(plan)));
}

static RelationSet relations_read(const JoinGraph *graph, const ColumnMap *columns, const Expr *expr) {
    RelationSet set = 0;
    for (size_t at = 0; expr && at < graph->relations.count; at++) {
        set |= expr_reads_any(expr, &columns[at]) ? relation_bit(at) : 0;
    }
    return set;
}

static size_t class_of(JoinGraph *graph, const Expr *value, RelationSet set) {
    size_t known = expr_index_find(&graph->value_index, graph->values, value);
    if (known != SIZE_MAX) {
        return graph->value_classes.items[known];
    }
    Arena *arena = graph->optimizer->arena;
    list_push(arena, &graph->values, value);
    list_push(arena, &graph->value_classes, graph->classes.count);
    size_t relation = (size_t)__builtin_ctzll(set);
    EqualClass alone = {0};
    list_push(arena, &alone,
              (Member){.value = value,
                       .relation = relation,
                       .estimate = estimate_of(graph->optimizer, value, graph->relations.items[relation].factor)});
    list_push(arena, &graph->classes, alone);
    return graph->classes.count - 1;
}

/* It leaves the second one empty. */
static void merge_classes(JoinGraph *graph, size_t kept, size_t merged) {
    EqualClass members = graph->classes.items[merged];
    for (size_t at = 0; at < members.count; at++) {
        graph->value_classes.items[expr_index_find(&graph->value_index, graph->values, members.items[at].value)] = kept;
    }
    list_append(graph->optimizer->arena, &graph->classes.items[kept], members);
    graph->classes.items[merged] = (EqualClass){0};
}

static bool is_one_plain_relation(const JoinGraph *graph, RelationSet set) {
    return set && !(set & (set - 1)) && !relation_attached(graph, set);
}

static bool add_equality(JoinGraph *graph, const ColumnMap *columns, const Expr *condition) {
    if (!expr_calls(condition, "=") || !join_is_hashable_equality(condition)) {
        return false;
    }
    RelationSet left = relations_read(graph, columns, expr_child(condition, 0));
    RelationSet right = relations_read(graph, columns, expr_child(condition, 1));
    if (left == right || !is_one_plain_relation(graph, left) || !is_one_plain_relation(graph, right)) {
        return false;
    }
    size_t kept = class_of(graph, expr_child(condition, 0), left),
           merged = class_of(graph, expr_child(condition, 1), right);
    if (kept != merged) {
        merge_classes(graph, kept, merged);
    }
    return true;
}

static void make_neighbours(JoinGraph *graph, RelationSet set) {
    for (size_t at = 0; at < graph->relations.count; at++) {
        graph->relations.items[at].neighbours |= set & relation_bit(at) ? set : 0;
    }
}

/* Joins equate only the first member that each relation has, so its others are tested in the relation. */
static void finish_class(JoinGraph *graph, EqualClass group) {
    Optimizer *optimizer = graph->optimizer;
    RelationSet set = 0;
    for (const Member *member = group.items; member < group.items + group.count; member++) {
        const Member *first = member_in(group, relation_bit(member->relation));
        JoinRelation *relation = &graph->relations.items[member->relation];
        if (first != member) {
            relation->plan =
                plan_filter(optimizer->arena, relation->plan, CALL(optimizer, "=", first->value, member->value));
        }
        set |= relation_bit(member->relation);
    }
    make_neighbours(graph, set);
}

/* The share of a member's range that the narrowest of its class covers, if that is under a half; else 1. */
static double overlap_of(EqualClass group, const Member *member) {
    double width = member->estimate.high - member->estimate.low + 1, share = 1;
    for (const Member *other = group.items; member->estimate.has_range && other < group.items + group.count; other++) {
        share =
            other->estimate.has_range ? fmin(share, (other->estimate.high - other->estimate.low + 1) / width) : share;
    }
    return share < 0.5 ? share : 1;
}

/* Of a relation such as a calendar, only a stretch can match. Its filter is taken to choose rows within that stretch,
 * and its other columns to rise with the key, so that they too have only some of their values there. */
static void narrow_to_overlaps(JoinGraph *graph) {
    double shares[MAX_RELATIONS];
    for (size_t at = 0; at < MAX_RELATIONS; at++) {
        shares[at] = 1;
    }
    const EqualClass *end = graph->classes.items + graph->classes.count;
    for (const EqualClass *group = graph->classes.items; group < end; group++) {
        for (const Member *member = group->items; member < group->items + group->count; member++) {
            bool is_key = member->estimate.distinct > member->estimate.table_rows / 2;
            shares[member->relation] = fmin(shares[member->relation], is_key ? overlap_of(*group, member) : 1);
        }
    }
    for (const EqualClass *group = graph->classes.items; group < end; group++) {
        for (Member *member = group->items; member < group->items + group->count; member++) {
            double share = shares[member->relation];
            JoinRelation *relation = &graph->relations.items[member->relation];
            if (share < 1 && member->estimate.distinct * share >= 1) {
                member->estimate.distinct *= share;
                member->estimate.high = member->estimate.low + (member->estimate.high - member->estimate.low) * share;
                relation->factor = fmin(relation->factor, member->estimate.table_rows * share);
            }
        }
    }
}

static void finish_attached(JoinGraph *graph, const ColumnMap *columns, size_t index) {
    Optimizer *optimizer = graph->optimizer;
    JoinRelation *relation = &graph->relations.items[index];
    const Plan *join = relation->attachment;
    RelationSet read = relations_read(graph, columns, join->join.condition) & ~relation_bit(index);
    relation->required = read ? read : relation->required;
    double rows = fmax(graph->relations.items[__builtin_ctzll(relation->required)].factor, 1);
    join = build_with_children(optimizer, join, PLAN_LIST(optimizer->arena, plan_child(join, 0), relation->plan));
    relation->factor = join_estimate(optimizer, join, rows) / rows;
}

static bool is_one_relation(RelationSet set) { return !(set & (set - 1)); }

/* No order could make two groups whole first that overlap and are not nested. */
static void add_group(JoinGraph *graph, RelationSet group) {
    for (size_t at = 0; at < graph->groups.count; at++) {
        RelationSet other = graph->groups.items[at];
        if ((group & other) && (group & ~other) && (other & ~group)) {
            return;
        }
    }
    if (!is_one_relation(group)) {
        list_push(graph->optimizer->arena, &graph->groups, group);
    }
}

/* Spark tests the predicate when it joins the relation `last` to those that are `earlier`. */
static void add_failing_predicate(JoinGraph *graph, const ColumnMap *columns, Predicate predicate, RelationSet earlier,
                                  size_t last) {
    const Expr *condition = predicate.condition;
    RelationSet right = relation_with_early_joins(graph, last);
    if (!join_is_hashable_equality(condition) || is_one_relation(predicate.reads)) {
        predicate.waits_for = earlier | right;
        list_push(graph->optimizer->arena, &graph->predicates, predicate);
        return;
    }
    size_t side = relations_read(graph, columns, expr_child(condition, 1)) == relation_bit(last);
    bool is_key = relations_read(graph, columns, expr_child(condition, side)) == relation_bit(last) &&
                  !(relations_read(graph, columns, expr_child(condition, !side)) & relation_bit(last));
    if (!is_key || expr_may_fail(expr_child(condition, side))) {
        add_group(graph, right);
    }
    if (!is_key || (expr_may_fail(expr_child(condition, !side)) && !is_one_relation(earlier))) {
        add_group(graph, earlier);
        add_group(graph, is_key ? 0 : earlier | right);
    } else if (add_equality(graph, columns, condition)) {
        return;
    }
    list_push(graph->optimizer->arena, &graph->predicates, predicate);
    make_neighbours(graph, predicate.reads);
}

static void add_conditions(JoinGraph *graph, const ColumnMap *columns, ExprList conditions, bool some_may_fail) {
    Optimizer *optimizer = graph->optimizer;
    RelationSet *reads = ARENA_ARRAY(optimizer->arena, RelationSet, conditions.count);
    for (size_t at = 0; at < conditions.count; at++) {
        reads[at] = relations_read(graph, columns, conditions.items[at]);
    }
    const RelationSet *before = some_may_fail ? relations_joined_before(graph, reads, conditions.count) : NULL;
    for (size_t at = 0; at < conditions.count; at++) {
        const Expr *condition = conditions.items[at];
        bool waits = before && reads[at] && expr_may_fail(condition);
        if (!waits && add_equality(graph, columns, condition)) {
            continue;
        }
        Predicate predicate = {.condition = condition,
                               .reads = reads[at] ? reads[at] : 1,
                               .selectivity =
                                   estimate_selectivity(optimizer, (ExprList){.items = &condition, .count = 1}, 1)};
        if (waits) {
            size_t last = relation_joined_last(before, reads[at]);
            add_failing_predicate(graph, columns, predicate, before[last], last);
        } else {
            list_push(optimizer->arena, &graph->predicates, predicate);
            make_neighbours(graph, join_is_hashable_equality(condition) ? reads[at] : 0);
        }
    }
    for (size_t at = 0; before && at < graph->relations.count; at++) {
        JoinRelation *relation = &graph->relations.items[at];
        if (relation->may_fail) {
            relation->required |= before[at];
        }
    }
}

bool join_graph_keeps_groups(const JoinGraph *graph, RelationSet left, RelationSet right) {
    for (size_t at = 0; at < graph->groups.count; at++) {
        RelationSet group = graph->groups.items[at], inside = (left | right) & group;
        bool stays_inside = inside == (left | right), is_whole = !(group & ~left) || !(group & ~right);
        if (inside && !stays_inside && !is_whole) {
            return false;
        }
    }
    return true;
}

JoinGraph join_graph_of(Optimizer *optimizer, const Plan *join) {
    Arena *arena = optimizer->arena;
    JoinGraph graph = {.optimizer = optimizer, .value_index = {.arena = arena}};
    ExprList conditions = {0};
    bool some_may_fail = has_failing_condition(arena, join);
    collect(&graph, join, &(size_t){MAX_RELATIONS - 1}, some_may_fail, &conditions);
    ColumnMap *columns = ARENA_ARRAY(arena, ColumnMap, graph.relations.count);
    for (size_t at = 0; at < graph.relations.count; at++) {
        const JoinRelation *relation = &graph.relations.items[at];
        columns[at] = column_map_of(arena, relation->plan->output);
        if (relation->attachment) {
            column_map_add(&columns[at], relation->attachment->columns);
            finish_attached(&graph, columns, at);
        }
    }
    add_conditions(&graph, columns, conditions, some_may_fail);
    size_t class_count = 0;
    for (size_t at = 0; at < graph.classes.count; at++) {
        finish_class(&graph, graph.classes.items[at]);
        graph.classes.items[class_count] = graph.classes.items[at];
        class_count += graph.classes.items[at].count > 0;
    }
    graph.classes.count = class_count;
    if (graph.classes.count) {
        narrow_to_overlaps(&graph);
    }
    join_graph_add_lookups(&graph);
    return graph;
}
