/* Lineages: what an action computes, given what earlier ones kept, and what fails. */
#include "exec/lineages.h"
#include "rdd/block/block_store.h"
#include "rdd/block/stage_output.h"
#include "rdd/materialize.h"
#include "rdd/scheduler.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { PARTITIONS = 4, BUCKETS = 2 };

static struct {
    Budget *budget;
    Arena *arena;
    ThreadPool *pool;
    const Type *schema;
    Run run;
    Error err;
    atomic_int computed[PARTITIONS];
    int failures[PARTITIONS];
} world;

static int set_up(UNUSED void **state) {
    memset(&world, 0, sizeof(world));
    world.budget = budget_create(256 << 20);
    world.arena = arena_create(world.budget, &world.err);
    world.pool = thread_pool_create(2, &world.err);
    FieldList fields = {0};
    list_push(world.arena, &fields, (Field){.name = STR("n"), .type = type_of(TYPE_BIGINT)});
    list_push(world.arena, &fields, (Field){.name = STR("bucket"), .type = type_of(TYPE_INT)});
    world.schema = type_struct(world.arena, fields);
    world.run = (Run){.executor = executor_on_threads(world.arena, world.pool), .budget = world.budget};
    return !block_store_start(world.arena, (SpillSettings){.folder = STR("."), .threads = 2}, &world.err);
}

static int tear_down(UNUSED void **state) {
    arena_free(world.arena);
    thread_pool_free(world.pool);
    size_t leaked = budget_used(world.budget);
    budget_free(world.budget);
    return leaked != 0;
}

/* Gives 10^partition. A failing attempt does so too, before it fails. */
static bool source_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    static const int64_t powers[] = {1, 10, 100, 1000};
    const Vector *columns[] = {value_integer(self->arena, type_of(TYPE_BIGINT), powers[partition]),
                               value_integer(self->arena, type_of(TYPE_INT), partition % BUCKETS)};
    world.computed[partition]++;
    return out->consume(out, &(Batch){.rows = 1, .column_count = 2, .columns = columns}, err) &&
           ((int)self->task->attempt >= world.failures[partition] || error_internal(err, "on purpose"));
}

static Arena *new_arena(void) { return arena_create(world.budget, &world.err); }

static Lineage *kept(Arena *arena, Rdd rdd) {
    Lineage *lineage = lineage_new(arena, rdd_make(arena, rdd));
    lineage_keep(world.arena, lineage);
    lineage_release(lineage);
    return lineage;
}

static Lineage *source(void) {
    static const RddKind kind = {.name = "source", .compute = source_compute};
    return kept(new_arena(), (Rdd){.kind = &kind, .schema = world.schema, .partition_count = PARTITIONS});
}

static Lineage *shuffled(Lineage *parent) {
    Arena *arena = new_arena();
    Rdd rdd;
    assert_true(rdd_shuffled(arena, lineage_rdd(parent), BUCKETS, &rdd, &world.err));
    return kept(arena, rdd);
}

static Rdd passing_on(Arena *arena, const Rdd *parent) {
    return rdd_concatenating(parent->schema, parent->partition_count,
                             dependency_list(arena, dependency_one_to_one(parent)));
}

/* The sum of the wanted partitions, or -1. */
static int64_t sum_of(Lineage *lineage, PartitionNumbers wanted) {
    Arena *arena = new_arena();
    const Stage *stage = lineage_collect(arena, &world.run, lineage, wanted, &world.err);
    BatchList batches = {0};
    int64_t sum = stage && blocks_read(stage->output->blocks, arena, &batches, &world.err) ? 0 : -1;
    for (const Batch *batch = batches.items; batch < batches.items + batches.count; batch++) {
        for (uint32_t row = 0; row < batch->rows; row++) {
            sum += (int64_t)vector_integer_at(batch->columns[0], row);
        }
    }
    arena_free(arena);
    return sum;
}

#define ALL ((PartitionNumbers){0})
#define ONLY(partition) ((PartitionNumbers){.items = &(uint32_t){partition}, .count = 1})

