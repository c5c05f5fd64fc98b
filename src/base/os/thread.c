/* The thread pool. One lock guards everything: a unit of work is a task, so the lock is seldom taken. */
#include "base/os/thread.h"

#include "base/os/work_log.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

_Thread_local const void *thread_scope;

/* It is in the pool's list exactly while one of its calls has not been started. */
struct ThreadJob {
    ThreadPool *pool;
    ThreadJob *next;
    ThreadJob *parent; /* in one of whose calls it started; NULL for an outside caller's */
    ThreadJob *root;   /* the outside caller's */
    void (*work)(void *context, size_t index);
    void (*growing_work)(void *context, ThreadJob *job); /* in place of `work` */
    void *context;
    const void *scope;
    size_t count;
    size_t started;
    size_t finished;
    size_t lent_threads; /* in a root: the pool's threads that work for it */
};

struct ThreadPool {
    pthread_mutex_t lock;
    pthread_cond_t wake_threads; /* there are calls to start */
    pthread_cond_t wake_callers; /* the same, or a job has finished */
    ThreadJob *jobs;             /* newest first, so that a nested job, which holds up its caller, goes ahead */
    atomic_size_t root_count;
    bool closing;
    size_t size;
    size_t busy_count;
    size_t thread_count;
    pthread_t threads[];
};

/* The job of the innermost call that this thread is making. */
static _Thread_local ThreadJob *current_job;
/* In one of a pool's threads: the job of its outermost call, after which it is free. */
static _Thread_local const ThreadJob *lent_to;

size_t thread_hardware_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

/* Returns 0 or an errno. */
static int start_thread(pthread_t *thread, void *(*body)(void *argument), void *argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    int failure = pthread_create(thread, &attributes, body, argument);
    pthread_attr_destroy(&attributes);
    return failure;
}

ThreadPool *thread_pool_create(size_t size, Error *err) {
    size = MAX(size, 1);
    ThreadPool *pool = calloc(1, sizeof(ThreadPool) + size * sizeof(pthread_t));
    if (!pool) {
        error_set(err, ERR_CANNOT_START_THREAD, param_text("reason", "Out of memory"));
        return NULL;
    }
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->wake_threads, NULL);
    pthread_cond_init(&pool->wake_callers, NULL);
    pool->size = size;
    return pool;
}

