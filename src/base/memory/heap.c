/* Large blocks on huge pages, reused after they are freed. */
#include "base/memory/heap.h"

#include "base/memory/extent_tree.h"
#include "base/os/machine/shards.h"
#include "base/os/system.h"
#include "base/os/thread.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LARGE_SIZE = 4 << 10,
    GRAIN = CACHE_LINE_SIZE,
    HUGE_PAGE_SIZE = 2 << 20,
    MAPPING_SIZE = 256 << 20,
    /* The first touch of a huge page can stall for milliseconds. A small statement would use little of it, and while a
     * statement is planned no other thread can work. So a heap has some ordinary pages, of which tasks get a part. */
    PLAIN_SIZE = 4 << 20,
    PLAIN_SIZE_FOR_TASKS = 512 << 10,
    CACHED_EXTENTS = 15,
    CACHE_SIZE = 8 << 20,
};

typedef struct HeapCache {
    _Alignas(CACHE_LINE_SIZE) atomic_bool is_taken; /* a thread that finds it so goes past the cache */
    uint32_t count;
    size_t size;
    Extent extents[CACHED_EXTENTS]; /* the last freed is last; no two are adjacent */
} HeapCache;

struct Heap {
    HeapCache caches[SHARD_COUNT];
    size_t idle_limit;
    size_t cache_size;

    pthread_mutex_t lock; /* over the rest */
    ExtentTree idle;      /* touched and free */
    Extent fresh;         /* the rest of the newest mapping: never touched, so zero */
    Extent plain;         /* the same of the ordinary pages */
};

static bool is_large(size_t size) { return !HEAP_SANITIZED && size >= LARGE_SIZE; }
static size_t distance_to_huge_page(const char *address) { return -(uintptr_t)address % HUGE_PAGE_SIZE; }
static Extent extent_between(char *start, const char *end) {
    return (Extent){.start = start, .size = (size_t)(end - start)};
}

/* Leaves out the partial pages at its ends. */
static Extent whole_pages(Extent extent, size_t page_size) {
    size_t skipped = -(uintptr_t)extent.start % page_size;
    if (extent.size < skipped + page_size) {
        return (Extent){.start = extent.start, .size = 0};
    }
    return (Extent){.start = extent.start + skipped, .size = (extent.size - skipped) / page_size * page_size};
}

static Extent whole_huge_pages(Extent extent) { return whole_pages(extent, HUGE_PAGE_SIZE); }
static Extent whole_system_pages(Extent extent) { return whole_pages(extent, (size_t)sysconf(_SC_PAGESIZE)); }

static void unmap(Extent extent) {
    extent = whole_system_pages(extent);
    if (extent.size) {
        munmap(extent.start, extent.size);
    }
}

static char *take_front(Extent *extent, size_t size) {
    ASSERT(size <= extent->size);
    char *start = extent->start;
    *extent = (Extent){.start = start + size, .size = extent->size - size};
    return start;
}

/* ---- What all processors share. The lock is held. ---- */

static void idle_insert(Heap *heap, Extent extent) {
    if (extent.size && !extent_tree_insert(&heap->idle, extent)) {
        unmap(whole_huge_pages(extent));
    }
}

static void idle_add(Heap *heap, Extent extent) {
    if (!extent.size) {
        return;
    }
    Extent before = extent_tree_ending_at(&heap->idle, extent.start);
    Extent after = extent_tree_first_from(&heap->idle, extent.start);
    /* An overlap means that a block was freed twice, or with the wrong size. */
    ASSERT(!after.size || (uintptr_t)extent_end(extent) <= (uintptr_t)after.start);
    if (after.start == extent_end(extent)) {
        extent_tree_remove(&heap->idle, after);
        extent.size += after.size;
    }
    if (before.size) {
        extent_tree_remove(&heap->idle, before);
        extent = extent_between(before.start, extent_end(extent));
    }
    Extent surplus = whole_huge_pages(extent);
    if (surplus.size && heap->idle.size + extent.size > heap->idle_limit) {
        size_t excess = round_up(heap->idle.size + extent.size - heap->idle_limit, HUGE_PAGE_SIZE);
        take_front(&surplus, surplus.size - MIN(excess, surplus.size));
        unmap(surplus);
        idle_insert(heap, extent_between(extent_end(surplus), extent_end(extent)));
        extent = extent_between(extent.start, surplus.start);
    }
    idle_insert(heap, extent);
}

static bool map_fresh(Heap *heap, size_t size) {
    size_t mapped = round_up(MAX(size, MAPPING_SIZE), HUGE_PAGE_SIZE) + (size_t)2 * HUGE_PAGE_SIZE;
    char *start = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        return false;
    }
    size_t plain_size = heap->fresh.start ? 0 : PLAIN_SIZE;
    Extent huge = whole_huge_pages(extent_between(start + plain_size, start + mapped));
    os_prefer_huge_pages(huge.start, huge.size);
    Extent left = whole_system_pages(heap->fresh);
    unmap(left);
    idle_add(heap, extent_between(heap->fresh.start, left.size ? left.start : extent_end(heap->fresh)));
    heap->fresh = huge;
    if (plain_size) {
        heap->plain = extent_between(huge.start - plain_size, huge.start);
    }
    unmap(extent_between(start, huge.start - plain_size));
    unmap(extent_between(extent_end(huge), start + mapped));
    return true;
}

