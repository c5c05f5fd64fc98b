/* analyzer.h: what the rules of src/analyze share.
 *
 * Analysis is one pass from the leaves up. A plan resolves to a Relation: a resolved plan, and the names by which the
 * clauses above may call its columns. An expression resolves in a Scope, which says what names and aggregates mean in
 * its clause. A function that fails returns false or NULL with `analyzer->err` set. */
#pragma once

#include "analyze/analyze.h"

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

/* ---- analyze.c ---- */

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

/* ---- One rule for each kind of plan. ---- */

typedef bool RelationRule(const Analyzer *analyzer, const Plan *plan, Relation *relation);

RelationRule resolve_table, resolve_with, resolve_alias; /* analyze/relation/tables.c */
RelationRule resolve_values, resolve_table_function;     /* inline_tables.c */
RelationRule resolve_join;                               /* joins.c */
RelationRule resolve_set_operation;                      /* set_operations.c */
RelationRule resolve_select;                             /* select.c: with the sorts and repartitions above it */
RelationRule resolve_pipe_aggregate;                     /* select.c */
RelationRule resolve_filter, resolve_limit;              /* analyze/relation/filters.c */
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
bool plan_is_random(const Plan *plan);

/* One of each row that the plan outputs. */
MUST_USE const Plan *make_distinct(const Analyzer *analyzer, const Plan *plan);
/* The plan with its columns cast, by position, to types that they can be coerced to. */
const Plan *coerce_columns(const Analyzer *analyzer, const Plan *plan, TypeList types);

/* ---- One rule for each kind of expression. ---- */

typedef const Expr *ExprRule(const Scope *scope, const Expr *expr);

MUST_USE const Expr *resolve_expression(const Scope *scope, const Expr *expr);
/* Stars among `list` are expanded. */
MUST_USE bool resolve_arguments(const Scope *scope, ExprList list, ExprList *resolved);

ExprRule resolve_name, resolve_extract; /* analyze/naming/names.c */
ExprRule resolve_cast;                  /* casts.c */
ExprRule resolve_function;              /* analyze/expression/calls.c */
ExprRule resolve_subquery;              /* analyze/expression/subqueries.c */
ExprRule resolve_over;                  /* windows.c */
ExprRule resolve_misplaced_lambda;      /* analyze/expression/lambdas.c */
ExprRule resolve_grouping_function;     /* analyze/relation/grouping_sets.c */

bool analyzer_contains_kind(const Expr *expr, ExprKind kind);
/* The resolved `value` in the direction of the sort key `model`. */
const Expr *make_sort_key(Arena *arena, const Expr *model, const Expr *value);
/* Each place where a plan reads a column of an enclosing query. */
ExprList subquery_outer_columns(Arena *arena, const Plan *plan);

/* ---- analyze/naming/names.c ---- */

/* Whether the qualifier of `symbol` ends in the first `count` of `parts`. */
bool symbol_is_qualified(Semantics semantics, const Symbol *symbol, StrList parts, size_t count);
/* Whether the first parts of `name` are one of the symbols. */
bool symbols_match(const Analyzer *analyzer, SymbolList symbols, StrList name);
/* The symbols that the first `parts` parts of a name can mean. */
typedef struct Matches {
    SymbolList symbols;
    size_t parts;
} Matches;

Matches symbols_find(const Analyzer *analyzer, SymbolList symbols, StrList name);
/* The same among the session's variables. */
Matches symbols_find_variable(const Analyzer *analyzer, StrList name);
/* NULL if no enclosing lambda has one of that name. */
Symbol *scope_find_lambda_variable(const Scope *scope, Str name);
/* Turns a column into the same column as a subquery sees it. */
ExprRewrite expr_as_outer;
const Expr *make_get_field(Arena *arena, const Expr *base, size_t ordinal);
/* The position of the field `name` in a struct type, or SIZE_MAX. */
MUST_USE size_t struct_find_field(const Analyzer *analyzer, const Type *type, Str name);

/* ---- stars.c ---- */

SymbolList star_struct_fields(Arena *arena, const Expr *value);
/* Adds a symbol for each column or field that the star stands for. */
MUST_USE bool star_expand(const Scope *scope, const Expr *star, SymbolList *symbols);

/* ---- conditionals.c: these take resolved operands, and coerce them. `shown` is the whole, for errors. ---- */

MUST_USE const Expr *make_junction(const Analyzer *analyzer, const Expr *shown, ExprKind kind, ExprList operands);
MUST_USE const Expr *make_case(const Analyzer *analyzer, const Expr *shown, ExprList parts);
MUST_USE const Expr *make_coalesce(const Analyzer *analyzer, const Expr *shown, ExprList operands);
MUST_USE const Expr *make_in(const Analyzer *analyzer, const Expr *shown, ExprList operands);

