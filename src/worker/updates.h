/* updates.h: what tasks add to Python's accumulators. It waits in the process until the driver asks for it. */
#pragma once

#include "rdd/task.h"

/* `pickle` ended a worker's job, and is empty if there is nothing to add. It counts only if the task succeeds, and
 * is no repeat. */
MUST_USE bool updates_offer(Task *task, Str pickle, Error *err);

/* What `updates_take` gave in another process. */
MUST_USE bool updates_add(const Budget *budget, Str pickles, Error *err);

/* The pickles that have come since the last call, one after another. */
Str updates_take(Arena *arena);
