/* type_json.h: Spark's JSON spelling of types, which Parquet files, the catalog and clients all keep. */
#pragma once

#include "column/type.h"

Str type_to_json(Arena *arena, const Type *type);
/* NULL if `json` is malformed or has a type that this engine lacks. */
const Type *type_from_json(Arena *arena, Str json);
