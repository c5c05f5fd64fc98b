/* The memory budget: counting, reclaiming and refusing. */
#include "base/memory/budget.h"

#include "base/memory/heap.h"
#include "base/os/system.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { RESERVE_SIZE = 64 << 20, RESERVE_ALIGNMENT = 16, IDLE_LIMIT = 1 << 30, RESIDENT_SLACK = 24 << 20 };

struct Budget {
    size_t limit;
    atomic_size_t used;
    atomic_uint_fast64_t charges_until_failure;
    Reclaimer *reclaimer;
    Heap heap;
};

/* Carries statements to their next arena_check once the system has refused. Untouched, it costs nothing. */
static _Alignas(RESERVE_ALIGNMENT) char reserve[RESERVE_SIZE];
static pthread_mutex_t reserve_lock = PTHREAD_MUTEX_INITIALIZER; /* guards the two below */
static size_t reserve_used;
static size_t reserve_blocks; /* not yet freed. When the last is, all of the reserve is free again */

static void *reserve_take(size_t size) {
    pthread_mutex_lock(&reserve_lock);
    size_t offset = reserve_used;
    if (size >= RESERVE_SIZE - offset) {
        __builtin_trap(); /* neither the system nor the reserve has a byte left, and the caller cannot fail */
    }
    reserve_used += round_up(size, RESERVE_ALIGNMENT);
    reserve_blocks++;
    pthread_mutex_unlock(&reserve_lock);
    return reserve + offset;
}

static void reserve_give_back(void) {
    pthread_mutex_lock(&reserve_lock);
    ASSERT(reserve_blocks > 0);
    if (--reserve_blocks == 0) {
        reserve_used = 0;
    }
    pthread_mutex_unlock(&reserve_lock);
}

static size_t default_limit(void) { return os_memory_limit() / 4 * 3; }

Budget *budget_create(size_t limit) {
    Budget *budget = calloc(1, sizeof(Budget));
    if (budget) {
        budget->limit = limit ? limit : default_limit();
        heap_init(&budget->heap, MIN(budget->limit / 16, IDLE_LIMIT));
    }
    return budget;
}

void budget_free(Budget *budget) {
    if (budget) {
        ASSERT(budget_used(budget) == 0);
        heap_release(&budget->heap);
        free(budget);
    }
}

size_t budget_limit(const Budget *budget) { return budget->limit; }
size_t budget_used(const Budget *budget) { return atomic_load_explicit(&budget->used, memory_order_relaxed); }

void budget_set_reclaimer(Budget *budget, Reclaimer *reclaimer) { budget->reclaimer = reclaimer; }
Reclaimer *budget_reclaimer(const Budget *budget) { return budget->reclaimer; }

void budget_fail_nth(Budget *budget, uint64_t nth) { atomic_store(&budget->charges_until_failure, nth); }

bool budget_refuse(const Budget *budget, size_t size, Error *err) {
    error_set(err, ERR_OUT_OF_MEMORY, param_format("requestedBytes", "%zu", size),
              param_format("limit", "%zu", budget->limit));
    if (budget->reclaimer) {
        budget->reclaimer->explain(budget->reclaimer, err);
    }
    return false;
}

static bool failure_is_due(Budget *budget) {
    uint_fast64_t left = atomic_load_explicit(&budget->charges_until_failure, memory_order_relaxed);
    while (left && !atomic_compare_exchange_weak(&budget->charges_until_failure, &left, left - 1)) {
    }
    return left == 1;
}

static void refund(Budget *budget, size_t size) {
    UNUSED size_t before = atomic_fetch_sub_explicit(&budget->used, size, memory_order_relaxed);
    ASSERT(before >= size);
}

/* Freed memory is kept for reuse, small blocks apart from large. Near the limit that could double the process's size,
 * so the size is looked at now and then. */
static void watch_resident_size(Budget *budget, size_t charged) {
    static _Thread_local size_t since_last_look;
    since_last_look += charged;
    if (since_last_look > MAX(budget->limit / 64, (size_t)1 << 20)) {
        since_last_look = 0;
        if (budget_used(budget) > budget->limit / 4 && os_resident_size() > budget->limit + RESIDENT_SLACK) {
            heap_trim(&budget->heap);
        }
    }
}

/* Spilling starts short of the limit, which leaves room for what the allocators waste. */
static void make_headroom(Budget *budget) {
    size_t comfortable = budget->limit / 5 * 4;
    while (budget->reclaimer && budget_used(budget) > comfortable && budget->reclaimer->reclaim(budget->reclaimer, 0)) {
    }
}

static bool charge(Budget *budget, size_t size) {
    watch_resident_size(budget, size);
    if (failure_is_due(budget) || size > budget->limit) {
        return false;
    }
    for (;;) {
        size_t used = atomic_fetch_add_explicit(&budget->used, size, memory_order_relaxed) + size;
        if (used <= budget->limit) {
            make_headroom(budget);
            return true;
        }
        refund(budget, size);
        if (!budget->reclaimer || !budget->reclaimer->reclaim(budget->reclaimer, used - budget->limit)) {
            return false;
        }
    }
}

static void *allocate(Budget *budget, size_t size, bool zeroed, Error *err) {
    if (charge(budget, size)) {
        void *memory = heap_allocate(&budget->heap, size, zeroed);
        if (memory) {
            return memory;
        }
        refund(budget, size);
    }
    budget_refuse(budget, size, err);
    return NULL;
}

void *memory_allocate(Budget *budget, size_t size, Error *err) { return allocate(budget, size, false, err); }
void *memory_allocate_zeroed(Budget *budget, size_t size, Error *err) { return allocate(budget, size, true, err); }

void *memory_resize(Budget *budget, void *memory, size_t old_size, size_t new_size, Error *err) {
    size_t growth = new_size > old_size ? new_size - old_size : 0;
    if (!growth || charge(budget, growth)) {
        void *resized = heap_resize(&budget->heap, memory, old_size, new_size);
        if (resized) {
            refund(budget, old_size + growth - new_size);
            return resized;
        }
        refund(budget, growth);
    }
    budget_refuse(budget, growth, err);
    return NULL;
}

void memory_free(Budget *budget, void *memory, size_t size) {
    if (!memory) {
        return;
    }
    refund(budget, size);
    if ((uintptr_t)memory - (uintptr_t)reserve < RESERVE_SIZE) {
        reserve_give_back();
    } else {
        heap_free(&budget->heap, memory, size);
    }
}

void *memory_overdraw(Budget *budget, size_t size, bool *overdrawn) {
    if (!charge(budget, size)) {
        atomic_fetch_add_explicit(&budget->used, size, memory_order_relaxed);
        *overdrawn = true;
    }
    void *memory = heap_allocate(&budget->heap, size, false);
    if (memory) {
        return memory;
    }
    *overdrawn = true;
    return reserve_take(size);
}
