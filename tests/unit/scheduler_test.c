/* The scheduler: which stages run at once, whose error counts, and how jobs share threads. Tasks wait for one another
 * at latches, so a scheduler that cannot run them together fails the wait, and no result depends on speed. */
#include "rdd/block/block_store.h"
#include "rdd/block/stage_output.h"
#include "rdd/materialize.h"
#include "rdd/profile/profile.h"
#include "rdd/scheduler.h"

#include <setjmp.h>
#include <stdarg.h>
#include <unistd.h>

#include <cmocka.h>

enum { THREADS = 5, PLACES = THREADS + 1, BUDGET_SIZE = 64 << 20, POLL_MICROSECONDS = 200, MOST_POLLS = 300000 };

static struct {
    Budget *budget;
    Arena *arena;
    ThreadPool *pool;
    const Type *schema;
    Cancel cancel;
    Run run;
    Error err;
    pthread_t caller;
    atomic_int arrivals, others, attempts;
} world;

static int set_up(UNUSED void **state) {
    memset(&world, 0, sizeof(world));
    world.budget = budget_create(BUDGET_SIZE);
    world.arena = arena_create(world.budget, &world.err);
    world.pool = thread_pool_create(THREADS, &world.err);
    world.caller = pthread_self();
    FieldList fields = {0};
    list_push(world.arena, &fields, (Field){.name = STR("n"), .type = type_of(TYPE_BIGINT)});
    world.schema = type_struct(world.arena, fields);
    world.run = (Run){
        .executor = executor_on_threads(world.arena, world.pool), .budget = world.budget, .cancel = &world.cancel};
    return !block_store_start(world.arena, (SpillSettings){.folder = STR("."), .threads = PLACES}, &world.err);
}

static int tear_down(UNUSED void **state) {
    arena_free(world.arena);
    thread_pool_free(world.pool);
    size_t leaked = budget_used(world.budget);
    budget_free(world.budget);
    return leaked != 0;
}

/* The limit on polls only turns a deadlock into a failure. */
static bool wait_for(const atomic_int *counter, int least, Error *err) {
    for (int polls = 0; *counter < least; polls++) {
        if (polls == MOST_POLLS) {
            return error_internal(err, "nobody came");
        }
        usleep(POLL_MICROSECONDS);
    }
    return true;
}

static bool wait_for_cancellation(const Task *task, Error *err) {
    for (int polls = 0; polls < MOST_POLLS && cancel_check(task->cancel, err); polls++) {
        usleep(POLL_MICROSECONDS);
    }
    world.others += cancel_is_requested(task->cancel);
    return false;
}

/* ---- Graphs whose leaves run a function, and then give one row. ---- */

typedef struct Leaf {
    bool (*body)(Task *task, Error *err);
} Leaf;

static bool leaf_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    const Vector *column = value_integer(self->arena, type_of(TYPE_BIGINT), partition);
    return ((const Leaf *)self->rdd->parameters)->body(self->task, err) &&
           out->consume(out, &(Batch){.rows = 1, .column_count = 1, .columns = &column}, err);
}

static const Rdd *leaf(Arena *arena, bool (*body)(Task *task, Error *err), uint32_t partition_count) {
    static const RddKind kind = {.name = "leaf", .compute = leaf_compute};
    return rdd_make(arena, (Rdd){.kind = &kind,
                                 .parameters = arena_copy(arena, &(Leaf){.body = body}, sizeof(Leaf)),
                                 .schema = world.schema,
                                 .partition_count = partition_count});
}

static bool gather_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    for (size_t at = 0; at < self->rdd->dependencies.count; at++) {
        if (!task_push_blocks(self->task, operator_bucket(self, at, partition), out, err)) {
            return false;
        }
    }
    return true;
}

/* One partition with the rows of all the inputs, each of which is a stage. */
static const Rdd *gather(const Rdd *const *inputs, size_t count) {
    static const RddKind kind = {.name = "gather", .compute = gather_compute};
    Rdd rdd = {.kind = &kind, .schema = world.schema, .partition_count = 1};
    for (size_t at = 0; at < count; at++) {
        list_push(world.arena, &rdd.dependencies,
                  dependency_wide(stage_new(world.arena, inputs[at], &materialize_sink, NULL, 1)));
    }
    return rdd_make(world.arena, rdd);
}

