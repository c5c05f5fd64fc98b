/* schema_merge.h: one schema for files that describe themselves, and have gained columns over time. */
#pragma once

#include "format/format.h"

/* Whether the option mergeSchema is on. */
bool schema_merge_wanted(const FormatContext *context);
/* The fields of `a`, and then those that only `b` has, at every depth. Other types must be equal. */
MUST_USE const Type *schema_merge(Arena *arena, const FormatContext *context, const Type *a, const Type *b, Error *err);
