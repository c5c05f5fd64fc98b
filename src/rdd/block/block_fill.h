/* block_fill.h: making many blocks at once, from the rows of one long batch. */
#pragma once

#include "rdd/block/block.h"

typedef struct BlockRows {
    Block *block; /* empty so far. All have the same schema */
    Selection rows;
} BlockRows;

/* Copies each block's rows, into just the room that they need, and seals it. Small dictionaries are kept. It goes
 * column by column, so that one column of `source` stays in the cache while all blocks take from it. */
MUST_USE bool blocks_fill(const BlockRows *parts, size_t count, const Batch *source, Arena *scratch, Error *err);
