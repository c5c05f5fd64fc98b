/* updates.c: a queue that, like the workers, belongs to the process and not to an engine's budget. */
#include "pyworker/updates.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct Update Update;
struct Update {
    Update *next;
    const Task *task;
    size_t size;
    char pickle[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Update *first, **last = &first;

static void settle(void *resource) {
    Update *update = resource;
    if (!update->task->succeeded) {
        free(update);
        return;
    }
    pthread_mutex_lock(&lock);
    *last = update;
    last = &update->next;
    pthread_mutex_unlock(&lock);
}

bool updates_offer(Task *task, Str pickle, Error *err) {
    if (pickle.size == 0) {
        return true;
    }
    Update *update = malloc(sizeof(Update) + pickle.size);
    if (!update) {
        return budget_refuse(arena_budget(task->arena), pickle.size, err);
    }
    *update = (Update){NULL, task, pickle.size};
    memcpy(update->pickle, pickle.data, pickle.size);
    arena_defer(task->arena, settle, update);
    return true;
}

Str updates_take(Arena *arena) {
    pthread_mutex_lock(&lock);
    Update *update = first;
    first = NULL;
    last = &first;
    pthread_mutex_unlock(&lock);
    Buffer pickles = {arena};
    while (update) {
        Update *next = update->next;
        buffer_append_bytes(&pickles, update->pickle, update->size);
        free(update);
        update = next;
    }
    return buffer_str(&pickles);
}
