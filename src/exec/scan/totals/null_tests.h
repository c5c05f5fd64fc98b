/* null_tests.h: columns of which an aggregate only asks whether they are NULL, as `count(c)` and `c IS NULL` do.
 *
 * Where a split's statistics say that such a column has no NULL, any value can stand for it, and none is decoded. */
#pragma once

#include "exec/lower.h"

/* `input`, which gives the rows of `aggregate`'s child. If that is a scan, it is told of those columns. */
const Rdd *null_tests_attach(const Lowering *lowering, const Plan *aggregate, const Rdd *input);
