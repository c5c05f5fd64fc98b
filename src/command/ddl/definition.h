/* definition.h: from the clauses of CREATE TABLE, or of a write to a folder, to the parts of a Table. */
#pragma once

#include "session/names.h"

/* Checks the properties. Sets the provider, the default one if none is named, and the options. */
MUST_USE bool definition_set_storage(const Command *command, const Definition *definition, Table *table, Error *err);

/* Whether `table` can have these options. */
MUST_USE bool definition_check_options(const Command *command, const Table *table, Options options, Error *err);
/* Sets the schemas and the buckets, from `columns` and the partition columns that the definition adds or names. */
MUST_USE bool definition_set_columns(const Command *command, const Definition *definition, FieldList columns,
                                     Table *table, Error *err);

/* The columns of the resolved `query`, from which the table was defined, in the table's order. */
const Plan *definition_project_columns(const Command *command, const Plan *query, const Table *table);

/* `properties` with each of `changes` set, in order of key. */
Options definition_merge_properties(Arena *arena, Options properties, Options changes);

/* The struct type that a table stores for columns that are declared so. */
const Type *definition_schema(const Command *command, FieldList columns);

/* Applies SET SERDE or SET SERDEPROPERTIES to `table`. Only the properties that `change` gives are checked. */
MUST_USE bool definition_change_serde(const Command *command, const Definition *change, Table *table, Error *err);
