/* best_pairs.c: the bars, and the pairs that have passed them. */
#include "exec/join/probe/best_pairs.h"

#include "exec/sort/leaders.h"
#include "exec/sort/row_order.h"
#include "vector/builder.h"
#include "vector/compare.h"

#include <float.h>
#include <math.h>

/* A batch's best pairs are about this many at most. Its survivors are sorted and cut when they reach a few times that.
 */
enum { MOST_BEST_PAIRS = 1 << 16, SURVIVORS_PER_BEST_PAIR = 8 };
/* With fewer candidates than this for each pair that is wanted, the operator above may as well rank them. */
enum { LEAST_CANDIDATES_PER_RANK = 3 };

/* The columns of the survivors, in the order by which they are sorted. */
enum { LEFT_ROW, VALUE, RIGHT_ROW, SURVIVOR_COLUMNS };

struct BestPairs {
    PairFinder *finder;
    RankRule rule;
    uint32_t wanted;
    OrderKey key;          /* without its values */
    PairEvaluator ranking; /* where the finder has no searcher */
    Arena *scratch;        /* for one batch */
    uint64_t *leaders;     /* `wanted` for each left row; NULL if that is too many to keep in order */
    VectorBuilder *survivors[SURVIVOR_COLUMNS];
    bool has_too_many_ties;
};

bool best_pairs_are_worth_finding(const Plan *join, const JoinTable *table) {
    return join->join.ranking && (join->join.rank_rule == RANK_EXACTLY_FIRST || join->join.index_use == INDEX_ALWAYS ||
                                  table->group_size >= (double)join->join.rank_limit * LEAST_CANDIDATES_PER_RANK);
}

BestPairs *best_pairs_new(Arena *arena, const Plan *join, PairFinder *finder, Error *err) {
    const Expr *ranking = join->join.ranking;
    BestPairs *best = ARENA_NEW(arena, BestPairs);
    *best =
        (BestPairs){.finder = finder,
                    .rule = join->join.rank_rule,
                    .wanted = MIN(join->join.rank_limit, MAX(finder->right->rows, 1)),
                    .key = {.descending = ranking->sort_key.descending, .nulls_first = ranking->sort_key.nulls_first},
                    .scratch = arena_child(arena),
                    .survivors = {[LEFT_ROW] = builder_new(arena, type_of(TYPE_INT)),
                                  [VALUE] = builder_new(arena, ranking->type),
                                  [RIGHT_ROW] = builder_new(arena, type_of(TYPE_INT))}};
    if (best->wanted <= MOST_LEADERS) {
        best->leaders = ARENA_ARRAY(arena, uint64_t, (size_t)best->wanted * best_pairs_most_rows(best));
    }
    return finder->searcher || pair_evaluator_open_one(arena, join, expr_child(ranking, 0), &best->ranking, err) ? best
                                                                                                                 : NULL;
}

uint32_t best_pairs_most_rows(const BestPairs *best) { return MIN(MAX(MOST_BEST_PAIRS / best->wanted, 1), BATCH_ROWS); }

static bool keeps_ties(const BestPairs *best) { return best->rule == RANK_WITH_TIES || best->rule == RANK_DENSE; }

static uint64_t bar_of(const BestPairs *best, uint32_t row) {
    return best->leaders ? leaders_bar(best->leaders + (size_t)row * best->wanted) : UINT64_MAX;
}

/* ---- Survivors ---- */

static Batch survivors_of(const BestPairs *best, Arena *arena) {
    Batch survivors = batch_new(arena, SURVIVOR_COLUMNS, builder_count(best->survivors[LEFT_ROW]));
    for (size_t at = 0; at < SURVIVOR_COLUMNS; at++) {
        survivors.columns[at] = builder_vector(best->survivors[at]);
    }
    return survivors;
}

static bool add_survivors(BestPairs *best, const Vector *const *columns, Selection chosen, Error *err) {
    for (size_t at = 0; at < SURVIVOR_COLUMNS; at++) {
        if (!builder_append(best->survivors[at], columns[at], chosen, err)) {
            return false;
        }
    }
    return true;
}

static void clear_survivors(BestPairs *best) {
    for (size_t at = 0; at < SURVIVOR_COLUMNS; at++) {
        builder_clear(best->survivors[at]);
    }
}

/* A copy of those that their bars have not passed since. */
static Batch survivors_within_bars(const BestPairs *best, Arena *arena) {
    Batch survivors = survivors_of(best, arena);
    const uint32_t *left_rows = survivors.columns[LEFT_ROW]->values;
    uint64_t *ranks = arena_allocate(arena, survivors.rows * sizeof(uint64_t));
    uint32_t *kept = arena_allocate(arena, survivors.rows * sizeof(uint32_t)), count = 0;
    OrderKey key = best->key;
    key.values = survivors.columns[VALUE];
    row_order_ranks(&key, (Selection){.count = survivors.rows}, ranks);
    for (uint32_t at = 0; at < survivors.rows; at++) {
        kept[count] = at;
        count += ranks[at] <= bar_of(best, left_rows[at]);
    }
    survivors = batch_select(arena, &survivors, (Selection){.rows = kept, .count = count});
    for (size_t at = 0; at < SURVIVOR_COLUMNS; at++) {
        survivors.columns[at] = vector_copy(arena, survivors.columns[at]);
    }
    return survivors;
}

