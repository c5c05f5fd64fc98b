/* updates.c: a queue that, like the workers, belongs to the process and not to an engine's budget. */
#include "worker/updates.h"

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

static Update *update_new(const Budget *budget, const Task *task, Str pickle, Error *err) {
    Update *update = malloc(sizeof(Update) + pickle.size);
    if (!update) {
        budget_refuse(budget, pickle.size, err);
        return NULL;
    }
    *update = (Update){.next = NULL, .task = task, .size = pickle.size};
    memcpy(update->pickle, pickle.data, pickle.size);
    return update;
}

static void enqueue(Update *update) {
    pthread_mutex_lock(&lock);
    *last = update;
    last = &update->next;
    pthread_mutex_unlock(&lock);
}

/* Runs when the task's arena ends, which is when its outcome is known. */
static void enqueue_if_succeeded(void *resource) {
    Update *update = resource;
    if (update->task->succeeded) {
        enqueue(update);
    } else {
        free(update);
    }
}

bool updates_offer(Task *task, Str pickle, Error *err) {
    if (!pickle.size) {
        return true;
    }
    Update *update = update_new(arena_budget(task->arena), task, pickle, err);
    if (!update) {
        return false;
    }
    arena_defer(task->arena, enqueue_if_succeeded, update);
    return true;
}

bool updates_add(const Budget *budget, Str pickles, Error *err) {
    Update *update = pickles.size ? update_new(budget, NULL, pickles, err) : NULL;
    if (update) {
        enqueue(update);
    }
    return update || !pickles.size;
}

Str updates_take(Arena *arena) {
    pthread_mutex_lock(&lock);
    Update *update = first;
    first = NULL;
    last = &first;
    pthread_mutex_unlock(&lock);
    Buffer pickles = {.arena = arena};
    while (update) {
        Update *next = update->next;
        buffer_append_bytes(&pickles, update->pickle, update->size);
        free(update);
        update = next;
    }
    return buffer_str(&pickles);
}
