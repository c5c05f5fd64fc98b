/* The thread pool. One lock guards everything: a unit of work is a task, so the lock is seldom taken. */
#include "base/os/thread_private.h"

#include "base/os/machine/cgroup.h"
#include "base/os/work_log.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>

enum {
    /* Each new thread starts this many more, so that no one thread starts them all. */
    THREADS_STARTED_AT_ONCE = 2,
    /* The next stage often begins sooner than a processor that went to sleep would wake. */
    SPIN_NANOSECONDS = 300000,
    MOST_SPINNERS = 2,
};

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
    size_t busy_count;    /* threads that are making a call, and are not in thread_wait_begin */
    size_t waiting_count; /* those that are */
    size_t spinner_count;
    size_t most_spinners;
    atomic_uint changes; /* counts the reasons to wake */
    size_t thread_count; /* started, or being started */
    size_t joinable_count;
    pthread_t *joinable; /* has room for `thread_count` */
    cpu_set_t allowed;
    int calling_processor; /* of the thread that last asked for others */
};

/* The job of the innermost call that this thread is making. */
static _Thread_local ThreadJob *current_job;
/* In one of a pool's threads: the job of its outermost call, after which it is free. */
static _Thread_local const ThreadJob *lent_to;

size_t thread_hardware_count(void) {
    cpu_set_t allowed;
    size_t count = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
    size_t quota = cgroup_limits().processors;
    return MIN(count, quota);
}

ThreadPool *thread_pool_create(size_t size, Error *err) {
    ThreadPool *pool = calloc(1, sizeof(ThreadPool));
    if (!pool) {
        error_set(err, ERR_CANNOT_START_THREAD, param_text("reason", "Out of memory"));
        return NULL;
    }
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->wake_threads, NULL);
    pthread_cond_init(&pool->wake_callers, NULL);
    pool->size = MAX(size, 1);
    pool->most_spinners = size > 1 && size <= thread_hardware_count() ? MOST_SPINNERS : 0;
    sched_getaffinity(0, sizeof(pool->allowed), &pool->allowed);
    return pool;
}

