/* scan_plan.c: divides a scan into partitions. */
#include "exec/scan/scan_plan.h"

#include "exec/scan/leaves.h"
#include "format/bad_files.h"

#include <inttypes.h>

/* A file larger than this is opened while planning, so that its splits can go to different tasks. */
enum { SPLITTABLE_FILE_SIZE = 8 << 20 };

ColumnStatistics scan_column_statistics(Arena *arena, const ScannedFile *file, size_t split, size_t column) {
    size_t data_columns = file->scan->source->data_schema->fields.count;
    ColumnStatistics statistics = {.null_count = -1, .distinct_count = -1};
    if (column < data_columns) {
        return file->summary ? scanned_file_statistics(arena, file, split, column) : statistics;
    }
    const Vector *values = file->scan->listing->partition_values[column - data_columns];
    const uint32_t *partition = &scanned_file_listed(file)->partition;
    int64_t rows = file->summary ? file->summary->splits.items[split].rows : -1;
    bool is_null = !vector_is_valid(values, *partition);
    if (!is_null) {
        statistics.minimum = statistics.maximum =
            vector_gather(arena, values, (Selection){.rows = partition, .count = 1});
    }
    statistics.null_count = is_null ? rows : 0;
    statistics.minimum_occurs = statistics.maximum_occurs = !is_null && rows > 0;
    statistics.has_value_count = rows >= 0;
    statistics.value_count = is_null ? 0 : rows;
    return statistics;
}

bool scan_skips_bad_file(const ScannedFile *file, const Error *cause) {
    FormatContext context = scanned_file_context(file);
    return bad_file_is_skipped(&context, scanned_file_listed(file)->path, cause);
}

const Rdd *scan_past_runs(const Rdd *rdd) {
    while (rdd->kind == &coalesce_rdd && !rdd->dependencies.items[0].stage) {
        rdd = rdd->dependencies.items[0].parent;
    }
    return rdd;
}

typedef struct FileVisits {
    ScanVisit *visit;
    void *context;
    const Cancel *cancel;
    size_t count;
    Arena **arenas;
    atomic_size_t next;
} FileVisits;

static void visit_some(void *context, size_t thread) {
    FileVisits *visits = context;
    for (size_t at;
         !cancel_is_requested(visits->cancel) && (at = atomic_fetch_add(&visits->next, 1)) < visits->count;) {
        visits->visit(visits->context, visits->arenas[thread], at);
    }
}

static void free_arena(void *arena) { arena_free(arena); }

void scan_visit_in_parallel(const Lowering *lowering, size_t count, ScanVisit *visit, void *context) {
    ThreadPool *pool = lowering->execution->run.executor->pool;
    size_t most = MIN(pool ? thread_pool_size(pool) : 1, count), threads = 0;
    FileVisits visits = {.visit = visit,
                         .context = context,
                         .cancel = lowering->execution->run.cancel,
                         .count = count,
                         .arenas = ARENA_ARRAY(lowering->arena, Arena *, most)};
    for (Error ignored;
         threads < most && (visits.arenas[threads] = arena_create(arena_budget(lowering->arena), &ignored));
         threads++) {
        arena_defer(lowering->arena, free_arena, visits.arenas[threads]);
    }
    thread_pool_run(threads > 1 ? pool : NULL, threads, visit_some, &visits);
}

/* One word, and after a space the path, which materialize.c looks for. */
Str scan_partition_key(Arena *arena, const Rdd *rdd, uint32_t partition) {
    const ScanParameters *scan = rdd->parameters;
    const ScanSplit *assigned = &scan->splits.items[partition];
    const DataFile *file = &scan->plan->scan.listing->files.items[assigned->file];
    Split split = assigned->split == EVERY_SPLIT ? (Split){.offset = 0, .size = file->status.size}
                                                 : assigned->summary->splits.items[assigned->split];
    return arena_format(arena, "%" PRIu64 "+%" PRIu64 "@%" PRIu64 ":%" PRId64 " %.*s", split.offset, split.size,
                        file->status.inode, file->status.modified, STR_ARG(file->path));
}

uint64_t scan_partition_size(const Rdd *rdd, uint32_t partition) {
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
        buffer_put_number(out, scan->splits.items[at].place);
        buffer_put_number(out, scan->splits.items[at].first_rank);
    }
    buffer_put_number(out, scan->totals.count);
    for (size_t at = 0; at < scan->totals.count; at++) {
        buffer_put_number(out, scan->totals.items[at].kind);
        buffer_put_number(out, scan->totals.items[at].column);
    }
    buffer_put_number(out, scan->null_tested.count);
    for (size_t at = 0; at < scan->null_tested.count; at++) {
        buffer_put_number(out, scan->null_tested.items[at]);
    }
    buffer_put_number(out, scan->keeps_rows);
    buffer_put_number(out, scan->order != NULL);
    return plan_encode(scan->plan, out, err) && (!scan->order || plan_encode(scan->order, out, err));
}

