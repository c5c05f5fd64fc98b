/* analyzer.h: the state that the rules of src/analyze share, and the calls by which they recurse.
 *
 * Analysis is one pass from the leaves up. A plan resolves to a Relation: a resolved plan, and the names by which the
 * clauses above may call its columns. An expression resolves in a Scope, which says what names and aggregates mean in
 * its clause. A function that fails returns false or NULL with `analyzer->err` set. */
#pragma once

#include "analyze/analyze.h"
#include "function/registry.h"
#include "plan/expr_index.h"

typedef struct Scope Scope;
typedef struct Cte Cte;

/* How an unresolved call is shown in a column's name, where that follows from the types of its arguments. */
typedef struct TypedSpelling {
    const Expr *call;
    const char *pattern;
} TypedSpelling;

typedef LIST_OF(TypedSpelling) TypedSpellings;

/* A rule that changes `ctes` or `outer` for what lies below it works on a copy. */
typedef struct Analyzer Analyzer;
typedef struct Relation Relation;
struct Analyzer {
    const Analysis *analysis;
    Arena *arena;
    Semantics semantics;
    Error *err;
    const Cte *ctes;    /* the innermost that is visible */
    const Scope *outer; /* in a subquery, the clause that holds it */
    TypedSpellings *spellings;
    NodeMap *searched_lists; /* for naming/symbol_search.h */
    /* For a DataFrame's inputs: a PLAN_RELATION with a `shared_id` is that leaf of `leaves`. */
    bool (*resolve_leaf)(const Analyzer *analyzer, size_t number, Relation *relation);
    void *leaves;
};

/* A name that an expression may use. */
typedef struct Symbol {
    Str name;
    StrList qualifier;
    const Expr *value; /* in a Relation, a column of its plan */
    ColumnId identity; /* symbols that share it have the same value, so a name that matches both is not ambiguous */
    bool hidden;       /* one side's copy of a USING column, which only a qualified name finds */
} Symbol;

typedef LIST_OF(Symbol) SymbolList;

/* The plan may output more columns than the symbols name, and in another order. */
struct Relation {
    const Plan *plan;
    SymbolList symbols;
};

/* A call of an aggregate function resolves to a column, and its alias is collected here. */
typedef struct Aggregation {
    ExprList keys; /* columns and aliases */
    ExprList aggregates;
    ExprIndex aggregate_index;
    bool has_sets; /* ROLLUP, CUBE or GROUPING SETS */
} Aggregation;

typedef enum Clause { CLAUSE_OTHER, CLAUSE_SELECT, CLAUSE_WHERE, CLAUSE_GROUP_BY, CLAUSE_HAVING } Clause;

/* A name is looked for in `variables`, `results`, `input`, `aliases` and the enclosing query, in that order. */
struct Scope {
    const Analyzer *analyzer;
    Clause clause;
    SymbolList results; /* the select list, for the clauses after it. An aggregate's arguments do not see it */
    SymbolList input;
    SymbolList aliases;       /* of the select list, for its own later items and for GROUP BY */
    bool *used_alias;         /* may be NULL */
    Aggregation *aggregation; /* NULL where aggregates are not allowed */
    SymbolList variables;     /* of the enclosing lambdas, from the outermost */
    /* In a select list: its windows and generators, with no children yet; and each subquery as written, followed by
     * what it resolved to. */
    PlanList *steps;
    ExprList *subqueries;
    bool in_aggregate;
    bool in_window;
    bool in_generator;
};

/* ---- Plans. ---- */

Analyzer analyzer_for(const Analysis *analysis, Error *err);
MUST_USE bool resolve_relation(const Analyzer *analyzer, const Plan *plan, Relation *relation);
/* The same, as a plan that outputs just the visible columns. */
MUST_USE const Plan *resolve_query(const Analyzer *analyzer, const Plan *plan);

StrList names_of_one(Arena *arena, Str name);
Symbol symbol_of(const Expr *column, StrList qualifier);
Relation relation_of(Arena *arena, const Plan *plan, StrList qualifier);
SymbolList symbols_visible(Arena *arena, SymbolList symbols);
ExprList symbol_values(Arena *arena, SymbolList symbols);
/* A plan that outputs just the visible columns, in order. */
const Plan *relation_plan(Arena *arena, Relation relation);

/* ---- Expressions. ---- */

typedef const Expr *ExprRule(const Scope *scope, const Expr *expr);

MUST_USE const Expr *resolve_expression(const Scope *scope, const Expr *expr);
/* Stars among `list` are expanded. */
MUST_USE bool resolve_arguments(const Scope *scope, ExprList list, ExprList *resolved);

bool analyzer_contains_kind(const Expr *expr, ExprKind kind);
/* The resolved `value` in the direction of the sort key `model`. */
const Expr *make_sort_key(Arena *arena, const Expr *model, const Expr *value);
/* Refuses a resolved sort key whose type has no order. */
MUST_USE bool analyzer_check_sort_key(const Analyzer *analyzer, const Expr *key);
