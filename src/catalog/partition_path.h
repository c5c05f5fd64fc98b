/* partition_path.h: partition values as Hive spells them in folder names: `dt=2026-01-01/city=a%2Fb`. */
#pragma once

#include "value/datetime/zone.h"
#include "vector/vector.h"

#define DEFAULT_PARTITION "__HIVE_DEFAULT_PARTITION__"

/* The path of one row. `values` has a vector for each field of `schema`. NULL and '' are __HIVE_DEFAULT_PARTITION__. */
Str partition_path_format(Arena *arena, const Type *schema, const Vector *const *values, size_t row, const Zone *zone);

/* Whether a folder's name has the form `column=value`. */
bool partition_path_is_step(Str name);
/* The unescaped names and values of a path, in turn. The value of __HIVE_DEFAULT_PARTITION__ is absent. */
StrList partition_path_split(Arena *arena, Str path);
/* The same as they are spelled. */
StrList partition_path_split_escaped(Arena *arena, Str path);

Str partition_path_escape(Arena *arena, Str text);
Str partition_path_unescape(Arena *arena, Str text);
