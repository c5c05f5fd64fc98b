/* executor.h: where a stage's tasks run. */
#pragma once

#include "rdd/rdd.h"

typedef struct Executor Executor;
typedef struct Profile Profile;
typedef struct StageProfile StageProfile;

/* What the stages of one statement or action share. */
typedef struct Run {
    Executor *executor;
    Budget *budget;
    const Cancel *cancel;
    const Warnings *warnings;
    Profile *profile; /* NULL unless someone will look at what the stages did */
} Run;

/* An executor's own struct begins with this one. */
struct Executor {
    size_t parallelism; /* the tasks that can run at once */
    /* What users' partitions default to. It is more than `parallelism` where the budget has no room for every core. */
    size_t core_count;
    ThreadPool *pool; /* for work in this process */
    /* How often a failed task runs again. Unless it is 0, each partition is a task of its own. */
    uint32_t retries;
    /* Its tasks run in other processes, and may run twice. Their blocks stay there until this process reads them. */
    bool is_remote;
    /* Only a remote one has this, and only the scheduler calls it. Runs the partitions of a stage whose inputs are
     * complete, adds the blocks to its output, and adds to `figures` unless that is NULL. Where several partitions
     * fail, the error is that of the first. */
    bool (*run_stage)(Executor *self, const Run *run, Stage *stage, StageProfile *figures, Error *err);
    /* Optional. From now on tasks find the files of this private folder, wherever they run. */
    bool (*carry)(Executor *self, Str folder, Error *err);
};

/* The kinds that a stage in bytes can name. */
typedef struct KindTable {
    const RddKind *const *rdds;
    size_t rdd_count;
    const SinkKind *const *sinks;
    size_t sink_count;
} KindTable;

/* The executor for one machine: tasks run on the threads of `pool`, and hand over blocks by pointer. */
Executor *executor_on_threads(Arena *arena, ThreadPool *pool);