/* Takes `size` bytes that start exactly at `address`, if they are free. `dirty` says how many may not be zero. */
static bool take_at(Heap *heap, const char *address, size_t size, size_t *dirty) {
    Extent idle = extent_tree_first_from(&heap->idle, address);
    *dirty = idle.start == address ? MIN(idle.size, size) : 0;
    if (*dirty < size && (heap->fresh.start != address + *dirty || heap->fresh.size < size - *dirty)) {
        return false;
    }
    if (*dirty) {
        extent_tree_remove(&heap->idle, idle);
        take_front(&idle, *dirty);
        idle_insert(heap, idle);
    }
    take_front(&heap->fresh, size - *dirty);
    return true;
}

static bool suits_plain_pages(const Heap *heap, size_t size) {
    size_t kept = thread_is_within_job() ? PLAIN_SIZE - PLAIN_SIZE_FOR_TASKS : 0;
    return size + kept <= heap->plain.size;
}

static char *take_anywhere(Heap *heap, size_t size, size_t *dirty) {
    Extent idle = extent_tree_first_fit(&heap->idle, size);
    if (!idle.size) {
        idle = extent_tree_ending_at(&heap->idle, heap->fresh.start);
    }
    if (idle.size && take_at(heap, idle.start, size, dirty)) {
        return idle.start;
    }
    *dirty = 0;
    if (heap->fresh.size < size && !map_fresh(heap, size)) {
        return NULL;
    }
    return take_front(suits_plain_pages(heap, size) ? &heap->plain : &heap->fresh, size);
}

/* The free room from `address` to the end of its huge page. */
static Extent take_rest_of_page(Heap *heap, char *address) {
    Extent idle = extent_tree_first_from(&heap->idle, address);
    size_t size = MIN(distance_to_huge_page(address), heap->cache_size), dirty;
    if (idle.start == address && extent_end(idle) != heap->fresh.start) {
        size = MIN(size, idle.size);
    }
    return (Extent){.start = address, .size = size && take_at(heap, address, size, &dirty) ? size : 0};
}

/* ---- Caches. ---- */

static HeapCache *cache_open(Heap *heap, size_t shard) {
    HeapCache *cache = &heap->caches[shard];
    return atomic_exchange_explicit(&cache->is_taken, true, memory_order_acquire) ? NULL : cache;
}

static void cache_close(HeapCache *cache) {
    if (cache) {
        atomic_store_explicit(&cache->is_taken, false, memory_order_release);
    }
}

static Extent cache_remove(HeapCache *cache, size_t at) {
    Extent extent = cache->extents[at];
    memmove(&cache->extents[at], &cache->extents[at + 1], (--cache->count - at) * sizeof(Extent));
    cache->size -= extent.size;
    return extent;
}

static char *cache_cut(HeapCache *cache, Extent *extent, size_t size) {
    if (extent->size == size) {
        return cache_remove(cache, (size_t)(extent - cache->extents)).start;
    }
    cache->size -= size;
    return take_front(extent, size);
}

static bool cache_take_at(HeapCache *cache, const char *address, size_t size) {
    for (Extent *extent = cache->extents; extent < cache->extents + cache->count; extent++) {
        if (extent->start == address && extent->size >= size) {
            return cache_cut(cache, extent, size);
        }
    }
    return false;
}

/* From the smallest extent that has room. */
static char *cache_take(HeapCache *cache, size_t size) {
    Extent *best = NULL;
    for (Extent *extent = cache->extents; extent < cache->extents + cache->count; extent++) {
        if (extent->size >= size && (!best || extent->size <= best->size)) {
            best = extent;
        }
    }
    return best ? cache_cut(cache, best, size) : NULL;
}

/* False if there is no room for it. It may have grown by its neighbours even so. */
static bool cache_put(const Heap *heap, HeapCache *cache, Extent *extent) {
    for (size_t at = cache->count; at-- > 0;) {
        if (extent_end(cache->extents[at]) == extent->start) {
            *extent = extent_between(cache_remove(cache, at).start, extent_end(*extent));
        } else if (cache->extents[at].start == extent_end(*extent)) {
            extent->size += cache_remove(cache, at).size;
        }
    }
    if (cache->count == CACHED_EXTENTS || cache->size + extent->size > heap->cache_size) {
        return false;
    }
    cache->extents[cache->count++] = *extent;
    cache->size += extent->size;
    return true;
}

/* The lock is held. NULL is ignored. */
static void cache_empty(Heap *heap, HeapCache *cache) {
    while (cache && cache->count) {
        idle_add(heap, cache_remove(cache, cache->count - 1));
    }
}

/* The lock is held. */
static void empty_all_caches(Heap *heap) {
    for (size_t shard = 0; shard < SHARD_COUNT; shard++) {
        HeapCache *cache = cache_open(heap, shard);
        cache_empty(heap, cache);
        cache_close(cache);
    }
}

