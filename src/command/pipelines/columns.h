/* columns.h: fitting the rows of a flow to the columns that its dataset declares. */
#pragma once

#include "command/pipelines/graph.h"

/* Columns with types must be the query's own, by name and type, and give only the order. Columns with none rename the
 * query's by position. With no columns the result is `rows`. */
MUST_USE const Plan *columns_fit(const Command *command, const Dataset *dataset, FieldList declared, const Plan *rows,
                                 Error *err);
/* Whether the typed columns that columns_fit has accepted are in another order than those of `rows`. */
bool columns_are_reordered(const Command *command, FieldList declared, const Plan *rows);
