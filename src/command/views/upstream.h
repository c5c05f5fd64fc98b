/* upstream.h: the materialized views that one reads, by name: directly, in subqueries, or through plain views,
 * functions and other materialized views. One that has no text counts as a plain table. */
#pragma once

#include "session/names.h"

typedef LIST_OF(ObjectName) ObjectNames;

/* Each once and after all that it reads, and `view` last. Fails if they form a cycle, or a query no longer resolves. */
MUST_USE bool upstream_order(Command *command, const Table *view, ObjectNames *order, Error *err);

/* Fails if a view of this name would read itself, were `rows` its resolved query. */
MUST_USE bool upstream_check_acyclic(Command *command, ObjectName name, const Plan *rows, Error *err);
