/* scan_filters.h: for rewrites that make one scan of several. */
#pragma once

#include "optimize/rewrites.h"

/* Whether the scan has listed every file of its source, and its filters may be tested anywhere, on any of their rows.
 */
bool scan_filters_can_move(Optimizer *optimizer, const Plan *scan);

/* Whether the two have the same columns by position, and the same files. Two DataFrames over one path may not. */
bool scans_read_same_rows(const Plan *a, const Plan *b);
