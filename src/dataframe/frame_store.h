/* frame_store.h: the frames of one session that a client may name again.
 *
 * A stock client sends a DataFrame's whole tree with every request. Each node is resolved when it is first seen, and
 * kept among the recent frames, where it is found by its plan id and fingerprint. Those that go unused are evicted, and
 * resolved again if they return. Our own launcher has each frame retained for as long as its DataFrame lives, and then
 * sends only the id.
 *
 * The store belongs to the thread that is using the session. It has a reference to each frame in it. */
#pragma once

#include "command/command.h"
#include "dataframe/frame.h"

typedef struct Checkpoint Checkpoint;

/* Set the first three fields, and leave the rest zero. */
typedef struct FrameStore {
    Arena *arena;
    Session *session;
    uint64_t seed; /* of its frames' identities, which must differ from those of other sessions */

    LIST_OF(Frame *) recent; /* from the one used longest ago */
    size_t recent_size;
    LIST_OF(Frame *) retained;
    size_t retained_capacity;
    LIST_OF(Checkpoint) checkpoints;
} FrameStore;

/* NULL if there is none. A `fingerprint` of 0 matches any. */
Frame *frame_store_find(FrameStore *store, int64_t plan_id, uint64_t fingerprint);

/* Makes it the most recent, and evicts others to make room. */
void frame_store_add(FrameStore *store, Frame *frame);
/* Keeps it until it is released. */
void frame_store_retain(FrameStore *store, Frame *frame);
/* An id that is not retained is ignored. */
void frame_store_release(FrameStore *store, int64_t plan_id);

/* Evicts the recent frames, except those that are cached. */
void frame_store_trim(FrameStore *store);
/* Gives up every frame and checkpoint. The session must still be open. */
void frame_store_close(FrameStore *store);