void thread_pool_free(ThreadPool *pool) {
    if (!pool) {
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pool->changes++;
    pthread_cond_broadcast(&pool->wake_threads);
    while (pool->joinable_count < pool->thread_count) {
        pthread_cond_wait(&pool->wake_callers, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    for (size_t at = 0; at < pool->thread_count; at++) {
        pthread_join(pool->joinable[at], NULL);
    }
    free(pool->joinable);
    pthread_cond_destroy(&pool->wake_callers);
    pthread_cond_destroy(&pool->wake_threads);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

size_t thread_pool_size(const ThreadPool *pool) { return pool ? pool->size : 1; }

bool thread_makes_call(void) { return current_job; }

static void *serve(void *argument);

/* Linux may queue a new thread behind its maker, and take many milliseconds to move one of them. So it starts on
 * another processor, and then allows itself all again. */
static bool start_elsewhere(ThreadPool *pool, pthread_t *thread) {
    cpu_set_t others = pool->allowed;
    CPU_CLR(sched_getcpu(), &others);
    return (CPU_COUNT(&others) > 0 && thread_start(thread, serve, pool, &others) == 0) ||
           thread_start(thread, serve, pool, NULL) == 0;
}

static int64_t nanoseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* ---- The lock is held in all of these. ---- */

static void await_change(ThreadPool *pool, pthread_cond_t *condition) {
    unsigned seen = pool->changes;
    if (pool->spinner_count < pool->most_spinners && pool->root_count <= 1) {
        pool->spinner_count++;
        pthread_mutex_unlock(&pool->lock);
        WorkPiece piece = {.name = "idle"};
        work_log_begin(&piece);
        /* Whoever made the change still has the lock, and waiting for that in the kernel would undo the gain. */
        bool has_lock = false;
        for (int64_t end = nanoseconds_now() + SPIN_NANOSECONDS; !has_lock && nanoseconds_now() < end;) {
            has_lock = pool->changes != seen && pthread_mutex_trylock(&pool->lock) == 0;
        }
        if (!has_lock) {
            pthread_mutex_lock(&pool->lock);
        }
        work_log_end(&piece);
        pool->spinner_count--;
    }
    if (pool->changes == seen) {
        pthread_cond_wait(condition, &pool->lock);
    }
}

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
        pool->changes++;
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

static size_t unstarted_calls(const ThreadPool *pool) {
    size_t count = 0;
    for (const ThreadJob *job = pool->jobs; job; job = job->next) {
        count += job->count - job->started;
    }
    return count;
}

/* Starts threads for the calls that wait, less `own` that the caller is about to make. The lock is released meanwhile.
 * If the system refuses a thread, those that exist do the work. */
static void start_threads(ThreadPool *pool, size_t own) {
    for (size_t started = 0; started < THREADS_STARTED_AT_ONCE && !pool->closing; started++) {
        size_t calls = unstarted_calls(pool);
        size_t useful = MIN(pool->size - 1, pool->busy_count + calls - MIN(own, calls)) + pool->waiting_count;
        pthread_t *grown =
            pool->thread_count < useful ? realloc(pool->joinable, (pool->thread_count + 1) * sizeof(pthread_t)) : NULL;
        if (!grown) {
            return;
        }
        pool->joinable = grown;
        pool->thread_count++;
        pthread_mutex_unlock(&pool->lock);
        pthread_t thread;
        bool has_started = start_elsewhere(pool, &thread);
        pthread_mutex_lock(&pool->lock);
        if (has_started) {
            pool->joinable[pool->joinable_count++] = thread;
        } else {
            pool->thread_count--;
        }
        if (pool->closing) {
            pthread_cond_broadcast(&pool->wake_callers);
        }
    }
}

/* As a new thread can be (see start_elsewhere), one that is woken can be queued behind its waker. */
static void leave_calling_processor(ThreadPool *pool) {
    int own = sched_getcpu();
    if (pool->most_spinners > 0 && own == pool->calling_processor) {
        cpu_set_t others = pool->allowed;
        CPU_CLR(own, &others);
        pthread_mutex_unlock(&pool->lock);
        sched_setaffinity(0, sizeof(others), &others);
        sched_setaffinity(0, sizeof(pool->allowed), &pool->allowed);
        pthread_mutex_lock(&pool->lock);
    }
}

static void *serve(void *argument) {
    ThreadPool *pool = argument;
    sched_setaffinity(0, sizeof(pool->allowed), &pool->allowed);
    pthread_mutex_lock(&pool->lock);
    start_threads(pool, 0);
    while (!pool->closing) {
        ThreadJob *job = pool->busy_count < pool->size - 1 ? neediest_job(pool) : NULL;
        if (!job) {
            await_change(pool, &pool->wake_threads);
            if (pool->jobs) {
                leave_calling_processor(pool);
            }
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
    pool->changes++;
    pool->calling_processor = sched_getcpu();
    for (size_t woken = 0; woken < MIN(wanted, pool->thread_count); woken++) {
        pthread_cond_signal(&pool->wake_threads);
    }
    pthread_cond_broadcast(&pool->wake_callers);
    start_threads(pool, count - wanted);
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
            await_change(pool, &pool->wake_callers);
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

void thread_wait_begin(void) {
    if (lent_to) {
        ThreadPool *pool = lent_to->pool;
        pthread_mutex_lock(&pool->lock);
        pool->busy_count--;
        pool->waiting_count++;
        if (pool->jobs) {
            pool->changes++;
            pthread_cond_signal(&pool->wake_threads);
            start_threads(pool, 0);
        }
        pthread_mutex_unlock(&pool->lock);
    }
}

void thread_wait_end(void) {
    if (lent_to) {
        ThreadPool *pool = lent_to->pool;
        pthread_mutex_lock(&pool->lock);
        pool->busy_count++;
        pool->waiting_count--;
        pthread_mutex_unlock(&pool->lock);
    }
}
