/* spark_schema.h: reads the JSON in which Spark records a file's schema. It says what Parquet's own schema cannot,
 * such as that an integer is an interval. */
#pragma once

#include "column/type.h"

/* A struct type with every part nullable, or NULL if `json` is malformed or has a type that this engine lacks. */
const Type *spark_schema_parse(Arena *arena, Str json);
