/* registry.h: finding a function by name and fitting it to its arguments. The registry is constant data. */
#pragma once

#include "function/rows.h"

/* The first row with this name, ignoring case, that has a kernel, an aggregate or a window; or NULL. */
const Function *function_find(Str name);
/* The row that speaks for a call before its arguments have types: the first of any kind that takes `count` arguments,
 * or else the first of that name. NULL if no function has the name. */
const Function *function_for_call(Str name, size_t count);

/* The error for a name that is no function here: what it would need if Spark has it, else UNRESOLVED_ROUTINE. */
bool function_refuse(Str name, Arena *arena, Error *err);

/* Chooses among the rows of a name that function_find knows, and sets the outputs of `binding`. Fails with Spark's
 * WRONG_NUM_ARGS or DATATYPE_MISMATCH. Binding again with the types that it asked for gives the same row. */
MUST_USE bool function_bind(Str name, Binding *binding, Error *err);

/* The first half of function_bind: it chooses the row and applies its signature, but does not call its `bind`. */
MUST_USE bool function_choose(Str name, Binding *binding, Error *err);
/* The position of the first lambda that a function of this name takes, or SIZE_MAX. */
size_t function_first_lambda(Str name);

/* For `bind` callbacks: argument `index` (from 0) is not `required`, such as "\"ARRAY\"". Returns false. */
bool binding_wrong_type(const Binding *binding, size_t index, const char *required, Error *err);

/* The arguments have no common type. Returns false. */
bool binding_different_types(const Binding *binding, Error *err);
/* Fails if values of `type` have no order. */
MUST_USE bool binding_require_order(const Binding *binding, const Type *type, Error *err);
/* The arguments are not `expected` in number, such as "an even number of". Returns false. */
bool binding_wrong_count(const Binding *binding, const char *expected, Error *err);
/* Argument `index`, called `name`, if it is a constant other than NULL. */
MUST_USE const Vector *binding_constant(const Binding *binding, size_t index, const char *name, Error *err);
/* "first", "second", "third", "4th", for an index from 0. */
ErrorParam param_ordinal(const char *name, size_t index);
/* The function's name as the parameter `functionName`. */
ErrorParam param_function(const Function *function);
/* The call as the parameter `sqlExpr` of a DATATYPE_MISMATCH. */
ErrorParam param_call(const Binding *binding);
