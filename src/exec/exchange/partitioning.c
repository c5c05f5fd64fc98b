/* Operators that only move rows between partitions: union, coalesce and repartition. */
#include "exec/lineages.h"
#include "exec/lower.h"
#include "rdd/task.h"

/* Gives the parent partitions that the dependencies name, one after another. */
static bool concatenate_parents(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    for (size_t at = 0; at < self->rdd->dependencies.count; at++) {
        PartitionRange range = dependency_partitions(&self->rdd->dependencies.items[at], partition);
        for (uint32_t step = 0; step < range.count && !self->task->partition_satisfied; step++) {
            if (!operator_compute_parent(self, at, partition_range_at(range, step), out, err)) {
                return false;
            }
        }
    }
    return true;
}

const RddKind union_rdd = {.name = "union", .compute = concatenate_parents};
const RddKind coalesce_rdd = {.name = "coalesce", .compute = concatenate_parents};

const Rdd *lower_in_runs(const Lowering *lowering, const Rdd *input, size_t most) {
    if (input->partition_count <= most) {
        return input;
    }
    Dependency runs = dependency_one_to_one(input);
    runs.rule = NARROW_SHARE;
    runs.operand = (uint32_t)most;
    return rdd_make(lowering->arena, (Rdd){.kind = &coalesce_rdd,
                                           .schema = input->schema,
                                           .partition_count = runs.operand,
                                           .dependencies = dependency_list(lowering->arena, runs)});
}

const Rdd *lower_union(const Lowering *lowering, const Plan *plan, const Rdd *const *inputs, Error *err) {
    DependencyList dependencies = {0};
    uint64_t count = 0;
    for (size_t at = 0; at < plan->children.count; at++) {
        list_push(lowering->arena, &dependencies, dependency_one_to_one(inputs[at]));
        dependencies.items[at].operand = (uint32_t)count;
        count += inputs[at]->partition_count;
    }
    if (count > INT32_MAX) {
        error_limit(err, "The number of partitions of a union", INT32_MAX);
        return NULL;
    }
    return lower_rdd(lowering, &union_rdd, plan, (uint32_t)count, dependencies);
}

enum { ROWS_PER_PARTITION = 1 << 20 };

/* Where the user names no number, Spark joins small partitions, so that a small table is written as one file. */
static uint64_t choose_partition_count(const Lowering *lowering, const Plan *plan) {
    if (plan->repartition.partition_count > 0) {
        return (uint64_t)plan->repartition.partition_count;
    }
    double wanted = 1 + plan_child(plan, 0)->estimated_rows / ROWS_PER_PARTITION;
    return (uint64_t)MIN(wanted, MAX(lowering->execution->shuffle_partitions, 1));
}

/* Without keys, each partition sends its rows round robin, starting from its own number. */
static const Expr *round_robin_number(Arena *arena, Semantics wrapping, Error *err) {
    const Expr *row = expr_call(arena, STR("monotonically_increasing_id"), (ExprList){0}, wrapping, err);
    const Expr *start = row ? expr_call(arena, STR("spark_partition_id"), (ExprList){0}, wrapping, err) : NULL;
    if (!start) {
        return NULL;
    }
    row = expr_cast(arena, row, type_of(TYPE_INT), CAST_LEGACY, wrapping);
    return expr_call(arena, STR("+"), EXPR_LIST(arena, row, start), wrapping, err);
}

/* Spark's placement: pmod(hash(keys), count). With `key_is_partition`, the one key is an INT that takes the hash's
 * place. */
static const Expr *bucket_expression(Arena *arena, const Plan *plan, uint32_t count, Error *err) {
    Semantics wrapping = {.zone = zone_utc()};
    ExprList keys = plan->repartition.keys;
    const Expr *number;
    if (plan->repartition.key_is_partition) {
        number = keys.items[0];
    } else if (keys.count > 0) {
        number = expr_call(arena, STR("hash"), keys, wrapping, err);
    } else {
        number = round_robin_number(arena, wrapping, err);
    }
    const Expr *divisor = expr_literal(arena, value_integer(arena, type_of(TYPE_INT), count));
    return number ? expr_call(arena, STR("pmod"), EXPR_LIST(arena, number, divisor), wrapping, err) : NULL;
}

const Rdd *lower_repartition(const Lowering *lowering, const Plan *plan, const Rdd *input, Error *err) {
    Arena *arena = lowering->arena;
    uint64_t count = choose_partition_count(lowering, plan);
    if (plan->repartition.is_coalesce) {
        Dependency runs = dependency_one_to_one(input);
        runs.rule = NARROW_SHARE;
        runs.operand = (uint32_t)MIN(count, input->partition_count);
        return lower_rdd(lowering, &coalesce_rdd, plan, runs.operand, dependency_list(arena, runs));
    }
    if (count > MAX_SHUFFLE_PARTITIONS) {
        error_limit(err, "The number of partitions of a shuffle", MAX_SHUFFLE_PARTITIONS);
        return NULL;
    }
    const Expr *bucket = bucket_expression(arena, plan, (uint32_t)count, err);
    if (!bucket) {
        return NULL;
    }
    const Plan *source = plan_child(plan, 0);
    ExprList added;
    const Rdd *numbered = lower_with_columns(lowering, &source, input, EXPR_LIST(arena, bucket), &added);
    Stage *stage = lower_shuffle(lowering, numbered, (uint32_t)count);
    return lower_rdd(lowering, &shuffled_rdd, plan, (uint32_t)count, dependency_list(arena, dependency_wide(stage)));
}
