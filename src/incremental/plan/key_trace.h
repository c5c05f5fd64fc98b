/* key_trace.h: finding the columns by which a resolved plan is independent for each partition value.
 *
 * Some output columns are a *key* if the rows with one value of them follow from just the partitions with that value,
 * in the *keyed* scans, and from all of the other scans. In
 *
 *     SELECT month(day) AS m, city, count(*) FROM sales JOIN shops USING (shop) GROUP BY 1, 2
 *
 * the key is m, and `sales` is keyed by month(day). Each use of a shared subplan is followed, so check `tree_size`
 * first.
 */
#pragma once

#include "incremental/survey.h"

typedef struct KeyedScan {
    const Source *source;
    ExprList columns; /* its partition columns */
    ExprList key;     /* computed from those */
} KeyedScan;

typedef LIST_OF(KeyedScan) KeyedScans;

typedef struct KeyedPlan {
    const Plan *plan;
    ExprList key;
    KeyedScans scans;
    StrList locations; /* sorted: those that only keyed scans read */
    uint64_t size;     /* of the files at `locations` */
} KeyedPlan;

/* The key among `candidates`, which are output columns, that covers the most bytes; or NULL. With `keeps_layout`, no
 * key passes a sort or a repartition that shows in the result. */
const KeyedPlan *key_trace(Arena *arena, const Plan *plan, ExprList candidates, bool keeps_layout,
                           const Survey *survey);
