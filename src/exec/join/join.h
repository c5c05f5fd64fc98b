/* join.h: joins. The right side is the build side: it becomes a table that is broadcast, and the left streams past it.
 *
 *     right => [join table] -broadcast-.
 *     left ---------------narrow------ probe
 *
 * Where right rows are given for having or lacking a match, no task can know that alone. The probe then also says which
 * right row each pair used, and a second stage reads those marks:
 *
 *     probe => [join marks] -wide- build side */
#pragma once

#include "exec/join/index.h"
#include "exec/lower.h"

typedef struct JoinTable {
    Batch build_side; /* the right side's columns */
    JoinKeys keys;
    const KeyFilter *filters; /* for each key; built only where the join sends filters */
    JoinIndex index;
    bool has_null_key;
} JoinTable;

/* The left or right argument of each of a join's keys. */
ExprList join_key_sides(Arena *arena, const Plan *join, size_t side);

/* Whether a left row that fails the filter of this key cannot affect the result. */
bool join_sends_filter(const Plan *join, size_t key);

/* From the request's blocks, which have the columns of the join's right child. Every right key is one of them. */
MUST_USE const JoinTable *join_table_build(const Plan *join, const ShareRequest *request, bool with_filters,
                                           Error *err);
/* Takes left rows, and gives `out` the join's. */
MUST_USE Consumer *join_probe_new(Task *task, Arena *arena, const Plan *join, const JoinTable *table, Consumer *out,
                                  Error *err);

/* Whether it gives right rows for having or lacking a match. */
static inline bool join_marks_right_rows(const Plan *join) {
    return join_pads_left(join->join.type) || !join_gives_left(join->join.type);
}
/* What the probe of such a join does: it gives the pairs, if any are wanted, and last the right row's number. */
const Plan *join_with_row_numbers(Arena *arena, const Plan *join);
/* Gives those of `count` right rows from `first` that their marks call for. Bit 0 of `marks` is row `first`. */
MUST_USE bool join_push_by_marks(Task *task, const Plan *join, const JoinTable *table, const uint64_t *marks,
                                 size_t first, size_t count, Consumer *out, Error *err);

/* The stage whose broadcast value is the JoinTable. */
Stage *lower_join_table(const Lowering *lowering, const Plan *join, const Rdd *right);
const Rdd *lower_join(const Lowering *lowering, const Plan *join, const Rdd *left, Stage *table);
/* Of a join that gives right rows by their marks. `probe` has the right row's number as its last column. */
const Rdd *lower_build_side(const Lowering *lowering, const Plan *join, const Rdd *probe, Stage *table);

/* Instead of lower_join, where `table`, which need not have run, is about `size` bytes and too large to broadcast. */
const Rdd *lower_partitioned_join(const Lowering *lowering, const Plan *join, const Rdd *left, const Stage *table,
                                  size_t size);

/* What such a join does with one bucket of each side. Every key of `join` is a column of its child. */
MUST_USE bool join_partition(Task *task, const Plan *join, BlockList left, BlockList right, Consumer *out, Error *err);

/* An inner join with no keys. */
const Rdd *lower_cartesian(const Lowering *lowering, const Plan *join, const Rdd *left, const Rdd *right, Error *err);

/* What such a join does with one batch of each side, for a caller that chooses the batches itself. */
typedef struct CartesianProduct CartesianProduct;
MUST_USE CartesianProduct *cartesian_new(Task *task, Arena *arena, const Plan *join, Error *err);
MUST_USE bool cartesian_push_pairs(CartesianProduct *product, const Batch *left, const Batch *right, Consumer *out,
                                   Error *err);
