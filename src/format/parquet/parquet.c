/* Parquet's row in the table of formats. */
#include "format/formats.h"

#include "format/parquet/read/reader.h"
#include "format/parquet/read/settings.h"
#include "format/parquet/write/settings.h"
#include "format/parquet/write/writer.h"
#include "format/schema_merge.h"

/* Parquet's other keys are classed with the settings. */
static const OptionRule rules[] = {
    {.names = "mergeSchema parquet.page.verify-checksum.enabled",
     .treatment = OPTION_HONOURED,
     .type = OPTION_FLAG,
     .only = OPTIONS_FOR_READING},
    {.names = "datetimeRebaseMode int96RebaseMode",
     .treatment = OPTION_HONOURED,
     .type = OPTION_CHOICE,
     .only = OPTIONS_FOR_READING,
     .choices = REBASE_MODES},
    {.names = "compression parquet.compression parquet.block.size",
     .treatment = OPTION_HONOURED,
     .only = OPTIONS_FOR_WRITING},
    {.names = "parquet.enable.dictionary parquet.page.write-checksum.enabled",
     .treatment = OPTION_HONOURED,
     .type = OPTION_FLAG,
     .only = OPTIONS_FOR_WRITING},
    /* Ignoring these would leave in the clear what the user asked to have encrypted. */
    {.names = "parquet.encryption.*", .treatment = OPTION_REFUSED, .feature = "encrypted Parquet files"},

    /* Spark has these only as settings. */
    {.names = "binaryAsString nanosAsLong inferTimestampNTZ.enabled",
     .treatment = OPTION_HONOURED,
     .type = OPTION_FLAG,
     .only = OPTIONS_FOR_READING},
    {.names = "writeLegacyFormat", .treatment = OPTION_HONOURED, .type = OPTION_FLAG, .only = OPTIONS_FOR_WRITING},
    {.names = "outputTimestampType",
     .treatment = OPTION_HONOURED,
     .type = OPTION_CHOICE,
     .only = OPTIONS_FOR_WRITING,
     .choices = "INT96 TIMESTAMP_MICROS TIMESTAMP_MILLIS"},
    {.names = DATETIME_REBASE_IN_WRITE " " INT96_REBASE_IN_WRITE,
     .treatment = OPTION_HONOURED,
     .type = OPTION_CHOICE,
     .only = OPTIONS_FOR_WRITING,
     .choices = REBASE_MODES},
};

static const OptionTable option_table = {.rules = rules, .count = COUNT_OF(rules)};

static bool check_options(const FormatContext *context, Error *err) {
    ReadSettings settings;
    return read_settings_parse(context, &settings, err) && parquet_check_write_options(context, err);
}

const Format parquet_format = {
    .name = "parquet",
    .options = &option_table,
    .check_options = check_options,
    .infer_schema = parquet_infer_schema,
    .infers_from_all = schema_merge_wanted,
    .merge_schemas = schema_merge,
    .summarize = parquet_summarize,
    .statistics = parquet_statistics,
    .open_reader = parquet_open_reader,
    .narrow = parquet_narrow,
    .next = parquet_next,
    .column = parquet_column,
    .open_writer = parquet_open_writer,
    .write = parquet_write,
    .buffered_size = parquet_buffered_size,
    .flush = parquet_flush,
    .finish = parquet_finish,
    .file_suffix = parquet_file_suffix,
};
