/* write_settings.h: the options that writer.h lists, parsed. */
#pragma once

#include "base/options.h"
#include "format/parquet/constants.h"
#include "io/compression.h"

typedef struct WriteCodec {
    const char *name;
    Codec codec;
    ParquetCodec number;
    const char *file_suffix;
} WriteCodec;

typedef enum TimestampOutput { OUTPUT_INT96, OUTPUT_MICROS, OUTPUT_MILLIS } TimestampOutput;

typedef struct WriteSettings {
    const WriteCodec *codec;
    TimestampOutput timestamps;
    bool legacy_format;
    bool dictionaries;
    bool checksums;
    size_t row_group_bytes;
} WriteSettings;

/* On failure every setting still has a usable value. */
MUST_USE bool write_settings_parse(Options options, WriteSettings *settings, Error *err);
