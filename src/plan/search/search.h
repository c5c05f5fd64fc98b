/* search.h: what an index must find, so that a join need not test every pair.
 *
 * A search is a necessary condition on a pair of rows, derived from a join's condition. It reads only its operands,
 * which are expressions of one side each. An index over the right rows' operands gives the candidates for a left row
 * (exec/join/search/index.h), and the join's own condition then decides.
 *
 *     a.t BETWEEN b.first AND b.first + 7      range        left: a.t        right: b.first, b.first + 7
 *     a.text LIKE concat('%', b.word, '%')     pattern      left: a.text     right: concat('%', b.word, '%')
 *
 * Invariants:
 *   1. The conditions that a search is derived from cannot all be true where one of its operands is NULL,
 *      unless its index marks that row as unsure.
 *   2. An operand may fail. Its row is then paired with every row of the other side, and the condition raises the error
 *      or does not, as in a nested loop.
 *   3. Searches are a function of the plan alone, so each process that needs them derives them again. */
#pragma once

#include "plan/column_map.h"
#include "plan/plan.h"

typedef enum SearchMethod {
#define METHOD(constant, name, label) constant,
#include "plan/search/methods.def"
#undef METHOD
    SEARCH_UNION, /* the candidates of any of its branches */
} SearchMethod;

typedef struct Search Search;
typedef LIST_OF(const Search *) SearchList;

struct Search {
    SearchMethod method;
    ExprList operands[2]; /* of the left side and the right. A constant may be an operand of either */
    const void *details;  /* the method's own; of a union, a SearchList, whose operands follow one another */
    ExprList decided;     /* conditions, as they were given, that hold for every candidate and raise nothing */
    double share;         /* a guess at the share of all pairs that are candidates */
};

/* A search that is guessed to pass more pairs than this looks nothing up, and is a last resort. */
#define SEARCH_WEAK_SHARE 0.1

/* How a join finds its pairs. */
typedef struct JoinSearches {
    ExprList conditions; /* what must hold, the join's keys included */
    /* Either may be NULL. A range index can count its candidates beforehand, so where both are set, each batch of left
     * rows takes the cheaper. */
    const Search *range, *other;
    /* In a join with a ranking: a search for the pairs that rank as well as `bound` or better, or NULL. `bound` is a
     * DOUBLE column among the search's left operands, which the join supplies itself. */
    const Search *ranking;
    const Expr *bound;
} JoinSearches;

/* Whether its children's estimates give so few pairs that no plan could save much on testing them all. */
static inline bool join_is_small(const Plan *join) {
    enum { FEW_PAIRS = 10000 };
    return plan_child(join, 0)->estimated_rows * plan_child(join, 1)->estimated_rows < FEW_PAIRS;
}

/* `join` has its keys. A join whose index_use is INDEX_NEVER, or that is not deterministic, has no search. */
JoinSearches join_searches(Arena *arena, const Plan *join);

/* The least of their shares; 1 if there is none. */
double join_searches_share(const JoinSearches *searches);

/* Appends their names, as in `range, edit distance`. */
void join_searches_print(const JoinSearches *searches, Buffer *out);
