/* Large blocks on huge pages, reused after they are freed. */
#include "base/memory/heap.h"

#include "base/os/system.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LARGE_SIZE = 32 << 10,
    GRAIN = 4 << 10,
    HUGE_PAGE_SIZE = 2 << 20,
    MAPPING_SIZE = 256 << 20,
};

static bool is_large(size_t size) { return !HEAP_SANITIZED && size >= LARGE_SIZE; }
static char *extent_end(Extent extent) { return extent.start + extent.size; }

/* Leaves out partial huge pages, which is also right where the system's page is larger than GRAIN. */
static Extent whole_huge_pages(Extent extent) {
    size_t skipped = -(uintptr_t)extent.start % HUGE_PAGE_SIZE;
    if (extent.size < skipped + HUGE_PAGE_SIZE) {
        return (Extent){.start = extent.start, .size = 0};
    }
    return (Extent){.start = extent.start + skipped, .size = (extent.size - skipped) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE};
}

static void unmap(Extent extent) {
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

/* The index of the first idle extent that starts at or after `address`. */
static size_t idle_search(const Heap *heap, const char *address) {
    size_t low = 0, high = heap->idle_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)heap->idle[middle].start < (uintptr_t)address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static char *idle_take(Heap *heap, size_t at, size_t size) {
    char *start = take_front(&heap->idle[at], size);
    heap->idle_bytes -= size;
    if (!heap->idle[at].size) {
        memmove(&heap->idle[at], &heap->idle[at + 1], (--heap->idle_count - at) * sizeof(Extent));
    }
    return start;
}

static void idle_insert(Heap *heap, size_t at, Extent extent) {
    if (!extent.size) {
        return;
    }
    if (heap->idle_count == heap->idle_capacity) {
        size_t capacity = MAX(heap->idle_capacity * 2, 64);
        Extent *grown = realloc(heap->idle, capacity * sizeof(Extent));
        if (!grown) {
            unmap(extent);
            return;
        }
        heap->idle = grown;
        heap->idle_capacity = capacity;
    }
    memmove(&heap->idle[at + 1], &heap->idle[at], (heap->idle_count++ - at) * sizeof(Extent));
    heap->idle[at] = extent;
    heap->idle_bytes += extent.size;
}

static void idle_add(Heap *heap, Extent extent) {
    size_t at = idle_search(heap, extent.start);
    /* An overlap means that a block was freed twice, or with the wrong size. */
    ASSERT(at == heap->idle_count || (uintptr_t)extent_end(extent) <= (uintptr_t)heap->idle[at].start);
    ASSERT(at == 0 || (uintptr_t)extent_end(heap->idle[at - 1]) <= (uintptr_t)extent.start);
    if (at < heap->idle_count && heap->idle[at].start == extent_end(extent)) {
        extent.size += heap->idle[at].size;
        idle_take(heap, at, heap->idle[at].size);
    }
    if (at > 0 && extent_end(heap->idle[at - 1]) == extent.start) {
        Extent before = heap->idle[--at];
        extent = (Extent){.start = idle_take(heap, at, before.size), .size = before.size + extent.size};
    }
    Extent surplus = whole_huge_pages(extent);
    if (surplus.size && heap->idle_bytes + extent.size > heap->idle_limit) {
        unmap(surplus);
        idle_insert(heap, at,
                    (Extent){.start = extent_end(surplus), .size = (size_t)(extent_end(extent) - extent_end(surplus))});
        extent.size = (size_t)(surplus.start - extent.start);
    }
    idle_insert(heap, at, extent);
}

static bool map_fresh(Heap *heap, size_t size) {
    size_t mapped = round_up(MAX(size, MAPPING_SIZE), HUGE_PAGE_SIZE) + HUGE_PAGE_SIZE;
    char *start = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        return false;
    }
    unmap(heap->fresh);
    heap->fresh = whole_huge_pages((Extent){.start = start, .size = mapped});
    unmap((Extent){.start = start, .size = (size_t)(heap->fresh.start - start)});
    unmap((Extent){.start = extent_end(heap->fresh), .size = (size_t)(start + mapped - extent_end(heap->fresh))});
    os_prefer_huge_pages(heap->fresh.start, heap->fresh.size);
    return true;
}