/* The number of its rows, or -1. */
static int64_t count_rows(Arena *arena, const Rdd *rdd, Error *err) {
    Stage *stage = stage_new(arena, rdd, &materialize_sink, NULL, 1);
    return scheduler_run(&world.run, stage, err) ? (int64_t)blocks_rows(stage->output->blocks) : -1;
}

static int64_t run_side_by_side(bool (*first)(Task *, Error *), bool (*second)(Task *, Error *)) {
    const Rdd *inputs[] = {leaf(world.arena, first, 1), leaf(world.arena, second, 1)};
    return count_rows(world.arena, gather(inputs, COUNT_OF(inputs)), &world.err);
}

/* ---- Overlap. ---- */

static bool meet_all_threads(UNUSED Task *task, Error *err) {
    world.arrivals++;
    return wait_for(&world.arrivals, THREADS, err);
}

static void independent_stages_run_at_once(UNUSED void **state) {
    const Rdd *inputs[] = {leaf(world.arena, meet_all_threads, 1), leaf(world.arena, meet_all_threads, THREADS - 2),
                           leaf(world.arena, meet_all_threads, 1)};
    assert_int_equal(count_rows(world.arena, gather(inputs, COUNT_OF(inputs)), &world.err), THREADS);
}

static bool count_company(UNUSED Task *task, UNUSED Error *err) {
    world.others += ++world.arrivals > 2;
    usleep(POLL_MICROSECONDS);
    world.arrivals--;
    return true;
}

static void a_job_has_no_more_tasks_than_its_parallelism(UNUSED void **state) {
    world.run.executor->parallelism = 2;
    const Rdd *inputs[100];
    for (size_t at = 0; at < COUNT_OF(inputs); at++) {
        inputs[at] = leaf(world.arena, count_company, 3);
    }
    assert_int_equal(count_rows(world.arena, gather(inputs, COUNT_OF(inputs)), &world.err), 300);
    assert_int_equal(world.others, 0);
}

static bool count_other_threads(UNUSED Task *task, UNUSED Error *err) {
    world.others += !pthread_equal(pthread_self(), world.caller);
    return true;
}

static void a_chain_of_single_tasks_stays_on_its_caller(UNUSED void **state) {
    const Rdd *rdd = leaf(world.arena, count_other_threads, 1);
    for (int depth = 0; depth < 50; depth++) {
        rdd = gather(&rdd, 1);
    }
    assert_int_equal(count_rows(world.arena, rdd, &world.err), 1);
    assert_int_equal(world.others, 0);
}

/* ---- Errors. ---- */

static void note_end_of_task(UNUSED void *resource) { world.arrivals++; }

static bool fail_at_once(Task *task, Error *err) {
    arena_defer(task->arena, note_end_of_task, NULL);
    return error_set(err, ERR_SCALAR_SUBQUERY_TOO_MANY_ROWS);
}

static bool fail_after_another(UNUSED Task *task, Error *err) {
    return wait_for(&world.arrivals, 1, err) && error_set(err, ERR_CANNOT_ZIP, param_text("what", "rows"));
}

static bool succeed_after_another(Task *task, Error *err) {
    return wait_for(&world.arrivals, 1, err) && cancel_check(task->cancel, err);
}

static bool run_until_cancelled(Task *task, Error *err) {
    world.arrivals++;
    return wait_for_cancellation(task, err);
}

static void the_error_is_the_first_stages_even_if_a_later_one_failed_sooner(UNUSED void **state) {
    assert_int_equal(run_side_by_side(fail_after_another, fail_at_once), -1);
    assert_int_equal(world.err.condition, ERR_CANNOT_ZIP);
}

static void a_later_stages_error_counts_once_the_earlier_ones_succeed(UNUSED void **state) {
    assert_int_equal(run_side_by_side(succeed_after_another, fail_at_once), -1);
    assert_int_equal(world.err.condition, ERR_SCALAR_SUBQUERY_TOO_MANY_ROWS);
}

static void a_failure_cancels_later_stages_and_hides_them_from_the_profile(UNUSED void **state) {
    world.run.profile = profile_new(world.arena, (Progress){0});
    assert_int_equal(run_side_by_side(fail_after_another, run_until_cancelled), -1);
    assert_int_equal(world.err.condition, ERR_CANNOT_ZIP);
    assert_int_equal(world.others, 1);
    assert_int_equal(profile_stages(world.run.profile).count, 1);
    assert_true(profile_stages(world.run.profile).items[0]->failed);
}

