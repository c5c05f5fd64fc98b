/* temporary_views.h: a set of temporary views. Every call is safe from any thread, and views go in and out as copies.
 */
#pragma once

#include "catalog/catalog.h"
#include "plan/plan.h"

#define GLOBAL_TEMP_DATABASE "global_temp"

typedef struct TemporaryView {
    /* The name, the columns and the view's own fields. `database` is absent, or GLOBAL_TEMP_DATABASE. The set gives it
     * an `id` that no other temporary view has. */
    Table table;
    StrList temporary_inputs; /* the temporary views that its text may name */
    const Plan *plan;         /* in a view that has no text: its resolved rows */
    Str unset_variable;       /* one that its definition depends on (doubt.h); may be empty */
} TemporaryView;

typedef struct TemporaryViews TemporaryViews;

/* The set is freed with `arena`. Names are matched exactly. */
TemporaryViews *temporary_views_new(Arena *arena);

/* Replaces any view of the same name. It keeps its `id`, if it has one. */
MUST_USE bool temporary_views_put(TemporaryViews *views, const TemporaryView *view, Error *err);
void temporary_views_remove(TemporaryViews *views, Str name);

/* NULL if there is none. */
const TemporaryView *temporary_views_find(TemporaryViews *views, Arena *arena, Str name);
/* Sorted. */
StrList temporary_views_names(TemporaryViews *views, Arena *arena);
