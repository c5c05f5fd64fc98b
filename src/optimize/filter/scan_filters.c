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