static bool cancel_the_job(Task *task, Error *err) {
    world.cancel.requested = wait_for(&world.arrivals, 1, err);
    return wait_for_cancellation(task, err);
}

static void cancelling_a_job_stops_all_of_its_stages(UNUSED void **state) {
    assert_int_equal(run_side_by_side(run_until_cancelled, cancel_the_job), -1);
    assert_int_equal(world.err.condition, ERR_CANCELLED);
    assert_int_equal(world.others, 2);
}

/* ---- Memory. ---- */

/* The first two attempts meet before they ask for the memory, and again before they give it back. */
static bool take_most_of_the_budget(Task *task, Error *err) {
    world.attempts++;
    if (!wait_for(&world.attempts, 2, err)) {
        return false;
    }
    Arena *arena = arena_child(task->arena);
    bool ok = arena_try(arena, (size_t)BUDGET_SIZE / 10 * 6, 1, err);
    world.arrivals++;
    ok = wait_for(&world.arrivals, 2, err) && ok;
    arena_free(arena);
    return ok;
}

static void stages_that_fit_only_one_at_a_time_run_so(UNUSED void **state) {
    assert_int_equal(run_side_by_side(take_most_of_the_budget, take_most_of_the_budget), 2);
    assert_true(world.attempts > 2);
}

static bool take_too_much(Task *task, Error *err) {
    world.attempts++;
    return wait_for(&world.attempts, 2, err) && arena_try(task->arena, (size_t)2 * BUDGET_SIZE, 1, err);
}

static void a_stage_that_does_not_fit_alone_fails(UNUSED void **state) {
    assert_int_equal(run_side_by_side(take_too_much, take_too_much), -1);
    assert_int_equal(world.err.condition, ERR_OUT_OF_MEMORY);
    assert_true(world.attempts <= 4);
}

static void tasks_that_fit_only_one_at_a_time_run_so(UNUSED void **state) {
    assert_int_equal(count_rows(world.arena, leaf(world.arena, take_most_of_the_budget, 40), &world.err), 40);
}

static bool take_most_once(Task *task, Error *err) {
    task->cannot_repeat = true;
    return take_most_of_the_budget(task, err);
}

static void a_task_that_cannot_repeat_fails_instead(UNUSED void **state) {
    assert_int_equal(count_rows(world.arena, leaf(world.arena, take_most_once, 2), &world.err), -1);
    assert_int_equal(world.err.condition, ERR_OUT_OF_MEMORY);
    assert_int_equal(world.attempts, 2);
}

static bool (*callers_body)(Task *task, Error *err);

static void *run_one_partition(void *wrong) {
    Error err;
    Arena *arena = arena_create(world.budget, &err);
    *(atomic_int *)wrong += count_rows(arena, leaf(arena, callers_body, 1), &err) != 1;
    arena_free(arena);
    return NULL;
}

enum { CALLERS = 2 * THREADS };

static void run_on_many_callers(bool (*body)(Task *task, Error *err)) {
    atomic_int wrong = 0;
    pthread_t callers[CALLERS];
    callers_body = body;
    for (size_t at = 0; at < CALLERS; at++) {
        assert_int_equal(pthread_create(&callers[at], NULL, run_one_partition, &wrong), 0);
    }
    for (size_t at = 0; at < CALLERS; at++) {
        pthread_join(callers[at], NULL);
    }
    assert_int_equal(wrong, 0);
}

static bool take_a_third_of_the_budget(Task *task, Error *err) {
    world.attempts++;
    world.others += ++world.arrivals > PLACES;
    bool ok = wait_for(&world.attempts, THREADS, err) && arena_try(task->arena, BUDGET_SIZE / 3, 1, err);
    usleep(POLL_MICROSECONDS);
    world.arrivals--;
    return ok;
}

static void jobs_wait_for_a_place_and_do_not_fail_one_another(UNUSED void **state) {
    run_on_many_callers(take_a_third_of_the_budget);
    assert_int_equal(world.others, 0);
}

