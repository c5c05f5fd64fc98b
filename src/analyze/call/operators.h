/* operators.h: the operators that Spark arranges by their operands' types before it binds them. The order of
 * the operands decides which is skipped after a NULL, and some strings are cast in two steps. */
#pragma once

#include "analyze/analyzer.h"

typedef struct Operands {
    ExprList items;
    bool gives_text; /* a string is moved as a timestamp, so the result must become a string again */
} Operands;

/* Puts a time that is moved, or an interval that is scaled, first, and makes the sides of a comparison alike. Any other
 * call keeps its arguments, as does one whose `function` is NULL. */
Operands operands_arrange(const Analyzer *analyzer, const Function *function, ExprList arguments);
