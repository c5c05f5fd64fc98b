/* rewrites.h: rewrites of aggregates that share the work of many calls or grouping sets. See optimize/rewrites.h. */
#pragma once

#include "optimize/rewrites.h"

Rewrite rewrite_group_by_filtered_columns;
Rewrite rewrite_cascade_grouping_sets;

/* Of an aggregate over an Expand: whether the keys and cells are all columns and literals. */
bool grouping_sets_only_copy(const Plan *aggregate);
