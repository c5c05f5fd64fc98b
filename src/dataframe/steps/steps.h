/* steps.h: the steps of a DataFrame, each under PySpark's name for it.
 *
 * A step reads the inputs that its builder has been given, takes unresolved expressions, and gives the builder's frame
 * its relation. It keeps its arguments, so they must be in the builder's arena, with their text ending in a NUL as
 * arena_str leaves it. A column that is given as text is named by the rules of col(), unless it is called a name. */
#pragma once

#include "dataframe/column_reference.h"
#include "dataframe/unresolved.h"
#include "plan/external/python_function.h"

/* ---- columns.c ---- */

/* With no input, it selects from one empty row. */
MUST_USE bool dataframe_select(FrameBuilder *builder, ExprList items);
/* Each of `aliases` replaces the columns of its name, or else is added. */
MUST_USE bool dataframe_with_columns(FrameBuilder *builder, ExprList aliases);
/* After either of those: attaches JSON to the columns with exactly this name. NULL is ignored. */
void dataframe_with_metadata(FrameBuilder *builder, Str name, const char *metadata);
/* The input's column that `expr` means, or NULL. To mean none is no error, so this takes back a failure that `expr`
 * has caused, unless it was an ambiguity. */
const Expr *dataframe_column_to_drop(FrameBuilder *builder, const Expr *expr);
/* `columns` are results of that call. */
MUST_USE bool dataframe_drop(FrameBuilder *builder, ExprList columns, StrList names);
MUST_USE bool dataframe_to_df(FrameBuilder *builder, StrList names);
/* Each key becomes its value, one after another. */
MUST_USE bool dataframe_rename(FrameBuilder *builder, Options renamings);
MUST_USE bool dataframe_alias(FrameBuilder *builder, Str name);
MUST_USE bool dataframe_to_schema(FrameBuilder *builder, const Type *schema);

/* ---- rows.c. The expressions of a filter or a sort are made with `sees_dropped_columns` set. ---- */

MUST_USE bool dataframe_filter(FrameBuilder *builder, const Expr *condition);
MUST_USE bool dataframe_sort(FrameBuilder *builder, ExprList keys, bool within_partitions);
MUST_USE bool dataframe_limit(FrameBuilder *builder, int32_t count);
MUST_USE bool dataframe_offset(FrameBuilder *builder, int32_t count);
MUST_USE bool dataframe_tail(FrameBuilder *builder, int32_t count);
/* For a step that means nothing here. */
MUST_USE bool dataframe_unchanged(FrameBuilder *builder);

/* ---- samples.c ---- */

typedef struct SampleSeed {
    bool is_given;
    int64_t value;
} SampleSeed;

typedef struct Sampling {
    double lower; /* a row is kept if its random number is from `lower` up to `upper` */
    double upper;
    bool with_replacement;
    bool sorts_partitions; /* so that the splits of randomSplit, each of which reads the input again, do not overlap */
    SampleSeed seed;
} Sampling;

typedef struct Stratum {
    const Expr *value;
    double fraction;
} Stratum;

typedef LIST_OF(Stratum) Strata;

MUST_USE bool dataframe_sample(FrameBuilder *builder, Sampling sampling);
MUST_USE bool dataframe_sample_by(FrameBuilder *builder, const Expr *column, Strata strata, SampleSeed seed);

/* ---- partitions.c. Keys are made with `sees_dropped_columns` set. ---- */

typedef struct PartitionCount {
    bool is_given;
    int32_t value;
} PartitionCount;

MUST_USE bool dataframe_coalesce(FrameBuilder *builder, int32_t count);
/* By range if the keys are sort keys, else by their hash. There may be none. */
MUST_USE bool dataframe_repartition(FrameBuilder *builder, PartitionCount count, ExprList keys);
MUST_USE bool dataframe_repartition_by_id(FrameBuilder *builder, PartitionCount count, const Expr *id);
/* The optimizer chooses its own joins, so only the hints that repartition have an effect. `name` is in lower case. */
bool dataframe_hint_has_effect(Str name);
MUST_USE bool dataframe_hint(FrameBuilder *builder, Str name, ExprList parameters);

/* ---- joins.c, as_of_join.c, set_operations.c. These have two inputs. ---- */

typedef struct DataFrameJoin {
    JoinType type;
    bool is_cross; /* the user asked for a product */
    bool is_lateral;
    StrList using_columns;
    const Expr *condition; /* may be NULL */
} DataFrameJoin;

MUST_USE bool dataframe_join(FrameBuilder *builder, DataFrameJoin join);
/* The right side of a lateral join can only be resolved inside the join. So this has one input, and resolves the join
 * without a condition, which makes `right` the second. A condition can then be made, and given to dataframe_join. */
MUST_USE bool dataframe_lateral_join(FrameBuilder *builder, DataFrameJoin join, FrameRequest right);
/* Whether both inputs are one DataFrame. */
bool dataframe_is_self_join(const FrameBuilder *builder);
/* In df.join(df, df.key == df.key), each operand is the key of one side. Gives the call of `comparison` on the two, or
 * NULL if `key` is no column of the inputs. */
const Expr *dataframe_self_join_equality(FrameBuilder *builder, const char *comparison, ColumnReference key);

/* Reads the name of the type of an as-of or nearest-by join. False unless it is inner or left outer. */
bool dataframe_ranked_join_type(Str name, JoinType *type);

