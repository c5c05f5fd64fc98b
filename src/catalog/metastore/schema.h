/* schema.h: a table's columns in the metastore. They are there twice: as Hive's lists, whose names are in lower case
 * and whose types are fewer, and as Spark's JSON among the table's parameters. */
#pragma once

#include "catalog/metastore/thrift.h"
#include "type/type.h"

#define SPARK_SCHEMA "spark.sql.sources.schema"

/* Whether Hive can take a column of this name and type. */
bool hive_takes_column(Arena *arena, Field column);

/* Returns the spelling of the first type that the engine lacks; absent on success. */
MUST_USE Str hive_columns_decode(Arena *arena, Thrift columns, FieldList *fields);
/* A column that Hive cannot take is given as a string. */
Thrift hive_columns_encode(Arena *arena, FieldList fields);

/* The JSON, whole or joined from its parts; absent if there is none. False if a part is missing. */
MUST_USE bool spark_schema_get(Arena *arena, Options parameters, Str *json);
/* NULL if it is malformed, or has a type that the engine lacks. Also gives Table.added_defaults. */
const Type *spark_schema_decode(Arena *arena, Str json, StrList *added_defaults);
/* `parameters` with these columns. Those that were there keep the metadata that the engine has no place for. */
Options spark_schema_put(Arena *arena, Options parameters, FieldList columns);
