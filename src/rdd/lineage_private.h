/* lineage_private.h: the inside of a lineage, for lineage.c, which keeps it, and action.c, which runs it. */
#pragma once

#include "rdd/lineage.h"

#include <pthread.h>

/* The blocks that one partition gave. Counted, so that an action keeps what it planned on whatever happens meanwhile.
 */
typedef struct Piece {
    atomic_size_t references;
    Budget *budget;
    size_t count;
    Block *blocks[];
} Piece;

/* Takes over the blocks, unless it fails. */
MUST_USE Piece *piece_new(Budget *budget, BlockList blocks, Error *err);
/* NULL is ignored. */
void piece_release(Piece *piece);

/* A piece or NULL for each partition. */
typedef struct Shelf {
    Piece **pieces; /* NULL until the first is put */
    uint32_t count;
} Shelf;

struct Lineage {
    Arena *arena;
    atomic_size_t references;
    uint64_t age;    /* greater than any parent's */
    uint32_t weight; /* with the steps that run inside it */
    const Type *schema;
    uint32_t partition_count;
    pthread_mutex_t graph_lock; /* over the stages of recipe.graph, and with them the arena */
    Lineage *next_dead;

    pthread_mutex_t lock; /* over the rest */
    Recipe recipe;        /* a checkpoint's has no kind and no graph */
    Shelf *shuffles;      /* for each edge */
    Lineage *source;      /* that the recipe is borrowed from; may be NULL */
    Persistence persistence;
    Shelf cache;
    bool has_lost_pieces;
};

static inline bool recipe_is_checkpoint(const Recipe *recipe) { return !recipe->kind && !recipe->graph; }

/* For both, the lineage's lock is held. */
bool shelf_is_full(const Shelf *shelf);
/* Adds a reference, unless the partition has a piece already. */
MUST_USE bool shelf_put(Shelf *shelf, uint32_t partition, Piece *piece, Error *err);

/* Fails with RDD_INPUT_CHANGED unless every file that it descends from is as it was listed. */
MUST_USE bool lineage_check_inputs(Arena *scratch, Lineage *lineage, Error *err);
