/* join.h: joins. The right side becomes a table that is broadcast, and the left streams past it.
 *
 *     right => [join table] -broadcast-.
 *     left ---------------narrow------ probe
 *
 * Where right rows are given for having or lacking a match, no task can know that alone. The probe then also says which
 * right row each pair used, and a second stage reads those marks:
 *
 *     probe => [join marks] -wide- held side */
#pragma once

#include "exec/join_index.h"
#include "exec/lower.h"

typedef struct JoinTable {
    Batch held; /* the right side's columns */
    JoinKeys keys;
    const KeyFilter *filters; /* for each key; built only where the join sends filters */
    JoinIndex index;
    bool has_null_key;
} JoinTable;

/* The left or right argument of each of a join's keys. */
ExprList join_key_sides(Arena *arena, const Plan *join, size_t side);
const bool *join_null_safe_keys(Arena *arena, const Plan *join);

/* Whether a left row that fails the filter of this key cannot affect the result. */
bool join_sends_filter(const Plan *join, size_t key);

/* The stage whose broadcast value is the JoinTable. */
Stage *lower_join_table(const Lowering *lowering, const Plan *join, const Rdd *right);
const Rdd *lower_join(const Lowering *lowering, const Plan *join, const Rdd *left, Stage *table);
/* Of a join that gives right rows by their marks. `probe` has the right row's number as its last column. */
const Rdd *lower_held_side(const Lowering *lowering, const Plan *join, const Rdd *probe, Stage *table);

/* An inner join with no keys. */
const Rdd *lower_cartesian(const Lowering *lowering, const Plan *join, const Rdd *left, const Rdd *right, Error *err);
