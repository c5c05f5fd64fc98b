/* materialized.h: making and refreshing materialized views.
 *
 * A materialized view is a plain table that remembers its query (stored_query.h). Only the functions here change its
 * rows, each time with one overwrite of the whole table, which computes only what has changed since the last one.
 * A call that fails leaves that view as it was. Both can fail with CONCURRENT_WRITE, so they run in command_retry. */
#pragma once

#include "session/names.h"

typedef struct NewMaterializedView {
    StrList name;
    /* As for CREATE TABLE AS. `columns`, if any, stand for the query's by position. One with a type is cast to it. */
    Definition definition;
    /* A query in SQL, which means what it does in the session now. It may name no temporary object. */
    Str text;
    /* Where there is no text: resolved rows. Such a view gets new rows only by being replaced. */
    const Plan *rows;
    bool replace;       /* it takes the place of a materialized view of that name, but of no other table or view */
    bool if_not_exists; /* it does nothing if the name is taken */
    bool is_full;       /* it reuses nothing of the view that it replaces */
} NewMaterializedView;

/* Reads other materialized views as they are. Replacing a view by one that is defined alike keeps the table and
 * overwrites its rows, so it costs what a refresh does. */
MUST_USE bool materialized_view_create(Command *command, const NewMaterializedView *view, Error *err);

/* First refreshes, once each, the materialized views that it reads, but for those that have no text. With `is_full`
 * nothing of an earlier refresh is reused. */
MUST_USE bool materialized_view_refresh(Command *command, StrList name, bool is_full, Error *err);

/* Whether a table of a catalog is a materialized view. */
bool materialized_view_is(const Table *table);