/* ---- The heap. ---- */

Heap *heap_create(size_t idle_limit) {
    Heap *heap = aligned_alloc(CACHE_LINE_SIZE, sizeof(Heap));
    if (heap) {
        *heap = (Heap){.idle_limit = idle_limit,
                       .cache_size = MIN(round_up(idle_limit / 16, GRAIN), (size_t)CACHE_SIZE),
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    }
    return heap;
}

void heap_destroy(Heap *heap) {
    empty_all_caches(heap);
    idle_add(heap, heap->plain);
    for (Extent idle; (idle = extent_tree_first_from(&heap->idle, NULL)).size;) {
        extent_tree_remove(&heap->idle, idle);
        if (extent_end(idle) == heap->fresh.start) {
            heap->fresh = extent_between(idle.start, extent_end(heap->fresh));
        } else {
            unmap(idle);
        }
    }
    unmap(heap->fresh);
    pthread_mutex_destroy(&heap->lock);
    free(heap);
}

static char *take_and_refill(Heap *heap, HeapCache *cache, size_t size, size_t *dirty) {
    pthread_mutex_lock(&heap->lock);
    /* What the cache has may join idle room, and so save new pages. */
    if (cache && (cache->count == CACHED_EXTENTS || !extent_tree_first_fit(&heap->idle, size).size)) {
        cache_empty(heap, cache);
    }
    char *block = take_anywhere(heap, size, dirty);
    Extent rest = block && cache ? take_rest_of_page(heap, block + size) : (Extent){0};
    if (rest.size && !cache_put(heap, cache, &rest)) {
        idle_add(heap, rest);
    }
    pthread_mutex_unlock(&heap->lock);
    return block;
}

void *heap_allocate(Heap *heap, size_t size, bool zeroed) {
    if (size > PTRDIFF_MAX / 2) {
        return NULL;
    }
    if (!is_large(size)) {
        size = MAX(size, 1);
        return zeroed ? calloc(1, size) : malloc(size);
    }
    size = round_up(size, GRAIN);
    size_t dirty = size;
    HeapCache *cache = cache_open(heap, os_current_shard());
    char *block = cache ? cache_take(cache, size) : NULL;
    if (!block) {
        block = take_and_refill(heap, cache, size, &dirty);
    }
    cache_close(cache);
    if (block && zeroed) {
        memset(block, 0, dirty);
    }
    return block;
}

void heap_trim(Heap *heap) {
    pthread_mutex_lock(&heap->lock);
    empty_all_caches(heap);
    Extent idle = extent_tree_first_from(&heap->idle, NULL);
    while (idle.size) {
        Extent pages = whole_system_pages(idle);
        if (pages.size) {
            madvise(pages.start, pages.size, MADV_DONTNEED);
        }
        idle = extent_tree_first_from(&heap->idle, extent_end(idle));
    }
    pthread_mutex_unlock(&heap->lock);
    /* A sanitizer replaces malloc, so glibc's is not set up, and two threads that trim at once race to do that. */
    if (!HEAP_SANITIZED) {
        os_trim_malloc();
    }
}

static void give_back(Heap *heap, Extent extent) {
    HeapCache *cache = cache_open(heap, os_current_shard());
    if (!cache || !cache_put(heap, cache, &extent)) {
        pthread_mutex_lock(&heap->lock);
        cache_empty(heap, cache);
        idle_add(heap, extent);
        pthread_mutex_unlock(&heap->lock);
    }
    cache_close(cache);
}

static bool resize_in_place(Heap *heap, char *block, size_t old_size, size_t new_size) {
    size_t owned = round_up(old_size, GRAIN), wanted = round_up(new_size, GRAIN), dirty;
    if (wanted < owned) {
        give_back(heap, extent_between(block + wanted, block + owned));
    }
    if (wanted <= owned) {
        return true;
    }
    HeapCache *cache = cache_open(heap, os_current_shard());
    bool resized = cache && cache_take_at(cache, block + owned, wanted - owned);
    /* Moving a smaller block costs less than contending for the lock. */
    if (!resized && owned > heap->cache_size / 8) {
        pthread_mutex_lock(&heap->lock);
        cache_empty(heap, cache);
        resized = take_at(heap, block + owned, wanted - owned, &dirty);
        pthread_mutex_unlock(&heap->lock);
    }
    cache_close(cache);
    return resized;
}

void *heap_resize(Heap *heap, void *block, size_t old_size, size_t new_size) {
    if (block && is_large(old_size) && is_large(new_size) && resize_in_place(heap, block, old_size, new_size)) {
        return block;
    }
    void *moved = heap_allocate(heap, new_size, false);
    if (moved && block) {
        memcpy(moved, block, MIN(old_size, new_size));
        heap_free(heap, block, old_size);
    }
    return moved;
}

void heap_free(Heap *heap, void *block, size_t size) {
    if (is_large(size)) {
        give_back(heap, (Extent){.start = block, .size = round_up(size, GRAIN)});
    } else {
        free(block);
    }
}
