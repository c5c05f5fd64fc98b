/* Arenas: a bump pointer over blocks that double in size.
 *
 * In a sanitized build every allocation is a block of its own, whose padding is checked when it is released. */
#include "base/memory/arena.h"

#include "base/memory/allowance.h"
#include "base/memory/heap.h"

#include <stdarg.h>
#include <stdio.h>
#include <utf8proc.h>

enum {
    ALIGNMENT = 16,
    FIRST_BLOCK_SIZE = 2 << 10,
    LARGEST_BLOCK_SIZE = 256 << 10,
    OWN_BLOCK_SIZE = 64 << 10, /* a larger allocation does not abandon the current block */
    KEPT_SIZE = 2 << 20,       /* the most that a reset keeps */
    PADDING_MARK = 0xa5,
};

typedef struct ArenaBlock {
    struct ArenaBlock *next;
    size_t size; /* with this header and the padding */
} ArenaBlock;

enum { BLOCK_OVERHEAD = sizeof(ArenaBlock) + ARENA_PADDING };

/* One allocation that is too large for a reset to keep. Its record lies apart, so that its pages are first touched by
 * the threads that fill it, and not by the one that allocates it. */
typedef struct LargeBlock {
    struct LargeBlock *next;
    void *memory;
    size_t size; /* with the padding */
} LargeBlock;

typedef struct Deferred {
    struct Deferred *next;
    void (*cleanup)(void *resource);
    void *resource;
} Deferred;

struct Arena {
    char *next;
    size_t left;
    Budget *budget;
    ArenaBlock *blocks;
    LargeBlock *large;
    ArenaBlock *spare; /* kept by the last reset */
    size_t size;
    size_t next_block_size;
    size_t overdraft; /* the size of a request that did not fit, or 0 */
    Arena *limited;   /* the arena whose allowance this one counts against: itself, a parent, or NULL */
    size_t counted;   /* there, since the last reset */
    size_t allowance; /* these three are of a `limited` arena */
    size_t allowance_used;
    size_t excess; /* the size of a request that was past the allowance, or 0 */
    Deferred *deferred;
    Arena *parent;
    Arena *first_child;
    Arena *older;
    Arena *newer;
};

static void *overdraw(Arena *arena, size_t size) {
    bool overdrawn = false;
    void *memory = memory_overdraw(arena->budget, size, &overdrawn);
    for (Arena *marked = arena; overdrawn && marked; marked = marked->parent) {
        marked->overdraft = size;
    }
    return memory;
}

Arena *arena_create(Budget *budget, Error *err) {
    Arena *arena = memory_allocate(budget, sizeof(Arena), err);
    if (arena) {
        *arena = (Arena){.budget = budget, .next_block_size = FIRST_BLOCK_SIZE};
    }
    return arena;
}

Arena *arena_child(Arena *parent) {
    Arena *child = overdraw(parent, sizeof(Arena));
    *child = (Arena){.budget = parent->budget,
                     .next_block_size = FIRST_BLOCK_SIZE,
                     .limited = parent->limited,
                     .parent = parent,
                     .older = parent->first_child};
    if (child->older) {
        child->older->newer = child;
    }
    parent->first_child = child;
    return child;
}

static char *block_padding(ArenaBlock *block) { return (char *)block + block->size - ARENA_PADDING; }

static void release_block(Arena *arena, ArenaBlock *block) {
    for (size_t at = 0; HEAP_SANITIZED && at < ARENA_PADDING; at++) {
        if ((uint8_t)block_padding(block)[at] != PADDING_MARK) {
            /* The padding was written to. Touching the byte after it has the sanitizer say who allocated it. */
            ((volatile char *)block_padding(block))[ARENA_PADDING] = 0;
        }
    }
    arena->size -= block->size;
    memory_free(arena->budget, block, block->size);
}