static bool pause_until_all_have_come(Task *task, Error *err) {
    world.arrivals++;
    task_wait_begin(task);
    bool ok = wait_for(&world.arrivals, CALLERS, err);
    task_wait_end(task);
    return ok;
}

static void a_paused_job_holds_up_no_other(UNUSED void **state) { run_on_many_callers(pause_until_all_have_come); }

/* ---- Two jobs. Each has its caller's thread, and the pool has four to lend. ---- */

enum { FAIR_SHARE = 1 + (THREADS - 1) / 2 };

static atomic_int second_job_tasks, second_job_done;

/* All threads are in this job before the second starts. Its partitions then go by for as long as that runs. */
static bool long_job_partition(Task *task, Error *err) {
    if (task->partition < THREADS) {
        return meet_all_threads(task, err);
    }
    if (second_job_done) {
        *task->stage_satisfied = true;
    }
    usleep(POLL_MICROSECONDS);
    return true;
}

static bool second_job_partition(UNUSED Task *task, Error *err) {
    second_job_tasks++;
    return wait_for(&second_job_tasks, FAIR_SHARE, err);
}

static void *run_second_job(void *rows) {
    Error err;
    Arena *arena = arena_create(world.budget, &err);
    if (wait_for(&world.arrivals, THREADS, &err)) {
        *(int64_t *)rows = count_rows(arena, leaf(arena, second_job_partition, 2 * THREADS), &err);
    }
    arena_free(arena);
    second_job_done = true;
    return NULL;
}

static bool no_rows_compute(Operator *self, UNUSED uint32_t partition, UNUSED Consumer *out, Error *err) {
    return long_job_partition(self->task, err);
}

static void a_second_job_gets_its_share_of_threads_from_a_long_stage(UNUSED void **state) {
    static const RddKind kind = {.name = "long", .compute = no_rows_compute};
    int64_t rows = 0;
    pthread_t second;
    assert_int_equal(pthread_create(&second, NULL, run_second_job, &rows), 0);
    const Rdd *endless =
        rdd_make(world.arena, (Rdd){.kind = &kind, .schema = world.schema, .partition_count = INT32_MAX});
    int64_t first_rows = count_rows(world.arena, endless, &world.err);
    pthread_join(second, NULL);
    assert_int_equal(first_rows, 0);
    assert_int_equal(rows, 2 * THREADS);
}

static bool do_nothing(UNUSED Task *task, UNUSED Error *err) { return true; }

static void *run_many_jobs(void *wrong) {
    Error err;
    for (uint32_t width = 1; width < 60; width++) {
        Arena *arena = arena_create(world.budget, &err);
        *(atomic_int *)wrong += count_rows(arena, leaf(arena, do_nothing, width), &err) != width;
        arena_free(arena);
    }
    return NULL;
}

static void threads_that_change_jobs_lose_and_repeat_no_partition(UNUSED void **state) {
    atomic_int wrong = 0;
    pthread_t callers[3];
    for (size_t at = 0; at < COUNT_OF(callers); at++) {
        assert_int_equal(pthread_create(&callers[at], NULL, run_many_jobs, &wrong), 0);
    }
    for (size_t at = 0; at < COUNT_OF(callers); at++) {
        pthread_join(callers[at], NULL);
    }
    assert_int_equal(wrong, 0);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(independent_stages_run_at_once),
        TEST(a_job_has_no_more_tasks_than_its_parallelism),
        TEST(a_chain_of_single_tasks_stays_on_its_caller),
        TEST(the_error_is_the_first_stages_even_if_a_later_one_failed_sooner),
        TEST(a_later_stages_error_counts_once_the_earlier_ones_succeed),
        TEST(a_failure_cancels_later_stages_and_hides_them_from_the_profile),
        TEST(cancelling_a_job_stops_all_of_its_stages),
        TEST(stages_that_fit_only_one_at_a_time_run_so),
        TEST(a_stage_that_does_not_fit_alone_fails),
        TEST(tasks_that_fit_only_one_at_a_time_run_so),
        TEST(a_task_that_cannot_repeat_fails_instead),
        TEST(jobs_wait_for_a_place_and_do_not_fail_one_another),
        TEST(a_paused_job_holds_up_no_other),
        TEST(a_second_job_gets_its_share_of_threads_from_a_long_stage),
        TEST(threads_that_change_jobs_lose_and_repeat_no_partition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
