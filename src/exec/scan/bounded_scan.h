/* bounded_scan.h: lets the scans under a top-N drop rows, pages and splits that are beyond its bound (row_bound.h).
 *
 * The bound reaches a scan in the same stage through projections, filters, unions and the left side of joins, unless
 * one of them could raise an error for a row that is dropped. Such a scan reads first the splits whose statistics
 * promise most. Its rows keep the places that they had, so ties fall as they would have. */
#pragma once

#include "exec/lower.h"

/* `input`, for a sink that sets Task.row_bound. Its partitions may differ. `keys` are EXPR_SORT_KEYs over `columns`,
 * which begin with those of `input`. */
const Rdd *bounded_scans_attach(const Lowering *lowering, const Rdd *input, ExprList columns, ExprList keys);
