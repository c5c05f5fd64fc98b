/* external_sort.h: a stable sort of one partition, of any size.
 *
 * Rows that fit a task's share of the budget are sorted where they lie. More are sorted in runs, which are kept in
 * small blocks that can go to disk, and merged. */
#pragma once

#include "plan/expr.h"
#include "rdd/task.h"

typedef struct Runs Runs;

typedef struct SortedRows {
    uint64_t count;
    Runs *runs; /* NULL where the rows are `whole`, and `order` lists them */
    Batch whole;
    const uint32_t *order;
} SortedRows;

/* Sorts what `partition` reads through dependency 0, a wide one or a one-to-one one, whose columns are `columns`.
 * `keys` are as for order_keys. The result is valid as long as `arena`. */
MUST_USE bool external_sort(Operator *self, uint32_t partition, ExprList keys, ExprList columns, Arena *arena,
                            SortedRows *sorted, Error *err);
/* The same for rows that the caller hands over. */
Runs *runs_new(Task *task, ExprList keys, ExprList columns, Arena *arena);
MUST_USE bool runs_add(Runs *runs, const Batch *batch, Error *err);
MUST_USE bool runs_finish(Runs *runs, SortedRows *sorted, Error *err);

/* How many of the sorted rows fill a block of a chain. */
uint32_t runs_step(const Runs *runs);

/* Pushes the first `column_count` columns in order. Runs can be pushed only once. */
MUST_USE bool sorted_rows_push(Task *task, const SortedRows *sorted, size_t column_count, Consumer *out, Error *err);

/* A consumer that keeps its rows in blocks small enough for many to be in memory at once. They go with `arena`. */
typedef struct BlockChain {
    Consumer consumer;
    Arena *arena;
    const Type *schema;
    BlockList blocks; /* an entry may be freed early and set to NULL */
    uint32_t step;    /* the rows that are expected to fill a block; a longer batch is cut */
    bool is_open;     /* the last block is */
} BlockChain;

/* The size that such a block should have. */
size_t chain_block_size(const Arena *arena);
BlockChain *block_chain_new(Arena *arena, const Type *schema);
MUST_USE bool block_chain_seal(BlockChain *chain, Error *err);
