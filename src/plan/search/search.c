/* search.c: asks each method for a search, splits disjunctions into branches, and keeps the most selective. */
#include "plan/search/bounds.h"
#include "plan/search/conditions.h"

#include <math.h>

/* Planning takes time in proportion to the branches of a union, and to the size of the condition. */
enum { MAX_BRANCHES = 16, MAX_DISJUNCTIONS = 4, MAX_CONDITION_SIZE = 1000 };

/* The share of rows that a condition on one side is guessed to keep. */
#define FILTER_SHARE 0.3
/* A union asks several indexes and drops repeats, so it must promise this much less than a single search. */
#define UNION_GAIN 0.7

typedef struct Method {
    SearchMatcher *match;
    const char *label;
} Method;

static const Method methods[] = {
#define METHOD(constant, name, text) [constant] = {.match = name##_search_match, .label = text},
#include "plan/search/methods.def"
#undef METHOD
};

typedef struct Planner {
    Arena *arena;
    ColumnMap sides[2];
} Planner;

/* Conditions that must all be true. */
typedef struct Conjunction {
    ExprList filters[2]; /* those that read only that side */
    ExprList joint;
} Conjunction;

static Conjunction with_conditions(const Planner *planner, Conjunction all, ExprList conditions) {
    for (size_t at = 0; at < conditions.count; at++) {
        if (expr_calls(conditions.items[at], "possibly")) {
            /* It is false wherever its lambda's body is, so an index may leave out the same pairs. */
            const Expr *body = expr_child(expr_child(conditions.items[at], 0), 0);
            all = with_conditions(
                planner, all,
                expr_conjuncts(planner->arena, condition_normalize(planner->arena, planner->sides, body)));
            continue;
        }
        SidesRead read = search_sides_read(planner->sides, conditions.items[at]);
        ExprList *list = read == READS_BOTH ? &all.joint : &all.filters[read == READS_RIGHT];
        list_push(planner->arena, list, conditions.items[at]);
    }
    return all;
}

static SearchRequest request_for(const Planner *planner, ExprList conditions) {
    return (SearchRequest){.arena = planner->arena, .sides = planner->sides, .conditions = conditions};
}

/* The best of the methods from `first` to `last`, or NULL. */
static Search *match(const SearchRequest *request, SearchMethod first, SearchMethod last) {
    Search *best = NULL;
    for (SearchMethod method = first; method <= last && request->conditions.count; method++) {
        Search search = {0};
        if (methods[method].match(request, &search) && (!best || search.share < best->share)) {
            search.method = method;
            best = arena_copy(request->arena, &search, sizeof(search));
        }
    }
    return best;
}

/* A row that fails its side's filters gets NULL operands, which match nothing, and no operand can fail for it. */
static const Search *with_filters(const Planner *planner, Search *search, const Conjunction *all) {
    Arena *arena = planner->arena;
    for (size_t side = 0; search && side < 2; side++) {
        if (!all->filters[side].count) {
            continue;
        }
        ExprList operands = expr_list(arena, search->operands[side].items, search->operands[side].count);
        for (size_t at = 0; at < operands.count; at++) {
            const Expr *operand = operands.items[at];
            if (at == 0 || expr_may_fail(operand)) {
                ExprList branches =
                    EXPR_LIST(arena, expr_and(arena, all->filters[side]), operand, expr_null(arena, operand->type));
                operands.items[at] = expr_make(
                    arena, (Expr){.kind = EXPR_CASE, .type = operand->type, .nullable = true, .children = branches});
            }
        }
        search->operands[side] = operands;
        search->share *= pow(FILTER_SHARE, (double)all->filters[side].count);
        list_append(arena, &search->decided, all->filters[side]);
    }
    return search;
}

/* ---- Disjunctions ---- */

static const Search *plan_branch(const Planner *planner, const Conjunction *all, size_t first, size_t room);

/* Inside an OR, conditions are tested from left to right. So none may rule out a pair for which an earlier one fails.
 */
static ExprList usable_conjuncts(const Planner *planner, ExprList conjuncts) {
    for (size_t at = 0; at < conjuncts.count; at++) {
        if (condition_may_fail_for_a_pair(planner->sides, conjuncts.items[at])) {
            return (ExprList){.items = conjuncts.items, .count = at + 1};
        }
    }
    return conjuncts;
}

