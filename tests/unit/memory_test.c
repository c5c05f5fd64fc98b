/* Arenas and the budget when memory runs out. */
#include "base/memory/heap.h"
#include "property.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { MEGABYTE = 1 << 20 };

static void a_spent_budget_refuses_a_try_and_marks_an_overdraft(UNUSED void **state) {
    Error err;
    Budget *budget = budget_create(MEGABYTE);
    Arena *parent = arena_create(budget, &err), *child = arena_child(parent);
    assert_null(arena_try(child, 2, MEGABYTE, &err));
    assert_int_equal(err.condition, ERR_OUT_OF_MEMORY);
    assert_true(arena_check(parent, &err));
    assert_non_null(arena_allocate(child, 2 * (size_t)MEGABYTE));
    assert_false(arena_check(parent, &err));
    arena_free(parent);
    assert_int_equal(budget_used(budget), 0);
    budget_free(budget);
}

/* The rounds together take several times the reserve. */
static void the_reserve_serves_again_once_it_is_freed(UNUSED void **state) {
    enum { ROUNDS = 5, SIZE = 40 * MEGABYTE };
    if (HEAP_SANITIZED) {
        skip(); /* a sanitizer's allocator ends the process when the system refuses it */
    }
    Budget *budget = budget_create(2 * (size_t)SIZE);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_AS, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){.rlim_cur = MEGABYTE, .rlim_max = usual.rlim_max}), 0);
    int refusals = 0;
    for (int round = 0; round < ROUNDS; round++) {
        bool overdrawn = false;
        memory_free(budget, memory_overdraw(budget, SIZE, &overdrawn), SIZE);
        refusals += overdrawn;
    }
    assert_int_equal(setrlimit(RLIMIT_AS, &usual), 0);
    assert_int_equal(refusals, ROUNDS);
    budget_free(budget);
}

typedef struct Marked {
    uint8_t *memory;
    size_t size;
    uint8_t mark;
} Marked;

enum { MARK_STRIDE = 4096 };

static bool has_mark(Marked block, size_t size) {
    for (size_t at = 0; at < size; at += MARK_STRIDE) {
        if (block.memory[at] != block.mark) {
            return false;
        }
    }
    return true;
}

/* Returns NULL unless a block lost its mark. */
static void *churn(void *budget) {
    static atomic_uint seeds;
    unsigned seed = ++seeds;
    Marked blocks[32] = {0};
    uintptr_t wrong = 0;
    Error err;
    for (int step = 0; step < 1500; step++) {
        Marked *block = &blocks[(size_t)rand_r(&seed) % COUNT_OF(blocks)];
        size_t size = 1 + (size_t)rand_r(&seed) % (step % 64 ? MEGABYTE / 8 : 3 * MEGABYTE), kept = size;
        if (step % 3) {
            wrong += !has_mark(*block, block->size);
            memory_free(budget, block->memory, block->size);
            *block = (Marked){.memory = memory_allocate_zeroed(budget, size, &err)};
        } else {
            block->memory = memory_resize(budget, block->memory, block->size, size, &err);
            kept = MIN(size, block->size);
        }
        wrong += !has_mark(*block, kept);
        *block = (Marked){.memory = block->memory, .size = size, .mark = (uint8_t)(step | 1)};
        for (size_t at = 0; at < size; at += MARK_STRIDE) {
            block->memory[at] = block->mark;
        }
    }
    for (size_t at = 0; at < COUNT_OF(blocks); at++) {
        memory_free(budget, blocks[at].memory, blocks[at].size);
    }
    return wrong ? budget : NULL;
}

static void blocks_of_several_threads_never_overlap_and_are_all_refunded(UNUSED void **state) {
    enum { LIMIT = 64 * MEGABYTE };
    Budget *budget = budget_create(LIMIT);
    pthread_t threads[3];
    for (size_t at = 0; at < COUNT_OF(threads); at++) {
        assert_int_equal(pthread_create(&threads[at], NULL, churn, budget), 0);
    }
    for (size_t at = 0; at < COUNT_OF(threads); at++) {
        void *wrong;
        pthread_join(threads[at], &wrong);
        assert_null(wrong);
    }
    assert_int_equal(budget_used(budget), 0);
    Error err;
    void *all = memory_allocate(budget, LIMIT, &err);
    assert_non_null(all);
    memory_free(budget, all, LIMIT);
    budget_free(budget);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_spent_budget_refuses_a_try_and_marks_an_overdraft),
                                       cmocka_unit_test(blocks_of_several_threads_never_overlap_and_are_all_refunded),
                                       cmocka_unit_test(the_reserve_serves_again_once_it_is_freed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