static const void *decode_scan(ByteReader *in, Arena *arena, Error *err) {
    ScanParameters *scan = ARENA_NEW(arena, ScanParameters);
    for (size_t left = bytes_get_count(in); left > 0; left--) {
        ScanSplit split = {.file = (uint32_t)bytes_get_number(in)};
        split.split = (uint32_t)bytes_get_number(in);
        split.place = (uint32_t)bytes_get_number(in);
        split.first_rank = bytes_get_number(in);
        list_push(arena, &scan->splits, split);
    }
    for (size_t left = bytes_get_count(in); left > 0; left--) {
        TotalKind kind = (TotalKind)bytes_get_number(in);
        list_push(arena, &scan->totals, (Total){.kind = kind, .column = (uint32_t)bytes_get_number(in)});
    }
    for (size_t left = bytes_get_count(in); left > 0; left--) {
        list_push(arena, &scan->null_tested, (uint32_t)bytes_get_number(in));
    }
    scan->keeps_rows = bytes_get_number(in);
    bool has_order = bytes_get_number(in);
    scan->plan = plan_decode(in, arena, err);
    scan->order = scan->plan && has_order ? plan_decode(in, arena, err) : NULL;
    return scan->plan && (scan->order || !has_order) ? scan : NULL;
}

const ParameterCodec scan_parameters = {.encode = encode_scan, .decode = decode_scan};

/* Whatever is kept for each partition would outweigh a small file, so those are read in runs, as Spark reads them. */
const Rdd *scan_join_small_files(const Lowering *lowering, const Listing *listing, const Rdd *scan) {
    enum { RUN_SIZE = 1 << 20, RUNS_PER_TASK = 32 };
    uint64_t size = 0;
    for (size_t at = 0; at < listing->files.count; at++) {
        size += listing->files.items[at].status.size;
    }
    size_t most = MAX(size / RUN_SIZE, RUNS_PER_TASK * (size_t)lowering->parallelism);
    return lowering->keeps_files_apart || listing->files.count <= most ? scan : lower_in_runs(lowering, scan, most);
}

typedef struct LargeFiles {
    TableScan scan;
    LIST_OF(uint32_t) indexes;
    const FileSummary **summaries; /* for each listed file */
} LargeFiles;

static void summarize_large_file(void *context, Arena *arena, size_t at) {
    LargeFiles *large = context;
    ScannedFile file = {.scan = &large->scan, .index = large->indexes.items[at]};
    Error met_again_in_order;
    if (scanned_file_summarize(arena, &file, &met_again_in_order)) {
        large->summaries[file.index] = file.summary;
    }
}

/* Those that the optimizer has found, and those of the large files. Any may be missing. */
static const FileSummary **find_summaries(const Lowering *lowering, TableScan scan) {
    DataFileList files = scan.listing->files;
    LargeFiles large = {.scan = scan, .summaries = ARENA_ARRAY(lowering->arena, const FileSummary *, files.count)};
    for (uint32_t at = 0; at < files.count; at++) {
        large.summaries[at] = files.items[at].summary;
        if (!files.items[at].summary && files.items[at].status.size > SPLITTABLE_FILE_SIZE) {
            list_push(lowering->arena, &large.indexes, at);
        }
    }
    scan_visit_in_parallel(lowering, large.indexes.count, summarize_large_file, &large);
    return large.summaries;
}

const Rdd *lower_scan(const Lowering *lowering, const Plan *scan, DependencyList filters, Error *err) {
    Arena *arena = lowering->arena;
    ScanParameters *parameters = ARENA_NEW(arena, ScanParameters);
    TableScan planned = {
        .source = scan->scan.source, .listing = scan->scan.listing, .warnings = lowering->execution->run.warnings};
    const FileSummary **summaries = find_summaries(lowering, planned);
    if (!cancel_check(lowering->execution->run.cancel, err)) {
        return NULL;
    }
    for (uint32_t at = 0; at < scan->scan.listing->files.count; at++) {
        const DataFile *file = &scan->scan.listing->files.items[at];
        ScannedFile scanned = {.scan = &planned, .index = at, .summary = summaries[at]};
        if (!scanned.summary && file->status.size <= SPLITTABLE_FILE_SIZE) {
            list_push(arena, &parameters->splits, (ScanSplit){.file = at, .split = EVERY_SPLIT});
            continue;
        }
        if (!scanned.summary && !scanned_file_summarize(arena, &scanned, err) && !scan_skips_bad_file(&scanned, err)) {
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
    return scan_join_small_files(lowering, scan->scan.listing, rdd_make(arena, rdd));
}
