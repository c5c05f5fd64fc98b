/* scan.c: reading a table's files. A partition is one split of a file that the planner opened, or the whole of one that
 * it did not. */
#include "exec/scan/row_bound.h"
#include "exec/scan/scan_filter.h"
#include "exec/scan/scan_plan.h"
#include "exec/scan/totals/totals.h"
#include "exec/sort/leaders.h"

/* After this many rows of one split have been within the bound of a top-N, the rest may well be too. */
enum { LOOK_AHEAD_AFTER_ROWS = 2 * BATCH_ROWS };

typedef struct KnownStatistics {
    uint64_t turn; /* FileScanner.turn, when they were found */
    ColumnStatistics statistics;
} KnownStatistics;

typedef struct FileScanner {
    Operator *self;
    const ScanParameters *parameters;
    const Plan *plan;
    ScanFilter *scan_filter;
    ScanTotals *totals; /* NULL unless it gives those in place of rows */
    bool may_look_ahead;
    TableScan scan;
    size_t data_columns;
    uint32_t *request_positions; /* of each data column that is used */
    const DataFile *file;
    ScannedFile open; /* it has no summary until `file` has been opened */
    size_t split;
    uint64_t turn;            /* counts the splits and files whose statistics have been wanted */
    KnownStatistics *known;   /* for each column */
    const Vector **stand_ins; /* a value for each column that is only tested for NULL, and NULL for the others */
    SplitReader reader;
    bool file_failed; /* and not one of the operators that its rows are pushed to */
    Arena *file_arena, *split_arena, *batch_arena;
} FileScanner;

static ColumnStatistics column_statistics(void *context, size_t column) {
    FileScanner *scanner = context;
    KnownStatistics *known = &scanner->known[column];
    if (known->turn != scanner->turn) {
        known->turn = scanner->turn;
        known->statistics = scan_column_statistics(scanner->split_arena, &scanner->open, scanner->split, column);
    }
    return known->statistics;
}

static bool has_no_nulls(FileScanner *scanner, size_t column) {
    ColumnStatistics statistics = column_statistics(scanner, column);
    return statistics.has_value_count && statistics.null_count == 0;
}

static const Vector *any_value(Arena *arena, const Type *type) {
    Vector *value = vector_new(arena, type, 1);
    memset(value->values, 0, type->width);
    return value;
}

static const Vector *fetch_column(void *context, size_t column, Selection selection, Error *err) {
    FileScanner *scanner = context;
    size_t data_columns = scanner->data_columns;
    if (scanner->totals && scan_totals_know(scanner->totals, column)) {
        return vector_repeat(scanner->batch_arena,
                             value_null(scanner->batch_arena, scanner->plan->columns.items[column]->type), 0,
                             selection.count);
    }
    if (scanner->stand_ins[column] && has_no_nulls(scanner, column)) {
        return vector_repeat(scanner->batch_arena, scanner->stand_ins[column], 0, selection.count);
    }
    if (column < data_columns) {
        const Vector *values =
            scanner->reader.column(scanner->reader.reader, scanner->request_positions[column], selection, err);
        scanner->file_failed |= !values;
        return values;
    }
    return vector_repeat(scanner->batch_arena, scanner->plan->scan.listing->partition_values[column - data_columns],
                         scanner->file->partition, selection.count);
}

static ColumnFetcher fetcher_of(FileScanner *scanner) {
    return (ColumnFetcher){.fetch = fetch_column, .context = scanner};
}

/* Of one split, or of the whole file before it is opened. */
static StatisticsSource turn_to(FileScanner *scanner, size_t split) {
    arena_reset(scanner->split_arena);
    scanner->split = split;
    scanner->turn++;
    int64_t rows = scanner->open.summary ? scanner->open.summary->splits.items[split].rows : -1;
    return (StatisticsSource){.get = column_statistics, .context = scanner, .rows = rows};
}

static bool open_reader(FileScanner *scanner, Arena *arena, Error *err) {
    scanner->file_failed = !scanned_file_open_split(arena, &scanner->open, scanner->split, &scanner->reader, err) ||
                           !scan_filter_narrow(scanner->scan_filter, scanner->reader, scanner->request_positions,
                                               scanner->data_columns, err);
    return !scanner->file_failed;
}

