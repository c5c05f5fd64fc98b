/* file_options.c: the table of the options that every file format has. */
#include "format/file_options.h"

#include "config/hadoop_keys.h"

static const OptionRule rules[] = {
    {.names = "path", .treatment = OPTION_HONOURED},
    {.names = "paths", .treatment = OPTION_REFUSED, .only = OPTIONS_FOR_READING, .feature = "a list of paths as JSON"},
    {.names = "timeZone", .treatment = OPTION_HONOURED},
    {.names = "basePath pathGlobFilter modifiedBefore modifiedAfter",
     .treatment = OPTION_HONOURED,
     .only = OPTIONS_FOR_READING},
    {.names = "recursiveFileLookup ignoreCorruptFiles ignoreMissingFiles",
     .treatment = OPTION_HONOURED,
     .type = OPTION_FLAG,
     .only = OPTIONS_FOR_READING},
    {.names = "ignoreInvalidPartitionPaths",
     .treatment = OPTION_REFUSED,
     .type = OPTION_FLAG,
     .only = OPTIONS_FOR_READING,
     .unless = "false",
     .feature = "leaving out folders that are not partitions"},
    {.names = "partitionOverwriteMode",
     .treatment = OPTION_HONOURED,
     .type = OPTION_CHOICE,
     .only = OPTIONS_FOR_WRITING,
     .choices = "static dynamic"},
    {.names = OPTION_MAX_RECORDS, .treatment = OPTION_HONOURED, .type = OPTION_INTEGER, .only = OPTIONS_FOR_WRITING},
    {.names = OPTION_MARKS_SUCCESS, .treatment = OPTION_HONOURED, .type = OPTION_FLAG, .only = OPTIONS_FOR_WRITING},
    {.names = "fs.defaultFS fs.default.name",
     .treatment = OPTION_REFUSED,
     .unless = "file:*",
     .feature = "a file system for one path"},
    /* A reader takes these out before its options are checked. */
    {.names = "versionAsOf timestampAsOf",
     .treatment = OPTION_REFUSED,
     .only = OPTIONS_FOR_READING,
     .feature = "a stored table that is fixed at one version"},
};

static const OptionTable file_option_table = {.rules = rules, .count = COUNT_OF(rules)};

static OptionTable options_of(const Format *format) {
    return (OptionTable){.includes = {format->options, &file_option_table}};
}

const OptionRule *format_find_option(const Format *format, Str key) {
    OptionTable table = options_of(format);
    return option_table_find(&table, key);
}

/* Spark hands every option to Hadoop, and to the library of the format. */
static bool check_hadoop_key(const Format *format, Option option, Error *err) {
    return format_find_option(format, option.key) || hadoop_key_class(option.key, option.value) != HADOOP_KEY_REFUSED ||
           error_unsupported(err, "the option %.*s at this value", STR_ARG(option.key));
}

bool format_check_options(const Format *format, const FormatContext *context, OptionUse use, Error *err) {
    OptionTable table = options_of(format);
    Str zone = options_get(context->options, "timeZone");
    for (size_t at = 0; at < context->options.count; at++) {
        if (!check_hadoop_key(format, context->options.items[at], err)) {
            return false;
        }
    }
    return option_table_check(&table, context->options, use, context->warnings, err) &&
           (!zone.data || zone_find(zone, err)) && (!format->check_options || format->check_options(context, err));
}

bool format_check_option(const Format *format, Option option, OptionUse use, Error *err) {
    OptionTable table = options_of(format);
    return option_table_check(&table, (Options){.items = &option, .count = 1}, use, NULL, err) &&
           check_hadoop_key(format, option, err);
}

const Zone *file_options_zone(Options options, Semantics semantics) {
    Str name = options_get(options, "timeZone");
    const Zone *zone = name.data ? zone_lookup(name) : NULL;
    return zone ? zone : semantics.zone;
}

uint64_t file_options_max_records(Options options) {
    int64_t limit;
    bool is_limited = str_to_int64(options_get(options, OPTION_MAX_RECORDS), &limit) && limit > 0;
    return is_limited ? (uint64_t)limit : UINT64_MAX;
}
