/* scan_filters.c: which filters belong to their scan alone. */
#include "optimize/filter/scan_filters.h"

#include "optimize/cost/estimates.h"

bool scan_filters_can_move(Optimizer *optimizer, const Plan *scan) {
    for (size_t at = 0; at < scan->leaf.filters.count; at++) {
        const Expr *filter = scan->leaf.filters.items[at];
        if (expr_may_fail(filter) || !expr_is_deterministic(filter) || expr_contains_kind(filter, EXPR_SUBQUERY) ||
            scan_condition_decides_partitions(optimizer, scan, filter)) {
            return false;
        }
    }
    return !scan->scan.source->rewrite;
}

bool scans_read_same_rows(const Plan *a, const Plan *b) {
    DataFileList first = a->scan.listing->files, second = b->scan.listing->files;
    bool same = a->columns.count == b->columns.count && first.count == second.count &&
                source_equal(a->scan.source, b->scan.source);
    for (size_t at = 0; same && at < first.count; at++) {
        same = str_equal(first.items[at].path, second.items[at].path);
    }
    return same;
}
