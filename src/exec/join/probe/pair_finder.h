/* pair_finder.h: the pairs of a batch of left rows and a join's table that satisfy its keys and condition, whatever the
 * join's type.
 *
 * Candidates come in rounds, from the hash index or from a searcher. A round is expanded into at most BATCH_ROWS pairs
 * at a time, in the order of the left rows, and those whose keys differ or whose condition fails are dropped.
 *
 *     pair_finder_load            a batch
 *       pair_finder_start         may be repeated
 *         pair_finder_next_round  until `round.is_last`
 *           pair_finder_next      while pair_finder_has_more. In between, the caller may narrow `candidates` */
#pragma once

#include "exec/join/join.h"
#include "exec/join/search/row_lists.h"
#include "exec/join/search/searcher.h"

/* In a join that asks only which right rows have a pair, where a key has many: those that this task has paired. */
typedef struct PairedRows {
    uint64_t *bits; /* NULL in any other join */
    uint32_t count;
    UnseenPositions unpaired; /* in the index's order; a paired row leaves it when it is next met */
} PairedRows;

typedef struct PairFinder {
    Task *task;
    const JoinTable *table;
    Searcher *searcher; /* NULL if the table has no searches */
    Evaluator *key_evaluator;
    PairEvaluator condition;
    bool counts_pairs;
    PairedRows paired;
    Arena *batch_scratch;
    Arena *pair_scratch; /* reset by pair_finder_next */

    const Batch *left, *right; /* each side's columns, and after them any operands */
    JoinKeys keys;             /* of the left rows */

    Candidates candidates;
    CandidateRound round;
    uint32_t cursor; /* the first candidate that has not been expanded */

    uint32_t pair_count;
    uint32_t left_rows[BATCH_ROWS], right_rows[BATCH_ROWS];
} PairFinder;

MUST_USE bool pair_finder_open(PairFinder *finder, Task *task, Arena *arena, const Plan *join, const JoinTable *table,
                               Error *err);
void pair_finder_start_partition(PairFinder *finder, uint32_t partition);

/* After a failure, call evaluator_recover with `key_evaluator`. */
MUST_USE bool pair_finder_load(PairFinder *finder, const Batch *left, Error *err);

MUST_USE bool pair_finder_start(PairFinder *finder, Error *err);
MUST_USE bool pair_finder_next_round(PairFinder *finder, Error *err);

static inline bool pair_finder_has_more(const PairFinder *finder) { return finder->cursor < finder->candidates.count; }

/* Whether every candidate of the round is a pair. */
static inline bool pair_finder_is_exact(const PairFinder *finder) {
    return !finder->round.tags && !finder->round.condition->evaluator;
}

/* Finds the next pairs, possibly none, among up to `limit` of each stretch. On failure, those before the pair that
 * fails. */
MUST_USE bool pair_finder_next(PairFinder *finder, uint32_t limit, Error *err);

/* The pairs in hand. */
static inline PairList pair_finder_pairs(const PairFinder *finder) {
    return (PairList){.left_rows = finder->left_rows, .right_rows = finder->right_rows, .count = finder->pair_count};
}
static inline void pair_finder_sides(const PairFinder *finder, PairSide sides[2]) {
    sides[0] = (PairSide){.batch = finder->left, .rows = finder->left_rows};
    sides[1] = (PairSide){.batch = finder->right, .rows = finder->right_rows};
}

/* Drops the stretches that are used up, and those of the rows that are flagged, and goes back to the first. */
void pair_finder_drop_settled(PairFinder *finder, const uint8_t *settled);

/* Instead of the rounds: sets `matched` for each loaded row that has a pair, and skips those that have it set. Without
 * a searcher, `first_matches` then tells the rows' keys apart. */
MUST_USE bool pair_finder_match_rows(PairFinder *finder, uint8_t *matched, uint32_t *first_matches, Error *err);
