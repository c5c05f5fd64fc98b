/* deep_thread.c: threads that do one piece of work on a deep stack. */
#include "base/os/thread_private.h"

#include <stdlib.h>

/* A deep thread that has used no more than this of its stack serves for further deep work. */
enum { NEARLY_UNUSED_STACK = 1 << 20 };

struct DeepThread {
    pthread_t thread;
    void (*work)(void *context);
    void *context;
    const void *scope;
    bool is_within_job;
};

static _Thread_local uintptr_t stack_top; /* 0 in any other thread */
static _Thread_local bool started_within_job;

int thread_start(pthread_t *thread, void *(*body)(void *argument), void *argument, const cpu_set_t *processors) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    if (processors) {
        pthread_attr_setaffinity_np(&attributes, sizeof(*processors), processors);
    }
    int failure = pthread_create(thread, &attributes, body, argument);
    pthread_attr_destroy(&attributes);
    return failure;
}

bool thread_is_within_job(void) { return started_within_job || thread_makes_call(); }

static void *run_deep_work(void *argument) {
    const DeepThread *deep = argument;
    stack_top = (uintptr_t)__builtin_frame_address(0);
    thread_scope = deep->scope;
    started_within_job = deep->is_within_job;
    deep->work(deep->context);
    return NULL;
}

DeepThread *thread_start_deep(void (*work)(void *context), void *context, Error *err) {
    DeepThread *deep = malloc(sizeof(DeepThread));
    if (!deep) {
        error_set(err, ERR_CANNOT_START_THREAD, param_text("reason", "Out of memory"));
        return NULL;
    }
    *deep =
        (DeepThread){.work = work, .context = context, .scope = thread_scope, .is_within_job = thread_is_within_job()};
    int failure = thread_start(&deep->thread, run_deep_work, deep, NULL);
    if (failure) {
        free(deep);
        error_set(err, ERR_CANNOT_START_THREAD, param_text("reason", strerror(failure)));
        return NULL;
    }
    return deep;
}

void thread_join_deep(DeepThread *deep) {
    pthread_join(deep->thread, NULL);
    free(deep);
}

bool thread_run_deep(void (*work)(void *context), void *context, Error *err) {
    if (stack_top && stack_top - (uintptr_t)__builtin_frame_address(0) < NEARLY_UNUSED_STACK) {
        const void *scope = thread_scope;
        work(context);
        thread_scope = scope;
        return true;
    }
    DeepThread *deep = thread_start_deep(work, context, err);
    if (deep) {
        thread_join_deep(deep);
    }
    return deep;
}