void thread_pool_free(ThreadPool *pool) {
    if (!pool) {
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->wake_threads);
    pthread_mutex_unlock(&pool->lock);
    for (size_t at = 0; at < pool->thread_count; at++) {
        pthread_join(pool->threads[at], NULL);
    }
    pthread_cond_destroy(&pool->wake_callers);
    pthread_cond_destroy(&pool->wake_threads);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

size_t thread_pool_size(const ThreadPool *pool) { return pool ? pool->size : 1; }

/* ---- The lock is held in all of these. ---- */

/* Makes the job's next call, during which the lock is released. */
static void run_next(ThreadPool *pool, ThreadJob *job) {
    size_t index = job->started++;
    if (job->started == job->count) {
        ThreadJob **link = &pool->jobs;
        while (*link != job) {
            link = &(*link)->next;
        }
        *link = job->next;
    }
    pthread_mutex_unlock(&pool->lock);
    const void *own_scope = thread_scope;
    ThreadJob *own_job = current_job;
    thread_scope = job->scope;
    current_job = job;
    if (job->work) {
        WorkPiece piece = {.name = "loop", .width = job->count};
        work_log_begin(&piece);
        job->work(job->context, index);
        work_log_end(&piece);
    } else {
        job->growing_work(job->context, job);
    }
    thread_scope = own_scope;
    current_job = own_job;
    pthread_mutex_lock(&pool->lock);
    if (++job->finished == job->count) {
        pthread_cond_broadcast(&pool->wake_callers);
    }
}

/* A job of the waiting caller that has the fewest threads. NULL if none waits. */
static ThreadJob *neediest_job(const ThreadPool *pool) {
    ThreadJob *neediest = pool->jobs;
    for (ThreadJob *job = pool->jobs; job; job = job->next) {
        if (job->root->lent_threads < neediest->root->lent_threads) {
            neediest = job;
        }
    }
    return neediest;
}

static void *serve(void *argument) {
    ThreadPool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        ThreadJob *job = neediest_job(pool);
        if (!job) {
            pthread_cond_wait(&pool->wake_threads, &pool->lock);
            continue;
        }
        /* The job's caller cannot return, and end the job, until the lock is next released. */
        lent_to = job;
        job->root->lent_threads++;
        pool->busy_count++;
        run_next(pool, job);
        pool->busy_count--;
        job->root->lent_threads--;
        lent_to = NULL;
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* `wanted` is how many of the new calls are for other threads. */
static void add_calls(ThreadPool *pool, ThreadJob *job, size_t count, size_t wanted) {
    if (job->started == job->count) {
        job->next = pool->jobs;
        pool->jobs = job;
    }
    job->count += count;
    if (wanted == 0) {
        return;
    }
    size_t unstarted = 0;
    for (const ThreadJob *waiting = pool->jobs; waiting; waiting = waiting->next) {
        unstarted += waiting->count - waiting->started;
    }
    /* If the system refuses a thread, those that exist do the work. */
    size_t useful = MIN(pool->size - 1, pool->busy_count + unstarted - (count - wanted));
    while (pool->thread_count < useful && start_thread(&pool->threads[pool->thread_count], serve, pool) == 0) {
        pool->thread_count++;
    }
    pthread_cond_broadcast(&pool->wake_threads);
    pthread_cond_broadcast(&pool->wake_callers);
}

/* A waiting job that is `outer` or started inside it. Its caller can help with no other: that might take longer than
 * its own job, or need a lock that it holds. */
static ThreadJob *job_within(const ThreadPool *pool, const ThreadJob *outer) {
    for (ThreadJob *job = pool->jobs; job; job = job->next) {
        for (const ThreadJob *ancestor = job; ancestor; ancestor = ancestor->parent) {
            if (ancestor == outer) {
                return job;
            }
        }
    }
    return NULL;
}

/* ---- Jobs. ---- */

static void run_job(ThreadPool *pool, ThreadJob *job, size_t count) {
    job->pool = pool;
    job->scope = thread_scope;
    job->parent = current_job && current_job->pool == pool ? current_job : NULL;
    job->root = job->parent ? job->parent->root : job;
    pthread_mutex_lock(&pool->lock);
    pool->root_count += !job->parent;
    add_calls(pool, job, count, count - 1);
    while (job->finished < job->count) {
        ThreadJob *next = job_within(pool, job);
        if (next) {
            run_next(pool, next);
        } else {
            pthread_cond_wait(&pool->wake_callers, &pool->lock);
        }
    }
    pool->root_count -= !job->parent;
    pthread_mutex_unlock(&pool->lock);
}

void thread_pool_run(ThreadPool *pool, size_t count, void (*work)(void *context, size_t index), void *context) {
    if (thread_pool_size(pool) > 1 && count > 1) {
        run_job(pool, &(ThreadJob){.work = work, .context = context}, count);
        return;
    }
    for (size_t index = 0; index < count; index++) {
        work(context, index);
    }
}

void thread_pool_run_growing(ThreadPool *pool, void (*work)(void *context, ThreadJob *job), void *context) {
    if (pool) {
        run_job(pool, &(ThreadJob){.growing_work = work, .context = context}, 1);
    } else {
        work(context, NULL);
    }
}

void thread_job_add_calls(ThreadJob *job, size_t count) {
    ASSERT(job == current_job && count > 0);
    pthread_mutex_lock(&job->pool->lock);
    add_calls(job->pool, job, count, count);
    pthread_mutex_unlock(&job->pool->lock);
}

bool thread_job_should_yield(const ThreadJob *job) {
    if (!job || job != lent_to || atomic_load_explicit(&job->pool->root_count, memory_order_relaxed) < 2) {
        return false;
    }
    pthread_mutex_lock(&job->pool->lock);
    const ThreadJob *other = neediest_job(job->pool);
    /* With a difference of one, moving a thread would only turn the difference round. */
    bool is_unfair = other && other->root->lent_threads + 1 < job->root->lent_threads;
    pthread_mutex_unlock(&job->pool->lock);
    return is_unfair;
}

typedef struct DeepCall {
    void (*work)(void *context);
    void *context;
    const void *scope;
} DeepCall;

static void *run_deep_call(void *argument) {
    DeepCall *call = argument;
    thread_scope = call->scope;
    call->work(call->context);
    return NULL;
}

bool thread_run_deep(void (*work)(void *context), void *context, Error *err) {
    DeepCall call = {.work = work, .context = context, .scope = thread_scope};
    pthread_t thread;
    int failure = start_thread(&thread, run_deep_call, &call);
    if (failure) {
        return error_set(err, ERR_CANNOT_START_THREAD, param_text("reason", strerror(failure)));
    }
    pthread_join(thread, NULL);
    return true;
}