/* How often each partition was computed since the last call, as digits. */
static const char *computed(void) {
    static char digits[PARTITIONS + 1];
    for (size_t at = 0; at < PARTITIONS; at++) {
        digits[at] = (char)('0' + atomic_exchange(&world.computed[at], 0));
    }
    return digits;
}

static void a_shuffle_is_reused_until_it_is_forgotten(UNUSED void **state) {
    Lineage *buckets = shuffled(source());
    assert_int_equal(sum_of(buckets, ONLY(1)), 1010);
    assert_int_equal(sum_of(buckets, ALL), 1111);
    assert_string_equal(computed(), "1111");
    lineage_forget_shuffles(buckets);
    assert_int_equal(sum_of(buckets, ALL), 1111);
    assert_string_equal(computed(), "1111");
}

static void a_cache_fills_by_partition(UNUSED void **state) {
    Lineage *cached = source();
    lineage_persist(cached, PERSIST_ON_DISK);
    assert_int_equal(sum_of(cached, ONLY(2)), 100);
    assert_string_equal(computed(), "0010");
    assert_int_equal(sum_of(shuffled(cached), ALL), 1111);
    assert_string_equal(computed(), "1101");
    lineage_persist(cached, PERSIST_NONE);
    assert_int_equal(sum_of(cached, ALL), 1111);
    assert_string_equal(computed(), "1111");
}

static void a_graph_with_stages_of_its_own_is_lazy_and_keeps_its_last_shuffle(UNUSED void **state) {
    Lineage *parent = source();
    Arena *arena = new_arena();
    const Rdd *inner = rdd_make(arena, passing_on(arena, lineage_rdd(parent)));
    const Rdd *held = rdd_make(arena, rdd_concatenating(world.schema, PARTITIONS,
                                                        dependency_list(arena, dependency_materialized(arena, inner))));
    Rdd buckets;
    assert_true(rdd_shuffled(arena, held, BUCKETS, &buckets, &world.err));
    Lineage *child = kept(arena, passing_on(arena, rdd_make(arena, buckets)));
    assert_string_equal(computed(), "0000");
    assert_int_equal(lineage_parent_count(child), 1);
    assert_true(lineage_parent_is_wide(child, 0));
    assert_int_equal(lineage_parent_partitions(child, 0, 1).count, PARTITIONS);
    assert_int_equal(sum_of(child, ONLY(0)), 101);
    assert_int_equal(sum_of(child, ALL), 1111);
    assert_string_equal(computed(), "1111");
}

static void a_statement_that_reads_a_shuffle_twice_runs_it_once(UNUSED void **state) {
    const Rdd *buckets = lineage_rdd(shuffled(source()));
    DependencyList both = dependency_list(world.arena, dependency_one_to_one(buckets));
    list_push(world.arena, &both, dependency_one_to_one(buckets));
    const Rdd *twice = rdd_make(world.arena, rdd_concatenating(buckets->schema, BUCKETS, both));
    Stage *stage = stage_new(world.arena, twice, &materialize_sink, NULL, BUCKETS);
    assert_true(scheduler_run(&world.run, stage, &world.err));
    assert_int_equal(blocks_rows(stage->output->blocks), 2 * PARTITIONS);
    assert_string_equal(computed(), "1111");
}

static void a_lineage_is_replaced_only_by_another_that_has_no_parents(UNUSED void **state) {
    Lineage *first = source(), *checkpoint = source();
    Arena *arena = new_arena();
    Lineage *child = kept(arena, passing_on(arena, lineage_rdd(first)));
    assert_true(lineage_checkpoint(&world.run, checkpoint, &world.err));
    assert_false(lineage_replace(first, first));
    assert_false(lineage_replace(first, child));
    assert_false(lineage_replace(first, checkpoint));
    assert_true(lineage_replace(child, source()));
    assert_int_equal(lineage_parent_count(child), 0);
    assert_int_equal(sum_of(child, ALL), 1111);
}

