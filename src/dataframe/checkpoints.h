/* checkpoints.h: DataFrames whose rows are fixed: localCheckpoint, and cache() when it takes snapshots. */
#pragma once

#include "dataframe/builder.h"

struct Checkpoint {
    Frame *frame;         /* NULL once it is released; its place in the store is then used again */
    Str name;             /* by which the client knows it. A snapshot has none */
    bool is_pinned;       /* a view or a cache reads it, so it outlives the client's DataFrame */
    StrList lazy_readers; /* the names of checkpoints that must be computed before this one goes */
};

/* Makes a checkpoint of the rows that `frame` has now, or if `lazy` at their first use, and gives its name. */
MUST_USE bool checkpoint_take(FrameBuilder *request, Frame *frame, Str cache_name, StorageLevel level, bool lazy,
                              Str *name);
/* Makes the frame itself stand for its rows as they will be when first used. */
MUST_USE bool checkpoint_snapshot(FrameBuilder *request, Frame *frame, Str cache_name, StorageLevel level);

/* NULL if there is none. */
Checkpoint *checkpoint_find(FrameStore *store, Str name);
/* Whether `plan` is just the rows of one that checkpoint_take made. */
bool checkpoint_is_root(const FrameStore *store, const Plan *plan);
/* Those that `plan` reads now last as long as the session. */
void checkpoints_pin(FrameStore *store, const Plan *plan);
/* For one that the client can no longer name. */
void checkpoint_release(FrameStore *store, Command *command, Str name);
/* It runs as a statement of the store's session. */
void checkpoints_release_all(FrameStore *store);
