/* dry_run_notes.h: what a dry run (command/dry_run.h) has read and written so far. */
#pragma once

#include "session/context.h"

typedef struct FilledCache {
    Str name;
    Str invalidation; /* where and how, if it has been since it was last read */
    bool is_snapshot; /* it would be one by now */
} FilledCache;

struct DryRun {
    const Session *session;
    Arena *arena;
    Str place;
    StrList read, written, findings;
    LIST_OF(const Source *) paths;
    LIST_OF(FilledCache) caches;
    bool wrote_partitions;
};

static inline bool command_is_dry_run(const Command *command) { return command->session->dry_run; }

/* Adds a copy of `text` to one of the run's lists, unless it is there. */
void dry_run_note_once(DryRun *run, StrList *list, Str text);
/* NULL if no cache of that name has been filled. */
FilledCache *dry_run_find_filled(const DryRun *run, Str name);

/* Notes the tables of `plan`, and the caches that `cached`, the same plan with them in use, reads. */
void dry_run_note_reads(Command *command, const Plan *plan, const Plan *cached);
void dry_run_note_materialization(Command *command, Str cache);
/* What an earlier statement would have written at `path`, or NULL. */
const Source *dry_run_written_files(const Command *command, Str path);
