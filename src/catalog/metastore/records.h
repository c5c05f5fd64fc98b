/* records.h: the metastore's structs, by the field numbers of its Thrift interface, and what they have in common. */
#pragma once

#include "catalog/metastore/thrift.h"

enum { EXCEPTION_MESSAGE = 1 };
enum {
    HIVE_DATABASE_NAME = 1,
    HIVE_DATABASE_COMMENT,
    HIVE_DATABASE_LOCATION,
    HIVE_DATABASE_PARAMETERS,
    HIVE_DATABASE_OWNER = 6,
    HIVE_DATABASE_OWNER_TYPE
};
enum {
    HIVE_TABLE_NAME = 1,
    HIVE_TABLE_DATABASE,
    HIVE_TABLE_OWNER,
    HIVE_TABLE_CREATED,
    HIVE_TABLE_STORAGE = 7,
    HIVE_TABLE_PARTITION_KEYS,
    HIVE_TABLE_PARAMETERS,
    HIVE_TABLE_ORIGINAL_TEXT,
    HIVE_TABLE_EXPANDED_TEXT,
    HIVE_TABLE_TYPE
};
enum { HIVE_SUMMARY_DATABASE = 1, HIVE_SUMMARY_NAME, HIVE_SUMMARY_TYPE };
enum {
    HIVE_STORAGE_COLUMNS = 1,
    HIVE_STORAGE_LOCATION,
    HIVE_STORAGE_INPUT_FORMAT,
    HIVE_STORAGE_OUTPUT_FORMAT,
    HIVE_STORAGE_BUCKETS = 6,
    HIVE_STORAGE_SERDE,
    HIVE_STORAGE_BUCKET_COLUMNS,
    HIVE_STORAGE_SORT_COLUMNS,
    HIVE_STORAGE_PARAMETERS,
    HIVE_STORAGE_IN_SUBFOLDERS = 12
};
enum { HIVE_SERDE_CLASS = 2, HIVE_SERDE_PARAMETERS };
enum { HIVE_COLUMN_NAME = 1, HIVE_COLUMN_TYPE, HIVE_COLUMN_COMMENT };
enum { HIVE_ORDER_COLUMN = 1, HIVE_ORDER_ASCENDING };
enum {
    HIVE_PARTITION_VALUES = 1,
    HIVE_PARTITION_DATABASE,
    HIVE_PARTITION_TABLE,
    HIVE_PARTITION_STORAGE = 6,
    HIVE_PARTITION_PARAMETERS
};
enum {
    HIVE_FUNCTION_NAME = 1,
    HIVE_FUNCTION_DATABASE,
    HIVE_FUNCTION_CLASS,
    HIVE_FUNCTION_OWNER,
    HIVE_FUNCTION_OWNER_TYPE,
    HIVE_FUNCTION_CREATED,
    HIVE_FUNCTION_TYPE,
    HIVE_FUNCTION_RESOURCES
};
enum { HIVE_RESOURCE_TYPE = 1, HIVE_RESOURCE_URI };

enum { HIVE_OWNER_IS_USER = 1, HIVE_LONGEST_VALUE = 4000 };

/* Who the metastore is told that it acts for. */
Str record_user(Arena *arena);

/* A location as the catalog spells it. One on a file system that the engine lacks stays as it is. */
Str location_from_record(Arena *arena, Str uri);
Thrift location_to_record(Arena *arena, Str location);

/* ---- Parameters, whose keys are exact. ---- */

Options parameters_of(Arena *arena, Thrift record, int id);
Str parameter_get(Options parameters, Str key);
/* An absent `value` removes the key. `parameters` itself is unchanged. */
Options parameters_with(Arena *arena, Options parameters, Str key, Str value);
/* `parameters` with the differences between `before` and `after`. */
Options parameters_patch(Arena *arena, Options parameters, Options before, Options after);

/* A list is a count under `count_key`, and its items under `item_prefix` and their numbers. An empty one is left out.
 */
void parameters_add_list(Arena *arena, Options *parameters, const char *count_key, const char *item_prefix,
                         StrList items);
/* False if an item is missing. */
MUST_USE bool parameters_get_list(Arena *arena, Options parameters, const char *count_key, const char *item_prefix,
                                  StrList *items);

/* `text` in parts of at most `size` bytes, cut between characters. */
StrList parameter_text_in_parts(Arena *arena, Str text, size_t size);

/* ---- Statistics, which are parameters of a table or a partition. ---- */

#define SPARK_STATISTICS "spark.sql.statistics."

bool parameter_is_hive_statistic(Str key);
/* Removes Hive's and Spark's from the parameters in field `id`. Returns whether there were any. */
bool record_forget_statistics(Arena *arena, Thrift *record, int id);
/* The context of a change after which the metastore is not to list the files and count them. */
Thrift record_without_recount(Arena *arena);

/* ---- What a view or a function was made under. Its keys start with `prefix`. ---- */

void parameters_add_context(Arena *arena, Options *parameters, const char *prefix, Str database, Options settings);
/* Leaves `*database` as it is if none is stored. */
Options parameters_get_context(Arena *arena, Options parameters, const char *prefix, Str *database);
