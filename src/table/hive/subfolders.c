/* subfolders.c: the settings, which arrive as options, and the table properties that decide. */
#include "table/hive/subfolders.h"

#include "catalog/partition_path.h"

#define RECURSIVE "mapreduce.input.fileinputformat.input.dir.recursive"
#define OLD_RECURSIVE "mapred.input.dir.recursive"
#define CONVERT_ORC "spark.sql.hive.convertMetastoreOrc"
#define CONVERT_PARQUET "spark.sql.hive.convertMetastoreParquet"

static bool option_is(const Source *source, const char *key, const char *value) {
    return str_is_fold(str_trim(options_get(source->options, key)), value);
}

static bool is_recursive(const Source *source) {
    return option_is(source, RECURSIVE, "true") || option_is(source, OLD_RECURSIVE, "true");
}

static bool has_format(const Source *source, const char *name) { return strcmp(source->format->name, name) == 0; }

/* Spark reads a Hive table of Parquet or ORC with its own code, unless it is told not to. */
static bool is_converted(const Source *source) {
    return (has_format(source, "orc") && !option_is(source, CONVERT_ORC, "false")) ||
           (has_format(source, "parquet") && !option_is(source, CONVERT_PARQUET, "false"));
}

/* Hive's reader of ORC enters subfolders unasked. */
static bool hive_reads_them(const Source *source) {
    return !is_converted(source) && (is_recursive(source) || has_format(source, "orc"));
}

bool subfolders_are_read(const Source *source, const Table *table) {
    return option_is(source, "recursiveFileLookup", "true") || (table->hive_serde && hive_reads_them(source));
}

bool subfolders_may_be_read(const Source *source) {
    return subfolders_are_read(source, &(Table){.hive_serde = source->table.data != NULL});
}

const char *subfolders_advice(const Source *source, const Table *table, Str folder) {
    if (partition_path_is_step(path_name(folder))) {
        return "create the table with that column in PARTITIONED BY, and run MSCK REPAIR TABLE";
    }
    if (!table->hive_serde) {
        return "give the table the option recursiveFileLookup: ALTER TABLE ... SET SERDEPROPERTIES "
               "('recursiveFileLookup'='true')";
    }
    if (has_format(source, "orc")) {
        return "set " CONVERT_ORC "=false";
    }
    return is_converted(source) ? "set " CONVERT_PARQUET "=false and " RECURSIVE "=true" : "set " RECURSIVE "=true";
}