typedef struct NearestByJoin {
    const Expr *score;
    int32_t count;
    Str mode; /* these three as the user spelled them */
    Str direction;
    Str type;
} NearestByJoin;

MUST_USE bool dataframe_nearest_by_join(FrameBuilder *builder, const NearestByJoin *request);

typedef struct AsOfJoin {
    const Expr *left_key;
    const Expr *right_key;
    const Expr *condition; /* may be NULL, and so may the tolerance */
    const Expr *tolerance;
    StrList using_columns;
    bool allows_exact;
    Str direction; /* these two as the user spelled them */
    Str type;
} AsOfJoin;

MUST_USE bool dataframe_as_of_join(FrameBuilder *builder, const AsOfJoin *request);

typedef struct DataFrameSetOperation {
    PlanKind kind; /* PLAN_UNION, PLAN_INTERSECT or PLAN_EXCEPT */
    bool is_distinct;
    bool by_name;
    bool allows_missing_columns;
} DataFrameSetOperation;

MUST_USE bool dataframe_set_operation(FrameBuilder *builder, DataFrameSetOperation operation);

/* ---- grouping.c ---- */

typedef enum DataFrameGroupingKind {
    DATAFRAME_GROUP_BY,
    DATAFRAME_ROLLUP,
    DATAFRAME_CUBE,
    DATAFRAME_GROUPING_SETS,
} DataFrameGroupingKind;

typedef struct DataFrameGrouping {
    DataFrameGroupingKind kind;
    ExprList keys;
    LIST_OF(ExprList) sets;
    ExprList aggregates;
    bool has_subqueries; /* they belong to this builder, so a later filter or sort cannot resolve the step again */
} DataFrameGrouping;

MUST_USE bool dataframe_aggregate(FrameBuilder *builder, const DataFrameGrouping *grouping);
/* With no `names`, by all columns. */
MUST_USE bool dataframe_drop_duplicates(FrameBuilder *builder, StrList names);

/* ---- reshaping.c. All but unpivot may run a query to learn their columns. ---- */

/* With no `values`, they are the sorted values of `column`. */
MUST_USE bool dataframe_pivot(FrameBuilder *builder, const DataFrameGrouping *grouping, const Expr *column,
                              ExprList values);
MUST_USE bool dataframe_crosstab(FrameBuilder *builder, Str row_column, Str pivot_column);

typedef struct DataFrameUnpivot {
    ExprList ids;
    bool has_values; /* otherwise they are all the other columns */
    ExprList values;
    Str name_column;
    Str value_column;
} DataFrameUnpivot;

MUST_USE bool dataframe_unpivot(FrameBuilder *builder, const DataFrameUnpivot *unpivot);
/* The first of `index` gives the names of the new columns. */
MUST_USE bool dataframe_transpose(FrameBuilder *builder, ExprList index);

/* ---- missing_values.c. No `columns` means all of them. Values are literals. ---- */

/* `values` has one for each of `columns`, or just one. That fills only columns of its own kind. */
MUST_USE bool dataframe_fill_na(FrameBuilder *builder, StrList columns, ExprList values);
/* Keeps the rows in which at least `*least_present` of the columns have a value; all, if that is NULL. */
MUST_USE bool dataframe_drop_na(FrameBuilder *builder, StrList columns, const int32_t *least_present);
MUST_USE bool dataframe_replace(FrameBuilder *builder, StrList columns, ExprList old_values, ExprList new_values);

/* ---- statistics.c ---- */

/* Either list may be empty, for Spark's default. */
MUST_USE bool dataframe_describe(FrameBuilder *builder, StrList columns);
MUST_USE bool dataframe_summary(FrameBuilder *builder, StrList statistics);
MUST_USE bool dataframe_covariance(FrameBuilder *builder, Str first, Str second);
MUST_USE bool dataframe_correlation(FrameBuilder *builder, Str first, Str second);
/* `probabilities` are DOUBLE literals. */
MUST_USE bool dataframe_approx_quantile(FrameBuilder *builder, StrList columns, ExprList probabilities,
                                        double relative_error);
MUST_USE bool dataframe_frequent_items(FrameBuilder *builder, StrList columns, double support);

/* ---- show.c ---- */

typedef enum ShowLayout { SHOW_TABLE, SHOW_VERTICAL, SHOW_HTML } ShowLayout;

typedef struct ShowOptions {
    ShowLayout layout;
    int32_t rows;
    int32_t width; /* of a cell; 0 is no limit */
} ShowOptions;

/* Runs the input. The frame is one row with the text. */
MUST_USE bool dataframe_show(FrameBuilder *builder, ShowOptions options);

/* ---- python.c. These borrow `function` only during the call. ---- */

typedef struct GroupedRows {
    Relation rows;
    ExprList keys;
} GroupedRows;

MUST_USE bool dataframe_map_partitions(FrameBuilder *builder, PythonFunction function);
MUST_USE bool dataframe_map_groups(FrameBuilder *builder, ExprList keys, PythonFunction function);
/* Makes `side` the builder's only input, since the keys of each side of a cogroup see that side alone. */
Relation dataframe_begin_cogroup_side(FrameBuilder *builder, Frame *side, bool is_right);
MUST_USE bool dataframe_map_cogroups(FrameBuilder *builder, GroupedRows left, GroupedRows right,
                                     PythonFunction function);
