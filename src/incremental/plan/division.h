/* division.h: choosing the parts of a resolved plan whose results are worth keeping, and how each is divided.
 *
 *     SELECT shop, sum(n) FROM sales GROUP BY shop ORDER BY 2      one part: the aggregate, as states by file
 *     SELECT day, sum(n) FROM sales GROUP BY day                   one part: the whole plan, as rows by day
 *
 * Unless its one part is the whole plan, a division is *merged*: the rest of the plan runs over what its parts keep. */
#pragma once

#include "incremental/key_values.h"
#include "incremental/plan/partials.h"

typedef enum PartMethod {
    PART_ROWS_BY_FILE,
    PART_STATES_BY_FILE,
    PART_BY_KEY, /* rows, or states if it has `partials` */
} PartMethod;

typedef struct Part {
    PartMethod method;
    const Plan *top;          /* the operator that it gives the rows of */
    PlanList replaced;        /* the nodes that it stands for. `top` has the columns of the first */
    const Plan *plan;         /* what is computed. It may have more columns than `top` */
    const Partials *partials; /* may be NULL */
    StrList locations;        /* sorted: those that are divided. A change at any other outdates all of it */
    const KeyedPlan *keyed;   /* these two in PART_BY_KEY */
    const KeyValues *values;
    uint64_t shape; /* a hash that is the same whenever one plan is divided in this way, in any process */
} Part;

typedef struct Division {
    LIST_OF(Part) parts;
    bool is_merged;
    Str obstacle; /* why there are no parts */
} Division;

typedef LIST_OF(uint64_t) Shapes;

typedef struct DivisionRequest {
    Arena *arena;
    const Survey *survey;
    bool keeps_result; /* the plan's own rows are kept, so the whole plan can be a part */
    bool only_rows_by_file;
    Shapes too_large; /* of parts that have turned out not to pay */
    /* Optional. Whether another cache gives this node's rows, so that no part may lie within it. */
    bool (*is_cached)(void *context, const Plan *plan);
    void *context;
} DivisionRequest;

Division division_find(const DivisionRequest *request, const Plan *plan);

#define PART_IS_TOO_LARGE "its partial results would be too large to keep"

/* Why no part of it can be computed apart from the rest, if that is so; else absent. */
Str division_obstacle(const Plan *plan);
