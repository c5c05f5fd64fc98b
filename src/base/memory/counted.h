/* counted.h: structs that several owners share. Each begins with a Counted, and lives in the arena that it names. */
#pragma once

#include "base/memory/arena.h"

#include <stdatomic.h>

typedef struct Counted {
    Arena *arena; /* freed with the last reference */
    atomic_size_t references;
} Counted;

/* Zeroed, in `arena`, with one reference. */
static inline void *counted_adopt(Arena *arena, size_t size) {
    ASSERT(size >= sizeof(Counted));
    Counted *counted = arena_zeroed(arena, size);
    counted->arena = arena;
    counted->references = 1;
    return counted;
}

/* The same in a new arena. */
static inline MUST_USE void *counted_new(Budget *budget, size_t size, Error *err) {
    Arena *arena = arena_create(budget, err);
    return arena ? counted_adopt(arena, size) : NULL;
}

/* NULL is ignored. */
static inline void counted_release(void *shared) {
    Counted *counted = shared;
    ASSERT(!counted || counted->references > 0);
    if (counted && --counted->references == 0) {
        arena_free(counted->arena);
    }
}

/* Adds a reference that ends with `arena`. */
static inline void counted_keep(Arena *arena, void *shared) {
    ASSERT(((Counted *)shared)->references > 0);
    ((Counted *)shared)->references++;
    arena_defer(arena, counted_release, shared);
}
