/* registry.h: finding a function by name and fitting it to its arguments. The registry is constant data. */
#pragma once

#include "function/function.h"

/* The first row with this name, ignoring case, or NULL. */
const Function *function_find(Str name);

/* The error for a name that is no function here: what it would need if Spark has it, else UNRESOLVED_ROUTINE. */
bool function_refuse(Str name, Arena *arena, Error *err);

/* Chooses among the rows of `name`, which must exist, and fills the outputs of `binding`. Fails with Spark's
 * WRONG_NUM_ARGS or DATATYPE_MISMATCH. Binding again with the types that it asked for gives the same row. */
MUST_USE bool function_bind(Str name, Binding *binding, Error *err);

/* The first half of function_bind: it chooses the row and applies its signature, but does not call its `bind`. */
MUST_USE bool function_choose(Str name, Binding *binding, Error *err);
/* The position of the first lambda that a function of this name takes, or SIZE_MAX. */
size_t function_first_lambda(Str name);

/* For `bind` callbacks: argument `index` (from 0) is not `required`, such as "\"ARRAY\"". Returns false. */
bool binding_wrong_type(const Binding *binding, size_t index, const char *required, Error *err);

/* The arguments have no common type, or one that cannot be ordered. Both return false. */
bool binding_different_types(const Binding *binding, Error *err);
bool binding_unordered_type(const Binding *binding, const Type *type, Error *err);
/* Fails in that way if values of `type` have no order. */
MUST_USE bool binding_require_order(const Binding *binding, const Type *type, Error *err);
/* The arguments are not `expected` in number, such as "an even number of". Returns false. */
bool binding_wrong_count(const Binding *binding, const char *expected, Error *err);
/* Argument `index`, called `name`, if it is a constant other than NULL. */
MUST_USE const Vector *binding_constant(const Binding *binding, size_t index, const char *name, Error *err);
/* The function's name as the parameter `functionName`. */
ErrorParam param_function(const Function *function);
/* The call as the parameter `sqlExpr` of a DATATYPE_MISMATCH. */
ErrorParam param_call(const Binding *binding);

/* Every row has a number below function_count(), which is the same in every process of one build. */
size_t function_count(void);
size_t function_number(const Function *function);
const Function *function_at(size_t number);
