/* statistics.h: which of the statistics that a writer stored can be trusted, and for what. */
#pragma once

#include "format/parquet/read/conversion.h"

/* Of `rows` rows of a top-level leaf: those of a row group, or of a page whose statistics stand in a copy of `chunk`.
 * It does not count distinct values. */
ColumnStatistics statistics_decode(Arena *arena, const Footer *footer, const SchemaNode *leaf,
                                   const Conversion *conversion, const ColumnChunk *chunk, int64_t rows);
