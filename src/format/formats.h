/* formats.h: the formats that format_find knows. Each is defined in its own folder. */
#pragma once

#include "format/format.h"

extern const Format csv_format;
extern const Format orc_format;
extern const Format parquet_format;
