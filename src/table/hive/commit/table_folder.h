/* table_folder.h: the hidden folder in which the readers and writers of a table meet, whatever catalog they use.
 *
 *     warehouse/orders/dt=1/part-0.parquet      the root is `orders`, also for a write to the partition's path
 *     warehouse/.orders.firesteel/              its control folder
 *         lock                                  an empty file, whose bytes are locked; see lock_file.h
 *         intent                                the steps of a commit in progress; see intent.h
 *         commit-<uuid>                         decides a transaction over several tables; see record.h
 *         generation-17/                        what the commit that ended generation 17 moved aside, and its record
 *         generation-18/                        the highest is the current one, and is empty
 *         history-18-5                          the list of versions; see history/version_log.h
 *         notes/                                see table/notes.h
 *         staging-<uuid>/                       a write that has not committed
 *
 * One byte of `lock` is the table's lock. Another stands for each generation, which its readers pin with a shared lock,
 * and for each staging folder, which its writer holds likewise. A shared lock needs no write permission.
 *
 * A table that was never written has no control folder and the generation 0, which is pinned by a flock on the root's
 * parent. Where that parent cannot hold the control folder, it is `orders/.firesteel`. Private to table/hive. */
#pragma once

#include "io/file_system.h"

#define INTENT_NAME "intent"
#define NOTES_NAME "notes"

typedef struct TableFolder {
    Arena *arena;
    Str location; /* the real path of what was asked for */
    Str root;
    Str control; /* absent if there is none */
    int lock;    /* a descriptor while the table is locked, else -1 */
} TableFolder;

/* Locks nothing. The lock is released with `arena` at the latest. */
MUST_USE TableFolder *table_folder_find(Arena *arena, Str location, Error *err);
bool table_folder_is_control_name(Str name);
/* The same from the real path of a control folder. NULL if it cannot be told which table that belongs to. */
TableFolder *table_folder_of_control(Arena *arena, Str control);
/* An exclusive lock makes the control folder. A shared one leaves `lock` at -1 where no writer has ever locked it. */
MUST_USE bool table_folder_lock(TableFolder *folder, bool exclusive, Error *err);
void table_folder_unlock(TableFolder *folder);
bool table_folder_holds_control(const TableFolder *folder);

/* Undoing a commit renames files, and leaves no record. So its time, in nanoseconds, is kept as that of the lock file.
 * The first needs the exclusive lock. */
void table_folder_note_undo(const TableFolder *folder);
int64_t table_folder_last_undo(const TableFolder *folder);

typedef LIST_OF(uint64_t) Generations;

/* In rising order. */
MUST_USE bool table_folder_generations(const TableFolder *folder, Generations *generations, Error *err);
MUST_USE bool table_folder_generation(const TableFolder *folder, uint64_t *generation, Error *err);
Str table_folder_generation_path(const TableFolder *folder, uint64_t generation);
/* Where the commit that ends `generation` puts `path`. */
Str table_folder_retired_path(const TableFolder *folder, uint64_t generation, Str path);

/* Keeps the files of `generation` until the folder's arena is freed. The lock must be held. */
MUST_USE bool table_folder_pin(TableFolder *folder, uint64_t generation, Error *err);
/* Whether a reader has it pinned. The lock must be held. */
bool table_folder_is_pinned(const TableFolder *folder, uint64_t generation);
/* Makes a staging folder that only the table's writers may enter. It is kept until the descriptor `*hold` is closed.
 * The lock must be held, so that nobody takes it for a dead writer's. */
MUST_USE bool table_folder_stage(TableFolder *folder, Str *staging, int *hold, Error *err);
/* Whether a dead writer has left one. It needs no lock. */
bool table_folder_has_abandoned_staging(const TableFolder *folder);
/* Removes the generations that nobody reads and the history does not keep, and the staging folders of dead writers, and
 * then the control folder if the table is gone. It takes the lock, which the caller must not hold. What it cannot
 * remove is left for next time. */
void table_folder_tidy(TableFolder *folder);
/* The same for a caller that holds the exclusive lock. */
void table_folder_tidy_and_unlock(TableFolder *folder);
