/* leaves.h: the RDDs that read files and blocks through a scan filter. `filters` are the broadcast dependencies of the
 * joins that the leaf's `keys` name. */
#pragma once

#include "exec/lower.h"

const Rdd *lower_scan(const Lowering *lowering, const Plan *scan, DependencyList filters, Error *err);
/* A leaf whose `columns` are those of a one-to-one dependency. */
const Rdd *lower_stored(const Lowering *lowering, const Plan *leaf, Dependency rows, DependencyList filters);
