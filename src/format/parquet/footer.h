/* footer.h: the metadata at the end of a Parquet file. Immutable once read. */
#pragma once

#include "format/parquet/file_schema.h"

/* Whether a bound is said to be one of the values, or to be shortened. */
typedef enum __attribute__((packed)) Exactness { EXACTNESS_UNSTATED, EXACT, INEXACT } Exactness;

/* One leaf's pages in one row group. */
typedef struct ColumnChunk {
    uint64_t offset; /* of the first page. The whole chunk lies inside the file */
    uint64_t size;
    uint64_t uncompressed_size;
    int64_t value_count; /* NULLs and empty lists included */
    ParquetCodec codec;
    bool is_all_dictionary; /* every data page is known or likely to refer to a dictionary */
    /* The statistics as they were written. Bounds are PLAIN values with no length, or absent. */
    Str minimum;
    Str maximum;
    bool bounds_are_signed; /* they come from the deprecated fields, which compare every type as signed */
    Exactness minimum_exactness;
    Exactness maximum_exactness;
    int64_t null_count;     /* -1: unknown */
    int64_t distinct_count; /* -1: unknown */
    /* Where its optional parts are said to be, unchecked. 0 if it has none. */
    uint64_t bloom_filter_offset;
    uint64_t column_index_offset;
    uint64_t offset_index_offset;
    uint32_t column_index_size;
    uint32_t offset_index_size;
} ColumnChunk;

typedef struct RowGroup {
    int64_t rows;
    ColumnChunk *chunks; /* one for each leaf */
} RowGroup;

typedef struct Footer {
    FileSchema schema;
    RowGroup *row_groups;
    size_t row_group_count;
    Str created_by;
    bool has_type_order; /* bounds follow the order of each leaf's logical type */
    /* What Spark recorded, if it wrote the file. */
    Str spark_version;
    Str spark_schema;
    Str spark_zone;
    bool has_legacy_datetime;
    bool has_legacy_int96;
} Footer;

/* The result lives in `arena` and does not keep `file`. */
MUST_USE bool footer_read(Arena *arena, File *file, Footer *footer, Error *err);
/* The same for a caller that needs only `schema` and `spark_schema`. The rest may be missing, and is not checked. */
MUST_USE bool footer_read_schema(Arena *arena, File *file, Footer *footer, Error *err);
