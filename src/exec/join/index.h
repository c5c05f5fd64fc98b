/* index.h: finds the rows of a join's build side that may equal a probing row. Read-only once built.
 *
 * The row numbers are grouped in `order`, rising within a group, and a lookup gives a stretch of it:
 *
 *     one integer key with a bitmap   key -> the rank of its bit -> starts[rank]. Exact, with no hash and no comparison
 *     other integer keys              packed in one number (packed_keys.h), which is ranked in the same way, or else
 *                                     hashed so that its slot and tag tell it from all others
 *     any other keys                  hash -> slots[its high bits], which also has 32 bits of Bloom filter
 *     no keys                         every row */
#pragma once

#include "base/os/thread.h"
#include "exec/join/key_filter.h"
#include "exec/join/packed_keys.h"

typedef struct JoinKeys {
    const Vector *const *columns;
    const bool *null_safe; /* for each: NULL equals NULL */
    size_t count;
    uint32_t rows;
} JoinKeys;

/* Sets a bit for each of at most BATCH_ROWS rows, and clears those of the rows that a NULL key keeps from matching.
 * Returns whether there are any such. */
bool join_keys_mark_matchable(JoinKeys keys, uint64_t *mask);

typedef struct HashSlot {
    uint32_t start; /* the stretch ends at the next slot's */
    uint32_t bloom;
} HashSlot;

/* The bits that follow those of the slot, whose number is `hash >> shift`. */
static ALWAYS_INLINE uint32_t hash_slot_tag(uint64_t hash, int shift) { return (uint32_t)(hash >> (shift - 32)); }
static ALWAYS_INLINE uint32_t hash_slot_bloom(uint32_t tag) { return 1U << (tag >> 27) | 1U << (tag >> 22 & 31); }

typedef struct JoinIndex {
    uint32_t rows;
    uint32_t position_count; /* the rows that can match */
    const uint32_t *order;   /* NULL: the rows as they are */

    const KeyPacking *packing; /* may be NULL */

    const KeyFilter *bitmap;
    const uint32_t *starts; /* NULL: no key repeats */

    const HashSlot *slots;
    int slot_shift;
    const uint32_t *tags; /* beside `order`, more bits of each row's hash */
} JoinIndex;

/* Probing rows, each with the stretch of `order` that is left to try. */
typedef struct Candidates {
    uint32_t count;
    uint32_t rows[BATCH_ROWS];
    uint32_t next[BATCH_ROWS];
    uint32_t end[BATCH_ROWS];
    uint32_t tags[BATCH_ROWS];
} Candidates;

/* Adds a stretch, unless it is empty. There must be room for one even then. */
static ALWAYS_INLINE void candidates_add(Candidates *found, uint32_t row, uint32_t first, uint32_t end) {
    ASSERT(found->count < BATCH_ROWS);
    found->rows[found->count] = row;
    found->next[found->count] = first;
    found->end[found->count] = end;
    found->count += first < end;
}

static ALWAYS_INLINE void candidates_move(Candidates *found, uint32_t from, uint32_t to) {
    found->rows[to] = found->rows[from];
    found->next[to] = found->next[from];
    found->end[to] = found->end[from];
    found->tags[to] = found->tags[from];
}

/* `first_filter` is that of the first key, if there is one. */
MUST_USE bool join_index_build(Arena *arena, JoinKeys keys, const KeyFilter *first_filter, ThreadPool *pool,
                               JoinIndex *index, Error *err);

/* How many rows are in the stretch of an average row. */
double join_index_group_size(const JoinIndex *index, ThreadPool *pool);

/* Whether every candidate's keys are known to be equal. */
static inline bool join_index_is_exact(const JoinIndex *index) { return !index->slots; }

/* In a hash index, the first and the last row of each stretch have the tag. */
void join_index_find(const JoinIndex *index, JoinKeys keys, Candidates *found);
