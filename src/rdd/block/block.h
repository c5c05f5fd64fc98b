/* block.h: rows that outlive the task that made them: shuffle output, a join's build side, a cache.
 *
 * A block is a run of batches in an arena of its own, charged to the budget. One thread fills it; after that it is
 * immutable, and any thread may read it. Its batches may be of any form and longer than BATCH_ROWS. Readers go through
 * block_read and keep nothing past their arena, so a block that nobody is reading is free to move to disk. A budget
 * has blocks only while it has a store: see block_store.h. */
#pragma once

#include "vector/vector.h"

typedef struct Block Block;
typedef LIST_OF(Block *) BlockList;
typedef LIST_OF(Batch) BatchList;

/* The most entries of a dictionary that a block keeps. */
enum { BLOCK_MAX_DICTIONARY = 4096 };

/* Where a block belongs in a stage's output, which is ordered by these fields and then by age. */
typedef struct BlockTag {
    uint32_t bucket;    /* the partition that will read it */
    uint32_t partition; /* the partition that its rows came from; the first, if they came from several */
} BlockTag;

/* `schema` is a struct type, which is copied. */
MUST_USE Block *block_create(Budget *budget, const Type *schema, BlockTag tag, Error *err);
/* NULL is ignored. */
void block_free(Block *block);

/* Frees the rows of a sealed block, once nobody is reading them. Its tag and sizes stay, and a later read fails. */
void block_discard(Block *block);

/* Copies the chosen rows. Short runs are joined into full batches, and small dictionaries with ids are kept. */
MUST_USE bool block_append(Block *block, const Batch *batch, Selection selection, Error *err);
/* Ends the filling. */
MUST_USE bool block_seal(Block *block, Error *err);

const Type *block_schema(const Block *block);
BlockTag block_tag(const Block *block);
uint64_t block_rows(const Block *block);
/* The memory that it takes, or took before it was spilled. */
size_t block_size(const Block *block);

/* Moves a sealed block to disk now. Its memory is released once nobody reads it. */
MUST_USE bool block_spill(Block *block, Error *err);
bool block_is_in_memory(Block *block);

/* The batches of a sealed block, valid while both it and `arena` are. */
MUST_USE bool block_read(Block *block, Arena *arena, BatchList *batches, Error *err);

/* What keeps the rows of blocks that are neither in the budget nor in its spill file, such as a cluster's store. Its
 * own struct begins with this one. */
typedef struct BlockHome BlockHome;
struct BlockHome {
    bool (*read)(BlockHome *self, uint32_t position, const Type *schema, Arena *arena, BatchList *batches, Error *err);
    void (*release)(BlockHome *self); /* optional; called as each of its blocks is freed */
    bool (*is_lost)(BlockHome *self); /* optional */
};

typedef struct BlockSummary {
    const Type *schema;
    BlockTag tag;
    uint64_t rows;
    size_t size;
} BlockSummary;

/* A sealed block whose rows lie at `position` in `home`. It never spills, and counts as being in memory. */
MUST_USE Block *block_create_away(Budget *budget, BlockSummary summary, BlockHome *home, uint32_t position, Error *err);
/* NULL for any other block. */
BlockHome *block_home(const Block *block);
uint32_t block_position(const Block *block);
/* Whether the node that held it is gone. Reading it would have it computed again. */
bool block_is_lost(Block *block);

void blocks_free(BlockList blocks);
uint64_t blocks_rows(BlockList blocks);
size_t blocks_size(BlockList blocks);
/* block_read on each, in order. */
MUST_USE bool blocks_read(BlockList blocks, Arena *arena, BatchList *batches, Error *err);
