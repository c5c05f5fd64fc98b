/* graph_joins.c: estimating sets of a graph's relations, and joining them again. */
#include "optimize/join/graph.h"

#include <math.h>

/* The member before `member` in the set, by falling size of table, whose table is largest. */
static const Member *partner_of(EqualClass group, const Member *member, RelationSet set) {
    const Member *largest = member_in(group, set);
    for (const Member *other = group.items; other < group.items + group.count; other++) {
        if ((set & relation_bit(other->relation)) && other->estimate.table_rows > largest->estimate.table_rows) {
            largest = other;
        }
    }
    return largest->relation == member->relation ? NULL : largest;
}

/* By how much the equalities divide the rows when this relation is joined to the larger ones of the set. Several
 * equalities with one partner together pick at most one row of the relation. */
static double divisor_of(const JoinGraph *graph, size_t index, RelationSet set) {
    const JoinRelation *relations = graph->relations.items;
    double by_partner[MAX_RELATIONS], divisor = 1;
    RelationSet partners = 0;
    for (const EqualClass *group = graph->classes.items; group < graph->classes.items + graph->classes.count; group++) {
        const Member *own = member_in(*group, relation_bit(index));
        const Member *partner = own ? partner_of(*group, own, set) : NULL;
        if (!partner) {
            continue;
        }
        size_t other = partner->relation;
        double domain =
            estimate_join_domain(own->estimate, relations[index].factor, partner->estimate, relations[other].factor);
        double before = partners & relation_bit(other) ? by_partner[other] : 1;
        by_partner[other] = fmin(before * domain, fmax(fmax(before, domain), own->estimate.table_rows));
        divisor *= by_partner[other] / before;
        partners |= relation_bit(other);
    }
    return divisor;
}

double join_graph_rows(const JoinGraph *graph, RelationSet set) {
    double rows = 1;
    for (RelationSet rest = set; rest; rest &= rest - 1) {
        size_t index = (size_t)__builtin_ctzll(rest);
        rows *= graph->relations.items[index].factor / (graph->classes.count ? divisor_of(graph, index, set) : 1);
    }
    for (size_t at = 0; at < graph->predicates.count; at++) {
        rows *= graph->predicates.items[at].reads & ~set ? 1 : graph->predicates.items[at].selectivity;
    }
    return fmin(fmax(rows, 1), 1e30);
}

/* A predicate of one relation is tested at that relation's first join. */
static bool was_applied(RelationSet reads, RelationSet side) { return !(reads & ~side) && (side & (side - 1)); }

static bool is_first_join_of(RelationSet reads, RelationSet left, RelationSet right) {
    return !(reads & ~(left | right)) && !was_applied(reads, left) && !was_applied(reads, right);
}

/* Drops the rows that the condition is known to drop, and raises nothing. */
static const Expr *tried_early(Optimizer *optimizer, const Expr *condition) {
    Expr lambda = {.kind = EXPR_LAMBDA,
                   .type = condition->type,
                   .nullable = true,
                   .children = EXPR_LIST(optimizer->arena, condition)};
    return CALL(optimizer, "possibly", expr_make(optimizer->arena, lambda));
}

const Plan *join_graph_join(const JoinGraph *graph, RelationSet left, const Plan *left_plan, RelationSet right,
                            const Plan *right_plan) {
    Optimizer *optimizer = graph->optimizer;
    Arena *arena = optimizer->arena;
    ExprList conditions = {0};
    for (size_t at = 0; at < graph->classes.count; at++) {
        const Member *a = member_in(graph->classes.items[at], left), *b = member_in(graph->classes.items[at], right);
        if (a && b) {
            list_push(arena, &conditions, CALL(optimizer, "=", a->value, b->value));
        }
    }
    for (size_t at = 0; at < graph->predicates.count; at++) {
        const Predicate *predicate = &graph->predicates.items[at];
        if (is_first_join_of(predicate->reads | predicate->waits_for, left, right)) {
            list_push(arena, &conditions, predicate->condition);
        } else if (is_first_join_of(predicate->reads, left, right)) {
            list_push(arena, &conditions, tried_early(optimizer, predicate->condition));
        }
    }
    double rows = join_graph_rows(graph, left | right);
    const JoinRelation *attached = relation_attached(graph, right);
    if (!attached) {
        return join_finish(optimizer, plan_join(arena, JOIN_INNER, left_plan, right_plan, expr_and(arena, conditions)),
                           rows);
    }
    Plan node = *attached->attachment;
    node.children = PLAN_LIST(arena, left_plan, right_plan);
    node.output = plan_join_output(arena, &node);
    return build_with_conditions(optimizer, join_finish(optimizer, &node, rows), conditions);
}
