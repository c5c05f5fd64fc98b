/* shuffle_object.h: blocks as one run of bytes, which are read where they lie.
 *
 *     | fingerprint | offset of the contents | block | block | ... | contents | padding |
 *
 * The contents list each block's tag, rows, size, schema and offset. The fingerprint stands for the tags and rows, and
 * for the values too where they were asked to count. A task that fails leaves its error in place of each object, since
 * nobody reads the report of a task that runs again. */
#pragma once

#include "rdd/block/block.h"

typedef struct ShuffleObjectEntry {
    BlockSummary block;
    uint64_t offset;
} ShuffleObjectEntry;

typedef LIST_OF(ShuffleObjectEntry) ShuffleObjectEntries;

typedef struct PackedShuffleObject {
    Str bytes;
    Str contents; /* a part of the bytes */
    uint64_t fingerprint;
} PackedShuffleObject;

/* Frees the blocks as it goes, also after a failure. The result lives in `arena`. */
MUST_USE bool shuffle_object_pack(Arena *arena, BlockList blocks, bool values_count, PackedShuffleObject *object,
                                  Error *err);
Str shuffle_object_of_failure(Arena *arena, const Error *failure);

ShuffleObjectEntries shuffle_object_read_contents(ByteReader *in, Arena *arena);

/* The home of an object's blocks in a process that has its bytes. Giving up a block does nothing. */
typedef struct OpenShuffleObject {
    BlockHome home;
    Str bytes;
    ShuffleObjectEntries entries;
} OpenShuffleObject;

/* Borrows the bytes. Fails with LOST_ROWS_NOT_REBUILT unless they have this fingerprint. */
MUST_USE OpenShuffleObject *shuffle_object_open(Arena *arena, Str bytes, uint64_t fingerprint, Error *err);
