/* scan.c: reading a table's files. A partition is one split of a file that the planner opened, or the whole of one that
 * it did not. */
#include "table/scan.h"
#include "exec/scan/leaves.h"
#include "exec/scan/scan_filter.h"
#include "format/bad_files.h"

#include <inttypes.h>

/* A file larger than this is opened while planning, so that its splits can go to different tasks. */
enum { SPLITTABLE_FILE_SIZE = 8 << 20 };
#define EVERY_SPLIT UINT32_MAX

typedef struct ScanSplit {
    uint32_t file;
    uint32_t split;
    const FileSummary *summary; /* NULL where the task must open the file itself */
} ScanSplit;

typedef struct ScanParameters {
    const Plan *plan;
    LIST_OF(ScanSplit) splits;
} ScanParameters;

typedef struct FileScanner {
    Operator *self;
    const Plan *plan;
    ScanFilter *scan_filter;
    TableScan scan;
    size_t data_columns;
    uint32_t *request_positions; /* of each data column that is used */
    const DataFile *file;
    ScannedFile open; /* it has no summary until `file` has been opened */
    size_t split;
    SplitReader reader;
    bool file_failed; /* and not one of the operators that its rows are pushed to */
    Arena *file_arena, *split_arena, *batch_arena;
} FileScanner;

static const Vector *fetch_column(void *context, size_t column, Selection selection, Error *err) {
    FileScanner *scanner = context;
    size_t data_columns = scanner->data_columns;
    if (column < data_columns) {
        const Vector *values =
            scanner->reader.column(scanner->reader.reader, scanner->request_positions[column], selection, err);
        scanner->file_failed |= !values;
        return values;
    }
    return vector_repeat(scanner->batch_arena, scanner->plan->scan.listing->partition_values[column - data_columns],
                         scanner->file->partition, selection.count);
}

/* Before a file is opened, only its partition's values are known. */
static ColumnStatistics column_statistics(void *context, size_t column) {
    FileScanner *scanner = context;

    ColumnStatistics statistics = {.null_count = -1, .distinct_count = -1};
    if (column >= scanner->data_columns) {
        const Vector *values = scanner->plan->scan.listing->partition_values[column - scanner->data_columns];
        if (vector_is_valid(values, scanner->file->partition)) {
            statistics.minimum = statistics.maximum =
                vector_gather(scanner->split_arena, values, (Selection){.rows = &scanner->file->partition, .count = 1});
            statistics.null_count = 0;
        }
    } else if (scanner->open.summary) {
        statistics = scanned_file_statistics(scanner->split_arena, &scanner->open, scanner->split, column);
    }
    return statistics;
}

static bool next_batch(FileScanner *scanner, uint32_t *rows, Error *err) {
    scanner->file_failed = !scanner->reader.next(scanner->reader.reader, rows, err);
    return !scanner->file_failed;
}

/* As in Spark, a file's blocks cover it whole, with its header and footer. */
static FileRange block_of(const DataFile *file, SplitList splits, size_t split) {
    uint64_t start = split ? splits.items[split].offset : 0;
    uint64_t end = split + 1 < splits.count ? splits.items[split + 1].offset : file->status.size;
    return (FileRange){.path = file->path.data, .offset = start, .size = end - start};
}

static bool read_split(FileScanner *scanner, size_t split, Consumer *out, Error *err) {
    SplitList splits = scanner->open.summary->splits;
    arena_reset(scanner->split_arena);
    scanner->split = split;
    StatisticsSource statistics = {.get = column_statistics, .context = scanner, .rows = splits.items[split].rows};
    if (scan_filter_excludes(scanner->scan_filter, statistics)) {
        return true;
    }
    bool ok = scanned_file_open_split(scanner->split_arena, &scanner->open, split, &scanner->reader, err);
    scanner->file_failed = !ok;
    scanner->self->task->input_file = block_of(scanner->file, splits, split);
    uint32_t rows;
    while (ok && !scanner->self->task->partition_satisfied && (ok = next_batch(scanner, &rows, err)) && rows > 0) {
        arena_reset(scanner->batch_arena);
        ok = scan_filter_push(scanner->scan_filter, (ColumnFetcher){.fetch = fetch_column, .context = scanner}, rows,
                              out, err);
    }
    scanner->self->task->input_file = (FileRange){0};
    return ok;
}

