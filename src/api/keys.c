/* Shuffling and sorting by a key, with SQL's operators. */
#include "api/keys.h"

bool rdd_builder_check_keys(RddBuilder *building, size_t keys, uint32_t partitions) {
    const Type *schema = building->rdd.schema;
    rdd_builder_require(building, partitions > 0 && partitions <= MAX_SHUFFLE_PARTITIONS,
                        "a shuffle must have from 1 to 2^20 partitions");
    rdd_builder_require(building, keys > 0 && keys <= schema->fields.count,
                        "a key must be from one to all of the columns");
    for (size_t at = 0; building->ok && at < keys; at++) {
        rdd_builder_require(building, !type_contains(type_child(schema, at), TYPE_MAP), "a key cannot contain a map");
    }
    building->rdd.partition_count = partitions;
    return building->ok;
}

bool rdd_builder_check_values(RddBuilder *building, size_t keys) {
    return rdd_builder_require(building, keys < building->rdd.schema->fields.count,
                               "the RDD must have a column after the key");
}

KeyedRows keyed_rows(RddBuilder *building, const Rdd *rdd, const Type *schema, size_t key_count) {
    ASSERT(type_same_shape(schema, rdd->schema) && key_count <= schema->fields.count);
    const Plan *leaf = api_leaf(building->arena, schema);
    return (KeyedRows){.rdd = rdd, .leaf = leaf, .keys = {.items = leaf->output.items, .count = key_count}};
}

Dependency keyed_rows_shuffle(RddBuilder *building, KeyedRows rows) {
    Lowering lowering = rdd_builder_lowering(building);
    return dependency_wide(
        lower_hash_partition(&lowering, rows.leaf, rows.rdd, rows.keys, building->rdd.partition_count));
}

const Plan *keyed_rows_order(RddBuilder *building, KeyedRows rows, bool descending) {
    Arena *arena = building->arena;
    ExprList order = {0};
    for (size_t at = 0; at < rows.keys.count; at++) {
        Expr key = {.kind = EXPR_SORT_KEY,
                    .type = rows.keys.items[at]->type,
                    .children = EXPR_LIST(arena, rows.keys.items[at]),
                    .sort_key.descending = descending,
                    .sort_key.nulls_first = !descending};
        list_push(arena, &order, expr_make(arena, key));
    }
    return plan_sort(arena, rows.leaf, order, true);
}

const Rdd *api_sorted(RddBuilder *building, const Plan *order, Dependency input) {
    Lowering lowering = rdd_builder_lowering(building);
    uint32_t count = input.kind == DEPENDENCY_WIDE ? input.stage->bucket_count : input.parent->partition_count;
    return lower_rdd(&lowering, &sort_rdd, order, count, dependency_list(building->arena, input));
}

DependencyList keyed_rows_sorted(RddBuilder *building, KeyedRows rows, Dependency input) {
    const Rdd *sorted = api_sorted(building, keyed_rows_order(building, rows, false), input);
    return dependency_list(building->arena, dependency_one_to_one(sorted));
}

fst_rdd *fst_rdd_partition_by(fst_rdd *rdd, size_t keys, uint32_t partitions, fst_error **error) {
    RddBuilder building;
    if (rdd_builder_from(&building, rdd) && rdd_builder_check_keys(&building, keys, partitions)) {
        KeyedRows rows = keyed_rows(&building, lineage_rdd(rdd->lineage), building.rdd.schema, keys);
        building.rdd.kind = &shuffled_rdd;
        building.rdd.dependencies = dependency_list(building.arena, keyed_rows_shuffle(&building, rows));
    }
    return rdd_builder_finish(&building, error);
}
