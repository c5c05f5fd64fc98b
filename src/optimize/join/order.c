/* order.c: chooses the order of joins by cost, and estimates every node on the way up.
 *
 * Up to MAX_EXHAUSTIVE relations, every order with no cartesian product is tried. Beyond that, or where a product is
 * unavoidable, the cheapest next join is taken again and again. */
#include "optimize/join/graph.h"
#include "optimize/join/ranked.h"

#include <math.h>

enum { MAX_EXHAUSTIVE = 11 };

/* Of a row that is put in a table and of one that probes it, against 1 for a row that a join gives. */
#define BUILD_COST 2.0
#define PROBE_COST 0.3

typedef struct JoinCandidate {
    RelationSet set;
    RelationSet left; /* the first of its two parts; 0 for one relation */
    RelationSet neighbours;
    double rows;
    double cost;
    const Plan *plan;
} JoinCandidate;

static JoinCandidate of_relation(const JoinGraph *graph, size_t index) {
    const JoinRelation *relation = &graph->relations.items[index];
    return (JoinCandidate){.set = relation_bit(index),
                           .left = 0,
                           .neighbours = relation->neighbours,
                           .rows = relation->plan->estimated_rows,
                           .cost = 0,
                           .plan = relation->plan};
}

static bool may_join(const JoinGraph *graph, const JoinCandidate *left, const JoinCandidate *right,
                     bool allows_product) {
    const JoinRelation *attached = relation_attached(graph, right->set);
    return !relation_attached(graph, left->set) &&
           (attached ? !(attached->required & ~left->set) : allows_product || (left->neighbours & right->set)) &&
           join_graph_keeps_groups(graph, left->set, right->set);
}

static double join_cost(const JoinCandidate *left, const JoinCandidate *right, double rows) {
    return rows + BUILD_COST * fmin(left->rows, right->rows) + PROBE_COST * fmax(left->rows, right->rows);
}

static const Plan *build_best(const JoinGraph *graph, const JoinCandidate *best, RelationSet set) {
    RelationSet left = best[set].left, right = set & ~left;
    return left ? join_graph_join(graph, left, build_best(graph, best, left), right, build_best(graph, best, right))
                : best[set].plan;
}

/* A candidate with no set stands for relations that cannot be joined among themselves. */
static JoinCandidate best_split(const JoinGraph *graph, const JoinCandidate *best, RelationSet set) {
    JoinCandidate found = {.cost = INFINITY};
    for (RelationSet part = (0 - set) & set; part != set; part = (part - set) & set) {
        const JoinCandidate *left = &best[part], *right = &best[set & ~part];
        if (!left->set || !right->set || !may_join(graph, left, right, false)) {
            continue;
        }
        double rows = found.set ? found.rows : join_graph_rows(graph, set);
        double cost = left->cost + right->cost + join_cost(left, right, rows);
        if (cost < found.cost) {
            found = (JoinCandidate){.set = set,
                                    .left = part,
                                    .neighbours = left->neighbours | right->neighbours,
                                    .rows = rows,
                                    .cost = cost};
        }
    }
    return found;
}

static const Plan *order_exhaustively(const JoinGraph *graph) {
    RelationSet all = relation_bit(graph->relations.count) - 1;
    JoinCandidate *best = ARENA_ARRAY(graph->optimizer->arena, JoinCandidate, all + 1);
    for (RelationSet set = 1; set <= all; set++) {
        best[set] = set & (set - 1) ? best_split(graph, best, set) : of_relation(graph, (size_t)__builtin_ctzll(set));
    }
    return best[all].set ? build_best(graph, best, all) : NULL;
}

/* Joins the two parts whose join adds the fewest rows. False if no two may be joined. */
static bool join_cheapest(const JoinGraph *graph, JoinCandidate *parts, size_t count, bool allows_product) {
    size_t first = 0, second = 0;
    double least = INFINITY;
    for (size_t left = 0; left < count; left++) {
        for (size_t right = 0; right < count; right++) {
            bool is_tried = left < right || (left > right && relation_attached(graph, parts[right].set));
            if (is_tried && may_join(graph, &parts[left], &parts[right], allows_product)) {
                double rows = join_graph_rows(graph, parts[left].set | parts[right].set);
                double growth = rows / fmax(parts[left].rows, parts[right].rows);
                if (growth < least) {
                    least = growth;
                    first = left;
                    second = right;
                }
            }
        }
    }
    if (first == second) {
        return false;
    }
    JoinCandidate *left = &parts[first], *right = &parts[second];
    left->plan = join_graph_join(graph, left->set, left->plan, right->set, right->plan);
    left->set |= right->set;
    left->neighbours |= right->neighbours;
    left->rows = left->plan->estimated_rows;
    memmove(right, right + 1, (count - second - 1) * sizeof(*right));
    return true;
}

static const Plan *order_greedily(const JoinGraph *graph) {
    JoinCandidate parts[MAX_RELATIONS] = {0};
    for (size_t at = 0; at < graph->relations.count; at++) {
        parts[at] = of_relation(graph, at);
    }
    for (size_t count = graph->relations.count; count > 1; count--) {
        if (!join_cheapest(graph, parts, count, false)) {
            join_cheapest(graph, parts, count, true);
        }
    }
    return parts[0].plan;
}

const Plan *rewrite_order_joins(Optimizer *optimizer, const Plan *plan) {
    if (!join_is_movable(plan) || optimizer->request->only_required) {
        plan = rewrite_children(optimizer, plan, rewrite_order_joins);
        if (plan->kind == PLAN_RANKED_JOIN) {
            return ranked_join_finish(optimizer, plan);
        }
        return plan->kind == PLAN_JOIN ? join_finish(optimizer, plan, 0) : estimate_node(optimizer, plan);
    }
    JoinGraph graph = join_graph_of(optimizer, plan);
    const Plan *ordered = graph.relations.count <= MAX_EXHAUSTIVE ? order_exhaustively(&graph) : NULL;
    return build_with_output(optimizer, ordered ? ordered : order_greedily(&graph), plan->output);
}
