/* time_travel.h: reading a table or a path as it was, whether SQL or a reader's options ask for that.
 *
 * The version is chosen when the name is resolved. So a DataFrame keeps reading one version, and a view chooses again
 * at each use. A dry run has made no versions, and takes the current one for any. */
#pragma once

#include "analyze/analyze.h"
#include "session/names.h"
#include "table/history.h"
#include "table/snapshot.h"

/* From the unresolved constant that follows VERSION AS OF or TIMESTAMP AS OF. */
MUST_USE bool time_travel_evaluate(const Analysis *analysis, const Expr *constant, bool is_timestamp, AsOf *as_of,
                                   Error *err);

/* Takes versionAsOf and timestampAsOf out of `*options`. */
MUST_USE bool time_travel_take_options(const Command *command, Options *options, bool *is_asked, AsOf *as_of,
                                       Error *err);

/* The same, and puts what they ask for in the unresolved PLAN_RELATION `table`. */
MUST_USE bool time_travel_move_options(const Command *command, Options *options, Plan *table, Error *err);

/* A scan of the table in that version, by the definition that it then had, which `*defined` becomes. Fails for a view.
 */
MUST_USE const Source *time_travel_table(const Command *command, const Object *object, AsOf as_of, Semantics semantics,
                                         const Table **defined, Error *err);
/* All rows of that scan. */
MUST_USE const Plan *time_travel_read_table(Command *command, const Object *object, AsOf as_of, Semantics semantics,
                                            Error *err);

/* Sets `request->past`. */
MUST_USE bool time_travel_path(const Command *command, PathRequest *request, AsOf as_of, Error *err);
