/* format.h: the one reader and one writer interface that every file format stands behind.
 *
 * A file is read in splits, each by its own reader on one thread. A reader hands out a batch column by column, so that
 * the scan can test its filters first and have the other columns decoded only for the rows that are left:
 *
 *     while (format->next(reader, &rows, err) && rows > 0) {
 *         day = format->column(reader, 0, every_row, err);
 *         ...
 *         amount = format->column(reader, 1, survivors, err);
 *     }
 *
 * Readers and writers live in the arena that they are given, and are released with it. A corrupt file is an error that
 * names it; no file can make a reader touch memory that is not its own. */
#pragma once

#include "base/option_table.h"
#include "format/file_set.h"
#include "value/semantics.h"
#include "vector/vector.h"

typedef struct FormatContext {
    Options options;
    Semantics semantics;
    const Warnings *warnings; /* may be NULL */
    struct ThreadPool *pool;  /* for inferring a schema; may be NULL */
    bool wants_estimates;     /* so a summary may read more of the file than a reader needs */
    bool refuses_nanoseconds; /* a stored timestamp that is finer than a microsecond is an error, and is not cut */
    bool refuses_repairs; /* so is a header that makes a text file be read otherwise than Spark would (table_head.h) */
} FormatContext;

/* What is known of one column in a split or a file. Any part may be missing. */
typedef struct ColumnStatistics {
    /* Single values of the column's requested type, or NULL. Every non-NULL value lies within them in Spark's order,
     * so they are left out where a NaN could hide. */
    const Vector *minimum;
    const Vector *maximum;
    int64_t null_count;     /* -1: unknown */
    int64_t distinct_count; /* an estimate; -1: unknown */

    /* What can take the place of reading the rows, none of which would raise an error. Neighbouring splits that have
     * the same statistics, as the pieces of one row group do, may need to be taken together for this to hold. */
    bool minimum_occurs; /* it is the value of some row, bit for bit */
    bool maximum_occurs;
    bool has_value_count;
    int64_t value_count; /* the rows that are not NULL */
} ColumnStatistics;

/* A condition on one column, by which a reader may pass over rows that it need not decode to rule out. */
typedef struct ColumnCondition {
    /* Whether it is true of none of `rows` rows that have these statistics. */
    bool (*excludes)(void *context, const ColumnStatistics *statistics, int64_t rows);
    void *context;
    /* If there are any, it is true only of rows that equal one of these single values, of the column's type. */
    const Vector *const *values;
    size_t value_count;
} ColumnCondition;

/* A byte range of a file. A row group or a line belongs to the split in which it starts. */
typedef struct Split {
    uint64_t offset;
    uint64_t size;
    int64_t rows; /* -1: unknown */
} Split;

typedef LIST_OF(Split) SplitList;

/* What a format learns from opening a file once, such as Parquet's footer. Immutable, so readers on several threads
 * share it. A format's own struct begins with this one. */
typedef struct FileSummary {
    SplitList splits;      /* the pieces that are best read one to a task, in file order */
    double estimated_rows; /* exact where the format records it */
    bool rows_are_exact;
} FileSummary;

typedef struct Reader Reader;
typedef struct Writer Writer;

typedef struct ReadRequest {
    FormatContext context;
    File *file;
    const FileSummary *summary;
    size_t split; /* in summary->splits */
    /* All of the columns that the table says its files have, as a struct type. A self-describing format matches them
     * by name, and gives NULLs for those that the file lacks; a text format matches them by position. */
    const Type *schema;
    /* The fields of `schema` that may be asked for. There may be none, when only rows are counted. */
    const uint32_t *columns;
    size_t column_count;
    FileSet files;     /* all that the scan reads; may be empty */
    size_t file_index; /* of `file` among them */
} ReadRequest;

typedef struct WriteRequest {
    FormatContext context;
    File *file; /* new and empty; the caller syncs and closes it */
    const Type *schema;
    /* The same with the lengths of CHAR and VARCHAR, which Hive needs in each Avro file. May be NULL. */
    const Type *declared_schema;
    bool is_table; /* and not a bare path, so the file will be read with these same options */
} WriteRequest;

typedef struct Format {
    const char *name;

    /* Every option that Spark reads for this format, but for those of all file sources (file_options.h). */
    const OptionTable *options;
    /* Optional. Refuses what `options` cannot express, such as two options that conflict. */
    bool (*check_options)(const FormatContext *context, Error *err);
    /* Optional. Whether a column, or a part of one, can have this type; format_check_types asks it of every part. */
    bool (*holds_type)(const Type *type);
    /* The file's columns as a struct type. NULL in a format whose columns must be declared. */
    const Type *(*infer_schema)(Arena *arena, const FormatContext *context, File *file, Error *err);
    /* Whether every file of a path has a say in its columns, or only the first, as if this is NULL; and how two files'
     * columns meet. */
    bool (*infers_from_all)(const FormatContext *context);
    const Type *(*merge_schemas)(Arena *arena, const FormatContext *context, const Type *a, const Type *b, Error *err);
    /* Optional. Settles what all files together left open, such as the type of a column that is always NULL. */
    const Type *(*finish_schema)(Arena *arena, const FormatContext *context, const Type *schema);
    /* Instead of infer_schema and merge_schemas, where the columns depend on the files together. There may be none. */
    const Type *(*infer_from_files)(Arena *arena, const FormatContext *context, FileSet files, Error *err);
    /* The result does not keep `file`. */
    const FileSummary *(*summarize)(Arena *arena, const FormatContext *context, File *file, Error *err);
    /* Of a column of `schema` in one split. What is doubtful is unknown. NULL in a format that keeps no statistics. */
    ColumnStatistics (*statistics)(Arena *arena, const FormatContext *context, const FileSummary *summary, size_t split,
                                   const Type *schema, size_t column);

    Reader *(*open_reader)(Arena *arena, const ReadRequest *request, Error *err);
    /* Optional, and only before the first batch. Lets the reader leave out any rows for which a condition on
     * request->columns[column] is not true. It does not keep `condition`. */
    bool (*narrow)(Reader *reader, size_t column, const ColumnCondition *condition, Error *err);
    /* Moves to the next batch and gives its rows, at most BATCH_ROWS; 0 at the end. Earlier vectors become invalid. */
    bool (*next)(Reader *reader, uint32_t *rows, Error *err);
    /* The chosen rows, in rising order and at least one, of request->columns[column] in the current batch: a vector of
     * `selection.count` rows in any form. Each column is asked for at most once a batch, and may be left out. */
    const Vector *(*column)(Reader *reader, size_t column, Selection selection, Error *err);

    /* These are NULL in a format that is only read. */
    Writer *(*open_writer)(Arena *arena, const WriteRequest *request, Error *err);
    bool (*write)(Writer *writer, const Batch *batch, Error *err);
    /* The memory that the writer holds, and a way to release most of it by writing out what is buffered. */
    size_t (*buffered_size)(const Writer *writer);
    bool (*flush)(Writer *writer, Error *err);
    bool (*finish)(Writer *writer, Error *err);
    /* How a new file's name ends, such as ".snappy.parquet". */
    Str (*file_suffix)(Arena *arena, const FormatContext *context);
} Format;

/* By name, ignoring case. A format that Spark has and this engine lacks is an error that names it. */
MUST_USE const Format *format_find(Str name, Error *err);
/* Fails with UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE if the format cannot hold some column of `schema`. */
MUST_USE bool format_check_types(const Format *format, const Type *schema, Error *err);
