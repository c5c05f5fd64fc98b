/* reuse_log.h: what a statement took over from earlier work, and what it computed. */
#pragma once

#include "base/memory/list.h"

typedef struct Reuse {
    Str subject;      /* the table, path or cache, as users name it */
    const char *unit; /* what is counted, in the plural: "partitions", "files", "values of day" */
    size_t reused;
    size_t computed;
    Str reason; /* why nothing was reused, as in "its first run" or "the operator Sort reads all rows"; may be absent */
} Reuse;

typedef struct ReuseLog {
    Arena *arena;
    LIST_OF(Reuse) entries;
} ReuseLog;

/* Copies `reuse`. A NULL log takes nothing. */
void reuse_log_add(ReuseLog *log, Reuse reuse);

/* Without the subject: "reused 364 of 365 partitions, computed 1", or "computed all rows: <reason>". */
Str reuse_describe(Arena *arena, Reuse reuse);
