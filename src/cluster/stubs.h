/* stubs.h: the driver's blocks, which stand for those in a cluster's objects. Every call is safe from any thread. */
#pragma once

#include "cluster/cluster.h"

typedef struct ObjectStore ObjectStore;

/* It is released in the cluster with the last of its blocks. */
typedef struct ShuffleObject {
    BlockHome home;
    ObjectStore *store;
    atomic_size_t references;
    ShuffleObjectId id;
    uint64_t bucket_group; /* the same for the objects that hold the same buckets of a stage; never 0 */
    uint64_t fingerprint;
    uint64_t size;
    uint32_t node; /* that made it */
} ShuffleObject;

/* What the stubs of one cluster share: the way to fetch an object, and the one that was fetched last. */
ObjectStore *stubs_new_store(Arena *arena, Cluster *cluster);

/* Adds a stub for each block in `contents` (see shuffle_object.h) to `blocks`, which the caller frees even after a
 * failure. Of `object`, the fields from `id` on are taken. */
MUST_USE bool stubs_make(ObjectStore *store, ShuffleObject object, Str contents, Arena *arena, BlockList *blocks,
                         Error *err);

static inline const ShuffleObject *stub_object(const Block *stub) { return (const ShuffleObject *)block_home(stub); }
