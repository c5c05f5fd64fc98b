/* Plans as lineages, and lineages as the leaves of plans. */
#include "exec/lineages.h"

#include "base/memory/node_map.h"
#include "exec/lower_plan.h"

/* Nothing is known of an RDD's size. Taken for large, it is measured before a join broadcasts it. */
#define ASSUMED_ROWS 1e8

enum { SMALLEST_PARTITION = 1 << 20, LARGEST_PARTITION = 64 << 20 };

/* Whether its partitions are the buckets of a shuffle that the user did not ask for. `seen` holds the shared plans
 * that were found not to be, so that each is searched once. */
static bool ends_in_planned_shuffle(NodeMap *seen, const Plan *plan) {
    if (plan->kind == PLAN_AGGREGATE || plan->kind == PLAN_WINDOW ||
        (plan->kind == PLAN_SORT && !plan->sort.within_partitions)) {
        return plan->kind != PLAN_SORT || !plan->sort.range_count;
    }
    if (plan->kind == PLAN_SHARED) {
        if (node_map_get(seen, plan_child(plan, 0))) {
            return false;
        }
        node_map_put(seen, plan_child(plan, 0), seen);
    }
    bool found = false;
    for (size_t at = 0; !found && plan->kind != PLAN_REPARTITION && at < plan->children.count; at++) {
        found = (at == 0 || plan->kind == PLAN_UNION) && ends_in_planned_shuffle(seen, plan_child(plan, at));
    }
    return found;
}

/* Such buckets are many and small, which costs SQL nothing, but an RDD a task each. Spark joins them too. */
static const Rdd *with_fewer_partitions(const Lowering *lowering, const Plan *plan, const Rdd *graph) {
    double size = plan_estimated_size(plan);
    double wanted = MAX(MIN(size / SMALLEST_PARTITION, (double)lowering->parallelism), size / LARGEST_PARTITION);
    Dependency runs = dependency_one_to_one(graph);
    runs.rule = NARROW_SHARE;
    runs.operand = (uint32_t)MAX(MIN(wanted, lowering->execution->shuffle_partitions), 1);
    return runs.operand < graph->partition_count
               ? lower_rdd(lowering, &coalesce_rdd, plan, runs.operand, dependency_list(lowering->arena, runs))
               : graph;
}

Lineage *lineage_of_plan(Arena *arena, const Execution *execution, const Plan *plan, const Type *schema, Error *err) {
    Lowering lowering = lowering_new(arena_copy(arena, execution, sizeof(*execution)), NULL);
    const Rdd *graph = lower_plan(&lowering, plan, err);
    if (graph && ends_in_planned_shuffle(&(NodeMap){.arena = arena}, plan)) {
        graph = with_fewer_partitions(&lowering, plan, graph);
    }
    return graph && arena_check(arena, err) ? lineage_new_source(arena, graph, schema) : NULL;
}

typedef struct LineageHandle {
    PlanHandle handle;
    Lineage *lineage;
} LineageHandle;

/* The stored rows of every such handle, by which it is known. */
static const StoredRows not_computed;

const PlanHandle *lineage_handle(Arena *keeper, Lineage *lineage) {
    LineageHandle *handle = ARENA_NEW(keeper, LineageHandle);
    *handle = (LineageHandle){.handle = {.name = STR("RDD"), .rows = &not_computed, .row_count = ASSUMED_ROWS},
                              .lineage = lineage};
    lineage_keep(keeper, lineage);
    return &handle->handle;
}

Lineage *lineage_of_handle(const PlanHandle *handle) {
    return handle->rows == &not_computed ? ((const LineageHandle *)handle)->lineage : NULL;
}

const Plan *plan_of_lineage(Arena *arena, const PlanHandle *handle) {
    FieldList fields = lineage_schema(lineage_of_handle(handle))->fields;
    ExprList columns = {0};
    for (const Field *field = fields.items; field < fields.items + fields.count; field++) {
        list_push(arena, &columns, expr_new_column(arena, field->name, field->type, field->nullable));
    }
    return plan_make(arena,
                     (Plan){.kind = PLAN_STORED, .output = columns, .columns = columns, .stored.handle = handle});
}

Rdd rdd_concatenating(const Type *schema, uint32_t partition_count, DependencyList dependencies) {
    return (Rdd){
        .kind = &union_rdd, .schema = schema, .partition_count = partition_count, .dependencies = dependencies};
}

bool rdd_shuffled(Arena *arena, const Rdd *parent, uint32_t partition_count, Rdd *rdd, Error *err) {
    FieldList fields = parent->schema->fields;
    const Type *schema =
        type_copy(arena, type_struct(arena, (FieldList){.items = fields.items, .count = fields.count - 1}));
    Dependency shuffle = dependency_wide(stage_new(arena, parent, &shuffle_sink, schema, partition_count));
    *rdd = (Rdd){.kind = &shuffled_rdd,
                 .schema = schema,
                 .partition_count = partition_count,
                 .dependencies = dependency_list(arena, shuffle)};
    return partition_count <= MAX_SHUFFLE_PARTITIONS ||
           error_limit(err, "The number of partitions of a shuffle", MAX_SHUFFLE_PARTITIONS);
}
