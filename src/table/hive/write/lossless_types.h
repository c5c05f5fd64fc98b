/* lossless_types.h: whether a table's declared type holds all that a file has. For lossless.c. */
#pragma once

#include "table/source.h"

/* Absent if it does; else a clause that says what it does not hold. `stored` is the file's own schema. Without
 * `has_types`, as where that was inferred from text, only the names of columns and fields count. */
Str lossless_find_undeclared(Arena *arena, const Source *source, const Type *stored, bool has_types);

/* `type` with a string for every plain value. */
const Type *lossless_text_type(Arena *arena, const Type *type);
/* Whether reading `text` as the plain `type` drops digits, or a time of day. */
bool lossless_text_is_cut(Str text, const Type *type);
