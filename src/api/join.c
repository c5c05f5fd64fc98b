/* The join of two RDDs: SQL's partitioned join on null-safe keys, and a projection that gives each key once.
 *
 *     left  => [shuffle] -wide-.
 *     right => [shuffle] -wide- join -narrow- project */
#include "exec/join/join.h"

#include "api/keys.h"
#include "exec/exchange/spill_partitions.h"
#include "function/registry.h"

/* SQL chooses so many buckets that each fits in memory. Here the caller chose, so one that does not is split again. */
static bool join_in_parts(Task *task, const Plan *join, BlockList left, BlockList right, int depth, Consumer *out,
                          Error *err) {
    bool may_split = depth < MAX_SPLIT_DEPTH && blocks_rows(right) > BATCH_ROWS;
    uint32_t count = may_split ? spill_partitions_needed(arena_budget(task->arena), right) : 1;
    if (count == 1) {
        return join_partition(task, join, task->partition, left, right, out, err);
    }
    Arena *arena = arena_child(task->arena);
    SpillPartitions *lefts = spill_partitions_new(arena, count);
    SpillPartitions *rights = spill_partitions_new(arena, count);
    bool ok = spill_partitions_add_by_hash(lefts, task, left, join->join.keys.count, depth, err) &&
              spill_partitions_add_by_hash(rights, task, right, join->join.keys.count, depth, err);
    for (uint32_t at = 0; ok && at < count && !task->partition_satisfied; at++) {
        ok = join_in_parts(task, join, spill_partitions_at(lefts, at), spill_partitions_at(rights, at), depth + 1, out,
                           err);
        spill_partitions_release(lefts, at);
        spill_partitions_release(rights, at);
    }
    arena_free(arena);
    return ok;
}

static bool join_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    return join_in_parts(self->task, self->rdd->parameters, operator_bucket(self, 0, partition),
                         operator_bucket(self, 1, partition), 0, out, err);
}

/* The keys have one type already, so nothing is bound or cast. */
static const Plan *join_on_keys(RddBuilder *building, JoinType type, KeyedRows left, KeyedRows right) {
    Arena *arena = building->arena;
    Plan join = *plan_join(arena, type, left.leaf, right.leaf, NULL);
    for (size_t at = 0; at < left.keys.count; at++) {
        Expr equal = {.kind = EXPR_CALL,
                      .type = type_of(TYPE_BOOLEAN),
                      .children = EXPR_LIST(arena, left.keys.items[at], right.keys.items[at]),
                      .call.function = function_find(STR("<=>")),
                      .call.semantics = building->session->semantics};
        list_push(arena, &join.join.keys, expr_make(arena, equal));
    }
    return plan_make(arena, join);
}

/* As JOIN ... USING: the keys, from whichever side has a row, and then the other columns of each side. */
static const Plan *with_keys_once(Arena *arena, const Plan *join) {
    size_t keys = join->join.keys.count;
    size_t left_count = plan_child(join, 0)->output.count;
    ExprList items = {0};
    for (size_t at = 0; at < join->output.count; at++) {
        const Expr *column = join->output.items[at];
        if (at < keys && join_pads_left(join->join.type)) {
            Expr either = {.kind = EXPR_COALESCE,
                           .type = column->type,
                           .nullable = true,
                           .children = EXPR_LIST(arena, column, join->output.items[left_count + at])};
            list_push(arena, &items, expr_alias(arena, expr_make(arena, either), column->name));
        } else if (at < left_count || at >= left_count + keys) {
            list_push(arena, &items, column);
        }
    }
    return plan_project(arena, join, items);
}

static bool build_join(RddBuilder *building, const fst_rdd *left, const fst_rdd *right, size_t keys, JoinType type) {
    static const RddKind kind = {.name = "join", .compute = join_compute};
    Arena *arena = building->arena;
    const Type *left_schema = type_as_nullable(arena, building->rdd.schema);
    /* Struct keys may differ in the names of their fields, so both sides take the left one's. */
    FieldList right_fields = api_fields_from(arena, (FieldList){.items = left_schema->fields.items, .count = keys},
                                             lineage_schema(right->lineage), keys);
    const Type *right_schema = type_as_nullable(arena, type_struct(arena, right_fields));
    KeyedRows left_rows = keyed_rows(building, lineage_rdd(left->lineage), left_schema, keys);
    KeyedRows right_rows = keyed_rows(building, lineage_rdd(right->lineage), right_schema, keys);

    DependencyList sides = dependency_list(arena, keyed_rows_shuffle(building, left_rows));
    list_push(arena, &sides, keyed_rows_shuffle(building, right_rows));
    Lowering lowering = rdd_builder_lowering(building);
    const Plan *join = join_on_keys(building, type, left_rows, right_rows);
    const Rdd *pairs = lower_rdd(&lowering, &kind, join, building->rdd.partition_count, sides);
    const Rdd *rows = lower_project(&lowering, with_keys_once(arena, join), pairs, &building->err);
    if (rows) {
        building->rdd = *rows;
        building->rdd.schema = type_struct(arena, api_fields_from(arena, left_schema->fields, right_schema, keys));
    }
    return rows;
}

static bool keys_match(const Type *left, const Type *right, size_t keys) {
    bool same = keys <= right->fields.count;
    for (size_t at = 0; same && at < keys; at++) {
        same = type_same_shape(type_child(left, at), type_child(right, at));
    }
    return same;
}

fst_rdd *fst_rdd_join(fst_rdd *left, fst_rdd *right, size_t keys, fst_join_kind kind, uint32_t partitions,
                      fst_error **error) {
    static const JoinType types[] = {[FST_JOIN_INNER] = JOIN_INNER,
                                     [FST_JOIN_LEFT] = JOIN_LEFT_OUTER,
                                     [FST_JOIN_RIGHT] = JOIN_RIGHT_OUTER,
                                     [FST_JOIN_FULL] = JOIN_FULL_OUTER};
    RddBuilder building;
    if (rdd_builder_from_two(&building, left, right) && rdd_builder_check_keys(&building, keys, partitions) &&
        rdd_builder_require(&building, (unsigned)kind < COUNT_OF(types), "the kind of join is not valid") &&
        rdd_builder_require(&building, keys_match(building.rdd.schema, lineage_schema(right->lineage), keys),
                            "the keys of a join must have the same types")) {
        building.ok = build_join(&building, left, right, keys, types[kind]);
    }
    return rdd_builder_finish(&building, error);
}
