/* block.h: one SELECT while it is being resolved, for the files that build it.
 *
 * Its clauses are first resolved against the input, with each aggregate a column. Then those after GROUP BY are put in
 * terms of the keys. Only then is the plan built, because HAVING and ORDER BY may ask for more aggregates:
 *
 *     input > aggregate > HAVING > generators and windows > select list > DISTINCT > sorts and repartitions
 *           > drop what only they needed */
#pragma once

#include "analyze/analyzer.h"

typedef struct SelectItem {
    const Expr *named; /* a column or an alias */
    bool uses_alias;   /* of an earlier item */
    bool is_late;      /* computed after HAVING */
} SelectItem;

typedef LIST_OF(SelectItem) SelectItems;

/* A bit for each key that is in the set. */
typedef LIST_OF(uint64_t) KeySetList;

typedef struct QueryBlock {
    const Analyzer *analyzer;
    Relation input;
    SelectItems items;
    SymbolList results; /* a column for each item */
    bool is_aggregated;
    bool is_distinct;
    Aggregation aggregation;
    KeySetList sets;     /* none without ROLLUP, CUBE or GROUPING SETS */
    ExprList key_copies; /* with them, the column that stands for each key, and is NULL outside its sets */
    const Expr *grouping_id;
    const Expr *having;
    PlanList steps; /* the windows and generators of the select list */
    /* Aliases and columns that the sorts and repartitions need and the select list lacks. */
    ExprList extra_columns;
} QueryBlock;

/* ---- grouping.c ---- */

/* Resolves GROUP BY, and puts the select list in terms of its keys. */
MUST_USE bool resolve_grouping(QueryBlock *block, const Plan *select);
MUST_USE bool resolve_having(QueryBlock *block, const Expr *condition);
/* For the clauses after the select list. A column that is not grouped is out of their sight. */
MUST_USE const Expr *resolve_after_select(const QueryBlock *block, const Scope *scope, const Expr *expr);

/* Whether `expr` is an integer that stands for an item of the select list, unless `setting` turns that off. */
bool ordering_is_ordinal(const QueryBlock *block, const Expr *expr, const char *setting, int64_t *position);
/* Whether `expr` is the word ALL, and no column has that name. */
bool ordering_is_all(const QueryBlock *block, const Expr *expr, SymbolList columns);

/* GROUP BY while it is being resolved. */
typedef struct KeyResolver {
    QueryBlock *block;
    Scope scope;
    ExprList aliases;
    bool has_star;
} KeyResolver;

/* Each gives a key's position among the block's, or SIZE_MAX. The first adds it if it is new, and may fail. */
MUST_USE size_t resolve_grouping_key(const KeyResolver *resolver, const Expr *written);
size_t grouping_find_key(const QueryBlock *block, const Expr *expr);

/* ---- grouping_sets.c ---- */

bool grouping_sets_among(ExprList keys);
MUST_USE bool resolve_grouping_sets(const KeyResolver *resolver, ExprList written);
/* What an EXPR_GROUPING comes to. */
MUST_USE const Expr *grouping_value(const QueryBlock *block, const Expr *call);
const Plan *grouping_sets_aggregate(const QueryBlock *block);

/* ---- time_windows.c ---- */

/* Replaces the calls of window() or session_window() in an unresolved SELECT by a new column of the block's input. */
MUST_USE bool resolve_time_windows(QueryBlock *block, Plan *select);

/* ---- session_windows.c ---- */

/* Adds that column to the input's plan. `other_keys` are the rest of GROUP BY, unresolved; NULL if it is no key. */
MUST_USE const Expr *resolve_session_windows(QueryBlock *block, const Expr *call, const ExprList *other_keys);

/* ---- select_plan.c ---- */

const Plan *select_with_aliases(Arena *arena, const Plan *plan, ExprList aliases);
/* Everything up to the sorts. It outputs the results, and then the extra columns. */
MUST_USE const Plan *select_build_rows(QueryBlock *block);

/* ---- ordering.c ---- */

/* Adds the resolved steps of a sort or a repartition, with no children yet. Their keys read only columns. */
MUST_USE bool resolve_ordering(QueryBlock *block, const Plan *node, PlanList *steps);
