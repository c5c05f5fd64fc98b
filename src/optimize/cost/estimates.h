/* estimates.h: guesses at numbers of rows and of distinct values, from files' statistics. No result depends on them.
 *
 * A column is described once, where it is defined, and keeps that description up the plan. */
#pragma once

#include "optimize/rewrites.h"

/* The least and greatest of some stored numbers. */
typedef struct ValueBounds {
    bool is_known;
    double low;
    double high;
} ValueBounds;

typedef struct ColumnEstimate {
    double distinct;   /* values that the column can take, before any filter on other columns */
    double table_rows; /* of where it comes from, before any filter */
    bool counted;      /* `distinct` is more than a bound from the number of rows */
    bool has_range;    /* of the stored numbers */
    double low;
    double high;
    ValueBounds computed_bounds; /* of a computed column, whose values may fill little of them */
} ColumnEstimate;

struct Estimates {
    ColumnMap columns;
    NodeMap sampled_files; /* by the hash of their paths, so that a table that is read twice is summarized once */
};

Estimates *estimates_new(Arena *arena);

/* Opens a few of the files, and leaves their summaries in the listing. */
MUST_USE bool estimates_sample_files(Optimizer *optimizer, const Source *source, Listing *listing, Error *err);

/* Of an expression over `rows` rows. */
ColumnEstimate estimate_of(const Optimizer *optimizer, const Expr *expr, double rows);
void estimate_record(Optimizer *optimizer, const Expr *column, ColumnEstimate estimate);

ValueBounds estimate_bounds(const Optimizer *optimizer, const Expr *expr);

/* How many different values the keys have together in the rows of `plan`. The second leans towards too many. */
double estimate_groups(Optimizer *optimizer, const Plan *plan, ExprList keys);
double estimate_most_groups(Optimizer *optimizer, const Plan *plan, ExprList keys);

/* The share of `rows` rows that satisfy all of the conditions. */
double estimate_selectivity(Optimizer *optimizer, ExprList conditions, double rows);

/* The share of pairs that pass the join's condition, if that looks rows up, as a range with two ends, an overlap or a
 * pattern does; else 1. It is a share of those that the keys leave: one pair in `key_domain`. */
double estimate_lookup_share(Optimizer *optimizer, const Plan *join, double left_rows, double key_domain);

/* One in this many pairs of rows from inputs of these sizes have equal values. */
double estimate_join_domain(ColumnEstimate a, double a_rows, ColumnEstimate b, double b_rows);

/* The node, not a join, with `estimated_rows` set from its children's. It describes the columns that it defines. */
const Plan *estimate_node(Optimizer *optimizer, const Plan *plan);
/* The rows of a scan's files, with the same for its columns. */
double estimate_scan(Optimizer *optimizer, const Plan *scan);
double estimate_stored(Optimizer *optimizer, const Plan *leaf);

/* Whether a filter of the scan was applied when its files were listed. */
bool scan_condition_decides_partitions(Optimizer *optimizer, const Plan *scan, const Expr *condition);

/* A value's stored number, for the types whose ranges are kept. */
bool estimate_number(const Vector *value, size_t row, double *number);
