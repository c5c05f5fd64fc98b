/* threads.h: the threads of a server, and the clock of its timeouts. Every call is safe from any thread. */
#pragma once

#include "base/os/thread.h"

/* Runs `work(context)` at once on another thread, with a stack of THREAD_STACK_SIZE. The caller does not wait. */
MUST_USE bool server_start_thread(void (*work)(void *context), void *context, Error *err);
/* Waits until all of that work and its threads have ended. No more may be started meanwhile. */
void server_stop_threads(void);

/* On a clock that never goes back. */
int64_t server_milliseconds(void);