static void release_all_but(Arena *arena, size_t kept_size) {
    while (arena->deferred) {
        Deferred *deferred = arena->deferred;
        arena->deferred = deferred->next;
        deferred->cleanup(deferred->resource);
    }
    while (arena->first_child) {
        arena_free(arena->first_child);
    }
    if (arena->limited) {
        arena->limited->allowance_used -= arena->counted;
        arena->counted = arena->excess = 0;
    }
    while (arena->large) {
        LargeBlock *large = arena->large;
        arena->large = large->next;
        arena->size -= large->size;
        memory_free(arena->budget, large->memory, large->size);
        memory_free(arena->budget, large, sizeof(*large));
    }
    ArenaBlock *lists[] = {arena->blocks, arena->spare};
    arena->blocks = arena->spare = NULL;
    arena->next = NULL;
    arena->left = 0;
    ArenaBlock **tail = &arena->spare;
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (ArenaBlock *block = lists[list], *next; block; block = next) {
            next = block->next;
            if (block->size <= kept_size) {
                kept_size -= block->size;
                *tail = block;
                tail = &block->next;
                block->next = NULL;
            } else {
                release_block(arena, block);
            }
        }
    }
}

void arena_reset(Arena *arena) {
    size_t kept_size = arena->limited ? MIN(arena->limited->allowance, KEPT_SIZE) : KEPT_SIZE;
    release_all_but(arena, HEAP_SANITIZED ? 0 : kept_size);
}

void arena_free(Arena *arena) {
    if (!arena) {
        return;
    }
    release_all_but(arena, 0);
    ASSERT(arena->size == 0);
    if (arena->older) {
        arena->older->newer = arena->newer;
    }
    if (arena->newer) {
        arena->newer->older = arena->older;
    } else if (arena->parent) {
        arena->parent->first_child = arena->older;
    }
    memory_free(arena->budget, arena, sizeof(Arena));
}

Budget *arena_budget(const Arena *arena) { return arena->budget; }
size_t arena_size(const Arena *arena) { return arena->size; }

void allowance_set(Arena *arena, size_t bytes) {
    ASSERT(!arena->blocks && !arena->first_child && !arena->counted);
    arena->limited = arena;
    arena->allowance = bytes;
}

size_t allowance_used(const Arena *arena) { return arena->allowance_used - MIN(arena->left, arena->allowance_used); }

static bool is_within_allowance(const Arena *arena, size_t size) {
    const Arena *limited = arena->limited;
    return !limited || (size <= limited->allowance && allowance_used(limited) <= limited->allowance - size);
}

static void count_against_allowance(Arena *arena, size_t size) {
    if (arena->limited) {
        arena->limited->allowance_used += size;
        arena->counted += size;
    }
}

bool allowance_take(Arena *arena, size_t size, Error *err) {
    if (!is_within_allowance(arena, size)) {
        return budget_refuse(arena->budget, size, err);
    }
    count_against_allowance(arena, size);
    return true;
}

static ArenaBlock *take_spare(Arena *arena, size_t size) {
    for (ArenaBlock **link = &arena->spare; *link; link = &(*link)->next) {
        ArenaBlock *block = *link;
        if (block->size >= size) {
            *link = block->next;
            return block;
        }
    }
    return NULL;
}

/* Overdraws if `err` is NULL. */
static ArenaBlock *new_block(Arena *arena, size_t size, Error *err) {
    if (!HEAP_SANITIZED && size <= OWN_BLOCK_SIZE) {
        while (arena->next_block_size < size) {
            arena->next_block_size *= 2;
        }
        size = arena->next_block_size;
        arena->next_block_size = MIN(size * 2, LARGEST_BLOCK_SIZE);
    }
    ArenaBlock *block = err ? memory_allocate(arena->budget, size, err) : overdraw(arena, size);
    if (block) {
        block->size = size;
        arena->size += size;
        if (HEAP_SANITIZED) {
            memset(block_padding(block), PADDING_MARK, ARENA_PADDING);
        }
    }
    return block;
}

static void *allocate_large(Arena *arena, size_t size, Error *err) {
    void *memory = memory_allocate(arena->budget, size, err);
    if (memory) {
        LargeBlock *large = overdraw(arena, sizeof(*large));
        *large = (LargeBlock){.next = arena->large, .memory = memory, .size = size};
        arena->large = large;
        arena->size += size;
        count_against_allowance(arena, size);
    }
    return memory;
}

