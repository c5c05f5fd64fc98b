/* view_schema.h: what a view does when its query's columns have changed since it was made. */
#pragma once

#include "session/names.h"

/* BINDING, COMPENSATION, TYPE EVOLUTION or EVOLUTION. */
Str view_schema_mode(const Table *view);

/* Gives the resolved query the view's columns, as far as its mode holds on to them. */
MUST_USE const Plan *view_schema_fit(Arena *arena, Semantics semantics, const Object *view, const Plan *query,
                                     Error *err);