static bool is_skipped(const ScannedFile *file, const Error *cause) {
    FormatContext context = scanned_file_context(file);
    return bad_file_is_skipped(&context, scanned_file_listed(file)->path, cause);
}

static bool scan_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    FileScanner *scanner = self->state;
    const ScanSplit *assigned = &((const ScanParameters *)self->rdd->parameters)->splits.items[partition];
    const DataFile *file = &scanner->plan->scan.listing->files.items[assigned->file];
    /* A file stays open while the task goes on to its other splits. */
    if (file != scanner->file || !scanner->open.summary) {
        arena_reset(scanner->split_arena);
        arena_reset(scanner->file_arena);
        scanner->file = file;
        scanner->open = (ScannedFile){.scan = &scanner->scan, .index = assigned->file};
        if (scan_filter_excludes(scanner->scan_filter,
                                 (StatisticsSource){.get = column_statistics, .context = scanner, .rows = -1})) {
            return true;
        }
        ScannedFile opened = {.scan = &scanner->scan, .index = assigned->file, .summary = assigned->summary};
        if (!scanned_file_open(scanner->file_arena, &opened, err)) {
            return is_skipped(&opened, err);
        }
        scanner->open = opened;
    }
    size_t count = scanner->open.summary->splits.count;
    size_t first = assigned->split == EVERY_SPLIT ? 0 : assigned->split;
    size_t end = assigned->split == EVERY_SPLIT ? count : MIN(first + 1, count);
    for (size_t split = first; split < end && !self->task->partition_satisfied; split++) {
        if (!read_split(scanner, split, out, err)) {
            return scanner->file_failed && is_skipped(&scanner->open, err);
        }
    }
    return true;
}

static bool scan_open(Operator *self, Error *err) {
    Arena *arena = self->arena;
    const Plan *plan = ((const ScanParameters *)self->rdd->parameters)->plan;
    FileScanner *scanner = self->state = ARENA_NEW(arena, FileScanner);
    *scanner = (FileScanner){.self = self, .plan = plan};
    scanner->file_arena = arena_child(arena);
    scanner->split_arena = arena_child(arena);
    scanner->batch_arena = arena_child(arena);
    scanner->scan_filter = scan_filter_open(self, plan, err);
    if (!scanner->scan_filter) {
        return false;
    }
    size_t data_columns = plan->scan.source->data_schema->fields.count;
    uint32_t *columns = ARENA_ARRAY(arena, uint32_t, data_columns), count = 0;
    scanner->request_positions = ARENA_ARRAY(arena, uint32_t, data_columns);
    for (uint32_t column = 0; column < data_columns; column++) {
        scanner->request_positions[column] = count;
        columns[count] = column;
        count += scan_filter_uses(scanner->scan_filter, column);
    }
    scanner->data_columns = data_columns;
    scanner->scan = (TableScan){.source = plan->scan.source,
                                .listing = plan->scan.listing,
                                .warnings = self->task->warnings,
                                .columns = columns,
                                .column_count = count};
    return true;
}

/* One word, and after a space the path, which materialize.c looks for. */
static Str scan_partition_key(Arena *arena, const Rdd *rdd, uint32_t partition) {
    const ScanParameters *scan = rdd->parameters;
    const ScanSplit *assigned = &scan->splits.items[partition];
    const DataFile *file = &scan->plan->scan.listing->files.items[assigned->file];
    Split split = assigned->split == EVERY_SPLIT ? (Split){.offset = 0, .size = file->status.size}
                                                 : assigned->summary->splits.items[assigned->split];
    return arena_format(arena, "%" PRIu64 "+%" PRIu64 "@%" PRIu64 ":%" PRId64 " %.*s", split.offset, split.size,
                        file->status.inode, file->status.modified, STR_ARG(file->path));
}

