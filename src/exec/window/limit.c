/* Drops rows before a window's shuffle, where only the first few of each window partition are wanted.
 *
 * Each partition keeps the lowest coarse ranks that this task has seen of its first sort key. A row above them all is
 * sure to have enough rows before it. With too many partitions for that to pay, rows are passed on untouched. */
#include "base/memory/growable.h"
#include "exec/lower.h"
#include "exec/sort/leaders.h"
#include "exec/sort/row_order.h"
#include "function/aggregate/table/group_table.h"
#include "rdd/block/block_store.h"

enum { TRIAL_ROWS = 1 << 19, ROWS_PER_KEPT_RANK = 4 };

typedef struct Pruner {
    Consumer consumer;
    Consumer *out;
    const Plan *plan; /* the window, without its calls */
    Arena *scratch;
    Arena *tables; /* NULL once it has given up */
    GroupTable *groups;
    Growable *leaders; /* `rank_limit` for each group */
    uint64_t rows;
} Pruner;

static bool find_groups(Pruner *pruner, const OrderKey *keys, uint32_t rows, Groups *groups, Error *err) {
    Batch partition_keys = batch_new(pruner->scratch, plan_partition_key_count(pruner->plan), rows);
    for (size_t at = 0; at < partition_keys.column_count; at++) {
        partition_keys.columns[at] = keys[at].values;
    }
    return group_table_find(pruner->groups, &partition_keys, groups, err) &&
           growable_zero_to(pruner->leaders, groups->count * (size_t)pruner->plan->window.rank_limit * sizeof(uint64_t),
                            err);
}

static bool is_worth_going_on(const Pruner *pruner) {
    size_t size = pruner->leaders->size;
    return size + group_table_size(pruner->groups) < memory_working_size(arena_budget(pruner->scratch)) / 2 &&
           size / sizeof(uint64_t) * ROWS_PER_KEPT_RANK <= MAX(pruner->rows, TRIAL_ROWS);
}

static bool pruner_consume(Consumer *self, const Batch *batch, Error *err) {
    Pruner *pruner = (Pruner *)self;
    if (!pruner->tables) {
        return pruner->out->consume(pruner->out, batch, err);
    }
    const Plan *plan = pruner->plan;
    arena_reset(pruner->scratch);
    const OrderKey *keys = order_keys(pruner->scratch, plan->window.keys, plan->output, batch);
    Groups groups;
    if (!find_groups(pruner, keys, batch->rows, &groups, err)) {
        return false;
    }
    uint64_t ranks[BATCH_ROWS];
    uint32_t kept[BATCH_ROWS], count = 0;
    row_order_ranks(&keys[plan_partition_key_count(plan)], (Selection){.rows = NULL, .count = batch->rows}, ranks);
    for (uint32_t row = 0; row < batch->rows; row++) {
        uint64_t *leaders = (uint64_t *)pruner->leaders->data + groups.ids[row] * (size_t)plan->window.rank_limit;
        kept[count] = row;
        count += leaders_offer(leaders, (size_t)plan->window.rank_limit, ranks[row], plan->window.is_dense_rank);
    }
    pruner->rows += batch->rows;
    if (!is_worth_going_on(pruner)) {
        arena_free(pruner->tables);
        pruner->tables = NULL;
    }
    Batch survivors =
        count == batch->rows ? *batch : batch_select(pruner->scratch, batch, (Selection){.rows = kept, .count = count});
    return count == 0 || pruner->out->consume(pruner->out, &survivors, err);
}

static bool pruner_open(Operator *self, UNUSED Error *err) {
    const Plan *plan = self->rdd->parameters;
    Arena *tables = arena_child(self->arena);
    TypeList types = {0};
    for (size_t at = 0; at < plan_partition_key_count(plan); at++) {
        list_push(tables, &types, plan->window.keys.items[at]->type);
    }
    Pruner *pruner = self->state = ARENA_NEW(self->arena, Pruner);
    *pruner = (Pruner){.consumer = {.consume = pruner_consume},
                       .out = NULL,
                       .plan = plan,
                       .scratch = arena_child(self->arena),
                       .tables = tables,
                       .groups = group_table_new(tables, types),
                       .leaders = ARENA_NEW(tables, Growable)};
    growable_init(pruner->leaders, tables);
    return true;
}

static bool pruner_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    Pruner *pruner = self->state;
    pruner->out = out;
    return operator_compute_parent(self, 0, partition, &pruner->consumer, err);
}

const RddKind window_limit_rdd = {
    .name = "window limit", .codec = &plan_parameters, .open = pruner_open, .compute = pruner_compute};

const Rdd *lower_window_limit(const Lowering *lowering, const Plan *window, const Rdd *input) {
    if (window->window.rank_limit == 0 || window->window.rank_limit > MOST_LEADERS ||
        plan_partition_key_count(window) == window->window.keys.count) {
        return input;
    }
    Plan limit = *window;
    limit.window.calls = (ExprList){0};
    limit.output = plan_child(window, 0)->output;
    return lower_map(lowering, &window_limit_rdd, &limit, input);
}