static ExprList those_among(Arena *arena, ExprList conditions, ExprList others, bool is_among) {
    ExprList kept = {0};
    for (size_t at = 0; at < conditions.count; at++) {
        if (expr_list_contains(others, conditions.items[at]) == is_among) {
            list_push(arena, &kept, conditions.items[at]);
        }
    }
    return kept;
}

/* A branch for each operand of the OR that is joint condition `position`, with all the other conditions. */
static const Search *plan_disjunction(const Planner *planner, const Conjunction *all, size_t position, size_t room) {
    Arena *arena = planner->arena;
    const Expr *disjunction = all->joint.items[position];
    Conjunction others = *all;
    others.joint = those_among(arena, all->joint, EXPR_LIST(arena, disjunction), false);
    Search search = {.method = SEARCH_UNION};
    SearchList branches = {0};
    bool decides_disjunction = true;
    for (size_t at = 0; at < disjunction->children.count; at++) {
        ExprList own = expr_conjuncts(arena, expr_child(disjunction, at));
        Conjunction conditions = with_conditions(planner, others, usable_conjuncts(planner, own));
        const Search *branch = plan_branch(planner, &conditions, position, room / disjunction->children.count);
        list_push(arena, &branches, branch);
        list_append(arena, &search.operands[0], branch->operands[0]);
        list_append(arena, &search.operands[1], branch->operands[1]);
        search.share += branch->share;
        search.decided = at == 0 ? branch->decided : those_among(arena, search.decided, branch->decided, true);
        decides_disjunction &= those_among(arena, own, branch->decided, false).count == 0;
    }
    if (decides_disjunction) {
        list_push(arena, &search.decided, disjunction);
    }
    search.details = arena_copy(arena, &branches, sizeof(branches));
    return arena_copy(arena, &search, sizeof(search));
}

/* The best union over an OR from joint condition `first` on, if it beats a search that passes `share`; else NULL. */
static const Search *best_union(const Planner *planner, const Conjunction *all, size_t first, size_t room,
                                double share) {
    const Search *best = NULL;
    for (size_t at = first, tried = 0; at < all->joint.count && tried < MAX_DISJUNCTIONS; at++) {
        const Expr *condition = all->joint.items[at];
        if (condition->kind != EXPR_OR || condition->children.count > room) {
            continue;
        }
        const Search *search = plan_disjunction(planner, all, at, room);
        double to_beat = best ? best->share : share * UNION_GAIN;
        best = search->share < to_beat ? search : best;
        tried++;
    }
    return best;
}

static const Search *plan_branch(const Planner *planner, const Conjunction *all, size_t first, size_t room) {
    SearchRequest request = request_for(planner, all->joint);
    Search *found = match(&request, 0, SEARCH_UNION - 1);
    if (!found) {
        Search everything = range_search_of_all_pairs(planner->arena);
        found = arena_copy(planner->arena, &everything, sizeof(everything));
    }
    const Search *single = with_filters(planner, found, all);
    const Search *several = best_union(planner, all, first, room, single->share);
    return several ? several : single;
}

/* ---- The join's searches ---- */

/* Whether they bound the right row from both sides. Each is weak alone, but a k-d tree can use them with a range's. */
static bool has_box(const SearchRequest *open) {
    const Search *range = match(open, SEARCH_RANGE, SEARCH_RANGE);
    return range && range->share <= SEARCH_WEAK_SHARE;
}

/* Another method is worth building only for conditions that the range leaves open, and that rule out much. */
static void plan_condition_searches(const Planner *planner, const Plan *join, JoinSearches *searches) {
    Conjunction all = with_conditions(planner, (Conjunction){0}, searches->conditions);
    SearchRequest request = request_for(planner, all.joint);
    Search *range = match(&request, SEARCH_RANGE, SEARCH_RANGE);
    if (range && join->join.ranking) {
        range_search_follow_ranking(planner->arena, range, join->join.ranking);
    }
    const RangeSearch *details = range ? range->details : &(RangeSearch){0};
    SearchRequest open = request_for(planner, those_among(planner->arena, all.joint, details->used, false));
    const Search *for_the_rest = match(&open, SEARCH_RANGE + 1, SEARCH_UNION - 1);
    if (for_the_rest &&
        (for_the_rest->share <= SEARCH_WEAK_SHARE || !range || range->share > SEARCH_WEAK_SHARE || has_box(&open))) {
        searches->other = with_filters(planner, match(&request, SEARCH_RANGE + 1, SEARCH_UNION - 1), &all);
    }
    searches->range = with_filters(planner, range, &all);
    const Search *several = best_union(planner, &all, 0, MAX_BRANCHES, join_searches_share(searches));
    searches->other = several ? several : searches->other;
}

