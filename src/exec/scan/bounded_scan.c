/* Walks from a top-N down to its scans, restating its keys on the way, and makes that part of the graph anew. */
#include "exec/scan/bounded_scan.h"

#include "exec/scan/scan_plan.h"
#include "exec/scan/statistics_decide.h"
#include "exec/scan/through_projections.h"
#include "exec/sort/row_order.h"

#include <stdlib.h>

/* Opening files is the work of all of a cluster's nodes, so its driver ranks only this many. */
enum { MOST_FILES_RANKED_FOR_CLUSTER = 1024 };

/* The first few keys of the top-N, over the rows of one RDD. */
typedef struct BoundKeys {
    ExprList keys;
    ExprList columns;
    bool keeps_rows; /* each of those rows reaches the sink */
} BoundKeys;

typedef struct Ranking {
    TableScan scan;
    ScanSplit *splits;
    const Expr *key;
    size_t column;
    bool opens_files;
} Ranking;

static uint64_t rank_of_split(Arena *arena, const Ranking *ranking, const ScannedFile *file, size_t split) {
    ColumnStatistics statistics = scan_column_statistics(arena, file, split, ranking->column);
    int64_t rows = file->summary ? file->summary->splits.items[split].rows : -1;
    OrderKey key = {.values = statistics_first_value(arena, ranking->key, &statistics, rows),
                    .descending = ranking->key->sort_key.descending,
                    .nulls_first = ranking->key->sort_key.nulls_first};
    uint64_t rank = 0;
    if (key.values) {
        row_order_ranks(&key, (Selection){.count = 1}, &rank);
    }
    return rank;
}

static void rank_partition(void *context, Arena *arena, size_t partition) {
    const Ranking *ranking = context;
    ScanSplit *assigned = &ranking->splits[partition];
    ScannedFile file = {.scan = &ranking->scan, .index = assigned->file, .summary = assigned->summary};
    Error left_to_the_task;
    arena_reset(arena);
    if (assigned->split != EVERY_SPLIT || !ranking->opens_files) {
        assigned->first_rank = rank_of_split(arena, ranking, &file, assigned->split);
    } else if (scanned_file_summarize(arena, &file, &left_to_the_task)) {
        assigned->first_rank = UINT64_MAX;
        for (size_t split = 0; split < file.summary->splits.count; split++) {
            uint64_t rank = rank_of_split(arena, ranking, &file, split);
            assigned->first_rank = MIN(assigned->first_rank, rank);
        }
    }
}

static int compare_splits(const void *left, const void *right) {
    const ScanSplit *a = left, *b = right;
    if (a->first_rank != b->first_rank) {
        return a->first_rank < b->first_rank ? -1 : 1;
    }
    return (a->place > b->place) - (a->place < b->place);
}

static void order_splits(const Lowering *lowering, ScanParameters *scan, const Expr *key) {
    const Plan *plan = scan->plan;
    DataFileList files = plan->scan.listing->files;
    Ranking ranking = {.scan = {.source = plan->scan.source, .listing = plan->scan.listing},
                       .splits = scan->splits.items,
                       .key = key,
                       .column = expr_find_column(plan->columns, expr_child(key, 0)->id)};
    ranking.opens_files =
        ranking.column < plan->scan.source->data_schema->fields.count && files.items[0].summary &&
        files.items[0].summary->rows_are_exact &&
        (!lowering->execution->run.executor->is_remote || files.count <= MOST_FILES_RANKED_FOR_CLUSTER);
    scan_visit_in_parallel(lowering, scan->splits.count, rank_partition, &ranking);
    qsort(scan->splits.items, scan->splits.count, sizeof(ScanSplit), compare_splits);
}

static bool node_may_fail(const Expr *expr, UNUSED void *context) { return expr_node_may_fail(expr); }

static const Rdd *bound_scan(const Lowering *lowering, const Rdd *rdd, BoundKeys bound) {
    Arena *arena = lowering->arena;
    ScanParameters *scan = arena_copy(arena, rdd->parameters, sizeof(ScanParameters));
    const Plan *plan = scan->plan;
    scan->order = plan_sort(arena, plan_empty(arena, plan->columns), bound.keys, false);
    scan->keeps_rows = bound.keeps_rows;
    scan->splits.items = arena_copy(arena, scan->splits.items, scan->splits.count * sizeof(ScanSplit));
    for (uint32_t at = 0; at < scan->splits.count; at++) {
        scan->splits.items[at].place = at;
    }
    bool filters_may_fail = plan->leaf.filters.count && expr_may_fail(expr_and(arena, plan->leaf.filters));
    if (scan->splits.count > 1 && expr_child(bound.keys.items[0], 0)->kind == EXPR_COLUMN && !filters_may_fail) {
        order_splits(lowering, scan, bound.keys.items[0]);
    }
    Rdd bounded = *rdd;
    bounded.parameters = scan;
    bounded.label = rdd->label.data ? arena_format(arena, "%.*s, bounded", STR_ARG(rdd->label)) : rdd->label;
    return rdd_make(arena, bounded);
}

