/* task_server.h: the worker's half of cluster.h. One thread uses a server at a time.
 *
 *     stage    file access, retries, profiled, partitioned objects, the inputs' descriptions, the stage (stage_codec.h)
 *     task     partitions, then a slice of each input: whether it is broadcast, the buckets that it stands for, its
 *              objects' ids and fingerprints, and for each block its object, position and bucket
 *     report   task_report.h, then whether it failed, and the error or each object's size, fingerprint and contents
 *
 * The values that a task built from broadcast inputs are kept for the next, which often reads the same. */
#pragma once

#include "base/memory/list.h"
#include "base/os/thread.h"

typedef struct TaskServer TaskServer;

/* The budget of `arena` has a block store. */
TaskServer *task_server_new(Arena *arena);

typedef struct TaskRequest {
    Str stage;
    Str task;
    StrList objects; /* as `task` names them; broadcast ones are borrowed until the next call has returned */
    uint32_t object_count;
    const Cancel *cancel;
} TaskRequest;

typedef struct TaskAnswer {
    bool failed;
    Str report;
    Str *objects; /* absent where there are no blocks */
} TaskAnswer;

/* The answer lives in `arena`. */
TaskAnswer task_server_run(TaskServer *server, const TaskRequest *request, Arena *arena);
/* Drops what was kept, and borrows nothing any more. */
void task_server_forget(TaskServer *server);
