/* early_release.h: frees each bucket of a stage's inputs after the last partition that reads it.
 *
 * So a cartesian product lets go of a parent partition after its last child, and the memory of a shuffle serves the
 * output of the stage that reads it. */
#pragma once

#include "rdd/rdd.h"

typedef struct EarlyRelease EarlyRelease;

/* Counts the readers of each bucket of `inputs`, which no other stage will read. NULL if nothing can be freed early. */
EarlyRelease *early_release_plan(Arena *arena, const Stage *stage, StageList inputs);
/* The stage's partition will not be computed again. Safe from any thread, and NULL is ignored. */
void early_release_after(EarlyRelease *release, uint32_t partition);
