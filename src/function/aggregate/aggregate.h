/* aggregate.h: what an aggregate function is. A row of a function family points to one of these:
 *
 *     {.name = "count_if", .signature = "boolean -> bigint", .aggregate = &count_if, ...}
 *
 * An aggregate keeps an array of states, one for each group, and takes a batch at a time. A state starts as zeroes and
 * may be moved. Rows with a NULL argument are left out unless the row has FUNCTION_SEES_NULLS. In the Call, `arena` and
 * `state` last until the states are dropped. Operators use aggregates through accumulator.h.
 *
 * What a task has gathered reaches another in one of four ways:
 *
 *     with `combine`   the states are plain numbers, and travel as they are
 *     with `save`      a state is one of its group's rows, which travels and is given to `update` again
 *     with `packing`   the states differ in size, and travel as values of a type that the aggregate chooses
 *     with none        nothing less than the rows will do, so they travel instead; equal ones as one, if `takes_counts`
 *
 * An operator gives an aggregate no more groups than fit in memory. One whose states grow with their rows must still
 * cope with a single group of any size, unless its result is as large. It has `settle` or `for_large_group` for that.
 */
#pragma once

#include "function/function.h"

/* The group of each row of a batch. */
typedef struct Groups {
    const uint32_t *ids;
    uint32_t rows;
    uint32_t count; /* of all groups so far; every id is below it */
    /* If not NULL, how many equal rows each one stands for. Only an aggregate with `takes_counts` is given these. */
    const int64_t *times;
} Groups;

/* Up to BATCH_ROWS rows that are all of the only group. */
Groups groups_of_one(uint32_t rows);

typedef enum AggregateOrder {
    ORDER_IGNORED,
    ORDER_ROUNDS,  /* the order of rows changes only how floating-point numbers round */
    ORDER_MATTERS, /* rows must come in the input's order */
} AggregateOrder;

typedef struct StatePacking {
    const Type *(*type)(Arena *arena); /* a struct */
    /* The states of `count` groups from `first`, in call->scratch. */
    const Vector *(*pack)(Call *call, const void *states, uint32_t first, uint32_t count, Error *err);
    /* Adds each row of `packed`, which is FLAT, to the state of its group. */
    bool (*merge)(Call *call, void *states, const Vector *packed, Groups groups, Error *err);
} StatePacking;

struct Aggregate {
    /* If set, this one only names the aggregate that suits the types. */
    const Aggregate *(*choose)(const Type *const *types);

    size_t state_size; /* a multiple of 8 */
    AggregateOrder order;
    bool shares_states;   /* only `finish` depends on the function, so calls with equal arguments can share states */
    bool ignores_repeats; /* DISTINCT changes nothing */
    bool ignores_values;  /* `update` is given no arguments */
    bool takes_distinct;  /* the operator removes repeated rows, as for DISTINCT */
    bool takes_counts;    /* see Groups.times */
    bool rejects_values;  /* `update` fails for some, so it must not be given rows that the query drops */
    bool prefers_runs;    /* it has `combine`, and `update` is several times faster where groups.count is 1 */

    /* Every argument is FLAT, with groups.rows rows: at least one, and at most BATCH_ROWS. */
    bool (*update)(Call *call, void *states, const Vector *const *args, Groups groups, Error *err);
    /* Adds `later[row]` to the state of each row's group, one row after another. `later` may lie among the states. */
    void (*combine)(const Call *call, void *states, const void *later, Groups groups);
    /* A struct of the arguments for `count` groups from `first`, NULL for a group with no row, in call->scratch. */
    const Vector *(*save)(Call *call, const void *states, uint32_t first, uint32_t count);
    const StatePacking *packing;
    /* The results of out->count groups from `first`. `out` is as a kernel's, with no NULLs yet. No update follows. */
    bool (*finish)(Call *call, const void *states, uint32_t first, Vector *out, Error *err);

    /* Optional. The bytes that call->state holds, and will need to finish, but for allocations in call->arena itself.
     */
    size_t (*held_size)(const Call *call);
    /* Optional. The bytes that a group takes besides its state, however few its rows are. */
    size_t (*group_size)(const Call *call);
    /* Optional. Says that no row to come equals an earlier one, so that it can forget those that no result needs. */
    bool (*settle)(Call *call, Error *err);

    /* Optional. The same function for a single group whose rows do not fit in memory. It may use the two below. */
    const Aggregate *for_large_group;
    /* Called after the last row. If it sets `*again`, it is given all the rows once more. */
    bool (*end_pass)(Call *call, bool *again, Error *err);
    /* Its last two arguments are a struct of sort keys and their directions, and rows come in that order. */
    bool takes_sorted_rows;
};

/* The directions of sort keys are one integer, with two bits for each key. */
static inline bool directions_descend(int64_t directions, size_t key) { return directions >> (2 * key) & 1; }
static inline bool directions_put_nulls_first(int64_t directions, size_t key) { return directions >> (2 * key) & 2; }

static inline bool aggregate_saves_states(const Aggregate *aggregate) {
    return aggregate->combine || aggregate->save || aggregate->packing;
}

/* The aggregate that a bound call of `function` runs. */
static inline const Aggregate *aggregate_of(const Function *function, const Type *const *types) {
    return function->aggregate->choose ? function->aggregate->choose(types) : function->aggregate;
}

/* For `bind` callbacks: refuses an argument that cannot be ordered, which is one that holds a map. */
MUST_USE bool aggregate_require_order(const Binding *binding, size_t index, Error *err);
/* The same for an argument, called `name`, that is not a constant. */
MUST_USE bool aggregate_require_constant(const Binding *binding, const char *name, size_t index, Error *err);
/* The value of such a constant as `type`, which it is then cast to. It must not be NULL. */
MUST_USE const Vector *aggregate_bind_constant(Binding *binding, const char *name, size_t index, const Type *type,
                                               Error *err);
/* Refuses an argument that is not a constant number strictly between the two bounds. */
MUST_USE bool aggregate_require_range(const Binding *binding, size_t index, const char *name, double above,
                                      double below, Error *err);
/* The type of an array of structs with these two fields. */
const Type *aggregate_array_of_pairs(Arena *arena, Field first, Field second);

/* For `finish`: row `numbers[i] - 1` of `source` for each i, and NULL where the number is 0. */
Vector *aggregate_take_rows(Arena *scratch, const Vector *source, const uint32_t *numbers, uint32_t count);
