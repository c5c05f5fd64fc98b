/* lookups.c: the conditions other than equalities by which one relation looks up rows of another, such as BETWEEN.
 *
 * All that read the same two relations are estimated together. If they look rows up, they connect the two, unless
 * equalities do so already. In `a.k = b.k AND b.j = c.j AND a.t BETWEEN c.first AND c.last`, each j may well have
 * intervals of its own, and then `a` and `c` alone would match in most pairs. */
#include "optimize/join/graph.h"

#include <math.h>

/* The relations that equalities connect with this one, itself included. */
static RelationSet reached_from(const JoinGraph *graph, size_t index) {
    RelationSet reached = relation_bit(index), before = 0;
    while (reached != before) {
        before = reached;
        for (RelationSet rest = before; rest; rest &= rest - 1) {
            reached |= graph->relations.items[__builtin_ctzll(rest)].neighbours;
        }
    }
    return reached;
}

static bool may_look_up(const Predicate *predicate) {
    return __builtin_popcountll(predicate->reads) == 2 && !join_is_hashable_equality(predicate->condition);
}

/* Estimates the predicate together with the later ones on its two relations. Gives whether it should connect them. */
static bool estimate_together(JoinGraph *graph, Predicate *first) {
    Arena *arena = graph->optimizer->arena;
    size_t left_index = (size_t)__builtin_ctzll(first->reads);
    size_t right_index = (size_t)__builtin_ctzll(first->reads & (first->reads - 1));
    const JoinRelation *left = &graph->relations.items[left_index], *right = &graph->relations.items[right_index];
    if (left->attachment || right->attachment) {
        return false;
    }
    ExprList conditions = {0};
    double separately = 1;
    for (Predicate *other = first; other < graph->predicates.items + graph->predicates.count; other++) {
        if (other->reads == first->reads && may_look_up(other)) {
            list_push(arena, &conditions, other->condition);
            separately *= other->selectivity;
            other->selectivity = 1;
        }
    }
    bool is_connected = reached_from(graph, left_index) & relation_bit(right_index);
    double key_domain = is_connected ? INFINITY : 1;
    if (left->neighbours & relation_bit(right_index)) {
        key_domain = left->factor * right->factor / join_graph_rows(graph, first->reads);
    }
    const Plan *join = plan_join(arena, JOIN_INNER, left->plan, right->plan, expr_and(arena, conditions));
    double share = estimate_lookup_share(graph->optimizer, join, left->factor, key_domain);
    first->selectivity = fmin(separately, share);
    return !is_connected && share < 1;
}

void join_graph_add_lookups(JoinGraph *graph) {
    RelationSet estimated[MAX_RELATIONS] = {0}; /* for each relation, the later ones that it has been paired with */
    RelationSet connected[MAX_RELATIONS] = {0};
    for (size_t at = 0; at < graph->predicates.count; at++) {
        Predicate *predicate = &graph->predicates.items[at];
        size_t left = (size_t)__builtin_ctzll(predicate->reads);
        RelationSet right = predicate->reads & ~relation_bit(left);
        if (!may_look_up(predicate) || (estimated[left] & right)) {
            continue;
        }
        estimated[left] |= right;
        if (estimate_together(graph, predicate)) {
            connected[left] |= right;
            connected[__builtin_ctzll(right)] |= relation_bit(left);
        }
    }
    for (size_t at = 0; at < graph->relations.count; at++) {
        graph->relations.items[at].neighbours |= connected[at];
    }
}
