/* column_origins.h: what a query's columns inherit from the table columns that they merely pass on. */
#pragma once

#include "session/context.h"

/* The columns of a resolved query. One that is a table's, under any name, has its comment and its declared type, such
 * as VARCHAR(5).
 */
FieldList query_columns(const Command *command, const Plan *query);
