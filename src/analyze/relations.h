/* relations.h: the rules of analyze/relation, one for each kind of plan, and what they share. */
#pragma once

#include "analyze/analyzer.h"

typedef bool RelationRule(const Analyzer *analyzer, const Plan *plan, Relation *relation);

RelationRule resolve_table, resolve_with, resolve_alias; /* tables.c */
RelationRule resolve_values, resolve_table_function;     /* inline_tables.c */
RelationRule resolve_join;                               /* joins.c */
RelationRule resolve_set_operation;                      /* set_operations.c */
RelationRule resolve_select;                             /* select.c: with the sorts and repartitions above it */
RelationRule resolve_pipe_aggregate;                     /* select.c */
RelationRule resolve_filter, resolve_limit;              /* filters.c */
RelationRule resolve_script;                             /* scripts.c */
RelationRule resolve_lateral_view;                       /* generators.c */
RelationRule resolve_pivot, resolve_unpivot;             /* pivot.c */

/* A SELECT whose input is resolved already. */
MUST_USE bool resolve_select_over(const Analyzer *analyzer, Relation input, const Plan *select, Relation *relation);
/* Whether an alias names none or all of its table's columns. */
MUST_USE bool resolve_check_alias_count(const Analyzer *analyzer, const Plan *alias, size_t column_count);
/* An analyzer that sees one more table of WITH. */
Analyzer analyzer_with_cte(const Analyzer *analyzer, Str name, const Plan *table);
/* Whether a table of WITH reads itself, and its plan if it does. */
bool cte_is_recursive(const Analyzer *analyzer, const Plan *cte);
MUST_USE const Plan *resolve_recursion(const Analyzer *analyzer, const Plan *cte);

/* One of each row that the plan outputs. */
MUST_USE const Plan *make_distinct(const Analyzer *analyzer, const Plan *plan);
/* The plan with its columns cast, by position, to types that they can be coerced to. */
const Plan *coerce_columns(const Analyzer *analyzer, const Plan *plan, TypeList types);

/* ---- ranked_joins.c ---- */

/* `join` is the resolved form of `written`, but for its ranking or its match condition. NULL on failure. A ranked join
 * with a ranking is a nearest-by join, and any other an as-of join. */
MUST_USE const Plan *resolve_ranked_join(const Scope *scope, const Plan *written, Plan join);

/* ---- python_tables.c ---- */

/* Whether a PLAN_TABLE_FUNCTION is a Python one with a table among its arguments, and the rule for one that is. */
bool python_table_takes_table(const Analyzer *analyzer, const Plan *function);
RelationRule resolve_python_table;
/* Has the function's `analyze` method give it a type, for these resolved arguments. */
MUST_USE bool python_table_analyze(const Analyzer *analyzer, PythonFunction *function, ExprList arguments,
                                   TableLayout *layout);

/* ---- keywords.c ---- */

MUST_USE const Plan *resolve_sql_keywords(const Analyzer *analyzer, const Plan *call);

/* ---- grouping_sets.c ---- */

ExprRule resolve_grouping_function;
