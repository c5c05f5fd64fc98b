/* materialized_view.h: how a table remembers the query that makes it a materialized view.
 *
 * The query is a view's definition (a Table of the kind TABLE_VIEW), kept as JSON in reserved properties of the table.
 * So every store holds it, and to other engines and older releases the table is like any other.
 *
 *     firesteel_materialized_view       the number of parts
 *     firesteel_materialized_view_0     the first part, and so on
 */
#pragma once

#include "catalog/catalog.h"

bool materialized_view_is(const Table *table);

/* Whether no statement may set or unset this property. */
bool materialized_view_reserves(Str key);
/* The properties that are the user's own. */
Options materialized_view_remove_from(Arena *arena, Options properties);

/* The properties that store `query`. It has no text if its rows came from a DataFrame. */
Options materialized_view_properties(Arena *arena, const Table *query);
/* The stored query of a materialized view, under the table's name, and with the id 0. */
MUST_USE const Table *materialized_view_query(Arena *arena, const Table *table, Error *err);
