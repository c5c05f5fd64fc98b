/* heap.h: where memory comes from. Private to this folder; every call is safe from any thread.
 *
 * A short process spends much of its time in page faults. So large blocks are cut from mappings that ask for huge
 * pages, and a freed block is merged with its free neighbours and handed out again, lowest address first. Small blocks,
 * and all blocks in a sanitized build, come from malloc.
 *
 * Each processor has a small cache of free room in front of that. So threads seldom take the heap's lock, use again
 * what their own processor has just touched, and do not both fault in, and clear, the same huge page. */
#pragma once

#include "base/common.h"

#ifdef FIRESTEEL_SANITIZE
enum { HEAP_SANITIZED = true };
#else
enum { HEAP_SANITIZED = false };
#endif

typedef struct Heap Heap;

/* Beyond `idle_limit` bytes, freed memory goes back to the system. Returns NULL if the system has no memory. */
MUST_USE Heap *heap_create(size_t idle_limit);
/* Every block must have been freed. */
void heap_destroy(Heap *heap);

/* Both return NULL if the system refuses. A failed resize leaves `block` valid. */
void *heap_allocate(Heap *heap, size_t size, bool zeroed);
void *heap_resize(Heap *heap, void *block, size_t old_size, size_t new_size);
void heap_free(Heap *heap, void *block, size_t size);

/* Gives the pages of all freed blocks back to the system. */
void heap_trim(Heap *heap);