static void plan_ranking_search(const Planner *planner, const Plan *join, JoinSearches *searches) {
    Arena *arena = planner->arena;
    const Expr *ranking = join->join.ranking;
    const Expr *value = expr_child(ranking, 0);
    value = type_is_numeric(value->type) ? value : bounds_interval_as_number(arena, value);
    if (!value || search_sides_read(planner->sides, value) != READS_BOTH) {
        return;
    }
    const Expr *bound = expr_new_column(arena, STR("bound"), type_of(TYPE_DOUBLE), true);
    ColumnMap sides[] = {column_map_of(arena, plan_child(join, 0)->output), planner->sides[1]};
    column_map_put(&sides[0], bound->id, bound);
    const Expr *condition =
        SEARCH_CALL(arena, ranking->sort_key.descending ? ">=" : "<=", search_as_double(arena, value), bound);
    SearchRequest request = {
        .arena = arena, .sides = sides, .conditions = EXPR_LIST(arena, condition), .is_ranking = true};
    searches->ranking = match(&request, SEARCH_RANGE + 1, SEARCH_UNION - 1);
    searches->bound = bound;
}

/* With keys alone, the join's hash table does all that a range index would. */
static bool only_repeats_the_keys(const JoinSearches *searches, const Plan *join) {
    const RangeSearch *range = searches->range ? searches->range->details : NULL;
    return range && join->join.keys.count && !range->value_count && !searches->other;
}

JoinSearches join_searches(Arena *arena, const Plan *join) {
    JoinSearches searches = {.conditions = join->join.keys};
    const Expr *condition = join->join.condition;
    if (join->join.index_use == INDEX_NEVER || !plan_node_is_deterministic(join) ||
        (condition && condition->tree_size > MAX_CONDITION_SIZE)) {
        list_append(arena, &searches.conditions, expr_conjuncts(arena, condition));
        return searches;
    }
    Planner planner = {.arena = arena,
                       .sides = {column_map_of(arena, plan_child(join, 0)->output),
                                 column_map_of(arena, plan_child(join, 1)->output)}};
    if (condition) {
        list_append(arena, &searches.conditions,
                    expr_conjuncts(arena, condition_normalize(arena, planner.sides, condition)));
        plan_condition_searches(&planner, join, &searches);
    }
    bool range_is_weak = searches.range && searches.range->share > SEARCH_WEAK_SHARE;
    if (only_repeats_the_keys(&searches, join) ||
        (range_is_weak && searches.other && searches.other->share < searches.range->share)) {
        searches.range = NULL;
    }
    if (join->join.ranking && join_searches_share(&searches) > SEARCH_WEAK_SHARE) {
        plan_ranking_search(&planner, join, &searches);
    }
    if (searches.ranking) {
        searches.range = searches.other = NULL;
    }
    return searches;
}

double join_searches_share(const JoinSearches *searches) {
    const Search *all[] = {searches->range, searches->other, searches->ranking};
    double share = 1;
    for (size_t at = 0; at < COUNT_OF(all); at++) {
        share = all[at] ? MIN(share, all[at]->share) : share;
    }
    return share;
}

static void print_search(const Search *search, Buffer *out) {
    if (search->method != SEARCH_UNION) {
        const RangeSearch *range = search->method == SEARCH_RANGE ? search->details : NULL;
        buffer_append_text(out, range && !range->value_count ? "hash" : methods[search->method].label);
        return;
    }
    const SearchList *branches = search->details;
    for (size_t at = 0; at < branches->count; at++) {
        buffer_append_text(out, at ? " or " : "");
        print_search(branches->items[at], out);
    }
}

void join_searches_print(const JoinSearches *searches, Buffer *out) {
    const Search *all[] = {searches->range, searches->other, searches->ranking};
    const char *separator = "";
    for (size_t at = 0; at < COUNT_OF(all); at++) {
        if (all[at]) {
            buffer_append_text(out, separator);
            print_search(all[at], out);
            separator = ", ";
        }
    }
}
