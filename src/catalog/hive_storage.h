/* hive_storage.h: Hive's names for the ways in which a table can be stored, and the format that stands for each. */
#pragma once

#include "base/text/str.h"

#define HIVE_TEXT_PROVIDER "hivetext"
/* The option that the parser makes of NULL DEFINED AS. As in Spark, only TRANSFORM heeds it. */
#define HIVE_NULL_CLAUSE "null.defined.as"

typedef struct HiveStorage {
    const char *provider; /* the format's name */
    const char *keyword;  /* after STORED AS; NULL where only ROW FORMAT SERDE names it */
    const char *serde;
    const char *input_format;
    const char *output_format;
} HiveStorage;

/* The first whose provider, keyword, SerDe or input format is `name`, ignoring case; NULL if there is none. */
const HiveStorage *hive_storage_find(Str name);

/* Whether the format is one of those that hold lines of text. Spark reads them through Hive's own code, and so by
 * slightly other rules than its own formats. */
bool hive_storage_is_text(Str provider);
