/* lock_counter.c: a library for LD_PRELOAD that counts how often a process takes a mutex.
 *
 * At exit it writes two numbers to the file that LOCK_COUNTS names: all acquisitions, and those of the busiest mutex.
 * The C library's own locks, such as malloc's, do not pass through here. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SLOT_BITS = 14 };

/* By a hash of the mutex's address. A collision can only make the busiest look busier. */
static atomic_ulong counts[1 << SLOT_BITS];

typedef int Lock(pthread_mutex_t *mutex);

int pthread_mutex_lock(pthread_mutex_t *mutex) {
    static Lock *_Atomic real;
    if (!real) {
        real = (Lock *)dlsym(RTLD_NEXT, "pthread_mutex_lock");
    }
    counts[(uint64_t)(uintptr_t)mutex * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS)]++;
    return real(mutex);
}

__attribute__((destructor)) static void report(void) {
    unsigned long total = 0, most = 0;
    for (size_t slot = 0; slot < 1 << SLOT_BITS; slot++) {
        total += counts[slot];
        most = counts[slot] > most ? counts[slot] : most;
    }
    const char *path = getenv("LOCK_COUNTS");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (file) {
        fprintf(file, "%lu %lu\n", total, most);
        fclose(file);
    }
}
