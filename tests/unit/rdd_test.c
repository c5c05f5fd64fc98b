/* The RDD graph on its own: which parents a child reads, how often they are computed, and blocks under pressure. */
#include "rdd/block/block_store.h"
#include "rdd/block/stage_output.h"
#include "rdd/materialize.h"
#include "rdd/scheduler.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { LEFT_PARTITIONS = 3, RIGHT_PARTITIONS = 4, BUDGET_SIZE = 4 << 20 };

typedef struct Fixture {
    Budget *budget;
    Arena *arena;
    ThreadPool *pool;
    const Type *schema;
    Run run;
    Error err;
} Fixture;

static int set_up(void **state) {
    static Fixture fixture;
    fixture.budget = budget_create(BUDGET_SIZE);
    fixture.arena = arena_create(fixture.budget, &fixture.err);
    fixture.pool = thread_pool_create(2, &fixture.err);
    FieldList fields = {0};
    list_push(fixture.arena, &fields, (Field){.name = STR("n"), .type = type_of(TYPE_BIGINT)});
    fixture.schema = type_struct(fixture.arena, fields);
    fixture.run = (Run){.executor = executor_on_threads(fixture.arena, fixture.pool), .budget = fixture.budget};
    *state = &fixture;
    return !block_store_start(fixture.arena, (SpillSettings){.folder = STR("."), .threads = 2}, &fixture.err);
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    arena_free(fixture->arena);
    thread_pool_free(fixture->pool);
    size_t leaked = budget_used(fixture->budget);
    budget_free(fixture->budget);
    return leaked != 0;
}

static bool push_number(Operator *self, int64_t number, Consumer *out, Error *err) {
    const Vector *column = value_integer(self->arena, type_of(TYPE_BIGINT), number);
    return out->consume(out, &(Batch){.rows = 1, .column_count = 1, .columns = &column}, err);
}

/* Gives its partition's number, and counts that it did. */
static bool source_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    atomic_fetch_add(&((atomic_int *)self->rdd->parameters)[partition], 1);
    return push_number(self, partition, out, err);
}

typedef struct Catcher {
    Consumer consumer;
    int64_t digits;
} Catcher;

static bool catch_digit(Consumer *self, const Batch *batch, UNUSED Error *err) {
    ((Catcher *)self)->digits = ((Catcher *)self)->digits * 10 + (int64_t)vector_integer_at(batch->columns[0], 0);
    return true;
}

/* Gives ten times the left's number plus the right's. */
static bool product_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    Catcher catcher = {.consumer = {.consume = catch_digit}};
    for (size_t side = 0; side < 2; side++) {
        PartitionRange range = dependency_partitions(&self->rdd->dependencies.items[side], partition);
        if (range.count != 1 || !operator_compute_parent(self, side, range.first, &catcher.consumer, err)) {
            return false;
        }
    }
    return push_number(self, catcher.digits, out, err);
}

static void a_product_reads_each_parent_partition_once(void **state) {
    Fixture *fixture = *state;
    Arena *arena = fixture->arena;
    static const RddKind source = {.name = "source", .compute = source_compute},
                         pairs = {.name = "pairs", .compute = product_compute};
    atomic_int computed[LEFT_PARTITIONS + RIGHT_PARTITIONS] = {0};
    const Rdd *left = rdd_make(arena, (Rdd){.kind = &source,
                                            .parameters = computed,
                                            .label = {0},
                                            .schema = fixture->schema,
                                            .partition_count = LEFT_PARTITIONS});
    const Rdd *right = rdd_make(arena, (Rdd){.kind = &source,
                                             .parameters = computed + LEFT_PARTITIONS,
                                             .label = {0},
                                             .schema = fixture->schema,
                                             .partition_count = RIGHT_PARTITIONS});
    Rdd product = {.kind = &pairs, .schema = fixture->schema};
    assert_true(
        dependency_cartesian(arena, left, right, &product.dependencies, &product.partition_count, &fixture->err));
    assert_int_equal(product.partition_count, LEFT_PARTITIONS * RIGHT_PARTITIONS);
    assert_int_equal(product.dependencies.items[0].kind, DEPENDENCY_NARROW);
    assert_int_equal(product.dependencies.items[1].kind, DEPENDENCY_NARROW);

    Stage *stage = stage_new(arena, rdd_make(arena, product), &materialize_sink, NULL, product.partition_count);
    assert_true(scheduler_run(&fixture->run, stage, &fixture->err));
    for (uint32_t child = 0; child < product.partition_count; child++) {
        BatchList batches;
        assert_true(blocks_read(stage_bucket(stage, child), arena, &batches, &fixture->err));
        assert_int_equal(vector_integer_at(batches.items[0].columns[0], 0),
                         child / RIGHT_PARTITIONS * 10 + child % RIGHT_PARTITIONS);
    }
    for (size_t at = 0; at < COUNT_OF(computed); at++) {
        assert_int_equal(computed[at], 1);
    }
}

static Block *block_of(Fixture *fixture, int64_t number) {
    Arena *scratch = arena_child(fixture->arena);
    Vector *column = vector_new(scratch, type_of(TYPE_BIGINT), BATCH_ROWS);
    for (size_t row = 0; row < BATCH_ROWS; row++) {
        vector_set_integer(column, row, number);
    }
    Block *block = block_create(fixture->budget, fixture->schema, (BlockTag){0}, &fixture->err);
    Batch batch = {.rows = BATCH_ROWS, .column_count = 1, .columns = (const Vector *[]){column}};
    assert_true(block && block_append(block, &batch, (Selection){.count = BATCH_ROWS}, &fixture->err) &&
                block_seal(block, &fixture->err));
    arena_free(scratch);
    return block;
}

static void blocks_beyond_the_budget_spill_unless_they_are_being_read(void **state) {
    Fixture *fixture = *state;
    Block *blocks[(size_t)4 * BUDGET_SIZE / (BATCH_ROWS * sizeof(int64_t))] = {block_of(fixture, 0)};
    Arena *reader = arena_child(fixture->arena);
    BatchList batches;
    assert_true(block_read(blocks[0], reader, &batches, &fixture->err));
    for (size_t at = 1; at < COUNT_OF(blocks); at++) {
        blocks[at] = block_of(fixture, (int64_t)at);
    }
    assert_true(block_is_in_memory(blocks[0]));
    assert_false(block_is_in_memory(blocks[1]));
    for (size_t at = 0; at < COUNT_OF(blocks); at++) {
        arena_reset(reader);
        assert_true(block_read(blocks[at], reader, &batches, &fixture->err));
        block_free(blocks[at]);
        assert_int_equal(vector_integer_at(batches.items[0].columns[0], BATCH_ROWS - 1), at);
    }
    arena_free(reader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_product_reads_each_parent_partition_once, set_up, tear_down),
        cmocka_unit_test_setup_teardown(blocks_beyond_the_budget_spill_unless_they_are_being_read, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
