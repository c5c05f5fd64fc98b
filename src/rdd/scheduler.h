/* scheduler.h: running the stages of a graph in the order of their dependencies. */
#pragma once

#include "rdd/executor.h"

typedef LIST_OF(Stage *) StageList;

/* Completes `stage`, after each stage behind it that has not run. Their outputs are released as soon as the last
 * stage that reads them is done, unless they are to be kept. */
MUST_USE bool scheduler_run(const Run *run, Stage *stage, Error *err);

/* The dependencies at which the stage's tasks read blocks, in the order of the graph. */
DependencyList stage_inputs(Arena *arena, const Stage *stage);
/* Builds the value of each stage that `stage` reads by broadcast. */
MUST_USE bool stage_share_inputs(Arena *scratch, const Stage *stage, const Run *run, Error *err);

/* The position of `stage`, or SIZE_MAX. */
size_t stage_list_find(StageList stages, const Stage *stage);

/* Appends the stages in the order that they run, each as a tree of its RDDs and their dependencies. `printed` holds
 * those that were shown before, which keep their numbers. */
void scheduler_explain(Arena *arena, Stage *stage, StageList *printed, Buffer *out);
/* Its kind, and for a narrow one its rule. */
void dependency_print(const Dependency *dependency, bool held, Buffer *out);
