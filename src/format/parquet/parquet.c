/* Parquet's row in the table of formats. */
#include "format/formats.h"

#include "format/parquet/read_settings.h"
#include "format/parquet/reader.h"
#include "format/parquet/writer.h"
#include "format/schema_merge.h"

static bool check_options(const FormatContext *context, Error *err) {
    ReadSettings settings;
    return read_settings_parse(context, &settings, err) && parquet_check_write_options(context, err);
}

const Format parquet_format = {
    .name = "parquet",
    .check_options = check_options,
    .infer_schema = parquet_infer_schema,
    .infers_from_all = schema_merge_wanted,
    .merge_schemas = schema_merge,
    .summarize = parquet_summarize,
    .statistics = parquet_statistics,
    .open_reader = parquet_open_reader,
    .next = parquet_next,
    .column = parquet_column,
    .open_writer = parquet_open_writer,
    .write = parquet_write,
    .buffered_size = parquet_buffered_size,
    .flush = parquet_flush,
    .finish = parquet_finish,
    .file_suffix = parquet_file_suffix,
};
