/* query.h: the path of a resolved plan: use the caches, list the files, optimize, run. */
#pragma once

#include "session/context.h"

/* A plan that is ready to run. Its files and cached rows stay readable until `execution.arena` is freed. */
typedef struct PreparedQuery {
    const Plan *plan;
    Execution execution;
} PreparedQuery;

/* Fills the caches that the plan reads. Every scan of one table sees the same commit. */
MUST_USE bool query_prepare(Command *command, const Plan *plan, PreparedQuery *query, Error *err);
/* The same without filling, for a plan that is only explained. */
MUST_USE bool query_prepare_to_explain(Command *command, const Plan *plan, PreparedQuery *query, Error *err);

/* The last step of those, within command_read, for a plan in which caches have been put. */
MUST_USE bool query_optimize(Command *command, ReadSnapshot *read_snapshot, const Plan *plan, ListingVisitor visitor,
                             PreparedQuery *query, Error *err);

/* Prepares and runs it, and hands over the rows. */
MUST_USE bool query_collect(Command *command, const Plan *plan, ResultCallback *receive, void *context, Error *err);
/* Computes it once, and gives a leaf with the same output whose rows last until the statement ends. */
MUST_USE const Plan *query_materialize(Command *command, Str name, const Plan *plan, Error *err);

/* spark.firesteel.incremental */
bool command_is_incremental(const Command *command);
TableContext command_table_context(const Command *command);
/* In a new child of the command's arena. */
ReadSnapshot command_read_snapshot(Command *command);
/* Calls `attempt` with a new read snapshot until no other writer disturbs it. If it succeeds, its arena is left to
 * it or to the command. */
typedef bool ReadingAttempt(Command *command, ReadSnapshot *read_snapshot, void *context, Error *err);
MUST_USE bool command_read(Command *command, ReadingAttempt *attempt, void *context, Error *err);
