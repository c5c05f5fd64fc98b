/* items.h: the items of one array of numbers, as the code for vectors reads them. */
#pragma once

#include "function/function.h"

/* `items` is the child of a vector of arrays, and `list` one of those arrays. */
bool items_have_null(const Vector *items, ListEntry list);

/* Writes each as a cast to DOUBLE gives it. */
void items_to_doubles(const Vector *items, ListEntry list, double *doubles);

/* Whether each is at most `largest` in size, which NaN is not. */
bool items_are_within(const double *doubles, size_t count, double largest);

/* For `bind` callbacks: refuses an argument that is not an ARRAY<FLOAT>. Spark casts nothing to that. */
MUST_USE bool items_require_floats(const Binding *binding, size_t index, Error *err);

/* The error for two vectors whose lengths differ. Returns false. */
bool items_counts_differ(const Call *call, uint32_t first, uint32_t second, Error *err);
