/* relations.h: resolving a query in a session, which turns the names of tables, views and files into plans.
 *
 * A view is kept as text and resolved again at each use, under the settings and in the database that it was made with.
 * Its plan is a PLAN_VIEW whose `shared_id` is its view_identity. */
#pragma once

#include "analyze/analyze.h"
#include "session/names.h"

/* For a statement's own expressions and queries. */
Analysis command_analysis(Command *command);
MUST_USE const Plan *command_resolve(Command *command, const Plan *query, Error *err);

/* All rows of a table or a view that exists. */
MUST_USE const Plan *command_resolve_object(Command *command, const Object *object, Error *err);

/* What a scan of the table reads, with the session's settings for its format. */
MUST_USE const Source *command_resolve_table_source(const Command *command, const Table *table, Semantics semantics,
                                                    Error *err);

/* See plan/identity.h. */
uint64_t table_identity(const Command *command, const Table *table);
/* A number that changes whenever the view's definition does. */
uint64_t view_identity(const Table *view);

/* What a scan of bare paths reads, with the session's settings for their format. The options may ask for an old
 * version. */
MUST_USE const Source *command_resolve_paths(const Command *command, PathRequest request, Error *err);
/* The same for one path. */
MUST_USE const Source *command_resolve_files(const Command *command, Str provider, Str path, Options options,
                                             const Type *schema, Error *err);

/* Whether a name that is no table's stands for files, as parquet.`path` does. */
bool command_names_files(const Command *command, StrList name);

/* The value of an unresolved constant. */
MUST_USE const Vector *command_resolve_constant(Command *command, const Expr *constant, Error *err);
ParseContext command_parse_context(Command *command);

/* A function that is being made, ready to be analysed. What it reads counts as read by the statement. */
MUST_USE bool command_open_new_routine(Command *command, const StoredRoutine *routine, FoundRoutine *found, Error *err);
