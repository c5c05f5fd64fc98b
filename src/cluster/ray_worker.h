/* ray_worker.h: all that libfiresteel-ray exports, for python/firesteel/cluster/task.py. It is no public interface.
 *
 * A process has one worker, which lasts as long as it does. One thread with a stack of THREAD_STACK_SIZE runs tasks;
 * any may cancel one or free an answer. */
#pragma once

#include "base/memory/arena.h"
#include "base/os/simd.h"

typedef struct RayWorker RayWorker;

typedef struct RayAnswer {
    Arena *arena;
    bool failed;
    Str report;
    const Str *objects;
} RayAnswer;

const char *ray_worker_version(void);
/* NULL if there is no memory. `program` is the command that the library came with. */
RayWorker *ray_worker_start(const char *program, const char *spill_folder, size_t memory, bool always_spills,
                            SimdLevel highest_simd);

/* Whether it can look at a path in an object store with this file access. If not, `message` says why. */
bool ray_worker_reaches(RayWorker *worker, const Str *access, const char *path, char message[ERROR_MESSAGE_SIZE]);

/* The arguments are the stage, the task and the objects of task_server.h. NULL if there is no memory. */
RayAnswer *ray_worker_run(RayWorker *worker, const Str *arguments, size_t argument_count, uint32_t object_count);
void ray_worker_free_answer(RayAnswer *answer);
void ray_worker_set_cancelled(RayWorker *worker, bool cancelled);
/* As task_server_forget. */
void ray_worker_forget(RayWorker *worker);
