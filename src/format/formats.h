/* formats.h: the formats that format_find knows. Each is defined in its own folder. */
#pragma once

#include "format/format.h"

extern const Format avro_format;
extern const Format binary_file_format;
extern const Format csv_format;
extern const Format hive_avro_format;
extern const Format hive_delimited_format;
extern const Format hive_json_format;
extern const Format hive_open_csv_format;
extern const Format json_format;
extern const Format orc_format;
extern const Format parquet_format;
extern const Format text_format;
extern const Format xml_format;
