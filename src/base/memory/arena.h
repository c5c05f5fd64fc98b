/* arena.h: memory that is released all at once.
 *
 * One thread uses an arena at a time, and every block is charged to the budget. A pointer stays valid until its
 * arena, or a parent of that arena, is reset or freed. Allocations are aligned to 16 bytes, and ARENA_PADDING bytes
 * after each may be read (never written), so that a vector load need not stop at the end.
 *
 * There are two ways to allocate:
 *
 *   - arena_try is for whatever accumulates, or has a size that the input chooses: a page, a hash table, the result
 *     of repeat(). It fails when the budget is spent.
 *   - arena_allocate is for what is in proportion to something already in memory: a plan node, one batch's results.
 *     It returns no failure. When the budget is spent it overdraws, from a reserve if the system refuses too, and
 *     marks the arena and its parents. The owner asks arena_check after each batch, rule or statement.
 *
 * An arena can also have a limit of its own, below the budget: see allowance.h. */
#pragma once

#include "base/memory/budget.h"

typedef struct Arena Arena;

enum { ARENA_PADDING = 64 };

MUST_USE Arena *arena_create(Budget *budget, Error *err);
/* An arena that is freed with `parent` at the latest. It belongs to the thread that uses `parent`. */
Arena *arena_child(Arena *parent);
/* Runs the deferred calls, newest first, and frees the children. NULL is ignored. */
void arena_free(Arena *arena);
/* As arena_free, but the arena stays, and keeps its room for reuse. */
void arena_reset(Arena *arena);

Budget *arena_budget(const Arena *arena);
/* The bytes that it holds, children not counted. */
size_t arena_size(const Arena *arena);

/* Uninitialised room. Never NULL, even for a size of 0. */
void *arena_allocate(Arena *arena, size_t size);
void *arena_zeroed(Arena *arena, size_t size);
#define ARENA_NEW(arena, T) ((T *)arena_zeroed(arena, sizeof(T)))
#define ARENA_ARRAY(arena, T, count) ((T *)arena_zeroed(arena, sizeof(T) * (count)))

/* Uninitialised room for `count` items, or NULL with `err` set. */
MUST_USE void *arena_try(Arena *arena, size_t count, size_t item_size, Error *err);
/* A hint that about `size` bytes are about to be allocated, and perhaps no more. */
void arena_expect(Arena *arena, size_t size);

/* False, with `err` set, if the arena or one of its children has overdrawn the budget since the arena was made. */
MUST_USE bool arena_check(const Arena *arena, Error *err);

/* Calls `cleanup(resource)` when the arena is reset or freed. */
void arena_defer(Arena *arena, void (*cleanup)(void *resource), void *resource);

void *arena_copy(Arena *arena, const void *data, size_t size);
/* The results of these three are followed by a NUL, so `.data` is also a C string. An absent Str stays absent. */
Str arena_str(Arena *arena, Str text);
Str arena_lower(Arena *arena, Str text);
PRINTF_LIKE(2) Str arena_format(Arena *arena, const char *format, ...);
