/* overwrite.c: the modes of an overwrite, and the options that it may have. */
#include "command/dml/overwrite.h"

#include "format/file_options.h"
#include "format/formats.h"

/* ---- The mode. ---- */

CommitMode overwrite_mode(const Command *command, Options options) {
    bool is_dynamic = options_get(options, OPTION_OVERWRITE_MODE).data
                          ? overwrite_option_is_dynamic(options)
                          : settings_is(command->session->settings, SETTING_OVERWRITE_MODE, "dynamic");
    return is_dynamic ? COMMIT_OVERWRITE_WRITTEN : COMMIT_OVERWRITE;
}

bool overwrite_check_not_dynamic(const Command *command, const char *operation, Options options, Error *err) {
    return !semantics_is_strict(command->semantics) || !overwrite_option_is_dynamic(options) ||
           error_set(err, ERR_OVERWRITE_IS_NOT_DYNAMIC, param_text("operation", operation));
}

/* ---- Options. ---- */

/* Besides the options that its format lists, an overwrite may have these, which have no bearing on which rows it
 * replaces. A name that ends in * stands for all that start so. */
static const struct {
    const char *formats; /* NULL for all */
    const char *names;
} allowed_options[] = {
    /* Jobs hand one set of options to readers and writers of several formats. */
    {.formats = NULL, .names = "compression mergeSchema inferSchema header"},
    {.formats = "csv json xml text", .names = "charset lineSep codec"},
    {.formats = "csv json xml", .names = "prefersDecimal preferDate nullValue"},
    {.formats = "hivetext opencsv hivejson hiveavro hive",
     .names = "fileFormat serialization.* hive.exec.compress.output"},
    /* An overwrite does what these ask anyway. */
    {.formats = NULL, .names = "overwriteSchema truncate"},
    /* Hadoop's tuning, and what Spark adds to each table that it stores. */
    {.formats = NULL, .names = "mapreduce.* mapred.* dfs.* io.* fs.s3a.* serialization.format"},
    {.formats = "parquet hive", .names = "parquet.*"},
    {.formats = "orc hive", .names = "orc.*"},
    {.formats = "avro hiveavro hive", .names = "avro.*"},
};

/* A table `USING hive` has the options of whichever format its storage will be. */
static bool is_listed(Str format, Str option) {
    static const Format *const hive_formats[] = {&hive_avro_format, &hive_delimited_format,
                                                 &hive_json_format, &hive_open_csv_format,
                                                 &orc_format,       &parquet_format};
    const Format *found = format_find(format, &(Error){0});
    if (found) {
        return format_find_option(found, option);
    }
    for (size_t at = 0; at < COUNT_OF(hive_formats); at++) {
        if (format_find_option(hive_formats[at], option)) {
            return true;
        }
    }
    return false;
}

static bool is_allowed(Str format, Str option) {
    for (size_t row = 0; row < COUNT_OF(allowed_options); row++) {
        const char *formats = allowed_options[row].formats;
        if ((!formats || option_names_match(formats, format)) &&
            option_names_match(allowed_options[row].names, option)) {
            return true;
        }
    }
    return is_listed(format, option);
}

bool overwrite_check_options(const Command *command, Str format, Options options, Error *err) {
    Str mode = options_get(options, OPTION_OVERWRITE_MODE);
    if (mode.data && !option_names_match("static dynamic", mode)) {
        return option_refuse(options, OPTION_OVERWRITE_MODE, "it must be static or dynamic", err);
    }
    for (size_t at = 0; semantics_is_strict(command->semantics) && at < options.count; at++) {
        Str option = options.items[at].key;
        if (!is_allowed(format, option)) {
            return error_set(err, ERR_UNKNOWN_OVERWRITE_OPTION, param_str("option", option),
                             param_str("format", format));
        }
    }
    return true;
}

/* ---- Settings that miss their mark. ---- */

static bool holds(Str text, const char *part) { return str_find(text, str_from(part)) != SIZE_MAX; }

/* Any key may be a script's own variable, so a misspelt one is told by its name and its value together. */
static bool seems_to_ask_for_dynamic(Arena *arena, Option setting) {
    Str key = arena_lower(arena, setting.key);
    Str value = str_trim(setting.value);
    if (str_is_fold(value, "dynamic")) {
        return holds(key, "spark.") || holds(key, "partition") || holds(key, "overw");
    }
    return holds(key, "partitionoverwrite") && !str_is_fold(value, "static") && !str_is_fold(value, "false");
}

static bool check_none_asks_for_dynamic(Arena *arena, const char *kind, Options settings, Error *err) {
    for (size_t at = 0; at < settings.count; at++) {
        Option setting = settings.items[at];
        if (seems_to_ask_for_dynamic(arena, setting)) {
            return error_set(err, ERR_MISSPELLED_OVERWRITE_MODE, param_text("kind", kind),
                             param_str("key", setting.key));
        }
    }
    return true;
}

bool overwrite_deletes_unwritten_partitions(const Write *write) {
    return write->request.mode == COMMIT_OVERWRITE && !commit_request_makes_whole_table(&write->request) &&
           !write->only_partition && write->request.target->partition_schema->fields.count;
}

bool overwrite_check(const Command *command, const Write *write, Error *err) {
    const Table *table = write->request.table;
    if (!commit_request_overwrites(&write->request)) {
        return true;
    }
    /* A Hive table replaces only the partitions that get rows, and other programs add to its SerDe's properties. */
    if (table && table->hive_serde) {
        return true;
    }
    Options options = table ? table->options : write->request.target->options;
    if (!overwrite_check_options(command, str_from(source_format_name(write->request.target)), options, err)) {
        return false;
    }
    Options settings = command->session->settings;
    bool mode_is_chosen =
        options_get(options, OPTION_OVERWRITE_MODE).data || settings_is(settings, SETTING_OVERWRITE_MODE, "dynamic");
    if (!semantics_is_strict(command->semantics) || mode_is_chosen || !overwrite_deletes_unwritten_partitions(write)) {
        return true;
    }
    return check_none_asks_for_dynamic(command->arena, "setting", settings, err) &&
           (!table || check_none_asks_for_dynamic(command->arena, "table property", table->properties, err));
}
