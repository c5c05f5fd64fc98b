/* keys.h: what the wide steps share. A key is the leading columns of an RDD.
 *
 * These steps are made of SQL's operators, each of which takes a plan node as its parameters. The nodes are lowered one
 * by one, and never optimized, because the caller has chosen the partitions and can see them. */
#pragma once

#include "api/handles.h"

/* Rows on their way into such a step. */
typedef struct KeyedRows {
    const Rdd *rdd;
    const Plan *leaf; /* names their columns */
    ExprList keys;    /* the first of those */
} KeyedRows;

/* `schema` lives in the builder's arena, and has the shape of the RDD's own. */
KeyedRows keyed_rows(RddBuilder *building, const Rdd *rdd, const Type *schema, size_t key_count);
/* Shuffles them by the hash of their key, into the builder's partitions. */
Dependency keyed_rows_shuffle(RddBuilder *building, KeyedRows rows);

/* The node that sorts them by their key, with NULL as the lowest value. */
const Plan *keyed_rows_order(RddBuilder *building, KeyedRows rows, bool descending);
/* Each partition of `input`, in that order. The sort is stable, and spills. */
const Rdd *api_sorted(RddBuilder *building, const Plan *order, Dependency input);

/* Checks and sets the number of partitions, and checks that the builder's first `keys` columns can be a key. */
bool rdd_builder_check_keys(RddBuilder *building, size_t keys, uint32_t partitions);

/* Reduces each partition by itself, to at most one row. */
fst_rdd *api_rdd_reduce_partitions(fst_rdd *rdd, fst_pair_fn *combine, void *data, fst_error **error);
/* The dependencies of an RDD that reads what `input` gives of the rows, sorted by their key. */
DependencyList keyed_rows_sorted(RddBuilder *building, KeyedRows rows, Dependency input);

/* That there is a column after the key. Returns building->ok. */
bool rdd_builder_check_values(RddBuilder *building, size_t keys);
