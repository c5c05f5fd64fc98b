/* The memory budget: counting, reclaiming and refusing.
 *
 * A processor takes from the budget a little more than it needs, and keeps the rest as its credit. Most charges and
 * refunds then change only that credit, and not the count that all threads share. */
#include "base/memory/budget.h"

#include "base/memory/heap.h"
#include "base/os/machine/shards.h"
#include "base/os/system.h"
#include "base/os/thread.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    RESERVE_SIZE = 64 << 20,
    RESERVE_ALIGNMENT = 16,
    IDLE_LIMIT = 1 << 30,
    RESIDENT_SLACK = 24 << 20,
    /* All credits together are at most a thirty-second of the budget. */
    CREDIT_DIVISOR = 64 * SHARD_COUNT,
    LARGEST_CREDIT_STEP = 4 << 20,
    /* Tasks leave this fraction of the budget, so that other sessions can still be planned and answered. */
    LEFT_BY_TASKS_DIVISOR = 16,
};

typedef struct Credit {
    _Alignas(CACHE_LINE_SIZE) atomic_size_t size;
} Credit;

struct Budget {
    size_t limit;
    size_t credit_step;
    atomic_uint_fast64_t charges_until_failure;
    Reclaimer *reclaimer;
    Heap *heap;
    _Alignas(CACHE_LINE_SIZE) atomic_size_t taken; /* what is in use, and the credits */
    atomic_size_t taken_since_look;                /* at the size of the process */
    Credit credits[SHARD_COUNT];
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
    limit = limit ? limit : default_limit();
    Budget *budget = aligned_alloc(CACHE_LINE_SIZE, sizeof(Budget));
    Heap *heap = budget ? heap_create(MIN(limit / 4, IDLE_LIMIT)) : NULL;
    if (!heap) {
        free(budget);
        return NULL;
    }
    *budget = (Budget){.limit = limit, .credit_step = MIN(limit / CREDIT_DIVISOR, LARGEST_CREDIT_STEP), .heap = heap};
    return budget;
}

void budget_free(Budget *budget) {
    if (budget) {
        ASSERT(budget_used(budget) == 0);
        heap_destroy(budget->heap);
        free(budget);
    }
}

size_t budget_limit(const Budget *budget) { return budget->limit; }

static size_t taken(const Budget *budget) { return atomic_load_explicit(&budget->taken, memory_order_relaxed); }

size_t budget_used(const Budget *budget) {
    size_t credits = 0;
    for (size_t shard = 0; shard < SHARD_COUNT; shard++) {
        credits += atomic_load_explicit(&budget->credits[shard].size, memory_order_relaxed);
    }
    size_t all = taken(budget);
    return all - MIN(credits, all); /* they may have changed between the two readings */
}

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

static void give_back(Budget *budget, size_t size) {
    UNUSED size_t before = atomic_fetch_sub(&budget->taken, size);
    ASSERT(before >= size);
}

/* Takes nothing unless the credit has `size`. */
static bool spend_credit(Credit *credit, size_t size) {
    size_t held = atomic_load_explicit(&credit->size, memory_order_relaxed);
    while (held >= size && !atomic_compare_exchange_weak(&credit->size, &held, held - size)) {
    }
    return held >= size;
}

static void refund(Budget *budget, size_t size) {
    if (size > budget->credit_step) {
        give_back(budget, size);
        return;
    }
    Credit *credit = &budget->credits[os_current_shard()];
    if (atomic_fetch_add(&credit->size, size) + size > 2 * budget->credit_step &&
        spend_credit(credit, budget->credit_step)) {
        give_back(budget, budget->credit_step);
    }
}

static void recall_credits(Budget *budget) {
    for (size_t shard = 0; shard < SHARD_COUNT; shard++) {
        Credit *credit = &budget->credits[shard];
        if (atomic_load_explicit(&credit->size, memory_order_relaxed)) {
            give_back(budget, atomic_exchange(&credit->size, 0));
        }
    }
}

/* Freed memory is kept for reuse, small blocks apart from large. Near the limit that could double the process's size,
 * so the size is looked at now and then. `size` is about to be allocated, perhaps in new pages. */
static void watch_resident_size(Budget *budget, size_t size) {
    size_t interval = MAX(budget->limit / 64, (size_t)1 << 20);
    if (taken(budget) > budget->limit / 4 && atomic_fetch_add(&budget->taken_since_look, size) + size > interval) {
        budget->taken_since_look = 0;
        if (os_resident_size() + size > budget->limit + RESIDENT_SLACK) {
            heap_trim(budget->heap);
        }
    }
}

/* Spilling starts short of the limit, which leaves room for what the allocators waste. */
static void make_headroom(Budget *budget) {
    size_t comfortable = budget->limit / 5 * 4;
    while (budget->reclaimer && taken(budget) > comfortable && budget->reclaimer->reclaim(budget->reclaimer, 0)) {
    }
}

static bool take_if_it_fits(Budget *budget, size_t size) {
    size_t ceiling = budget->limit - (thread_is_within_job() ? budget->limit / LEFT_BY_TASKS_DIVISOR : 0);
    if (size > ceiling) {
        return false;
    }
    size_t before = taken(budget), room = ceiling - size;
    while (before <= room && !atomic_compare_exchange_weak(&budget->taken, &before, before + size)) {
    }
    return before <= room;
}

static bool take_or_reclaim(Budget *budget, size_t size) {
    while (!take_if_it_fits(budget, size)) {
        recall_credits(budget);
        if (take_if_it_fits(budget, size)) {
            break;
        }
        if (!budget->reclaimer || !budget->reclaimer->reclaim(budget->reclaimer, size)) {
            recall_credits(budget);
            return take_if_it_fits(budget, size); /* another thread may have made room meanwhile */
        }
    }
    return true;
}

static bool charge(Budget *budget, size_t size) {
    if (failure_is_due(budget) || size > budget->limit) {
        return false;
    }
    Credit *credit = &budget->credits[os_current_shard()];
    if (spend_credit(credit, size)) {
        return true;
    }
    if (size <= budget->credit_step && take_if_it_fits(budget, size + budget->credit_step)) {
        atomic_fetch_add(&credit->size, budget->credit_step);
        size += budget->credit_step;
    } else if (!take_or_reclaim(budget, size)) {
        return false;
    }
    make_headroom(budget);
    watch_resident_size(budget, size);
    return true;
}

static void *allocate(Budget *budget, size_t size, bool zeroed, Error *err) {
    if (charge(budget, size)) {
        void *memory = heap_allocate(budget->heap, size, zeroed);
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
        void *resized = heap_resize(budget->heap, memory, old_size, new_size);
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
        heap_free(budget->heap, memory, size);
    }
}

void *memory_overdraw(Budget *budget, size_t size, bool *overdrawn) {
    if (!charge(budget, size)) {
        atomic_fetch_add(&budget->taken, size);
        *overdrawn = true;
    }
    void *memory = heap_allocate(budget->heap, size, false);
    if (memory) {
        return memory;
    }
    *overdrawn = true;
    return reserve_take(size);
}
