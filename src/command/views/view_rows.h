/* view_rows.h: the plan whose rows a materialized view holds.
 *
 * Creating a view and refreshing it both take the plan from here, and so from what the table has stored. A later
 * process therefore gets the very same plan, which is what lets it reuse earlier work. */
#pragma once

#include "session/names.h"

/* The stored query, resolved as a view's would be, in the order and the types of the table's columns. `table` need not
 * be in the catalog yet. `given` stands for a query that has no text, and is NULL otherwise.
 *
 * Columns are matched by name. It fails if the query has lost one, or gives one another type than it did. */
MUST_USE const Plan *view_rows_plan(Command *command, const Table *table, const Plan *given, Error *err);
