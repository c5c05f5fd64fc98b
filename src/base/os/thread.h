/* thread.h: a pool of threads, and the flag that cancels their work.
 *
 * A caller from outside the pool, such as a query, works on its own job, and the pool lends it threads. An idle thread
 * goes to the caller that has the fewest. Jobs that start inside a job count as that caller's. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>

/* Plans are walked by recursion, to a height that the parser and the analyzer limit. A thread that walks them needs a
 * stack of this size; only the pages that it touches cost memory. */
#define THREAD_STACK_SIZE ((size_t)128 << 20)

typedef struct ThreadPool ThreadPool;

/* What a thread is working for. Only io/file_scope.h gives it a meaning. Work that is handed to a pool or to
 * thread_run_deep runs with its caller's. */
extern _Thread_local const void *thread_scope;

/* The processors that this process may use: those of its affinity, within its cgroup's quota. */
size_t thread_hardware_count(void);

/* A pool in which `size` threads work at once, the caller among them. Threads start when first needed. */
MUST_USE ThreadPool *thread_pool_create(size_t size, Error *err);
void thread_pool_free(ThreadPool *pool);
size_t thread_pool_size(const ThreadPool *pool);

/* Calls `work(context, index)` once for each index below `count`, on the caller and on any idle threads, and returns
 * when all calls have. Several threads may call this at once, and `work` may call it too. A NULL pool is the caller. */
void thread_pool_run(ThreadPool *pool, size_t count, void (*work)(void *context, size_t index), void *context);

/* A job whose size is not known at the start. */
typedef struct ThreadJob ThreadJob;

/* As thread_pool_run, but it starts with one call, on the caller, and calls may add more. Until they do, no other
 * thread is woken. With a NULL pool the job is NULL, and cannot grow. */
void thread_pool_run_growing(ThreadPool *pool, void (*work)(void *context, ThreadJob *job), void *context);
/* From one of the job's calls: has `work` called `count` more times. */
void thread_job_add_calls(ThreadJob *job, size_t count);
/* From one of the job's calls: whether it should return soon, because another caller needs this thread more. A NULL
 * job never should. */
bool thread_job_should_yield(const ThreadJob *job);

/* Whether this thread works for a job, or was started by a thread that does. */
bool thread_is_within_job(void);

/* Around a wait of unknown length, such as for a client. Meanwhile a pool's thread does not count against the pool's
 * size, so that other callers get another in its place. In any other thread they do nothing. */
void thread_wait_begin(void);
void thread_wait_end(void);

/* Runs `work(context)` to its end on a stack of about THREAD_STACK_SIZE. Inside another such call, whose stack is still
 * nearly unused, that takes no new thread. */
MUST_USE bool thread_run_deep(void (*work)(void *context), void *context, Error *err);

/* The same on a new thread, beside the caller, who must join it. */
typedef struct DeepThread DeepThread;
MUST_USE DeepThread *thread_start_deep(void (*work)(void *context), void *context, Error *err);
void thread_join_deep(DeepThread *deep);

/* Set from any thread or a signal handler; polled by every long loop. */
typedef struct Cancel {
    atomic_bool requested;
    const struct Cancel *parent; /* of the larger work that this is part of; may be NULL */
} Cancel;

/* Of this work or of any that it is part of. A NULL `cancel` never is. */
static inline bool cancel_is_requested(const Cancel *cancel) {
    while (cancel && !atomic_load_explicit(&cancel->requested, memory_order_relaxed)) {
        cancel = cancel->parent;
    }
    return cancel;
}

/* False, with `err` set, once cancellation is requested. */
static inline MUST_USE bool cancel_check(const Cancel *cancel, Error *err) {
    return !cancel_is_requested(cancel) || error_set(err, ERR_CANCELLED);
}
