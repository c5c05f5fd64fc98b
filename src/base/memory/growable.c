/* growable.c: arrays that grow in place. */
#include "base/memory/growable.h"

enum { FIRST_CAPACITY = 192 };

static size_t allocated_size(const Growable *growable) {
    return growable->data ? growable->capacity + GROWABLE_PADDING : 0;
}

void growable_release(Growable *growable) {
    memory_free(growable->budget, growable->data, allocated_size(growable));
    *growable = (Growable){.budget = growable->budget};
}

static void release_deferred(void *growable) { growable_release(growable); }

void growable_init(Growable *growable, Arena *arena) {
    *growable = (Growable){.budget = arena_budget(arena)};
    arena_defer(arena, release_deferred, growable);
}

void *growable_reserve(Growable *growable, size_t extra, Error *err) {
    ASSERT(growable->budget && growable->size <= growable->capacity);
    if (!growable->data || extra > growable->capacity - growable->size) {
        size_t doubled = MAX(growable->capacity * 2, (size_t)FIRST_CAPACITY);
        size_t capacity = MAX(growable->size + extra, doubled);
        void *data =
            memory_resize(growable->budget, growable->data, allocated_size(growable), capacity + GROWABLE_PADDING, err);
        if (!data) {
            return NULL;
        }
        growable->data = data;
        growable->capacity = capacity;
    }
    return (char *)growable->data + growable->size;
}

bool growable_append(Growable *growable, const void *data, size_t size, Error *err) {
    void *end = growable_reserve(growable, size, err);
    if (end && size) {
        memcpy(end, data, size);
        growable->size += size;
    }
    return end != NULL;
}

bool growable_zero_to(Growable *growable, size_t size, Error *err) {
    size_t extra = size > growable->size ? size - growable->size : 0;
    void *end = growable_reserve(growable, extra, err);
    if (end) {
        memset(end, 0, extra);
        growable->size += extra;
    }
    return end != NULL;
}
