/* thread_private.h: what thread.c, which has the pool, and deep_thread.c share. */
#pragma once

#include "base/os/thread.h"

#include <pthread.h>

/* With a stack of THREAD_STACK_SIZE, and on one of `processors` unless that is NULL. Returns 0 or an errno. */
int thread_start(pthread_t *thread, void *(*body)(void *argument), void *argument, const cpu_set_t *processors);
/* Whether this thread is in a call of some pool's job. */
bool thread_makes_call(void);
