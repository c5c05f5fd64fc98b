/* writer.h: the write half of format.h for ORC. Its options are
 *
 *     compression, or else orc.compress    zstd (the default), snappy, zlib, lz4, none or uncompressed
 *     orc.stripe.size                      the most bytes that a stripe buffers
 *
 * Files have statistics for each stripe and no row index; stripes are small instead. */
#pragma once

#include "format/format.h"

MUST_USE bool orc_check_options(const FormatContext *context, Error *err);
Str orc_file_suffix(Arena *arena, const FormatContext *context);

MUST_USE Writer *orc_open_writer(Arena *arena, const WriteRequest *request, Error *err);
MUST_USE bool orc_write(Writer *writer, const Batch *batch, Error *err);
size_t orc_buffered_size(const Writer *writer);
MUST_USE bool orc_flush(Writer *writer, Error *err);
MUST_USE bool orc_finish(Writer *writer, Error *err);
