/* spill_file.h: one temporary file with no name, in which runs of batches are kept. Safe to use from any thread. */
#pragma once

#include "rdd/block/block.h"

#include <pthread.h>

typedef struct SpillFile {
    Str folder;
    Budget *buffers; /* its own, since it must work when the engine's is spent */
    pthread_mutex_t lock;
    int descriptor;  /* -1 until it is first needed */
    uint32_t *users; /* for each segment of the file, the extents in it */
    size_t segment_count;
    uint64_t next; /* where the last extent ended */
    size_t extent_count;
} SpillFile;

typedef struct SpillExtent {
    uint64_t offset;
    uint64_t size;
} SpillExtent;

/* It borrows `folder`, which ends in NUL. False if the system has no memory. */
MUST_USE bool spill_file_init(SpillFile *file, Str folder);
void spill_file_release(SpillFile *file);

/* `size` is about the room that the batches take. */
MUST_USE bool spill_file_write(SpillFile *file, BatchList batches, size_t size, SpillExtent *extent, Error *err);
MUST_USE bool spill_file_read(SpillFile *file, SpillExtent extent, const Type *schema, Arena *arena, BatchList *batches,
                              Error *err);
/* The extent's room is used again, and goes back to the disk with the last extent. */
void spill_file_discard(SpillFile *file, SpillExtent extent);