static bool next_batch(FileScanner *scanner, uint32_t *rows, Error *err) {
    arena_reset(scanner->batch_arena);
    scanner->file_failed = !scanner->reader.next(scanner->reader.reader, rows, err);
    return !scanner->file_failed;
}

static void offer_ranks(uint64_t *leaders, size_t wanted, const uint64_t *ranks, uint32_t count) {
    /* Starting from the better end turns most of them away at once. */
    bool is_backwards = count > 0 && ranks[count - 1] < ranks[0];
    for (size_t at = 0; at < count; at++) {
        leaders_offer(leaders, wanted, ranks[is_backwards ? count - 1 - at : at], false);
    }
}

/* Rows that come in the opposite order to a top-N's are each within its bound so far. So a second reader finds the
 * split's own best from the keys alone, and the other columns are then decoded only for those. */
static bool look_ahead(FileScanner *scanner, Error *err) {
    const RowBound *bound = scanner->self->task->row_bound;
    Arena *arena = arena_child(scanner->split_arena);
    uint64_t *leaders = ARENA_ARRAY(arena, uint64_t, bound->wanted), ranks[BATCH_ROWS];
    SplitReader first = scanner->reader;
    bool ok = open_reader(scanner, arena, err);
    for (uint32_t rows; ok && (ok = next_batch(scanner, &rows, err)) && rows > 0;) {
        ok = scan_filter_rank(scanner->scan_filter, fetcher_of(scanner), &rows, ranks, err);
        offer_ranks(leaders, bound->wanted, ranks, rows);
    }
    if (ok) {
        row_bound_share(bound, leaders_bar(leaders));
    }
    arena_free(arena);
    scanner->reader = first;
    return ok;
}

static bool read_rows(FileScanner *scanner, Consumer *out, Error *err) {
    uint64_t pushed = scan_filter_pushed(scanner->scan_filter);
    bool may_look_ahead = scanner->may_look_ahead && scanner->open.summary->rows_are_exact;
    bool ok = open_reader(scanner, scanner->split_arena, err);
    uint32_t rows;
    while (ok && !scanner->self->task->partition_satisfied && (ok = next_batch(scanner, &rows, err)) && rows > 0) {
        ok = scan_filter_push(scanner->scan_filter, fetcher_of(scanner), rows, out, err);
        if (ok && may_look_ahead &&
            scan_filter_pushed(scanner->scan_filter) - pushed >
                LOOK_AHEAD_AFTER_ROWS + 4 * (uint64_t)scanner->self->task->row_bound->wanted) {
            may_look_ahead = false;
            ok = look_ahead(scanner, err);
        }
    }
    return ok;
}

/* As in Spark, a file's blocks cover it whole, with its header and footer. */
static FileRange block_of(const DataFile *file, SplitList splits, size_t split) {
    uint64_t start = split ? splits.items[split].offset : 0;
    uint64_t end = split + 1 < splits.count ? splits.items[split + 1].offset : file->status.size;
    return (FileRange){.path = file->path.data, .offset = start, .size = end - start};
}

static bool read_split(FileScanner *scanner, size_t split, Consumer *out, Error *err) {
    StatisticsSource statistics = turn_to(scanner, split);
    Verdict verdict = scan_filter_begin(scanner->scan_filter, statistics);
    if (verdict == PASSES_NONE) {
        return true;
    }
    scanner->file_failed = false;
    scanner->self->task->input_file = block_of(scanner->file, scanner->open.summary->splits, split);
    bool ok;
    if (scanner->totals) {
        bool is_known = verdict == PASSES_ALL && scanner->open.summary->rows_are_exact;
        Consumer *counter = scan_totals_begin(scanner->totals, statistics, is_known, out);
        ok = (!counter || read_rows(scanner, counter, err)) && scan_totals_end(scanner->totals, err);
    } else {
        ok = read_rows(scanner, out, err);
    }
    scanner->self->task->input_file = (FileRange){0};
    return ok;
}

