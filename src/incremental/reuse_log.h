/* reuse_log.h: what a statement took over from earlier work, and what it computed.
 *
 * Only the statement's own thread uses its log. Every call takes a NULL log, which keeps nothing. */
#pragma once

#include "base/memory/list.h"

typedef struct Reuse {
    Str subject;      /* the table, path or cache, as users name it */
    bool is_cache;    /* else it is written to */
    const char *unit; /* what is counted, in the plural: "partitions", "files", "values of day" */
    size_t reused;
    size_t computed;
    Str reason; /* why nothing was reused, as in "its first run" or "the operator Sort reads all rows"; may be absent */
} Reuse;

typedef LIST_OF(Reuse) ReuseList;

typedef struct ReuseLog ReuseLog;

/* It lasts as long as `arena`. */
ReuseLog *reuse_log_new(Arena *arena);

/* Copies `reuse`. */
void reuse_log_add(ReuseLog *log, Reuse reuse);
size_t reuse_log_count(const ReuseLog *log);

/* The entries from `first` on were those of an attempt that has failed. Its writes came to nothing, so they are
 * dropped. Its caches stay filled, so each is kept until a later attempt has an entry for it. */
void reuse_log_abandon(ReuseLog *log, size_t first);

/* In the order of the work. They live in the log's arena. */
ReuseList reuse_log_entries(const ReuseLog *log);

typedef enum ReuseTense {
    REUSE_DONE,
    REUSE_PLANNED, /* as EXPLAIN says it */
} ReuseTense;

/* Without the subject: "reused 364 of 365 partitions, computed 1", or "computed all rows: <reason>". */
Str reuse_describe(Arena *arena, Reuse reuse);
/* With it: "Write to default.daily: reused ...", or "Cache kept: would reuse ...". */
Str reuse_line(Arena *arena, Reuse reuse, ReuseTense tense);
