/* What a footer tells the planner: the splits of a file, and the statistics that can be trusted. */
#include "format/parquet/read/reader.h"

#include "format/parquet/read/pages/page_reader.h"
#include "format/parquet/read/statistics.h"

enum {
    PIECE_ROWS = 256 * BATCH_ROWS,
    MAX_PIECES = 16,
    MAX_PEEKED_COLUMNS = 256,
};

/* Spark's row groups hold millions of rows, too few tasks to keep every thread busy. A piece of one costs little more
 * than its own pages, unless every look at a page is a request to an object store. */
static int64_t piece_count(const Footer *footer, const RowGroup *group, uint64_t size) {
    if (footer->row_group_count >= MAX_PIECES || size < MAX_PIECES) {
        return 1;
    }
    return MAX(1, MIN(group->rows / PIECE_ROWS, MAX_PIECES));
}

static void add_splits(Arena *arena, ParquetSummary *summary, const RowGroup *group, bool is_remote) {
    uint64_t start = UINT64_MAX;
    uint64_t end = 0;
    for (size_t column = 0; column < summary->footer.schema.leaf_count; column++) {
        start = MIN(start, group->chunks[column].offset);
        end = MAX(end, group->chunks[column].offset + group->chunks[column].size);
    }
    start = MIN(start, end);
    int64_t pieces = is_remote ? 1 : piece_count(&summary->footer, group, end - start);
    int64_t piece_rows = group->rows / pieces / BATCH_ROWS * BATCH_ROWS;
    uint64_t piece_size = (end - start) / (uint64_t)pieces;
    for (int64_t piece = 0; piece < pieces; piece++) {
        bool is_last = piece == pieces - 1;
        RowRange range = {.group = group,
                          .first_row = piece * piece_rows,
                          .rows = is_last ? group->rows - piece * piece_rows : piece_rows};
        uint64_t offset = start + (uint64_t)piece * piece_size;
        list_push(arena, &summary->ranges, range);
        list_push(arena, &summary->base.splits,
                  (Split){.offset = offset, .size = is_last ? end - offset : piece_size, .rows = range.rows});
    }
    summary->base.estimated_rows += (double)group->rows;
}

static void peek_dictionaries(Arena *arena, File *file, ParquetSummary *summary) {
    const FileSchema *schema = &summary->footer.schema;
    summary->dictionary_sizes = ARENA_ARRAY(arena, int64_t, schema->leaf_count);
    for (size_t column = 0; summary->ranges.count > 0 && column < schema->leaf_count; column++) {
        const ColumnChunk *chunk = &summary->ranges.items[0].group->chunks[column];
        bool is_useful = chunk->is_all_dictionary && chunk->distinct_count < 0 && column < MAX_PEEKED_COLUMNS &&
                         schema->leaves[column]->levels.repetition == 0;
        summary->dictionary_sizes[column] = is_useful ? page_peek_dictionary_size(file, chunk) : -1;
    }
}

const FileSummary *parquet_summarize(Arena *arena, const FormatContext *context, File *file, Error *err) {
    ParquetSummary *summary = ARENA_NEW(arena, ParquetSummary);
    if (!footer_read(arena, file, &summary->footer, err)) {
        return NULL;
    }
    bool is_remote = path_has(str_from(file_path(file)), FILES_HAVE_HIGH_LATENCY);
    summary->base.rows_are_exact = true;
    for (size_t group = 0; group < summary->footer.row_group_count; group++) {
        if (summary->footer.row_groups[group].rows > 0) {
            add_splits(arena, summary, &summary->footer.row_groups[group], is_remote);
        }
    }
    if (context->wants_estimates && !is_remote) {
        peek_dictionaries(arena, file, summary);
    }
    return &summary->base;
}

static int64_t estimate_distinct(const ParquetSummary *summary, const SchemaNode *leaf, RowRange range) {
    const ColumnChunk *chunk = &range.group->chunks[leaf->column];
    bool is_peeked = chunk->distinct_count <= 0 && summary->dictionary_sizes;
    int64_t count = is_peeked ? summary->dictionary_sizes[leaf->column] : chunk->distinct_count;
    return count > 0 ? MIN(count, range.rows) : -1;
}

ColumnStatistics parquet_statistics(Arena *arena, const FormatContext *context, const FileSummary *summary,
                                    size_t split, const Type *schema, size_t column) {
    const Field *field = &schema->fields.items[column];
    const ParquetSummary *parquet = (const ParquetSummary *)summary;
    const Footer *footer = &parquet->footer;
    RowRange range = parquet->ranges.items[split];
    ColumnStatistics statistics = {.null_count = -1, .distinct_count = -1};
    bool ambiguous;
    const SchemaNode *leaf =
        schema_node_find(&footer->schema.root, field->name, context->semantics.case_sensitive, &ambiguous);
    if (!leaf) {
        return (ColumnStatistics){.null_count = range.rows, .has_value_count = true};
    }
    Calendars calendars;
    Conversion conversion;
    Error ignored;
    if (ambiguous || leaf->kind != NODE_LEAF || !read_settings_calendars(context, footer, &calendars, &ignored) ||
        !conversion_find(&leaf->type, field->type, &calendars, semantics_is_strict(context->semantics), &conversion)) {
        return statistics;
    }
    const ColumnChunk *chunk = &range.group->chunks[leaf->column];
    statistics = statistics_decode(arena, footer, leaf, &conversion, chunk, range.group->rows);
    statistics.distinct_count = estimate_distinct(parquet, leaf, range);
    if (range.rows < range.group->rows) {
        bool is_all_null = statistics.null_count == range.group->rows;
        statistics.null_count = statistics.null_count > 0 ? -1 : statistics.null_count;
        statistics.null_count = is_all_null ? range.rows : statistics.null_count;
        statistics.value_count = range.first_row == 0 ? statistics.value_count : 0;
    }
    return statistics;
}