/* Takes `size` bytes that start exactly at `address`, if they are free. `dirty` says how many may not be zero. */
static bool take_at(Heap *heap, const char *address, size_t size, size_t *dirty) {
    size_t at = idle_search(heap, address);
    size_t idle = at < heap->idle_count && heap->idle[at].start == address ? MIN(heap->idle[at].size, size) : 0;
    if (idle < size && (heap->fresh.start != address + idle || heap->fresh.size < size - idle)) {
        return false;
    }
    if (idle) {
        idle_take(heap, at, idle);
    }
    if (idle < size) {
        take_front(&heap->fresh, size - idle);
    }
    *dirty = idle;
    return true;
}

static char *take_anywhere(Heap *heap, size_t size, size_t *dirty) {
    for (size_t at = 0; at < heap->idle_count; at++) {
        Extent idle = heap->idle[at];
        if ((idle.size >= size || extent_end(idle) == heap->fresh.start) && take_at(heap, idle.start, size, dirty)) {
            return idle.start;
        }
    }
    *dirty = 0;
    return heap->fresh.size >= size || map_fresh(heap, size) ? take_front(&heap->fresh, size) : NULL;
}

void heap_init(Heap *heap, size_t idle_limit) {
    *heap = (Heap){.lock = PTHREAD_MUTEX_INITIALIZER, .idle_limit = idle_limit};
}

void heap_release(Heap *heap) {
    for (size_t at = 0; at < heap->idle_count; at++) {
        unmap(heap->idle[at]);
    }
    unmap(heap->fresh);
    free(heap->idle);
    pthread_mutex_destroy(&heap->lock);
}

void *heap_allocate(Heap *heap, size_t size, bool zeroed) {
    if (size > PTRDIFF_MAX / 2) {
        return NULL;
    }
    if (!is_large(size)) {
        size = MAX(size, 1);
        return zeroed ? calloc(1, size) : malloc(size);
    }
    size_t dirty;
    pthread_mutex_lock(&heap->lock);
    char *block = take_anywhere(heap, round_up(size, GRAIN), &dirty);
    pthread_mutex_unlock(&heap->lock);
    if (block && zeroed) {
        memset(block, 0, dirty);
    }
    return block;
}

void heap_trim(Heap *heap) {
    pthread_mutex_lock(&heap->lock);
    for (size_t at = 0; at < heap->idle_count && sysconf(_SC_PAGESIZE) == GRAIN; at++) {
        madvise(heap->idle[at].start, heap->idle[at].size, MADV_DONTNEED);
    }
    pthread_mutex_unlock(&heap->lock);
    /* A sanitizer replaces malloc, so glibc's is not set up, and two threads that trim at once race to do that. */
    if (!HEAP_SANITIZED) {
        os_trim_malloc();
    }
}

static bool resize_in_place(Heap *heap, char *block, size_t old_size, size_t new_size) {
    size_t owned = round_up(old_size, GRAIN), wanted = round_up(new_size, GRAIN), dirty;
    pthread_mutex_lock(&heap->lock);
    if (wanted < owned) {
        idle_add(heap, (Extent){.start = block + wanted, .size = owned - wanted});
    }
    bool resized = wanted <= owned || take_at(heap, block + owned, wanted - owned, &dirty);
    pthread_mutex_unlock(&heap->lock);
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
    if (!is_large(size)) {
        free(block);
        return;
    }
    pthread_mutex_lock(&heap->lock);
    idle_add(heap, (Extent){.start = block, .size = round_up(size, GRAIN)});
    pthread_mutex_unlock(&heap->lock);
}
