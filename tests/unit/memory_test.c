/* Arenas and the budget when memory runs out. */
#include "base/memory/heap.h"
#include "property.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_spent_budget_refuses_a_try_and_marks_an_overdraft),
                                       cmocka_unit_test(the_reserve_serves_again_once_it_is_freed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
