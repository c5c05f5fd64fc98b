/* materialized.h: making and refreshing materialized views.
 *
 * A materialized view is a plain table that remembers its query (catalog/views/materialized_view.h). Only the functions
 * here change its rows, each time with one overwrite of the whole table, which computes only what has changed since the
 * last one. A write that fails leaves its view as it was. */
#pragma once

#include "catalog/views/materialized_view.h"
#include "command/dml/write.h"

typedef struct NewMaterializedView {
    StrList name;
    /* As for CREATE TABLE AS. `columns`, if any, stand for the query's by position. One with a type is cast to it. */
    Definition definition;
    /* A query in SQL, which means what it does in the session now. It may name no temporary object. */
    Str text;
    const Plan *parsed; /* the text as part of a statement, for the positions in errors; may be NULL */
    /* Where there is no text: resolved rows. Such a view gets new rows only by being replaced. */
    const Plan *rows;
    bool replace;        /* it takes the place of a materialized view of that name */
    bool replaces_table; /* with `replace`: or of a plain table */
    bool if_not_exists;  /* it does nothing if the name is taken */
    bool is_full;        /* it reuses nothing of the view that it replaces */
} NewMaterializedView;

/* Reads other materialized views as they are. Replacing a view by one that is defined alike keeps the table and
 * overwrites its rows, so it costs what a refresh does. It can lose a race, so it runs in command_retry. */
MUST_USE bool materialized_view_create(Command *command, const NewMaterializedView *view, Error *err);
/* Only checks the view, and gives the table that it would be: NULL if nothing would be made. */
MUST_USE bool materialized_view_define(Command *command, const NewMaterializedView *view, const Table **table,
                                       Error *err);

/* First refreshes, once each, the materialized views that it reads, but for those that have no text. Each is committed,
 * and retried, by itself. With `is_full` none reuses anything of an earlier refresh. */
MUST_USE bool materialized_view_refresh(Command *command, StrList name, bool is_full, Error *err);

typedef LIST_OF(Write) WriteList;

/* For EXPLAIN: what CREATE or REFRESH MATERIALIZED VIEW would write, in order. */
MUST_USE bool materialized_view_writes(Command *command, const Statement *statement, WriteList *writes, Error *err);
