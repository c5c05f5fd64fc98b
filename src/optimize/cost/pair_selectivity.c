/* pair_selectivity.c: the share of a join's pairs that pass a condition which holds the two rows close together.
 *
 * Taken one at a time, `a.t >= b.first` and `a.t <= b.last` each keep about half of the pairs, but together they look
 * a row up. Such conditions are those that an index can search by, so the join's searches say which they are. */
#include "optimize/cost/estimates.h"
#include "plan/search/ranges.h"

#include <math.h>

/* For each row of the larger side, where nothing is known. */
#define GUESSED_MATCHES 2

/* A bound's limit, from the left row, and the right row's value that it holds. */
typedef struct BoundEnds {
    ValueBounds limit;
    ValueBounds value;
    bool includes_limit; /* and its type is discrete, so that this adds a value */
} BoundEnds;

static BoundEnds ends_of(const Optimizer *optimizer, const Search *search, const RangeBound *bound) {
    const RangeSearch *range = search->details;
    const Expr *limit = search->operands[0].items[range->key_count + (size_t)(bound - range->bounds.items)];
    const Expr *value = search->operands[1].items[range->key_count + bound->value];
    return (BoundEnds){.limit = estimate_bounds(optimizer, limit),
                       .value = estimate_bounds(optimizer, value),
                       .includes_limit = !bound->is_strict && !type_is_floating(value->type)};
}

static double narrower_span(ValueBounds a, ValueBounds b) { return fmin(a.high - a.low, b.high - b.low); }

/* The lengths of both sides' intervals, over the stretch in which they lie; 0 if that is not known. A length is the
 * distance between the least start and the least end, or between the greatest ones. One that passes the whole stretch
 * is left out, since an interval with no end is often given a distant one. */
static double share_between(BoundEnds lower, BoundEnds upper) {
    if (!lower.limit.is_known || !lower.value.is_known || !upper.limit.is_known || !upper.value.is_known) {
        return 0;
    }
    double at_lows = (upper.limit.low - lower.limit.low) + (lower.value.low - upper.value.low);
    double at_highs = (upper.limit.high - lower.limit.high) + (lower.value.high - upper.value.high);
    double stretch = fmax(narrower_span(lower.limit, upper.limit), narrower_span(lower.value, upper.value));
    double shorter = fmin(at_lows, at_highs), longer = fmax(at_lows, at_highs);
    double length = longer < stretch ? (shorter + longer) / 2 : shorter;
    if (shorter < 0 || length == 0 || stretch == 0) {
        return 0;
    }
    return (length + (lower.includes_limit && upper.includes_limit)) / stretch;
}

static const RangeBound *find_bound(const Search *search, bool is_lower) {
    const RangeSearch *range = search ? search->details : NULL;
    for (size_t at = 0; range && at < range->bounds.count; at++) {
        if (range->bounds.items[at].is_lower == is_lower) {
            return &range->bounds.items[at];
        }
    }
    return NULL;
}

static JoinSearches searches_for(Arena *arena, const Plan *left, const Plan *right, const Expr *condition) {
    Plan join = {.kind = PLAN_JOIN,
                 .children = PLAN_LIST(arena, left, right),
                 .join.condition = condition,
                 .join.index_use = INDEX_ALWAYS};
    return join_searches(arena, &join);
}

static bool looks_up(const Search *search) { return search && search->share <= SEARCH_WEAK_SHARE; }

double estimate_lookup_share(Optimizer *optimizer, const Plan *join, double left_rows, double key_domain) {
    Arena *arena = optimizer->arena;
    const Plan *left = plan_child(join, 0), *right = plan_child(join, 1);
    if (!join->join.condition) {
        return 1;
    }
    JoinSearches searches = searches_for(arena, left, right, join->join.condition);
    const RangeBound *lower = find_bound(searches.range, true), *upper = find_bound(searches.range, false);
    double guess = GUESSED_MATCHES * key_domain / fmax(fmin(left_rows, right->estimated_rows), 1);
    double share = 1;
    if (lower && upper) {
        share = share_between(ends_of(optimizer, searches.range, lower), ends_of(optimizer, searches.range, upper));
        share = share > 0 ? share : guess;
    }
    if (looks_up(searches.other) || looks_up(searches_for(arena, right, left, join->join.condition).other)) {
        share = fmin(share, guess);
    }
    return fmin(share, 1);
}
