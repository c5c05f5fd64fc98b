/* stage_run.h: one run of one stage, from the building of its broadcast inputs to its complete output. Private to
 * the scheduler, which says when each step happens and on which thread.
 *
 *     stage_run_new ── stage_run_open ──┬─ stage_run_task ─┬── stage_run_finish
 *                                       └─ stage_run_task ─┘
 *
 * Every call is made with the job's lock held. Those that are given the lock release it while they work. */
#pragma once

#include "rdd/profile/profile.h"
#include "rdd/task_runner.h"

#include <pthread.h>

typedef struct StageRun {
    Arena *arena;
    Stage *stage;
    Stage metered;         /* what its tasks run */
    StageProfile *figures; /* may be NULL */
    Cancel cancel;         /* of this stage alone, within the job's */
    Run run;
    PartitionQueue queue;
    bool is_open;
    size_t task_count; /* now running */
    bool failed;
    uint32_t failed_partition; /* the earliest */
    Error failure;
} StageRun;

typedef struct StageRunRequest {
    const Run *run;
    Stage *stage;
    const Rdd *metered; /* the stage's RDD, with meters if it has figures */
    StageProfile *figures;
    StageList expendable; /* inputs whose buckets are freed as they are read */
    const ThreadJob *threads;
    Reservation *reservation;
    bool has_effects; /* see PartitionQueue */
} StageRunRequest;

/* It lives in a child of `arena`. */
StageRun *stage_run_new(Arena *arena, const StageRunRequest *request);
/* Builds the broadcast values that its tasks read. A remote executor runs the whole stage instead. */
void stage_run_open(StageRun *running, pthread_mutex_t *lock);
/* How many more tasks would find a partition now. */
size_t stage_run_tasks_wanted(const StageRun *running);
void stage_run_task(StageRun *running, pthread_mutex_t *lock);
/* No task is running, and none will. */
bool stage_run_is_over(const StageRun *running);
/* Completes the stage's output, or else empties it and fails as its earliest partition did. Frees `running`. */
MUST_USE bool stage_run_finish(StageRun *running, Error *err);
