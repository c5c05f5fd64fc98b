/* reader.h: the read half of format.h for Parquet. Its options are in settings.h. */
#pragma once

#include "format/format.h"
#include "format/parquet/footer.h"

/* The rows of one split. A very large row group is cut into several. */
typedef struct RowRange {
    const RowGroup *group;
    int64_t first_row;
    int64_t rows;
} RowRange;

typedef struct ParquetSummary {
    FileSummary base;
    Footer footer;
    LIST_OF(RowRange) ranges; /* one for each split */
    /* For each leaf, the entries in the first row group's dictionary, or -1. */
    int64_t *dictionary_sizes;
} ParquetSummary;

MUST_USE const Type *parquet_infer_schema(Arena *arena, const FormatContext *context, File *file, Error *err);
MUST_USE const FileSummary *parquet_summarize(Arena *arena, const FormatContext *context, File *file, Error *err);
ColumnStatistics parquet_statistics(Arena *arena, const FormatContext *context, const FileSummary *summary,
                                    size_t split, const Type *schema, size_t column);

MUST_USE Reader *parquet_open_reader(Arena *arena, const ReadRequest *request, Error *err);
MUST_USE bool parquet_narrow(Reader *reader, size_t column, const ColumnCondition *condition, Error *err);
MUST_USE bool parquet_next(Reader *reader, uint32_t *rows, Error *err);
MUST_USE const Vector *parquet_column(Reader *reader, size_t column, Selection selection, Error *err);
