/* threads.c: starting a thread costs more than a small call does, so one that has finished waits for more work. It does
 * so only while it is young, since it keeps whatever stack it has touched. */
#include "server/threads.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { REUSE_SECONDS = 1 };

typedef struct ServerThread {
    struct ServerThread *next_idle;
    DeepThread *thread;
    pthread_cond_t wake;
    void (*work)(void *context); /* NULL while it is idle */
    void *context;
} ServerThread;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t one_ended;
    ServerThread *idle; /* the latest first */
    DeepThread *ended;  /* the next to end joins it */
    size_t count;
    bool is_stopping;
} threads = {.lock = PTHREAD_MUTEX_INITIALIZER, .one_ended = PTHREAD_COND_INITIALIZER};

/* The lock is held. False if no work came. */
static bool await_work(ServerThread *self, const struct timespec *until) {
    self->work = NULL;
    self->next_idle = threads.idle;
    threads.idle = self;
    bool is_young = time(NULL) < until->tv_sec;
    while (is_young && !self->work && !threads.is_stopping) {
        is_young = pthread_cond_timedwait(&self->wake, &threads.lock, until) == 0;
    }
    if (self->work) {
        return true;
    }
    ServerThread **link = &threads.idle;
    while (*link != self) {
        link = &(*link)->next_idle;
    }
    *link = self->next_idle;
    return false;
}

static void serve(void *context) {
    ServerThread *self = context;
    const struct timespec until = {.tv_sec = time(NULL) + 1 + REUSE_SECONDS};
    pthread_mutex_lock(&threads.lock);
    do {
        pthread_mutex_unlock(&threads.lock);
        self->work(self->context);
        pthread_mutex_lock(&threads.lock);
    } while (await_work(self, &until));
    DeepThread *earlier = threads.ended;
    threads.ended = self->thread;
    threads.count--;
    pthread_cond_broadcast(&threads.one_ended);
    pthread_mutex_unlock(&threads.lock);
    pthread_cond_destroy(&self->wake);
    free(self);
    if (earlier) {
        thread_join_deep(earlier);
    }
}

/* The lock is held. */
static bool start_new(void (*work)(void *context), void *context, Error *err) {
    ServerThread *fresh = malloc(sizeof(ServerThread));
    if (!fresh) {
        return error_set(err, ERR_CANNOT_START_THREAD, param_text("reason", "Out of memory"));
    }
    *fresh = (ServerThread){.wake = PTHREAD_COND_INITIALIZER, .work = work, .context = context};
    fresh->thread = thread_start_deep(serve, fresh, err);
    if (!fresh->thread) {
        free(fresh);
        return false;
    }
    threads.count++;
    return true;
}

bool server_start_thread(void (*work)(void *context), void *context, Error *err) {
    pthread_mutex_lock(&threads.lock);
    ServerThread *idle = threads.idle;
    if (idle) {
        threads.idle = idle->next_idle;
        idle->work = work;
        idle->context = context;
        pthread_cond_signal(&idle->wake);
    }
    bool started = idle || start_new(work, context, err);
    pthread_mutex_unlock(&threads.lock);
    return started;
}

void server_stop_threads(void) {
    pthread_mutex_lock(&threads.lock);
    threads.is_stopping = true;
    for (ServerThread *idle = threads.idle; idle; idle = idle->next_idle) {
        pthread_cond_signal(&idle->wake);
    }
    while (threads.count) {
        pthread_cond_wait(&threads.one_ended, &threads.lock);
    }
    DeepThread *last = threads.ended;
    threads.ended = NULL;
    threads.is_stopping = false;
    pthread_mutex_unlock(&threads.lock);
    if (last) {
        thread_join_deep(last);
    }
}

int64_t server_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
