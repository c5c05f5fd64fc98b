/* builder.h: making an ArithmeticProgram. Private to the matcher of SEARCH_ARITHMETIC.
 *
 * A function that adds steps returns the one that has its result. It returns NO_STEP if it is given NO_STEP, if it does
 * not know the expression, or if the program is full. */
#pragma once

#include "plan/search/arithmetic.h"
#include "plan/search/matcher.h"

/* More than is lost where a square underflows. */
#define UNDERFLOW_ERROR 1e-150

typedef struct ProgramBuilder {
    const SearchRequest *request;
    ArithmeticProgram program;
    size_t first_step; /* of the condition in hand */
    /* That condition cannot be decided: its steps are not exact, or ordinary values can give it a hazard. */
    bool is_open;
    bool converts_nan; /* it casts or rounds a floating-point number to a type that has no NaN */
} ProgramBuilder;

/* ---- builder.c. An equal step is used again. ---- */

int builder_add(ProgramBuilder *builder, ArithmeticStep step);
int builder_binary(ProgramBuilder *builder, StepKind kind, int a, int b);
int builder_unary(ProgramBuilder *builder, StepKind kind, int a);
int builder_literal(ProgramBuilder *builder, double number);
int builder_widen(ProgramBuilder *builder, int a, StepError error);
/* An expression that reads at most one side, as arithmetic_number_at gives it. */
int builder_operand(ProgramBuilder *builder, const Expr *expr);

/* ---- numbers.c ---- */

/* The value of an expression. */
int builder_number(ProgramBuilder *builder, const Expr *expr);

/* ---- law_of_cosines.c ---- */

/* The value of a call of the form sin(a.lat) * sin(b.lat) + cos(a.lat) * cos(b.lat) * cos(a.lon - b.lon). */
int builder_law_of_cosines(ProgramBuilder *builder, const Expr *call);

/* ---- shape.c ---- */

/* Sets `nan_fails` in the steps of the condition in hand. */
void builder_describe_nans(ProgramBuilder *builder);

/* Fills in all that the operands say of their use. Returns along how many dimensions the conditions hold the right row
 * in from both directions: 2 for a distance in a plane, and 0 for a half-plane. */
size_t builder_describe_operands(ProgramBuilder *builder);
