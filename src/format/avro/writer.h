/* writer.h: writing Avro files. But for the first, these are members of a Format. */
#pragma once

#include "format/format.h"

/* Hive 2 reads timestamps only in milliseconds, and old dates in the Julian calendar. */
MUST_USE Writer *avro_open_writer(Arena *arena, const WriteRequest *request, bool for_hive, Error *err);
MUST_USE bool avro_write(Writer *writer, const Batch *batch, Error *err);
size_t avro_buffered_size(const Writer *writer);
MUST_USE bool avro_flush(Writer *writer, Error *err);
Str avro_file_suffix(Arena *arena, const FormatContext *context);
