/* query.h: the path of a resolved plan: use the caches, list the files, optimize, run. */
#pragma once

#include "session/command.h"

/* A plan that is ready to run. Its files and cached rows stay readable until `execution.arena` is freed. */
typedef struct PreparedQuery {
    const Plan *plan;
    Execution execution;
} PreparedQuery;

/* Fills the caches that the plan reads. Every scan of one table sees the same commit. */
MUST_USE bool query_prepare(Command *command, const Plan *plan, PreparedQuery *query, Error *err);

/* Only fills them. */
MUST_USE bool query_fill_caches(Command *command, const Plan *plan, Error *err);
