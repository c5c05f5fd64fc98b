/* scan_filters.h: for rewrites that make one scan of several. */
#pragma once

#include "optimize/rewrites.h"

/* Whether the scan has listed every file of its source, and its filters may be tested anywhere, on any of their rows.
 */
bool scan_filters_can_move(Optimizer *optimizer, const Plan *scan);
