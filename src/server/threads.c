/* threads.c: detached threads with deep stacks. */
#include "server/threads.h"

#include <pthread.h>
#include <time.h>

bool server_start_thread(void *(*work)(void *context), void *context, Error *err) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    int failure = pthread_create(&thread, &attributes, work, context);
    pthread_attr_destroy(&attributes);
    return !failure || error_set(err, ERR_CANNOT_START_THREAD, param_text("reason", strerror(failure)));
}

int64_t server_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