/* ---- casts.c ---- */

/* An implicit cast, which must be allowed. */
const Expr *coerce_to(const Analyzer *analyzer, const Expr *expr, const Type *type);
/* A cast that the query spells out. */
MUST_USE const Expr *make_cast(const Analyzer *analyzer, const Expr *value, const Type *type, bool is_try);
/* The type in which values are compared, where the fields of structs pair up by position. NULL if there is none. */
const Type *coerce_comparison_type(const Analyzer *analyzer, TypeList types);
TypeList expr_list_types(Arena *arena, ExprList expressions);
/* Today in the session's zone, in days since the epoch. */
int64_t analyzer_current_day(const Analyzer *analyzer);

/* ---- analyze/expression/calls.c ---- */

/* The row of the built-in function that an unresolved expression calls, or NULL. */
const Function *built_in_function(const Expr *expr);
/* Whether an unresolved expression calls a built-in function with this rule. */
bool built_in_has_rule(const Expr *expr, FunctionRule rule);

MUST_USE const Expr *make_call(const Analyzer *analyzer, Str name, ExprList arguments);
/* The same for a function with FUNCTION_TAKES_SCHEMA, and at least two arguments. */
const Expr *make_call_with_schema(const Analyzer *analyzer, Str name, ExprList arguments);
#define MAKE_CALL(analyzer, name, ...) make_call(analyzer, STR(name), EXPR_LIST((analyzer)->arena, __VA_ARGS__))
/* A struct of the symbols' values under their names. */
MUST_USE const Expr *make_struct(const Analyzer *analyzer, SymbolList fields);
const Expr *make_string(Arena *arena, Str text);
const Expr *make_integer(Arena *arena, TypeId type, int64_t value);
/* Whether the call has none of DISTINCT, FILTER and WITHIN GROUP. */
MUST_USE bool resolve_check_plain_call(const Analyzer *analyzer, const Expr *call);

/* ---- analyze/expression/routines.c ---- */

/* Not finding it is no failure: `found` then has no name. */
MUST_USE bool routine_find(const Analyzer *analyzer, Str name, FoundRoutine *found);
MUST_USE const Expr *routine_call(const Scope *scope, const Expr *call, const FoundRoutine *found);
MUST_USE const Plan *routine_call_table(const Analyzer *analyzer, const Plan *table, const FoundRoutine *found);
const Expr *routine_display_call(const Analyzer *analyzer, const Expr *call, const FoundRoutine *found);

/* ---- sized_strings.c ---- */

/* The operands of a comparison, padded to one length if they are CHAR columns and constants. */
ExprList sized_strings_pad_for_comparison(const Analyzer *analyzer, ExprList operands);
/* `value`, which may be NULL, is the result of `cast`. spark.sql.preserveCharVarcharTypeInfo has it checked and padded.
 */
const Expr *sized_strings_fit_cast(const Analyzer *analyzer, const Expr *value, const Expr *cast);

/* ---- rewritten_functions.c: functions that stand for other expressions. ---- */

bool rewritten_function_applies(const Function *function);
MUST_USE const Expr *rewritten_function_apply(const Analyzer *analyzer, const Function *function, const Expr *call,
                                              ExprList arguments);
/* For a second use of an expression, whose subqueries need columns of their own. */
MUST_USE const Expr *rewritten_function_repeat(const Analyzer *analyzer, const Expr *expr);

/* The call that a name such as current_date stands for with no brackets, or NULL. */
const Expr *rewritten_function_bare_call(Arena *arena, const Expr *name);

/* ---- analyze/expression/aggregates.c ---- */

MUST_USE const Expr *resolve_aggregate(const Scope *scope, const Expr *call);
/* The call itself, with its arguments and filter resolved in `scope`. */
MUST_USE const Expr *resolve_aggregate_call(const Scope *scope, const Expr *call);

/* ---- within_group.c ---- */

ExprList within_group_keys(const Expr *call);
/* Whether the call is of an aggregate that needs WITHIN GROUP, or has it and may. */
bool within_group_applies(const Expr *call);
/* `resolved` is the call's arguments and sort keys. */
MUST_USE const Expr *within_group_bind(const Analyzer *analyzer, const Expr *call, ExprList resolved);
Str within_group_name(Arena *arena, const Expr *shown);

/* ---- analyze/expression/python_calls.c ---- */

/* The value of the Python function that an unresolved expression calls, or NULL. */
const Vector *python_function_find(const Analyzer *analyzer, const Expr *call);
/* `over` is the EXPR_OVER that holds the call, or NULL. */
MUST_USE const Expr *resolve_python_call(const Scope *scope, const Expr *call, const Expr *over);
/* The plan, with `inline` of the call where it names a Python table function. */
const Plan *python_rewrite_generators(const Analyzer *analyzer, const Plan *plan);

