/* group_runs.h: the rows of one batch, listed group by group.
 *
 * With few groups, each update of a state waits for the one before it. A loop over one group's rows keeps the state in
 * registers instead, and can be vectorised. */
#pragma once

#include "function/aggregate/aggregate.h"

enum { GROUP_RUNS_MOST_GROUPS = 8 };

typedef struct GroupRuns {
    uint32_t starts[GROUP_RUNS_MOST_GROUPS + 1];
    uint32_t rows[2 * BATCH_ROWS]; /* rising within a group. The second half is room to spare */
} GroupRuns;

/* False, if there are too many groups or too few rows for runs to pay. */
bool group_runs_find(Groups groups, GroupRuns *runs);
