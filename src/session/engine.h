/* engine.h: what all sessions of a process share: the budget, the threads, the caches and the global temporary views.
 * Its fields do not change once it has a session, but for the last, and each is safe to use from any thread. */
#pragma once

#include "cache/cache.h"
#include "session/views/temporary_views.h"

typedef struct Engine {
    Arena *arena;
    Budget *budget;
    Executor *executor;
    Cache *cache;
    TemporaryViews *global_views;
    Options settings; /* those that it started with, and that each session starts with */
    MetastoreSettings metastore;
    Str unreachable_warehouse; /* Hive's, if new databases belong there and it is on a file system that the engine lacks
                                */
    Warnings warnings;         /* for use outside a statement: redacts each, and passes it to `outlet` */
    Warnings outlet;
    struct RunLog *log;                    /* NULL unless a report is wanted */
    struct SessionTransaction *job;        /* under --atomic, the transaction of all sessions; else NULL */
    atomic_bool has_abandoned_transaction; /* a session has closed inside its own */
} Engine;

/* Checks and copies `settings`. Unless it connects to a cluster, it starts no thread and reads only the installation's
 * XML files (site/site.h). */
MUST_USE Engine *engine_start(Options settings, Warnings warnings, Error *err);
/* Its sessions must be closed. NULL is ignored. */
void engine_stop(Engine *engine);
