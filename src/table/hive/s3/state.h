/* state.h: the one object in which the readers and writers of a table in an object store meet. Private to table/hive.
 *
 *     shop/orders/dt=1/part-0.parquet       the root is `orders`, also for a write to the partition's path
 *     shop/.orders.firesteel/               its control folder; `.firesteel` inside a root that is a whole bucket
 *         notes/                            see table/notes.h
 *         old/<hash>                        a copy of a replaced file, for a reader that listed it
 *         reader-<lease>                    such a reader; see lease.h
 *         staging-<lease>/                  a write that has not committed
 *         state                             only ever changed by a conditional write
 *         writer-<lease>
 *
 * Objects cannot be renamed, so new files are copied to their places beside the old ones, and the state says which of
 * the two a reader must not see. A commit is these changes of it:
 *
 *                      hidden        and then the writer
 *   1. locked          nothing       plans
 *   2. planned         arriving      copies them in
 *   3. with an authority  as it says    tells the authority, which is the commit point. Skipped if there is none
 *   4. settled         leaving       deletes them, as garbage. Without an authority, this is the commit point
 *   5. unlocked        nothing
 *
 * A failed commit is settled the other way: what was arriving becomes the garbage. Any writer can take over from a dead
 * one and settle its plan, and the dead one's next change of the state then fails. So at every moment:
 *
 *   - the objects that are not hidden are exactly one generation of the table;
 *   - only garbage is deleted, and nothing becomes garbage before all that replaces it is in place;
 *   - no name is both arriving and in use, so no file is ever written over.
 *
 * A reader never waits. It reads the state, lists, and starts again if `generation` or `plans` has moved meanwhile. */
#pragma once

#include "io/objects.h"

typedef struct StateEntry {
    Str name; /* bucket/key */
    uint64_t size;
    uint64_t version; /* its FileStatus.inode */
    /* Of an abandoned arrival, whose copy may still be on its way: it stays garbage until then, by the store's clock.
     */
    uint64_t until;
} StateEntry;

typedef LIST_OF(StateEntry) StateEntries;

typedef struct TableState {
    Str root;
    Str tag;     /* of the object; absent if there is none */
    int64_t now; /* the store's clock when it was read or written */

    uint64_t generation; /* 0 until the first commit */
    uint64_t plans;      /* counts them */
    Str holder;          /* the lease that has the lock, or empty */
    StateEntries garbage;
    StateEntries marks; /* empty objects to put once the plan stands: _SUCCESS, and folders that hold nothing */

    /* The plan, if `id` is not empty. */
    Str id;
    Str authority;
    uint64_t next_generation;
    StateEntries arriving;
    StateEntries leaving;
} TableState;

/* The table's folder, if `folder` is that or one of its partitions. */
Str object_root(Arena *arena, Str folder);
/* `name` in the control folder. */
Str object_of_control(Arena *arena, Str root, const char *name);
Str table_state_path(Arena *arena, Str root);
/* The root whose state is at `path`, or absent. */
Str object_root_of_state(Arena *arena, Str path);
/* Where a replaced file is kept for its readers. */
Str object_spare_path(Arena *arena, Str root, Str name, uint64_t version);
Str object_entry_path(Arena *arena, Str root, const StateEntry *entry);

/* A table with no state has an empty one. */
MUST_USE bool table_state_read(Arena *arena, Str root, TableState *state, Error *err);
/* For a reader: a plan that its authority knows of is settled, in memory. Credentials that do not reach the control
 * folder see an empty state, with a warning. */
MUST_USE bool table_state_observe(Arena *arena, Str root, TableState *state, Error *err);
/* Unless the object has changed since `state` was read or written. */
MUST_USE bool table_state_write(Arena *arena, TableState *state, bool *done, Error *err);

/* Whether the plan's commit point, which was with its authority, has passed. `is_final` is as in authority_has_commit.
 */
MUST_USE bool table_state_ask(Arena *arena, const TableState *state, bool is_final, bool *stands, Error *err);
/* Ends the plan, in memory. `until` is for one that does not stand. */
void table_state_settle(Arena *arena, TableState *state, bool stands, uint64_t until);
/* The names that a reader must not see. */
StrList table_state_hidden(Arena *arena, const TableState *state);
