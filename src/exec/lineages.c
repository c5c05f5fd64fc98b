/* Plans as lineages, and lineages as the leaves of plans. */
#include "exec/lineages.h"

#include "exec/lower_plan.h"

/* Nothing is known of an RDD's size. Taken for large, it is measured before a join broadcasts it. */
#define ASSUMED_ROWS 1e8

typedef struct InputWalk {
    Arena *arena;
    InputFiles files;
} InputWalk;

static bool note_files(const Plan *plan, void *context) {
    InputWalk *walk = context;
    for (size_t at = 0; plan->listing && at < plan->listing->files.count; at++) {
        const DataFile *file = &plan->listing->files.items[at];
        list_push(walk->arena, &walk->files, (InputFile){arena_str(walk->arena, file->path), file->status});
    }
    return false;
}

Lineage *lineage_of_plan(Arena *arena, const Execution *execution, const Plan *plan, const Type *schema, Error *err) {
    Lowering lowering = lowering_new(arena_copy(arena, execution, sizeof(*execution)), NULL);
    const Rdd *graph = lower_plan(&lowering, plan, err);
    InputWalk walk = {arena};
    plan_any(plan, note_files, &walk);
    if (!graph || !arena_check(arena, err)) {
        return NULL;
    }
    return lineage_new(
        arena,
        (Recipe){.schema = schema, .partition_count = graph->partition_count, .inputs = walk.files, .graph = graph});
}

typedef struct LineageHandle {
    PlanHandle handle;
    Lineage *lineage;
} LineageHandle;

/* The stored rows of every such handle, by which it is known. */
static const StoredRows not_computed;

const PlanHandle *lineage_handle(Arena *keeper, Lineage *lineage) {
    LineageHandle *handle = ARENA_NEW(keeper, LineageHandle);
    *handle = (LineageHandle){{.name = STR("RDD"), .rows = &not_computed, .row_count = ASSUMED_ROWS}, lineage};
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
    return plan_make(arena, (Plan){.kind = PLAN_STORED, .output = columns, .columns = columns, .handle = handle});
}

Recipe recipe_concatenating(const Type *schema, uint32_t partition_count, LineageEdges edges) {
    return (Recipe){&union_rdd, .schema = schema, .partition_count = partition_count, .edges = edges};
}

LineageEdge edge_shuffling(Arena *arena, Lineage *parent) {
    FieldList fields = lineage_schema(parent)->fields;
    const Type *kept = type_copy(arena, type_struct(arena, (FieldList){fields.items, fields.count - 1}));
    return (LineageEdge){parent, DEPENDENCY_WIDE, .sink = &shuffle_sink, .sink_parameters = kept};
}

bool recipe_shuffled(Arena *arena, Lineage *parent, uint32_t partition_count, Recipe *recipe, Error *err) {
    LineageEdge edge = edge_shuffling(arena, parent);
    *recipe = (Recipe){&shuffled_rdd, .schema = edge.sink_parameters, .partition_count = partition_count};
    list_push(arena, &recipe->edges, edge);
    return partition_count <= MAX_SHUFFLE_PARTITIONS ||
           error_limit(err, "The number of partitions of a shuffle", MAX_SHUFFLE_PARTITIONS);
}
