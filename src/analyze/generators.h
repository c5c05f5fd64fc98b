/* generators.h: calls that give any number of rows, such as explode, in a select list, a LATERAL VIEW or FROM. */
#pragma once

#include "analyze/analyzer.h"

typedef struct Generator {
    const Plan *step;   /* a PLAN_GENERATE that is not yet over its input */
    SymbolList columns; /* what the function gives, in terms of the step's columns */
} Generator;

bool generator_exists(Str name);
MUST_USE bool resolve_generator(const Scope *scope, const Expr *call, bool outer, Generator *generator);
/* With no names, the columns keep their own. */
MUST_USE bool generator_name_columns(const Analyzer *analyzer, Generator *generator, StrList names);
const Plan *generator_attach(Arena *arena, const Plan *step, const Plan *child);
/* Joins each row of `relation` to what a table function, which may be under an alias, generates from it. */
MUST_USE bool generator_join(const Analyzer *analyzer, const Plan *table, bool outer, Relation *relation);
