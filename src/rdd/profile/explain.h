/* explain.h: a graph as text, for EXPLAIN. */
#pragma once

#include "rdd/rdd.h"

/* Appends the stages, each after its inputs and as a tree of its RDDs and their dependencies. `printed` holds those
 * that were shown before, which keep their numbers. */
void stage_explain(Arena *arena, Stage *stage, StageList *printed, Buffer *out);
/* Its kind, and for a narrow one its rule. */
void dependency_print(const Dependency *dependency, bool materialized, Buffer *out);
