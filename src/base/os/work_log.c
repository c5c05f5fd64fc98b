/* work_log.c: each thread's processor clock, read where a piece begins or ends. */
#include "base/os/work_log.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static FILE *log_file; /* flushed when the process exits */

static _Thread_local WorkPiece *current;
static _Thread_local int64_t last_reading;

static void open_log(void) {
    const char *path = getenv("FIRESTEEL_WORK_LOG");
    log_file = path ? fopen(path, "ae") : NULL;
}

static void charge_current(void) {
    struct timespec clock;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &clock);
    int64_t reading = (int64_t)clock.tv_sec * 1000000000 + clock.tv_nsec;
    if (current) {
        current->nanoseconds += reading - last_reading;
    }
    last_reading = reading;
}

void work_log_begin(WorkPiece *piece) {
    pthread_once(&once, open_log);
    if (log_file) {
        charge_current();
        piece->outer = current;
        current = piece;
    }
}

void work_log_end(WorkPiece *piece) {
    if (log_file) {
        charge_current();
        current = piece->outer;
        fprintf(log_file, "%lld\t%zu\t%s%s%s\n", (long long)piece->nanoseconds, piece->width, piece->name,
                piece->detail ? " of " : "", piece->detail ? piece->detail : "");
    }
}