/* Takes the names off the arguments, and notes them in `function`. */
MUST_USE bool python_split_keywords(const Analyzer *analyzer, const Expr *call, PythonFunction *function,
                                    ExprList *values);

/* ---- python_tables.c ---- */

/* Whether a PLAN_TABLE_FUNCTION is a Python one with a table among its arguments, and the rule for one that is. */
bool python_table_takes_table(const Analyzer *analyzer, const Plan *function);
RelationRule resolve_python_table;
/* Has the function's `analyze` method give it a type, for these resolved arguments. */
MUST_USE bool python_table_analyze(const Analyzer *analyzer, PythonFunction *function, ExprList arguments,
                                   TableLayout *layout);

/* ---- analyze/relation/keywords.c ---- */

MUST_USE const Plan *resolve_sql_keywords(const Analyzer *analyzer, const Plan *call);

/* ---- analyze/expression/lambdas.c ---- */

MUST_USE const Expr *resolve_higher_order(const Scope *scope, const Expr *call, size_t first_lambda);

/* ---- named_arguments.c ---- */

typedef struct Parameter {
    Str name;
    const Expr *fallback; /* NULL if it must be given */
} Parameter;

typedef LIST_OF(Parameter) ParameterList;

/* An argument for each parameter, from those that the call gives by position or by name. */
MUST_USE bool named_arguments_match(const Analyzer *analyzer, const Expr *call, ParameterList parameters,
                                    ExprList *arguments);
/* The call of a built-in function with every argument given by position. */
MUST_USE const Expr *named_arguments_place(const Analyzer *analyzer, const Expr *call);

/* ---- generators.c ---- */

typedef struct Generator {
    const Plan *step;   /* a PLAN_GENERATE that is not yet over its input */
    SymbolList columns; /* what the function gives, in terms of the step's columns */
} Generator;

bool generator_exists(Str name);
MUST_USE bool resolve_generator(const Scope *scope, const Expr *call, bool outer, Generator *generator);
/* With no names, the columns keep their own. */
MUST_USE bool generator_name_columns(const Analyzer *analyzer, Generator *generator, StrList names);
const Plan *generator_attach(Arena *arena, const Plan *step, const Plan *child);
/* Joins each row of `relation` to what a table function, which may be under an alias, generates from it. */
MUST_USE bool generator_join(const Analyzer *analyzer, const Plan *table, bool outer, Relation *relation);

/* ---- call_names.c ---- */

/* A node that prints as `pattern`, in which `$n` stands for argument n. */
const Expr *call_name_from_pattern(Arena *arena, const char *pattern, ExprList arguments);
/* A node that prints as Spark names this unresolved call. */
const Expr *call_name_spell(Arena *arena, const Expr *call);
/* Remembers how to show a call that has just been resolved, and gives that pattern back; NULL if it has none. */
void call_name_note_types(const Analyzer *analyzer, const Expr *call, ExprList arguments, const Expr *resolved);
const char *call_name_noted_pattern(const Analyzer *analyzer, const Expr *call);

/* ---- column_names.c ---- */

/* A node that prints as `text`. */
const Expr *call_name_verbatim(Arena *arena, Str text);
/* The name that an unresolved expression brings along, as an alias or a column does; else absent. */
Str column_name_given(const Expr *expr);
/* What Spark calls the column of an expression, which has resolved in `scope`. */
Str column_name(const Scope *scope, const Expr *expr);
/* An expression whose text is that name, where `expr` is part of a larger one. */
const Expr *column_name_display(const Scope *scope, const Expr *expr);
Str window_name(const Scope *scope, const Expr *over);

/* ---- messages.c: parameters of errors. ---- */

/* An expression in double quotes. */
ErrorParam param_expr(const Analyzer *analyzer, const char *name, const Expr *expr);
/* `a`.`b` */
Str names_quoted(Arena *arena, StrList parts);
Str symbol_full_name(Arena *arena, const Symbol *symbol);
ErrorParam param_names(const Analyzer *analyzer, const char *name, FieldList fields);
ErrorParam param_columns(const Analyzer *analyzer, const char *name, ExprList columns);
ErrorParam param_types(const Analyzer *analyzer, const char *name, TypeList types);
/* "first", "second", "third", "4th", for an index from 0. */
ErrorParam param_ordinal(const char *name, size_t index);
/* UNRESOLVED_COLUMN, with the nearest of `candidates`. Returns false. */
bool analyzer_fail_unresolved_column(const Analyzer *analyzer, StrList name, SymbolList candidates);
/* `expected` is such as "2" or "[1, 2]". Returns false. */
bool analyzer_fail_argument_count(const Analyzer *analyzer, Str function, const char *expected, size_t count);
