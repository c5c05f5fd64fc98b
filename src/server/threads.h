/* threads.h: the threads of a server, which nobody joins, and the clock of its timeouts. */
#pragma once

#include "base/os/thread.h"

/* Runs `work(context)` on a new thread with a stack of THREAD_STACK_SIZE. */
MUST_USE bool server_start_thread(void *(*work)(void *context), void *context, Error *err);

/* On a clock that never goes back. */
int64_t server_milliseconds(void);
