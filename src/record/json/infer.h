/* infer.h: the types that JSON values suggest. */
#pragma once

#include "record/json/options.h"
#include "record/shape.h"

/* Takes one value, which must be valid, and widens `shape` to hold it. Fails if it is nested past TYPE_MAX_DEPTH. */
MUST_USE bool json_infer(Arena *arena, const JsonOptions *options, JsonCursor *cursor, Shape *shape, Error *err);

/* Whether the value at `cursor` is valid, and json_infer would learn nothing from it, as holds for most records. If so
 * it is passed. This takes one pass, where checking a value and then inferring from it take two. */
bool json_fits_shape(const JsonOptions *options, JsonCursor *cursor, Shape *shape);
