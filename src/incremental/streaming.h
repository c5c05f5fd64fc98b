/* streaming.h: which of a resolved plan's scans it can be computed from a file at a time. */
#pragma once

#include "plan/plan.h"

/* The bytes that a plan reads at a location. */
typedef struct Weigher {
    uint64_t (*weigh)(const void *context, Str location);
    const void *context;
} Weigher;

/* Locations such that, however their files are divided in two, the plan's rows are those of one part followed by those
 * of the other. Of an inner join's sides, the heavier is taken. None if the plan has no such locations. */
StrList streaming_locations(Arena *arena, const Plan *plan, Weigher weigher);
