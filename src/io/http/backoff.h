/* backoff.h: the pauses between attempts. They double, and are scattered so that the clients of a busy store do not
 * come back together. */
#pragma once

#include "base/error.h"

/* Start with the two lengths, in milliseconds, which are at least 1. */
typedef struct Backoff {
    int64_t first;
    int64_t longest;
    int64_t pauses; /* so far */
} Backoff;

/* Counts a pause, and gives its length. */
int64_t backoff_next(Backoff *backoff);
/* Sleeps for the next pause, and then fails if the thread's scope (file_scope.h) is cancelled. Keep `longest` short. */
MUST_USE bool backoff_pause(Backoff *backoff, Error *err);
