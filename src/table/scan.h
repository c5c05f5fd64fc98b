/* scan.h: reading the files of a listing.
 *
 * A file is read in splits, each by its own reader on one thread. Its summary, such as Parquet's footer, says which
 * splits it has, and is immutable, so that the planner and all tasks of a process can share one. A reader gives a batch
 * column by column, so that a scan decodes a column only for the rows that its filters have left. */
#pragma once

#include "table/provider.h"

typedef struct TableScan {
    const Source *source;
    const Listing *listing;
    const Warnings *warnings; /* may be NULL */
    /* The data columns that may be asked for, rising. There may be none, when only rows are counted. */
    const uint32_t *columns;
    size_t column_count;
    bool wants_estimates; /* so a summary may read more of a file than a reader needs */
} TableScan;

struct ScannedFile {
    const TableScan *scan;
    size_t index;               /* in the listing */
    const FileSummary *summary; /* NULL until it is known */
    void *handle;               /* the provider's own, once the file is open */
};

/* The functions have the contracts of those of a Format, so a format's can be given as they are. */
struct SplitReader {
    Reader *reader;
    bool (*narrow)(Reader *reader, size_t column, const ColumnCondition *condition, Error *err); /* optional */
    bool (*next)(Reader *reader, uint32_t *rows, Error *err);
    const Vector *(*column)(Reader *reader, size_t column, Selection selection, Error *err);
};

static inline const DataFile *scanned_file_listed(const ScannedFile *file) {
    return &file->scan->listing->files.items[file->index];
}
/* With the file's own options, if it has any. */
FormatContext scanned_file_context(const ScannedFile *file);

/* Opens it until `arena` is freed, and finds its summary unless it has one. */
MUST_USE bool scanned_file_open(Arena *arena, ScannedFile *file, Error *err);
/* For planning: finds its summary, in `arena`, and leaves it closed. */
MUST_USE bool scanned_file_summarize(Arena *arena, ScannedFile *file, Error *err);
/* Of a data column in one split of a file that has its summary. What is not known is missing. */
ColumnStatistics scanned_file_statistics(Arena *arena, const ScannedFile *file, size_t split, size_t column);
/* The file must be open. The reader lives in `arena`. */
MUST_USE bool scanned_file_open_split(Arena *arena, const ScannedFile *file, size_t split, SplitReader *reader,
                                      Error *err);
