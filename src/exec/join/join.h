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

typedef struct SearchTable SearchTable;

typedef struct JoinTable {
    Batch build_side; /* the right side's columns */
    /* For each of those, the id under which it is the dictionary of the join's output; mostly 0. */
    const uint64_t *dictionary_ids;
    JoinKeys keys;
    const KeyFilter *filters; /* for each key; built only where the join sends filters */
    JoinIndex index;
    bool is_whole; /* else it is a part of a right side that has some rows, and sends no filters */
    bool has_null_key;
    /* Only in a join with a condition or a ranking. */
    double group_size;         /* see join_index_group_size */
    const SearchTable *search; /* may be NULL; else it takes the place of `index` */
} JoinTable;

/* The left or right argument of each of a join's keys. */
ExprList join_key_sides(Arena *arena, const Plan *join, size_t side);

static inline bool join_key_is_null_safe(const Expr *key) { return expr_function(key)->flags & FUNCTION_SEES_NULLS; }

/* From the request's blocks, which have the columns of the join's right child. Every right key is one of them. */
MUST_USE const JoinTable *join_table_build(const Plan *join, const ShareRequest *request, bool is_whole, Error *err);

/* The memory to allow for the table of these blocks. */
size_t join_table_size(const Plan *join, BlockList right);

/* Which left rows have had a match, where the same rows meet the right side a part at a time. */
typedef struct LeftMarks {
    uint64_t *bits;
    uint64_t position; /* of the next left row */
    bool is_last_part; /* only then are rows given for having or lacking a match */
} LeftMarks;

/* One task's use of a table. `left_marks` may be NULL. */
typedef struct JoinProbe JoinProbe;
MUST_USE JoinProbe *join_probe_new(Task *task, Arena *arena, const Plan *join, const JoinTable *table,
                                   LeftMarks *left_marks, Error *err);
/* The result takes a partition's left rows, and gives `out` the join's, the last of them at join_probe_end. */
Consumer *join_probe_begin(JoinProbe *probe, uint32_t partition, Consumer *out);
MUST_USE bool join_probe_end(JoinProbe *probe, Error *err);

static inline bool join_keeps_unmatched_left_rows(JoinType type) {
    return join_pads_right(type) || type == JOIN_LEFT_ANTI || type == JOIN_MARK;
}

/* Whether it gives right rows for having or lacking a match. */
static inline bool join_marks_right_rows(const Plan *join) {
    return join_pads_left(join->join.type) || !join_gives_left(join->join.type);
}
/* What the probe of such a join does: it gives these columns of the pairs, if any are wanted, and last the right row's
 * number. */
const Plan *join_with_row_numbers(Arena *arena, const Plan *join, ExprList columns);
/* The columns of its pairs that lower_build_side keeps. It finds the others by the right row's number. */
ExprList join_stored_columns(Arena *arena, const Plan *join);
/* Gives these right rows with no left row. */
MUST_USE bool join_push_right_rows(Task *task, const Plan *join, const Batch *right, Selection rows, Arena *scratch,
                                   Consumer *out, Error *err);
/* Gives those of `count` right rows from `first` that their marks call for. Bit 0 of `marks` is row `first`. */
MUST_USE bool join_push_by_marks(Task *task, const Plan *join, const JoinTable *table, const uint64_t *marks,
                                 size_t first, size_t count, Consumer *out, Error *err);

/* Whether the right side is so small that its table fits in `room` bytes, whatever the estimates have missed. */
bool join_table_surely_fits(const Plan *join, size_t room);

/* The stage whose broadcast value is the JoinTable. */
Stage *lower_join_table(const Lowering *lowering, const Plan *join, const Rdd *right);
const Rdd *lower_join(const Lowering *lowering, const Plan *join, const Rdd *left, Stage *table);
/* Of a join that gives right rows by their marks. `probe` has the right row's number as its last column. */
const Rdd *lower_build_side(const Lowering *lowering, const Plan *join, const Rdd *probe, Stage *table);

/* The left side of a join whose table is broadcast, in partitions that suit the join's work. */
const Rdd *lower_balanced_left_side(const Lowering *lowering, const Plan *join, const Rdd *left);

/* Instead of lower_join, where `table`, which need not have run, is about `size` bytes and too large to broadcast. */
const Rdd *lower_large_join(const Lowering *lowering, const Plan *join, const Rdd *left, const Stage *table,
                            size_t size);
/* For a null-aware join whose `table` has run: a table of at most one of its rows, whose key is NULL. If there is such
 * a row, it makes the answer unknown for every left row, as the whole table would. If not, lower_large_join will do. */
Stage *lower_table_of_null_key(const Lowering *lowering, const Stage *table, Error *err);
/* As lower_large_join, for a join with RANK_EXACTLY_FIRST. */
const Rdd *lower_large_ranked_join(const Lowering *lowering, const Plan *join, const Rdd *left, const Stage *table,
                                   size_t size, Error *err);
/* The same for one of those that join_is_as_of holds for. */
bool join_is_as_of(Arena *arena, const Plan *join);
const Rdd *lower_as_of_join(const Lowering *lowering, const Plan *join, const Rdd *left, const Stage *table,
                            Error *err);
/* The rows of such a `table`, which are not computed again if it has run. */
const Rdd *join_table_rows(Arena *arena, const Stage *table);

/* Joins some blocks of each side, with as much of the right in memory at a time as fits. Every right key of `join` is a
 * column of its child. */
MUST_USE bool join_partition(Task *task, const Plan *join, uint32_t partition, BlockList left, BlockList right,
                             Consumer *out, Error *err);

/* ---- Joins with no keys, as cartesian products. ---- */

/* Whether lower_cartesian runs it, with a partition for each two of its parents'. */
bool join_keeps_parent_partitions(const Plan *join, const Rdd *right);
const Rdd *lower_cartesian(const Lowering *lowering, const Plan *join, const Rdd *left, const Rdd *right, Error *err);
/* Of any type, over two materialized parents that need not fit in memory. */
const Rdd *lower_large_cartesian(const Lowering *lowering, const Plan *join, Dependency left, Dependency right);
/* `join`, with a label that says into how many shares each side is divided. */
const Rdd *lower_as_cartesian(const Lowering *lowering, const Rdd *join, uint32_t left_shares, uint32_t right_shares);

/* All pairs of one batch of each side, for a caller that chooses the batches itself. `join` has no condition. */
typedef struct CartesianProduct CartesianProduct;
CartesianProduct *cartesian_new(Task *task, Arena *arena, const Plan *join);
MUST_USE bool cartesian_push_pairs(CartesianProduct *product, const Batch *left, const Batch *right, Consumer *out,
                                   Error *err);
