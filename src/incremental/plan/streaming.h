/* streaming.h: which of a resolved plan's scans it can be computed from a file at a time. */
#pragma once

#include "incremental/survey.h"

typedef struct Streaming {
    /* Sorted. However the files at these locations are divided in two, the plan's rows are those of one part followed
     * by those of the other. */
    StrList locations;
    Str obstacle; /* why there are none */
} Streaming;

/* Of an inner join's sides, the one with more bytes in `survey` is taken. Each use of a shared subplan is followed, so
 * check `tree_size` first. */
Streaming streaming_find(Arena *arena, const Plan *plan, const Survey *survey);
