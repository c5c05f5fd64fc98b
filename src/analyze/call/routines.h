/* routines.h: functions that users define in SQL. */
#pragma once

#include "analyze/analyzer.h"

/* Not finding it is no failure: `found` then has no name. */
MUST_USE bool routine_find(const Analyzer *analyzer, Str name, FoundRoutine *found);
MUST_USE const Expr *routine_call(const Scope *scope, const Expr *call, const FoundRoutine *found);
MUST_USE const Plan *routine_call_table(const Analyzer *analyzer, const Plan *table, const FoundRoutine *found);
const Expr *routine_display_call(const Analyzer *analyzer, const Expr *call, const FoundRoutine *found);