static bool scan_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    FileScanner *scanner = self->state;
    const ScanSplit *assigned = &scanner->parameters->splits.items[partition];
    const DataFile *file = &scanner->plan->scan.listing->files.items[assigned->file];
    if (scanner->parameters->order) {
        row_bound_start_partition(self->task->row_bound, self->task->partition - partition + assigned->place);
        if (assigned->first_rank > row_bound_rank(self->task->row_bound)) {
            return true;
        }
    }
    /* A file stays open while the task goes on to its other splits. */
    if (file != scanner->file || !scanner->open.summary) {
        arena_reset(scanner->split_arena);
        arena_reset(scanner->file_arena);
        scanner->file = file;
        scanner->open = (ScannedFile){.scan = &scanner->scan, .index = assigned->file};
        if (scan_filter_begin(scanner->scan_filter, turn_to(scanner, 0)) == PASSES_NONE) {
            return true;
        }
        ScannedFile opened = {.scan = &scanner->scan, .index = assigned->file, .summary = assigned->summary};
        if (!scanned_file_open(scanner->file_arena, &opened, err)) {
            return scan_skips_bad_file(&opened, err);
        }
        scanner->open = opened;
    }
    size_t count = scanner->open.summary->splits.count;
    size_t first = assigned->split == EVERY_SPLIT ? 0 : assigned->split;
    size_t end = assigned->split == EVERY_SPLIT ? count : MIN(first + 1, count);
    for (size_t split = first; split < end && !self->task->partition_satisfied; split++) {
        if (!read_split(scanner, split, out, err)) {
            return scanner->file_failed && scan_skips_bad_file(&scanner->open, err);
        }
    }
    return true;
}

static bool scan_open(Operator *self, Error *err) {
    Arena *arena = self->arena;
    const ScanParameters *parameters = self->rdd->parameters;
    const Plan *plan = parameters->plan;
    FileScanner *scanner = self->state = ARENA_NEW(arena, FileScanner);
    *scanner = (FileScanner){.self = self, .parameters = parameters, .plan = plan};
    scanner->known = ARENA_ARRAY(arena, KnownStatistics, plan->columns.count);
    scanner->totals = parameters->totals.count ? scan_totals_new(self, parameters) : NULL;
    scanner->file_arena = arena_child(arena);
    scanner->split_arena = arena_child(arena);
    scanner->batch_arena = arena_child(arena);
    scanner->scan_filter = scan_filter_open(self, plan, parameters->order, err);
    if (!scanner->scan_filter) {
        return false;
    }
    scanner->stand_ins = ARENA_ARRAY(arena, const Vector *, plan->columns.count);
    for (size_t at = 0; at < parameters->null_tested.count; at++) {
        uint32_t column = parameters->null_tested.items[at];
        if (column < plan->scan.source->data_schema->fields.count && !scan_filter_tests(scanner->scan_filter, column)) {
            scanner->stand_ins[column] = any_value(arena, plan->columns.items[column]->type);
        }
    }
    size_t data_columns = plan->scan.source->data_schema->fields.count;
    uint32_t *columns = ARENA_ARRAY(arena, uint32_t, data_columns), count = 0;
    scanner->request_positions = ARENA_ARRAY(arena, uint32_t, data_columns);
    for (uint32_t column = 0; column < data_columns; column++) {
        scanner->request_positions[column] = count;
        columns[count] = column;
        count += scan_filter_uses(scanner->scan_filter, column);
        scanner->may_look_ahead |=
            scan_filter_uses(scanner->scan_filter, column) && !scan_filter_tests(scanner->scan_filter, column);
    }
    scanner->may_look_ahead &= parameters->keeps_rows && self->task->row_bound->wanted <= MOST_LEADERS;
    scanner->data_columns = data_columns;
    scanner->scan = (TableScan){.source = plan->scan.source,
                                .listing = plan->scan.listing,
                                .warnings = self->task->warnings,
                                .columns = columns,
                                .column_count = count};
    return true;
}

const RddKind scan_rdd = {.name = "scan",
                          .codec = &scan_parameters,
                          .open = scan_open,
                          .compute = scan_compute,
                          .partition_key = scan_partition_key,
                          .partition_size = scan_partition_size};
