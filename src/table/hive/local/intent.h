/* intent.h: the renames of one commit on a disk, and the file that lets anyone undo them. Private to table/hive.
 *
 * The intent is synced before the first step runs. Whoever takes the table's lock and finds one asks the authority that
 * it names (edit.h). If that knows the id, the commit stands. Otherwise the steps are undone, last first. An inode
 * tells whether a step ran, so undoing can itself be interrupted.
 *
 * Other programs take no lock. What they put into a folder between a step and its undoing stays in the table. */
#pragma once

#include "table/hive/commit/table_folder.h"

typedef enum StepKind {
    STEP_MOVE = 'M',
    STEP_RETURN = 'R',   /* a move from where earlier steps have put it, perhaps to where it was before them */
    STEP_DISGUISE = 'D', /* a move within a folder that has been moved aside. It need not be durable */
    STEP_SWAP = 'S',
    STEP_MAKE_FOLDER = 'F',
    STEP_LINK = 'L', /* makes `to` a link to `from` */
    /* These two do nothing when they run. `from` is a staged folder that later steps take to `to`. Once those are
     * undone, any file in it that no STEP_OWN names as its `from` goes back to `to`. */
    STEP_GUARD = 'G',
    STEP_OWN = 'O',
    /* Nor do these. Undoing the first removes the file `to`, which the writer makes after the steps. Undoing the second
     * gives the folder `to` the time of modification `inode` again, if it has its old entries again. */
    STEP_LOG = 'H',
    STEP_TIME = 'T',
} StepKind;

typedef struct Step {
    StepKind kind;
    uint64_t inode; /* of what arrives at `to` */
    Str from;
    Str to;
} Step;

typedef LIST_OF(Step) Steps;

/* For a folder that was last modified at that time, before any step has run. */
Step intent_time_step(Arena *arena, Str folder, int64_t modified);

/* The table's exclusive lock must be held for all of these. */

MUST_USE bool intent_write(const TableFolder *folder, Str id, Str authority, Steps steps, Error *err);
/* Also syncs them. Fails with CONCURRENT_WRITE if another program has taken the name of a new folder. */
MUST_USE bool intent_run(const TableFolder *folder, Steps steps, Error *err);
/* Undoes those that ran, and removes the intent. */
MUST_USE bool intent_undo(const TableFolder *folder, Steps steps, Error *err);
/* Does not sync the control folder. */
MUST_USE bool intent_remove(const TableFolder *folder, Error *err);
/* Finishes or undoes what a dead writer left. */
MUST_USE bool intent_recover(const TableFolder *folder, Error *err);

Str intent_path(const TableFolder *folder);