/* Leaves just the pairs that the rule wants, in order. */
static bool cut_survivors(BestPairs *best, Error *err) {
    Arena *arena = arena_child(best->scratch);
    Batch survivors = survivors_within_bars(best, arena);
    OrderKey keys[SURVIVOR_COLUMNS] = {[VALUE] = best->key};
    for (size_t at = 0; at < SURVIVOR_COLUMNS; at++) {
        keys[at].values = survivors.columns[at];
    }
    uint32_t *order =
        (uint32_t *)row_order_sort(arena, keys, SURVIVOR_COLUMNS, survivors.rows, best->finder->task->cancel, err);
    const uint32_t *left_rows = survivors.columns[LEFT_ROW]->values;
    uint32_t count = 0, place = 0, rank = 0, previous = 0;
    for (uint32_t at = 0; order && at < survivors.rows; at++) {
        uint32_t own = order[at];
        if (at == 0 || left_rows[own] != left_rows[previous]) {
            place = rank = 1;
        } else {
            place++;
            if (!keeps_ties(best) || !vector_rows_equal(keys[VALUE].values, own, keys[VALUE].values, previous)) {
                rank = best->rule == RANK_DENSE ? rank + 1 : place;
            }
        }
        order[count] = previous = own;
        count += rank <= best->wanted;
    }
    clear_survivors(best);
    bool ok = order && add_survivors(best, survivors.columns, (Selection){.rows = order, .count = count}, err);
    arena_free(arena);
    return ok;
}

static bool keep_survivors_few(BestPairs *best, Error *err) {
    size_t most = (size_t)MAX(best->wanted, MOST_BEST_PAIRS) * SURVIVORS_PER_BEST_PAIR;
    if (builder_count(best->survivors[LEFT_ROW]) < most) {
        return true;
    }
    bool ok = cut_survivors(best, err);
    best->has_too_many_ties = builder_count(best->survivors[LEFT_ROW]) > most / 2;
    return ok;
}

/* Ranks the finder's pairs, and keeps those that are within their bars. */
static bool offer_pairs(BestPairs *best, Error *err) {
    PairFinder *finder = best->finder;
    uint32_t count = finder->pair_count;
    PairSide sides[2];
    Batch values;
    pair_finder_sides(finder, sides);
    const PairEvaluator *ranking = finder->searcher ? searcher_ranking(finder->searcher) : &best->ranking;
    if (!pair_evaluator_run(ranking, finder->pair_scratch, sides, count, &values, err)) {
        return false;
    }
    OrderKey key = best->key;
    key.values = values.columns[0];
    uint64_t ranks[BATCH_ROWS];
    uint32_t kept[BATCH_ROWS], kept_count = 0;
    row_order_ranks(&key, (Selection){.count = count}, ranks);
    bool drops_nulls = best->rule == RANK_EXACTLY_FIRST && key.values->validity;
    for (uint32_t at = 0; at < count; at++) {
        if (drops_nulls && !vector_is_valid(key.values, at)) {
            continue;
        }
        uint64_t *leaders = best->leaders ? best->leaders + (size_t)finder->left_rows[at] * best->wanted : NULL;
        kept[kept_count] = at;
        kept_count += !leaders || leaders_offer(leaders, best->wanted, ranks[at], best->rule == RANK_DENSE);
    }
    Vector left_rows = {.type = type_of(TYPE_INT), .count = count, .values = finder->left_rows};
    Vector right_rows = {.type = type_of(TYPE_INT), .count = count, .values = finder->right_rows};
    const Vector *columns[] = {[LEFT_ROW] = &left_rows, [VALUE] = key.values, [RIGHT_ROW] = &right_rows};
    return add_survivors(best, columns, (Selection){.rows = kept, .count = kept_count}, err) &&
           keep_survivors_few(best, err);
}

/* ---- Searching ---- */

static bool offer_candidates(BestPairs *best, uint32_t limit, Error *err) {
    PairFinder *finder = best->finder;
    while (pair_finder_has_more(finder) && !best->has_too_many_ties) {
        if (!pair_finder_next(finder, limit, err) || (finder->pair_count && !offer_pairs(best, err))) {
            return false;
        }
    }
    return true;
}

/* In a round that is in rank order, the ranked value is a column of the right side. */
static void drop_stretches_past_bars(BestPairs *best) {
    PairFinder *finder = best->finder;
    const Candidates *found = &finder->candidates;
    uint8_t settled[BATCH_ROWS] = {0};
    pair_finder_drop_settled(finder, settled);
    uint32_t next_rows[BATCH_ROWS];
    uint64_t ranks[BATCH_ROWS];
    for (uint32_t at = 0; at < found->count; at++) {
        next_rows[at] = finder->round.order[found->next[at]];
    }
    OrderKey key = best->key;
    key.values = finder->right->columns[searcher_ranking(finder->searcher)->layout.positions[0]];
    row_order_ranks(&key, (Selection){.rows = next_rows, .count = found->count}, ranks);
    for (uint32_t at = 0; at < found->count; at++) {
        settled[found->rows[at]] = ranks[at] > bar_of(best, found->rows[at]);
    }
    pair_finder_drop_settled(finder, settled);
}

