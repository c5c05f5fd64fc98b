/* scan_plan.h: the parameters of a scan's RDD, and what those who make and run it share. Private to this folder. */
#pragma once

#include "exec/lower.h"
#include "table/scan.h"

#define EVERY_SPLIT UINT32_MAX

/* One partition. */
typedef struct ScanSplit {
    uint32_t file;
    uint32_t split;
    const FileSummary *summary; /* NULL where the task must open the file itself */
    /* Only in a scan with an order. */
    uint32_t place;      /* its partition in a scan without */
    uint64_t first_rank; /* none of its rows has a lower rank by the first key */
} ScanSplit;

typedef enum TotalKind {
    TOTAL_KEY, /* a partition column */
    TOTAL_ROWS,
    TOTAL_VALUES,
    TOTAL_MINIMUM,
    TOTAL_MAXIMUM,
} TotalKind;

typedef struct Total {
    TotalKind kind;
    uint32_t column; /* in the scan's output; TOTAL_ROWS has none */
} Total;

typedef LIST_OF(Total) Totals;

typedef struct ScanParameters {
    const Plan *plan;
    LIST_OF(ScanSplit) splits;
    const Plan *order; /* may be NULL; see scan_filter_open */
    bool keeps_rows;   /* with an order: each row that it gives reaches the sink */
    Totals totals;     /* if there are any, it gives a column for each in place of the plan's: see totals.h */
    LIST_OF(uint32_t) null_tested; /* positions among the plan's columns: see null_tests.h */
} ScanParameters;

extern const ParameterCodec scan_parameters;
Str scan_partition_key(Arena *arena, const Rdd *rdd, uint32_t partition);
uint64_t scan_partition_size(const Rdd *rdd, uint32_t partition);

/* Of a data or partition column. In a file that has no summary, only the latter is known. */
ColumnStatistics scan_column_statistics(Arena *arena, const ScannedFile *file, size_t split, size_t column);
/* As bad_file_is_skipped. */
bool scan_skips_bad_file(const ScannedFile *file, const Error *cause);

/* The scan, with neighbouring partitions joined if its files are many and small. */
const Rdd *scan_join_small_files(const Lowering *lowering, const Listing *listing, const Rdd *scan);
/* What lies under RDDs that only join partitions. */
const Rdd *scan_past_runs(const Rdd *rdd);

/* `arena` is its thread's, and lasts as long as the lowering's. */
typedef void ScanVisit(void *context, Arena *arena, size_t index);
/* Visits the indexes below `count` on all threads. Some may be left out, if memory is short or the work is cancelled.
 */
void scan_visit_in_parallel(const Lowering *lowering, size_t count, ScanVisit *visit, void *context);
