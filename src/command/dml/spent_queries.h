/* spent_queries.h: the views and DataFrames, not cached, that have overwritten their own input.
 *
 * Spark refuses such a write. Here it works, but the query would then be computed from its own result, so writing it
 * to another target is refused instead. */
#pragma once

#include "command/command.h"

/* After an overwrite: notes the innermost views and DataFrames in its rows that read its target, since whatever is
 * built on one holds it. Caches, and what is under them, have their own rules. */
void spent_queries_note(Command *command, const CacheWrite *write);
/* Whether it would note any. */
bool spent_queries_would_note(Command *command, const CacheWrite *write);

/* Fails if its rows hold one that overwrote another target. */
MUST_USE bool spent_queries_check(Command *command, const CacheWrite *write, Error *err);

/* Forgets those in `plan`, or the view with this identity. */
void spent_queries_forget(Command *command, const Plan *plan);
void spent_queries_forget_view(Command *command, uint64_t view);