static bool offer_round(BestPairs *best, Error *err) {
    PairFinder *finder = best->finder;
    if (!finder->round.is_in_rank_order) {
        return offer_candidates(best, UINT32_MAX, err);
    }
    for (uint64_t limit = best->wanted; pair_finder_has_more(finder) && !best->has_too_many_ties; limit *= 2) {
        if (!offer_candidates(best, (uint32_t)MIN(limit, BATCH_ROWS), err)) {
            return false;
        }
        drop_stretches_past_bars(best);
    }
    return true;
}

/* Offers the round in hand, and those that follow it. */
static bool offer_rounds(BestPairs *best, Error *err) {
    PairFinder *finder = best->finder;
    bool ok = offer_round(best, err);
    while (ok && !finder->round.is_last && !best->has_too_many_ties) {
        ok = pair_finder_next_round(finder, err) && offer_round(best, err);
    }
    return ok;
}

/* A number that every value within the bar is within too, as a DOUBLE. It is not finite if every value is. */
static double bound_of_bar(const BestPairs *best, const Type *type, uint64_t bar) {
    double worse = best->key.descending ? -1 : 1;
    double value = bar == UINT64_MAX ? NAN : row_order_number_of_rank(type, best->key.descending, bar);
    if (type->id == TYPE_DECIMAL) {
        value /= pow(10, type->scale);
        return value + worse * fabs(value) * 4 * DBL_EPSILON;
    }
    bool is_before_all_finite = type_is_floating(type) && (bar == 0 || value == -worse * INFINITY);
    return is_before_all_finite ? -worse * DBL_MAX : value;
}

/* NULL where a row has none. */
static const Vector *bounds_of_bars(const BestPairs *best, const Type *type) {
    Vector *bounds = vector_new(best->scratch, type_of(TYPE_DOUBLE), best->finder->left->rows);
    double *values = bounds->values;
    for (uint32_t row = 0; row < bounds->count; row++) {
        values[row] = bound_of_bar(best, type, bar_of(best, row));
        if (!isfinite(values[row])) {
            values[row] = 0;
            vector_set_null(best->scratch, bounds, row);
        }
    }
    return bounds;
}

static bool offer_levels(BestPairs *best, const SearchTable *table, Error *err) {
    PairFinder *finder = best->finder;
    bool ok = true;
    for (size_t level = 0; ok && level < table->levels.count && !best->has_too_many_ties; level++) {
        ok = searcher_start_level(finder->searcher, level, bounds_of_bars(best, table->written.ranking->type), err) &&
             pair_finder_next_round(finder, err) && offer_rounds(best, err);
    }
    return ok;
}

/* Where every candidate is a pair and the best come first, nothing need be ranked. */
static PairList first_of_each_stretch(const BestPairs *best) {
    const Candidates *found = &best->finder->candidates;
    size_t room = (size_t)found->count * best->wanted * sizeof(uint32_t);
    uint32_t *left_rows = arena_allocate(best->scratch, room), *right_rows = arena_allocate(best->scratch, room);
    uint32_t count = 0;
    for (uint32_t at = 0; at < found->count; at++) {
        for (uint32_t step = 0; step < MIN(found->end[at] - found->next[at], best->wanted); step++) {
            left_rows[count] = found->rows[at];
            right_rows[count++] = best->finder->round.order[found->next[at] + step];
        }
    }
    best->finder->task->pairs_examined += count;
    return (PairList){.left_rows = left_rows, .right_rows = right_rows, .count = count};
}

bool best_pairs_find(BestPairs *best, PairList *pairs, bool *has_too_many_ties, Error *err) {
    PairFinder *finder = best->finder;
    const SearchTable *table = finder->table->search;
    bool has_levels = table && table->levels.count;
    arena_reset(best->scratch);
    best->has_too_many_ties = *has_too_many_ties = false;
    if (!has_levels && (!pair_finder_start(finder, err) || !pair_finder_next_round(finder, err))) {
        return false;
    }
    if (!has_levels && finder->round.is_in_rank_order && pair_finder_is_exact(finder) && !keeps_ties(best)) {
        *pairs = first_of_each_stretch(best);
        return true;
    }
    clear_survivors(best);
    if (best->leaders) {
        memset(best->leaders, 0, (size_t)finder->left->rows * best->wanted * sizeof(uint64_t));
    }
    if (!(has_levels ? offer_levels(best, table, err) : offer_rounds(best, err)) || !cut_survivors(best, err)) {
        return false;
    }
    Batch survivors = survivors_of(best, best->scratch);
    *pairs = (PairList){.left_rows = survivors.columns[LEFT_ROW]->values,
                        .right_rows = survivors.columns[RIGHT_ROW]->values,
                        .count = survivors.rows};
    *has_too_many_ties = best->has_too_many_ties;
    return true;
}
