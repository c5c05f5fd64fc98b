/* settings.c: parses the Parquet writer's options. */
#include "format/parquet/write/settings.h"

#include "config/settings.h"

#define DEFAULT_ROW_GROUP_BYTES ((size_t)128 << 20)

static const WriteCodec codecs[] = {
    {.name = "snappy", .codec = CODEC_SNAPPY, .number = PARQUET_SNAPPY, .file_suffix = ".snappy.parquet"},
    {.name = "zstd", .codec = CODEC_ZSTD, .number = PARQUET_ZSTD, .file_suffix = ".zstd.parquet"},
    {.name = "gzip", .codec = CODEC_GZIP, .number = PARQUET_GZIP, .file_suffix = ".gz.parquet"},
    {.name = "lz4", .codec = CODEC_LZ4_HADOOP, .number = PARQUET_LZ4, .file_suffix = ".lz4hadoop.parquet"},
    {.name = "lz4_raw", .codec = CODEC_LZ4, .number = PARQUET_LZ4_RAW, .file_suffix = ".lz4raw.parquet"},
    {.name = "none", .codec = CODEC_NONE, .number = PARQUET_UNCOMPRESSED, .file_suffix = ".parquet"},
    {.name = "uncompressed", .codec = CODEC_NONE, .number = PARQUET_UNCOMPRESSED, .file_suffix = ".parquet"},
};

static const char *const timestamp_outputs[] = {
    [OUTPUT_INT96] = "INT96", [OUTPUT_MICROS] = "TIMESTAMP_MICROS", [OUTPUT_MILLIS] = "TIMESTAMP_MILLIS"};

static bool bad_option(const char *key, Str value, const char *expected, Error *err) {
    return error_set(err, ERR_INVALID_WRITE_OPTION, param_text("option", key), param_str("value", value),
                     param_text("expected", expected));
}

static bool parse_codec(Options options, WriteSettings *settings, Error *err) {
    Str name = options_get(options, "compression");
    name = name.data ? name
                     : option_text(options, "parquet.compression",
                                   settings_default("spark.sql.parquet.compression.codec").data);
    for (size_t at = 0; at < COUNT_OF(codecs); at++) {
        if (str_is_fold(name, codecs[at].name)) {
            settings->codec = &codecs[at];
            return true;
        }
    }
    if (str_is_fold(name, "brotli") || str_is_fold(name, "lzo")) {
        return error_unsupported(err, "writing Parquet with the %.*s codec", STR_ARG(name));
    }
    return error_set(err, ERR_WRITE_CODEC_NOT_AVAILABLE, param_str("codecName", name),
                     param_text("availableCodecs", "snappy, zstd, gzip, lz4, lz4_raw, none, uncompressed"));
}

static bool parse_timestamps(Options options, const char *key, WriteSettings *settings, Error *err) {
    Str name = options_get(options, key);
    for (size_t at = 0; at < COUNT_OF(timestamp_outputs); at++) {
        if (!name.data || str_is_fold(name, timestamp_outputs[at])) {
            settings->timestamps = (TimestampOutput)at;
            return true;
        }
    }
    return bad_option(key, name, "INT96, TIMESTAMP_MICROS or TIMESTAMP_MILLIS", err);
}

static bool parse_size(Options options, const char *key, size_t *size, Error *err) {
    Str value = options_get(options, key);
    int64_t number;
    if (!value.data) {
        return true;
    }
    if (!str_to_int64(str_trim(value), &number) || number <= 0) {
        return bad_option(key, value, "a positive number of bytes", err);
    }
    *size = (size_t)number;
    return true;
}

bool write_settings_parse(Options options, WriteSettings *settings, Error *err) {
    *settings = (WriteSettings){.dictionaries = true, .checksums = true, .row_group_bytes = DEFAULT_ROW_GROUP_BYTES};
    return parse_codec(options, settings, err) && parse_timestamps(options, "outputTimestampType", settings, err) &&
           option_flag(options, "writeLegacyFormat", &settings->legacy_format, err) &&
           option_flag(options, "parquet.enable.dictionary", &settings->dictionaries, err) &&
           option_flag(options, "parquet.page.write-checksum.enabled", &settings->checksums, err) &&
           parse_size(options, "parquet.block.size", &settings->row_group_bytes, err) &&
           rebase_mode_parse(options, DATETIME_REBASE_IN_WRITE, &settings->datetime_rebase, err) &&
           rebase_mode_parse(options, INT96_REBASE_IN_WRITE, &settings->int96_rebase, err);
}
