/* backoff.c: exponential backoff with jitter. */
#include "io/http/backoff.h"

#include "base/hash.h"
#include "io/file_scope.h"

#include <time.h>
#include <unistd.h>

enum { MOST_DOUBLINGS = 16 };

int64_t backoff_next(Backoff *backoff) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t length = MIN(backoff->first << MIN(backoff->pauses, MOST_DOUBLINGS), backoff->longest);
    backoff->pauses++;
    return length / 2 + (int64_t)(hash_combine((uintptr_t)backoff, (uint64_t)now.tv_nsec) % (uint64_t)length);
}

bool backoff_pause(Backoff *backoff, Error *err) {
    usleep((useconds_t)backoff_next(backoff) * 1000);
    return cancel_check(file_scope()->cancel, err);
}