/* Those of the keys that can be restated, up to the first that cannot. */
static BoundKeys restate(Arena *arena, BoundKeys bound, ExprList values, ExprList columns) {
    BoundKeys below = {.columns = columns, .keeps_rows = bound.keeps_rows};
    for (size_t at = 0; at < bound.keys.count; at++) {
        const Expr *key = expr_in_terms_of(arena, bound.keys.items[at], bound.columns, values);
        if (!key) {
            break;
        }
        list_push(arena, &below.keys, key);
    }
    return below;
}

/* The scan computes the first key for all rows, so it alone may fail. */
static bool projection_is_safe(const Plan *project, BoundKeys bound) {
    const Expr *first = expr_child(bound.keys.items[0], 0);
    size_t own = first->kind == EXPR_COLUMN ? expr_find_column(bound.columns, first->id) : SIZE_MAX;
    for (size_t at = 0; at < project->project.items.count; at++) {
        if (at != own && expr_may_fail(project->project.items.items[at])) {
            return false;
        }
    }
    return true;
}

static BoundKeys restate_below_join(Arena *arena, const Plan *join, BoundKeys bound) {
    ExprList left = plan_child(join, 0)->output, values = {0};
    for (size_t at = 0; at < join->output.count; at++) {
        const Expr *column = join->output.items[at];
        list_push(arena, &values, expr_find_column(left, column->id) == SIZE_MAX ? NULL : column);
    }
    bound.keeps_rows &= join->join.type == JOIN_LEFT_OUTER || join->join.type == JOIN_MARK;
    return restate(arena, bound, values, left);
}

/* The keys over the rows of an RDD's parent, or none if the bound cannot pass it. */
static BoundKeys restate_below(Arena *arena, const Rdd *rdd, size_t parent, BoundKeys bound) {
    const Dependency *edge = &rdd->dependencies.items[parent];
    bool is_known =
        rdd->kind == &project_rdd || rdd->kind == &filter_rdd || rdd->kind == &union_rdd || rdd->kind == &probe_rdd;
    const Plan *plan = rdd->parameters;
    if (!is_known || edge->kind != DEPENDENCY_NARROW || edge->stage || !plan_node_is_deterministic(plan)) {
        return (BoundKeys){0};
    }
    ExprList columns = plan_child(plan, parent)->output;
    if (rdd->kind == &project_rdd) {
        return projection_is_safe(plan, bound) ? restate(arena, bound, plan->project.items, columns) : (BoundKeys){0};
    }
    if (plan_any_expression(plan, node_may_fail, NULL) ||
        (rdd->kind == &probe_rdd && (plan->join.calls.count || !plan->join.keys.count))) {
        return (BoundKeys){0};
    }
    bound.keeps_rows &= rdd->kind != &filter_rdd;
    return rdd->kind == &probe_rdd ? restate_below_join(arena, plan, bound) : restate(arena, bound, columns, columns);
}

/* NULL if the bound reaches no scan. Runs of partitions are undone on the way, so each RDD has its parents' partitions.
 */
static const Rdd *bound_rdd(const Lowering *lowering, const Rdd *rdd, BoundKeys bound) {
    Arena *arena = lowering->arena;
    rdd = scan_past_runs(rdd);
    if (rdd->kind == &scan_rdd) {
        const Plan *plan = ((const ScanParameters *)rdd->parameters)->plan;
        bound = restate(arena, bound, plan->output, plan->columns);
        return bound.keys.count ? bound_scan(lowering, rdd, bound) : NULL;
    }
    Rdd made = *rdd;
    made.dependencies = (DependencyList){0};
    made.partition_count = 0;
    bool reaches_scan = false;
    for (size_t at = 0; at < rdd->dependencies.count; at++) {
        Dependency edge = rdd->dependencies.items[at];
        BoundKeys below = restate_below(arena, rdd, at, bound);
        const Rdd *parent = below.keys.count ? bound_rdd(lowering, edge.parent, below) : NULL;
        reaches_scan |= parent != NULL;
        edge.parent = parent ? parent : edge.parent;
        if (edge.kind == DEPENDENCY_NARROW) {
            edge.operand = made.partition_count;
            made.partition_count += edge.parent->partition_count;
        }
        list_push(arena, &made.dependencies, edge);
    }
    return reaches_scan ? rdd_make(arena, made) : NULL;
}

const Rdd *bounded_scans_attach(const Lowering *lowering, const Rdd *input, ExprList columns, ExprList keys) {
    BoundKeys bound = {.keys = keys, .columns = columns, .keeps_rows = true};
    const Rdd *bounded = lowering->execution->takes_no_shortcuts ? NULL : bound_rdd(lowering, input, bound);
    return bounded ? bounded : input;
}