static uint64_t scan_partition_size(const Rdd *rdd, uint32_t partition) {
    const ScanParameters *scan = rdd->parameters;
    const ScanSplit *assigned = &scan->splits.items[partition];
    return assigned->split == EVERY_SPLIT ? scan->plan->scan.listing->files.items[assigned->file].status.size
                                          : assigned->summary->splits.items[assigned->split].size;
}

static bool encode_scan(const void *parameters, Buffer *out, Error *err) {
    const ScanParameters *scan = parameters;
    buffer_put_number(out, scan->splits.count);
    for (size_t at = 0; at < scan->splits.count; at++) {
        buffer_put_number(out, scan->splits.items[at].file);
        buffer_put_number(out, scan->splits.items[at].split);
    }
    return plan_encode(scan->plan, out, err);
}

static const void *decode_scan(ByteReader *in, Arena *arena, Error *err) {
    ScanParameters *scan = ARENA_NEW(arena, ScanParameters);
    for (size_t left = bytes_get_count(in); left > 0; left--) {
        uint32_t file = (uint32_t)bytes_get_number(in);
        list_push(arena, &scan->splits, (ScanSplit){.file = file, .split = (uint32_t)bytes_get_number(in)});
    }
    scan->plan = plan_decode(in, arena, err);
    return scan->plan ? scan : NULL;
}

const RddKind scan_rdd = {.name = "scan",
                          .codec = &(const ParameterCodec){.encode = encode_scan, .decode = decode_scan},
                          .open = scan_open,
                          .compute = scan_compute,
                          .partition_key = scan_partition_key,
                          .partition_size = scan_partition_size};

/* Whatever is kept for each partition would outweigh a small file, so those are read in runs, as Spark reads them. */
static const Rdd *join_small_files(const Lowering *lowering, const Listing *listing, const Rdd *scan) {
    enum { RUN_SIZE = 1 << 20, RUNS_PER_TASK = 32 };
    uint64_t size = 0;
    for (size_t at = 0; at < listing->files.count; at++) {
        size += listing->files.items[at].status.size;
    }
    size_t most = MAX(size / RUN_SIZE, RUNS_PER_TASK * (size_t)lowering->parallelism);
    return lowering->keeps_files_apart || listing->files.count <= most ? scan : lower_in_runs(lowering, scan, most);
}

const Rdd *lower_scan(const Lowering *lowering, const Plan *scan, DependencyList filters, Error *err) {
    Arena *arena = lowering->arena;
    ScanParameters *parameters = ARENA_NEW(arena, ScanParameters);
    TableScan planned = {
        .source = scan->scan.source, .listing = scan->scan.listing, .warnings = lowering->execution->run.warnings};
    for (uint32_t at = 0; at < scan->scan.listing->files.count; at++) {
        const DataFile *file = &scan->scan.listing->files.items[at];
        ScannedFile scanned = {.scan = &planned, .index = at, .summary = file->summary};
        if (!scanned.summary && file->status.size <= SPLITTABLE_FILE_SIZE) {
            list_push(arena, &parameters->splits, (ScanSplit){.file = at, .split = EVERY_SPLIT});
            continue;
        }
        if (!scanned.summary && !scanned_file_summarize(arena, &scanned, err) && !is_skipped(&scanned, err)) {
            return NULL;
        }
        const FileSummary *summary = scanned.summary;
        for (uint32_t split = 0; summary && split < summary->splits.count; split++) {
            list_push(arena, &parameters->splits, (ScanSplit){.file = at, .split = split, .summary = summary});
        }
    }
    Rdd rdd = *lower_rdd(lowering, &scan_rdd, scan, (uint32_t)parameters->splits.count, filters);
    parameters->plan = rdd.parameters;
    rdd.parameters = parameters;
    return join_small_files(lowering, scan->scan.listing, rdd_make(arena, rdd));
}
