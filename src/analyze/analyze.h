/* analyze.h: resolving names and types by Spark's rules. Results live in the arena and may borrow from the input. */
#pragma once

#include "plan/external/python_function.h"
#include "sql/routine.h"

typedef struct FoundRoutine FoundRoutine;

typedef struct Analysis {
    Arena *arena;
    Semantics semantics;
    Options settings;          /* the session's, for rules that a setting changes */
    Str catalog;               /* the current one; absent for spark_catalog */
    Str database;              /* the current one */
    int64_t now;               /* the statement's clock, in microseconds since the epoch */
    ExprList python_functions; /* the session's */

    /* The resolved plan of a table, a view or format.`path`, with ids that nothing else has. `qualifier` receives the
     * full name by which its columns can be qualified. Fails with TABLE_OR_VIEW_NOT_FOUND. */
    const Plan *(*find_relation)(void *context, StrList name, StrList *qualifier, Error *err);
    void *context;
    uint32_t default_parallelism; /* the slices of range() */

    /* Both are optional. The first gives a literal or NULL. The second takes a name with dots between its parts, and
     * leaves `found` alone if there is no such function. */
    const Expr *(*find_variable)(void *definitions, Str name);
    bool (*find_routine)(void *definitions, Str name, FoundRoutine *found, Error *err);
    /* Needed with `python_functions`: runs the `analyze` method of a table function. */
    bool (*ask_python)(void *definitions, const PythonQuestion *question, TableLayout *layout, Error *err);
    /* Optional. As find_relation, for the unresolved PLAN_RELATION `table`, which has AS OF. */
    const Plan *(*find_past_relation)(void *definitions, const Plan *table, StrList *qualifier, Error *err);
    void *definitions;
} Analysis;

/* A function that is written in SQL. */
struct FoundRoutine {
    Str name;     /* in full */
    Str own_name; /* the last part */
    Routine routine;
    Analysis analysis; /* for its body */
};

MUST_USE const Plan *analyze_query(const Analysis *analysis, const Plan *query, Error *err);

/* An expression over the resolved columns `input`, which may be none. */
MUST_USE const Expr *analyze_expression(const Analysis *analysis, const Expr *expr, ExprList input, Error *err);

/* Fits a resolved query, by position, to the struct type `columns` of the table named `table`, as INSERT does: it
 * checks their number, casts by the store assignment policy, and takes the table's names. */
MUST_USE const Plan *analyze_store(const Analysis *analysis, const Plan *query, const Type *columns, Str table,
                                   Error *err);

/* A value with its strings checked and padded for the CHARs and VARCHARs of the type `declared`. */
MUST_USE const Expr *analyze_stored_value(const Analysis *analysis, const Expr *value, const Type *declared,
                                          Error *err);
/* The type that a new column gets when it is declared as `type`: spark.sql.charAsVarchar changes it. */
const Type *analyze_declared_type(Arena *arena, Semantics semantics, const Type *type);
/* A scan with the strings padded that the table's columns `declared` make CHAR. */
MUST_USE const Plan *analyze_read(const Analysis *analysis, const Plan *table, FieldList declared, Error *err);

/* Whether a resolved expression has one value for the whole statement, which eval_constant can give. */
bool analyzer_is_constant(const Expr *expr);

/* Checks the body of a function, and gives the type of its result: for a table, a struct. */
MUST_USE const Type *analyze_routine(const FoundRoutine *found, Error *err);

/* The field's DEFAULT in the field's type, if it has one; a NULL if it has no DEFAULT. */
MUST_USE const Expr *analyze_default(const Analysis *analysis, Field field, Error *err);
/* Checks that of a table's column, which must be constant. */
MUST_USE bool analyze_column_default(const Analysis *analysis, Field column, Error *err);
/* Whether the word DEFAULT is among the values that an unresolved query gives, and the query with the defaults of
 * `targets`, by position, in its place. */
bool defaults_are_used(const Plan *query);
MUST_USE const Plan *defaults_fill(const Analysis *analysis, const Plan *query, FieldList targets, Error *err);