static void a_checkpoint_keeps_its_rows_and_no_parents(UNUSED void **state) {
    Lineage *buckets = shuffled(source());
    assert_true(lineage_checkpoint(&world.run, buckets, &world.err));
    assert_int_equal(lineage_parent_count(buckets), 0);
    lineage_persist(buckets, PERSIST_NONE);
    assert_int_equal(sum_of(buckets, ALL), 1111);
    assert_string_equal(computed(), "1111");
}

static void a_failed_task_runs_again_alone_and_leaves_nothing(UNUSED void **state) {
    world.run.executor->retries = 2;
    world.failures[1] = 2;
    assert_int_equal(sum_of(shuffled(source()), ALL), 1111);
    assert_string_equal(computed(), "1311");
    world.failures[1] = 3;
    assert_int_equal(sum_of(source(), ONLY(1)), -1);
    assert_string_equal(computed(), "0300");
}

/* Gives the number of left partitions that are still held, for the first child of each. */
static bool count_held_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    int64_t held = 0;
    for (uint32_t left = 0; partition % PARTITIONS == 0 && left < PARTITIONS; left++) {
        held += block_is_in_memory(operator_bucket(self, 0, left).items[0]);
    }
    const Vector *columns[] = {value_integer(self->arena, type_of(TYPE_BIGINT), held),
                               value_integer(self->arena, type_of(TYPE_INT), 0)};
    return out->consume(out, &(Batch){.rows = 1, .column_count = 2, .columns = columns}, err);
}

static void a_product_frees_a_parent_partition_after_its_last_child(UNUSED void **state) {
    static const RddKind kind = {.name = "product", .compute = count_held_compute};
    world.run.executor->parallelism = 1;
    Lineage *left = source(), *right = source();
    Arena *arena = new_arena();
    Rdd rdd = {.kind = &kind, .schema = world.schema};
    assert_true(dependency_cartesian(arena, lineage_rdd(left), lineage_rdd(right), &rdd.dependencies,
                                     &rdd.partition_count, &world.err));
    Lineage *product = kept(arena, rdd);
    assert_int_equal(sum_of(product, ALL), 4 + 3 + 2 + 1);
    assert_string_equal(computed(), "2222");
    lineage_persist(left, PERSIST_IN_MEMORY);
    assert_int_equal(sum_of(product, ALL), 4 * 4);
}

static void a_lineage_may_be_very_deep(UNUSED void **state) {
    Lineage *last = lineage_retain(source());
    for (int step = 0; step < 20000; step++) {
        Arena *arena = new_arena();
        Lineage *next = lineage_new(arena, rdd_make(arena, passing_on(arena, lineage_rdd(last))));
        lineage_release(last);
        last = next;
    }
    assert_int_equal(sum_of(last, ONLY(3)), 1000);
    assert_string_equal(computed(), "0001");
    lineage_release(last);
}

static void a_refused_allocation_fails_the_action_and_loses_nothing(UNUSED void **state) {
    for (uint64_t nth = 1; nth < 120; nth++) {
        Lineage *buckets = shuffled(source());
        lineage_persist(buckets, PERSIST_IN_MEMORY);
        budget_fail_nth(world.budget, nth + 1);
        int64_t sum = sum_of(buckets, ALL);
        budget_fail_nth(world.budget, 0);
        assert_true(sum == 1111 || (sum == -1 && world.err.condition == ERR_OUT_OF_MEMORY));
        assert_int_equal(sum_of(buckets, ALL), 1111);
    }
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(a_shuffle_is_reused_until_it_is_forgotten),
        TEST(a_cache_fills_by_partition),
        TEST(a_graph_with_stages_of_its_own_is_lazy_and_keeps_its_last_shuffle),
        TEST(a_statement_that_reads_a_shuffle_twice_runs_it_once),
        TEST(a_lineage_is_replaced_only_by_another_that_has_no_parents),
        TEST(a_checkpoint_keeps_its_rows_and_no_parents),
        TEST(a_failed_task_runs_again_alone_and_leaves_nothing),
        TEST(a_lineage_may_be_very_deep),
        TEST(a_product_frees_a_parent_partition_after_its_last_child),
        TEST(a_refused_allocation_fails_the_action_and_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
