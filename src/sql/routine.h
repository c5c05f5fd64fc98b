/* routine.h: the definition of a function that is written in SQL. It is kept as text, and parsed at each use. */
#pragma once

#include "sql/parser.h"

typedef struct Routine {
    FieldList parameters;
    bool gives_table;
    bool reads_no_tables; /* as CONTAINS SQL declares */
    const Type *result;   /* a table's is a struct. NULL where the body decides */
    const Expr *value;    /* the body, unresolved, if it gives a value */
    const Plan *query;    /* the body if it gives a table */
    Str comment;
    Str parameter_text, body_text; /* borrowed */
    bool body_is_query;
} Routine;

/* From the bracket after the function's name: (parameters) [RETURNS type] [options] RETURN body. */
Routine parse_routine(Parser *parser);
