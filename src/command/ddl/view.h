/* view.h: defining a view by its query; making and dropping temporary views, which takes the caches that read them
 * along. */
#pragma once

#include "session/names.h"

/* Gives `view`, which has its name, the `text` and all that decides its meaning in the session now. Returns the
 * resolved `parsed`, which is that text. Only a temporary view may name temporary objects. */
MUST_USE const Plan *command_resolve_view_text(Command *command, Str text, const Plan *parsed, Table *view, Error *err);
/* Gives `view` the columns of its resolved query, under `names` if there are any. */
MUST_USE bool command_name_view_columns(const Command *command, FieldList names, const Plan *query, Table *view,
                                        Error *err);

/* A view of rows that are already resolved, as a DataFrame's are. It keeps the definitions that they were resolved
 * under. */
MUST_USE bool command_create_view_of_plan(Command *command, ObjectName name, const Plan *plan, bool replace,
                                          Error *err);

/* A view that was made by SQL takes every cache that reads it; any other, only its own. */
void command_drop_temporary_view(Command *command, const Object *view);
