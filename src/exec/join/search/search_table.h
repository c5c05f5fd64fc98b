/* search_table.h: what a join builds over its right rows so as not to test every pair: their operands, and an index for
 * each of its searches (plan/search/search.h). Read-only once built; searcher.h is a task's way into it. */
#pragma once

#include "exec/join/search/extended_rows.h"
#include "exec/join/search/index.h"
#include "rdd/rdd.h"

/* In a ranking's search, the position of the operand that the join supplies. */
#define BOUND_OPERAND UINT32_MAX

typedef struct BuiltSearch {
    const Search *search;
    const uint32_t *operands[2]; /* their positions among each side's columns */
    const Expr *residual;        /* what is left to test of its candidates; may be NULL */
    const IndexKind *kind;       /* NULL in a ranking's first level, all of whose rows are candidates */
    const void *index;
    Selection rows;           /* the right rows that it covers, rising. The index numbers them from 0 */
    const uint8_t *is_unsure; /* for each of them */
    Selection unsure;         /* those that are, by the index's numbers */
} BuiltSearch;

/* A join's whole condition, keys included, and the value that it ranks by. Either may be NULL. */
typedef struct PairExpressions {
    const Expr *condition, *ranking;
} PairExpressions;

typedef struct SearchTable {
    Operands operands;
    const Plan *sides; /* a join of leaves that have the operands too */
    ExtendedRows right;
    PairExpressions written, hoisted;
    const BuiltSearch *range, *other; /* either may be NULL */
    /* A ranking's search is built in levels: random subsets of the rows, each a few times the size of all before it.
     * The best pairs so far set the bound for the next level, so each is expected to give only a few times rank_limit.
     */
    LIST_OF(BuiltSearch) levels;
    bool null_ranks_first; /* so a row with a NULL operand is unsure in every level */
} SearchTable;

/* Sets `*table` to NULL where the join does as well with none. `group_size` is how many of the right rows share an
 * average row's keys. The table borrows `join` and `right`, and lives in the request's arena. */
MUST_USE bool search_table_build(const Plan *join, const Batch *right, double group_size, const ShareRequest *request,
                                 const SearchTable **table, Error *err);

/* Marks the rows in which some column is NULL. */
void search_mark_null_rows(const Batch *operands, uint8_t *flags);
