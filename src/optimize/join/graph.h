/* graph.h: a tree of joins as relations and conditions, which can be put together again in any order.
 *
 * The right side of a left outer, semi, anti or mark join is an attached relation: it can only be joined, alone and by
 * its own join, to a set that holds the relations which its condition reads. Values that inner joins equate form
 * classes, so any two members of a class can be joined.
 *
 * A condition that may fail must see only the rows that Spark's order of joins leaves it, so it raises nothing until
 * the relations that Spark joins before it are there. Where it is a key, which is computed before its join, those
 * relations are a group that is joined to nothing else until it is whole. */
#pragma once

#include "optimize/join/sides.h"
#include "plan/expr_index.h"

enum { MAX_RELATIONS = 64 };

/* A bit for each relation. */
typedef uint64_t RelationSet;
static inline RelationSet relation_bit(size_t index) { return (RelationSet)1 << index; }

typedef struct JoinRelation {
    const Plan *plan;
    const Plan *attachment; /* its own join, if it is attached */
    RelationSet required;
    double factor; /* by which it multiplies a set's rows, before any inner join's condition */
    RelationSet neighbours;
    bool may_fail; /* the condition of its own join */
} JoinRelation;

typedef struct Member {
    const Expr *value;
    size_t relation;
    ColumnEstimate estimate;
} Member;

typedef LIST_OF(Member) EqualClass;

typedef struct Predicate {
    const Expr *condition;
    RelationSet reads;
    double selectivity;
    RelationSet waits_for; /* if it may fail: until these are joined too, it is only tried */
} Predicate;

typedef struct JoinGraph {
    Optimizer *optimizer;
    LIST_OF(JoinRelation) relations;
    LIST_OF(EqualClass) classes;
    /* While the graph is made: the value of every member, with the position of its class. */
    ExprList values;
    ExprIndex value_index;
    PositionList value_classes;
    LIST_OF(Predicate) predicates;
    LIST_OF(RelationSet) groups; /* two that overlap are nested */
} JoinGraph;

/* The first one of a relation in the set, or NULL. */
static inline const Member *member_in(EqualClass group, RelationSet set) {
    const Member *found = NULL;
    for (const Member *member = group.items; member < group.items + group.count; member++) {
        found = !found && (set & relation_bit(member->relation)) ? member : found;
    }
    return found;
}

/* Whether a graph can start at this node. */
bool join_is_movable(const Plan *plan);
/* The relations' own joins are planned on the way. */
JoinGraph join_graph_of(Optimizer *optimizer, const Plan *join);

/* Whether joining the two sets would leave every group to be made whole first. */
bool join_graph_keeps_groups(const JoinGraph *graph, RelationSet left, RelationSet right);

double join_graph_rows(const JoinGraph *graph, RelationSet set);
/* The join of two sets, from their plans. If either is an attached relation, it is `right`. */
const Plan *join_graph_join(const JoinGraph *graph, RelationSet left, const Plan *left_plan, RelationSet right,
                            const Plan *right_plan);

/* ---- lookups.c ---- */

/* Once the graph has all of its conditions: estimates ranges and the like, and makes neighbours of their relations. */
void join_graph_add_lookups(JoinGraph *graph);

/* ---- written_order.c ---- */

/* Of a join or a filter: whether its place in the order decides the rows for which something may fail. */
bool plan_condition_may_fail(Arena *arena, const Plan *plan);
/* For each relation, those that Spark joins before it. `reads` are the relations of each of `count` conditions. */
const RelationSet *relations_joined_before(const JoinGraph *graph, const RelationSet *reads, size_t count);
/* The relation among `reads` that Spark joins last. */
size_t relation_joined_last(const RelationSet *before, RelationSet reads);
/* The relation, and the semi, anti and mark joins that Spark applies to it before it joins it. */
RelationSet relation_with_early_joins(const JoinGraph *graph, size_t index);

/* The relation, if the set is just one that is attached. */
static inline const JoinRelation *relation_attached(const JoinGraph *graph, RelationSet set) {
    const JoinRelation *first = &graph->relations.items[__builtin_ctzll(set)];
    return !(set & (set - 1)) && first->attachment ? first : NULL;
}
