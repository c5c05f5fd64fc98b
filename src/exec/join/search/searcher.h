/* searcher.h: one task's way into a search table: it gives the candidates of a batch of left rows, a round at a time.
 *
 *     searcher_load        a batch
 *       searcher_start     a search for some of its rows; may be repeated
 *         searcher_next    until a round is the last
 *
 * It chooses the index for each batch, pairs unsure rows with everything, and says which condition is left to test. An
 * index that rules out little and decides nothing steps aside for the rest of its batch. */
#pragma once

#include "exec/join/index.h"
#include "exec/join/probe/pairs.h"
#include "exec/join/search/search_table.h"
#include "rdd/task.h"

/* What a list of candidates stands for. Its rows rise, and all candidates of a left row are in one round. */
typedef struct CandidateRound {
    const uint32_t *order; /* the right row at each position; NULL if it is the position */
    const uint32_t *tags;  /* of a hash index, beside `order` */
    /* Unless 0, `order` has this many positions and lasts as long as the table. */
    uint32_t position_count;
    const PairEvaluator *condition; /* what a pair must still satisfy; its evaluator may be NULL */
    bool is_in_rank_order;          /* each left row has one stretch, with its best pairs first */
    bool is_last;
} CandidateRound;

typedef struct Searcher Searcher;

MUST_USE Searcher *searcher_new(Task *task, Arena *arena, const Plan *join, const SearchTable *table, Error *err);

/* Gives the rows with their operands, valid until the next load. */
MUST_USE const Batch *searcher_load(Searcher *searcher, const Batch *left, Error *err);

/* The evaluator of the join's ranked value that suits the loaded rows. */
const PairEvaluator *searcher_ranking(const Searcher *searcher);

/* `rows` rise, and are borrowed. A row may get only `limit` of its candidates. */
MUST_USE bool searcher_start(Searcher *searcher, Selection rows, uint32_t limit, Error *err);
/* After the last round: whether the row may have candidates that it did not get. */
bool searcher_cut_short(const Searcher *searcher, uint32_t row);

/* Searches one of the table's levels for all rows. Each has its bound in `bounds`, or a NULL there if it has none. */
MUST_USE bool searcher_start_level(Searcher *searcher, size_t level, const Vector *bounds, Error *err);

MUST_USE bool searcher_next(Searcher *searcher, Candidates *found, CandidateRound *round, Error *err);

/* From now on, each left row's candidates come whole and in the order of the right rows. Returns whether they did. */
bool searcher_keep_order(Searcher *searcher);
