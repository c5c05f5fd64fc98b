/* reader.h: the read half of format.h for ORC. A split is a stripe. Its one option is
 *
 *     orc.force.positional.evolution    true matches top-level columns by position, whatever their names */
#pragma once

#include "format/orc/tail.h"

MUST_USE const Type *orc_infer_schema(Arena *arena, const FormatContext *context, File *file, Error *err);
MUST_USE const FileSummary *orc_summarize(Arena *arena, const FormatContext *context, File *file, Error *err);
ColumnStatistics orc_statistics(Arena *arena, const FormatContext *context, const FileSummary *summary, size_t split,
                                const Type *schema, size_t column);

/* What a stripe's statistics claim that a column holds. Each is 0 where they do not say. */
typedef struct OrcAmounts {
    uint64_t values;
    uint64_t bytes; /* of strings or binary values */
} OrcAmounts;

OrcAmounts orc_amounts(const OrcStripe *stripe, uint32_t column);

MUST_USE Reader *orc_open_reader(Arena *arena, const ReadRequest *request, Error *err);
MUST_USE bool orc_next(Reader *reader, uint32_t *rows, Error *err);
MUST_USE const Vector *orc_column(Reader *reader, size_t column, Selection selection, Error *err);
