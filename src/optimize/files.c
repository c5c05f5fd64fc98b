/* files.c: lists each scan's files, in only the partitions that its filters allow. */
#include "eval/eval.h"
#include "optimize/cost/estimates.h"
#include "optimize/filter/partition_bounds.h"
#include "table/provider.h"

bool scan_condition_decides_partitions(Optimizer *optimizer, const Plan *scan, const Expr *condition) {
    ColumnMap columns = column_map_of(optimizer->arena, plan_scan_partition_columns(scan));
    return columns.count && expr_reads_only(condition, &columns) && !expr_contains_kind(condition, EXPR_SUBQUERY);
}

typedef struct PartitionFilter {
    Arena *arena;
    ExprList columns;
    ExprList conditions;
    Evaluator *evaluator; /* made when first needed */
} PartitionFilter;

static bool choose_partitions(void *context, const Batch *values, uint32_t *rows, uint32_t *count, Error *err) {
    PartitionFilter *filter = context;
    Arena *arena = filter->arena;
    Selection chosen = {0};
    if (!filter->evaluator) {
        filter->evaluator =
            evaluator_new(arena, filter->columns, EXPR_LIST(arena, expr_and(arena, filter->conditions)), err);
    }
    if (!filter->evaluator || (values->rows && !evaluator_select(filter->evaluator, values, &chosen, err))) {
        return false;
    }
    for (*count = 0; *count < chosen.count; ++*count) {
        rows[*count] = selection_at(chosen, *count);
    }
    return true;
}

static PartitionChooser chooser_of(Arena *arena, ExprList columns, ExprList conditions);

static ExprList copy_expressions(Arena *arena, ExprList expressions) {
    ExprList copies = {0};
    for (size_t at = 0; at < expressions.count; at++) {
        list_push(arena, &copies, expr_copy(arena, expressions.items[at]));
    }
    return copies;
}

static PartitionChooser copy_chooser(void *context, Arena *arena) {
    const PartitionFilter *filter = context;
    return chooser_of(arena, copy_expressions(arena, filter->columns), copy_expressions(arena, filter->conditions));
}

static PartitionChooser chooser_of(Arena *arena, ExprList columns, ExprList conditions) {
    PartitionFilter filter = {.arena = arena, .columns = columns, .conditions = conditions};
    return (PartitionChooser){.choose = choose_partitions,
                              .context = arena_copy(arena, &filter, sizeof(filter)),
                              .bounds = partition_bounds_of(arena, columns, conditions),
                              .copy = copy_chooser};
}

/* A statement often reads one table several times, and need not open its files again for each. */
static void borrow_summaries(const Optimizer *optimizer, const Source *source, Listing *listing) {
    enum { MOST_COMPARED = 64 };
    PlanList earlier = optimizer->listed_scans;
    for (size_t at = 0; at < MIN(earlier.count, MOST_COMPARED); at++) {
        const Plan *scan = earlier.items[earlier.count - 1 - at];
        DataFileList files = scan->scan.listing->files;
        if (files.count != listing->files.count || !source_equal(scan->scan.source, source)) {
            continue;
        }
        for (size_t file = 0; file < files.count; file++) {
            DataFile *own = &listing->files.items[file];
            if (files.items[file].summary && data_file_stamp(&files.items[file]) == data_file_stamp(own)) {
                own->summary = files.items[file].summary;
            }
        }
        return;
    }
}

/* The filters stay in the scan, where they tell it from a scan of other partitions. */
static const Listing *list_scan(Optimizer *optimizer, const Plan *scan, Error *err) {
    Arena *arena = optimizer->arena;
    ExprList conditions = {0};
    for (size_t at = 0; at < scan->leaf.filters.count; at++) {
        if (scan_condition_decides_partitions(optimizer, scan, scan->leaf.filters.items[at])) {
            list_push(arena, &conditions, scan->leaf.filters.items[at]);
        }
    }
    PartitionChooser chooser =
        conditions.count ? chooser_of(arena, plan_scan_partition_columns(scan), conditions) : (PartitionChooser){0};
    const Source *source = scan->scan.source;
    Listing *listing = optimizer->request->list_files(optimizer->request->context, source, chooser, err);
    if (!listing || (source->provider->check_files && !source->provider->check_files(arena, source, listing, err))) {
        return NULL;
    }
    borrow_summaries(optimizer, source, listing);
    return estimates_sample_files(optimizer, source, listing, err) ? listing : NULL;
}

/* A partition may be chosen as NULL and then read as `text`, which the filters must let through. */
static ExprList sparing_default_partitions(Optimizer *optimizer, const Plan *scan, Str text) {
    Arena *arena = optimizer->arena;
    const Expr *name = expr_literal(arena, value_str(arena, type_of(TYPE_STRING), text));
    ExprList filters = {0};
    for (size_t at = 0; at < scan->leaf.filters.count; at++) {
        ExprList read = {0}, choices = {0};
        if (scan_condition_decides_partitions(optimizer, scan, scan->leaf.filters.items[at])) {
            expr_collect_columns(arena, scan->leaf.filters.items[at], &read);
        }
        for (size_t column = 0; column < read.count; column++) {
            Error not_text;
            const Expr *is_default = read.items[column]->type->id == TYPE_STRING
                                         ? expr_call(arena, STR("="), EXPR_LIST(arena, read.items[column], name),
                                                     optimizer->request->semantics, &not_text)
                                         : NULL;
            if (is_default) {
                list_push(arena, &choices, is_default);
            }
        }
        list_push(arena, &choices, scan->leaf.filters.items[at]);
        list_push(arena, &filters, expr_or(arena, choices));
    }
    return filters;
}

const Plan *rewrite_list_scans(Optimizer *optimizer, const Plan *plan) {
    if (plan->kind != PLAN_SCAN || optimizer->failed) {
        return rewrite_children(optimizer, plan, rewrite_list_scans);
    }
    Plan node = *plan;
    node.scan.listing = list_scan(optimizer, plan, optimizer->err);
    optimizer->failed = !node.scan.listing;
    if (node.scan.listing && node.scan.listing->null_partition_text.data) {
        node.leaf.filters = sparing_default_partitions(optimizer, plan, node.scan.listing->null_partition_text);
    }
    plan = plan_make(optimizer->arena, node);
    if (node.scan.listing) {
        list_push(optimizer->arena, &optimizer->listed_scans, plan);
    }
    return plan;
}
