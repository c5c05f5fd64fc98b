/* worker.h: Python processes that run jobs for tasks. Every call is safe from any thread.
 *
 * The process has one parent of workers, started when first needed, which imports pyarrow and pandas once and forks a
 * worker for each socket that it is sent. It kills a worker whose socket is closed, and all of them when we exit.
 *
 * A message is a tag, a 64-bit size and that many bytes; python/firesteel/channel.py is the other end. A job goes like
 * this, and python/firesteel/worker.py chooses what runs it by the `kind` in its description:
 *
 *     engine   JOB  ATTACHMENT...          BATCH           BATCH           END
 *     worker                       READY         BATCH... READY    ...  READY     BATCH...  END or FAILURE
 *
 * The engine writes only after READY, when the worker is reading, so neither can block the other for good. A worker may
 * end a job at any point, and after END it is ready for another. */
#pragma once

#include "base/memory/arena.h"
#include "base/os/thread.h"

typedef enum WorkerTag {
    WORKER_JOB = 'J',        /* JSON, with the number of `attachments` */
    WORKER_ATTACHMENT = 'A', /* a pickle */
    WORKER_BATCH = 'B',      /* an Arrow IPC stream */
    WORKER_READY = 'R',
    WORKER_END = 'E',     /* from a worker, with what the job added to accumulators */
    WORKER_FAILURE = 'F', /* a traceback */
} WorkerTag;

typedef struct WorkerPool WorkerPool;

typedef struct Worker {
    int socket; /* -1 if there is no worker */
    const Cancel *cancel;
    WorkerPool *pool; /* NULL for the process's own */
} Worker;

/* A pool whose parent is the module firesteel.`module`, which may serve its sockets as it likes. Freeing `arena` closes
 * the parent's standard input, and waits for it to end. */
WorkerPool *worker_pool_new(Arena *arena, const char *module);

/* An idle worker, or a new one, for a `worker` that has none. */
MUST_USE bool worker_acquire(Worker *worker, Arena *scratch, Error *err);
/* Gives back one whose job has ended. */
void worker_release(Worker *worker);
/* Has it killed. No worker is ignored. */
void worker_discard(Worker *worker);

MUST_USE bool worker_send(Worker *worker, WorkerTag tag, Str bytes, Error *err);
/* The bytes live in `arena`. A FAILURE is PYTHON_EXCEPTION, and a worker that dies PYTHON_WORKER_EXITED. */
MUST_USE bool worker_receive(Worker *worker, Arena *arena, WorkerTag *tag, Str *bytes, Error *err);