static NEVER_INLINE void *allocate_in_new_block(Arena *arena, size_t size, Error *err) {
    size = HEAP_SANITIZED ? size : round_up(size, ALIGNMENT);
    if (!is_within_allowance(arena, size)) {
        if (err) {
            budget_refuse(arena->budget, size, err);
            return NULL;
        }
        arena->limited->excess = MAX(size, 1);
    }
    if (!HEAP_SANITIZED && err && size > KEPT_SIZE) {
        return allocate_large(arena, size + ARENA_PADDING, err);
    }
    ArenaBlock *block = take_spare(arena, size + BLOCK_OVERHEAD);
    if (!block && !(block = new_block(arena, size + BLOCK_OVERHEAD, err))) {
        return NULL;
    }
    count_against_allowance(arena, block->size);
    block->next = arena->blocks;
    arena->blocks = block;
    char *room = (char *)(block + 1);
    size_t left = block->size - BLOCK_OVERHEAD - size;
    if (left > arena->left) {
        arena->next = room + size;
        arena->left = left;
    }
    return room;
}

static ALWAYS_INLINE void *allocate(Arena *arena, size_t size, Error *err) {
    if (UNLIKELY(size >= arena->left)) {
        return allocate_in_new_block(arena, size, err);
    }
    /* So rounding up cannot pass the end. */
    ASSERT(arena->left % ALIGNMENT == 0 && (uintptr_t)arena->next % ALIGNMENT == 0);
    char *room = arena->next;
    size = round_up(size, ALIGNMENT);
    arena->next += size;
    arena->left -= size;
    return room;
}

void *arena_allocate(Arena *arena, size_t size) { return allocate(arena, size, NULL); }
void *arena_zeroed(Arena *arena, size_t size) { return memset(allocate(arena, size, NULL), 0, size); }

void arena_expect(Arena *arena, size_t size) {
    Error ignored;
    size = round_up(size, ALIGNMENT) + ALIGNMENT + BLOCK_OVERHEAD;
    bool would_grow = !HEAP_SANITIZED && !arena->limited && size > MAX(arena->left, arena->next_block_size);
    ArenaBlock *block = would_grow ? memory_allocate(arena->budget, size, &ignored) : NULL;
    if (block) {
        *block = (ArenaBlock){.next = arena->blocks, .size = size};
        arena->blocks = block;
        arena->size += size;
        arena->next = (char *)(block + 1);
        arena->left = size - BLOCK_OVERHEAD;
    }
}

void *arena_try(Arena *arena, size_t count, size_t item_size, Error *err) {
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > PTRDIFF_MAX) {
        budget_refuse(arena->budget, SIZE_MAX, err);
        return NULL;
    }
    return allocate(arena, size, err);
}

bool arena_check(const Arena *arena, Error *err) {
    size_t refused = arena->overdraft || !arena->limited ? arena->overdraft : arena->limited->excess;
    return !refused || budget_refuse(arena->budget, refused, err);
}

void arena_defer(Arena *arena, void (*cleanup)(void *resource), void *resource) {
    Deferred *deferred = arena_allocate(arena, sizeof(Deferred));
    *deferred = (Deferred){.next = arena->deferred, .cleanup = cleanup, .resource = resource};
    arena->deferred = deferred;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

Str arena_str(Arena *arena, Str text) {
    if (!text.data) {
        return text;
    }
    char *copy = memcpy(arena_allocate(arena, text.size + 1), text.data, text.size);
    copy[text.size] = '\0';
    return (Str){.data = copy, .size = text.size};
}

Str arena_lower(Arena *arena, Str text) {
    if (!text.data) {
        return text;
    }
    /* A two-byte letter can have a three-byte lower case. */
    uint8_t *lower = arena_allocate(arena, text.size + text.size / 2 + 1);
    size_t size = 0;
    for (size_t at = 0; at < text.size;) {
        const uint8_t *next = (const uint8_t *)text.data + at;
        utf8proc_int32_t letter;
        utf8proc_ssize_t length =
            *next < 0x80 ? 0 : utf8proc_iterate(next, (utf8proc_ssize_t)(text.size - at), &letter);
        if (length > 0) {
            size += (size_t)utf8proc_encode_char(utf8proc_tolower(letter), lower + size);
            at += (size_t)length;
        } else {
            lower[size++] = (uint8_t)str_lower_byte((char)*next);
            at++;
        }
    }
    lower[size] = '\0';
    return (Str){.data = (char *)lower, .size = size};
}

Str arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    size_t size = (size_t)MAX(length, 0);
    char *text = arena_zeroed(arena, size + 1);
    va_start(arguments, format);
    vsnprintf(text, size + 1, format, arguments);
    va_end(arguments);
    return (Str){.data = text, .size = size};
}
