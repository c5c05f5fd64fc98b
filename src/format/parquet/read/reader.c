/* Reads one split of a Parquet file, handing each column to the reader that suits it. */
#include "format/parquet/read/reader.h"

#include "format/parquet/read/flat_column.h"
#include "format/parquet/read/nested_column.h"
#include "format/parquet/read/page_index.h"
#include "rdd/task.h"

/* Rows are passed over in blocks of this many, counted from the split's first. */
enum { SKIP_ROWS = 256 };

/* A column that the file lacks has neither reader. */
typedef struct ParquetColumnRead {
    const Type *type;
    const SchemaNode *node;
    FlatColumn *flat;
    NestedColumn *nested;
} ParquetColumnRead;

typedef struct ParquetReader {
    GroupContext context;
    const Footer *footer;
    ParquetColumnRead *columns;
    size_t column_count;
    uint32_t batch_rows; /* the most */
    uint64_t *skipped;   /* a bit for each block, or NULL */
    int64_t first_row;
    int64_t batch_row; /* the first of the current batch, within the row group */
    int64_t next_row;
    int64_t end_row;
} ParquetReader;

static bool open_column(GroupContext *context, const Footer *footer, const Field *field, ParquetColumnRead *column,
                        Error *err) {
    const SchemaNode *node;
    column->type = field->type;
    if (!nested_column_find_field(context, &footer->schema.root, field, &node, err)) {
        return false;
    }
    column->node = node;
    if (node && node->kind == NODE_LEAF) {
        column->flat = flat_column_open(context, node, field, err);
    } else if (node) {
        column->nested = nested_column_open(context, node, field, err);
    }
    return !node || column->flat || column->nested;
}

Reader *parquet_open_reader(Arena *arena, const ReadRequest *request, Error *err) {
    const ParquetSummary *summary = (const ParquetSummary *)request->summary;
    RowRange range = summary->ranges.items[request->split];
    ParquetReader *reader = ARENA_NEW(arena, ParquetReader);
    GroupContext *context = &reader->context;
    *context = (GroupContext){.arena = arena,
                              .batch_arena = arena_child(arena),
                              .file = request->file,
                              .group = range.group,
                              .batch_size = batch_byte_limit(arena_budget(arena)),
                              .case_sensitive = request->context.semantics.case_sensitive};
    growable_init(&context->scratch, arena);
    ReadSettings settings;
    if (!read_settings_parse(&request->context, &settings, err) ||
        !read_settings_calendars(&request->context, &summary->footer, &context->calendars, err)) {
        return NULL;
    }
    context->is_strict = semantics_is_strict(request->context.semantics);
    context->verifies_checksums = settings.verifies_checksums;
    context->refuses_nanoseconds = request->context.refuses_nanoseconds;
    reader->footer = &summary->footer;
    reader->column_count = request->column_count;
    reader->first_row = reader->next_row = range.first_row;
    reader->end_row = range.first_row + range.rows;
    reader->columns = ARENA_ARRAY(arena, ParquetColumnRead, request->column_count);
    for (size_t index = 0; index < request->column_count; index++) {
        const Field *field = &request->schema->fields.items[request->columns[index]];
        if (!open_column(context, &summary->footer, field, &reader->columns[index], err)) {
            return NULL;
        }
    }
    /* Lists hide where rows begin, so if any is read, the first piece of a row group stands for all. */
    if (context->reads_lists) {
        reader->end_row = range.first_row == 0 ? range.group->rows : range.first_row;
    }
    double fitting_rows = (double)context->batch_size * (double)range.group->rows / MAX(context->decoded_size, 1);
    reader->batch_rows = (uint32_t)MIN(MAX(fitting_rows, 1), BATCH_ROWS);
    return (Reader *)reader;
}

static size_t block_count(const ParquetReader *reader) {
    return (size_t)(reader->end_row - reader->first_row - 1) / SKIP_ROWS + 1;
}

/* Marks the blocks that lie wholly within these rows of the row group. */
static bool skip_rows(ParquetReader *reader, RowSpan rows, Error *err) {
    if (!reader->skipped) {
        size_t words = bitmap_words(block_count(reader));
        if (!(reader->skipped = arena_try(reader->context.arena, words, sizeof(uint64_t), err))) {
            return false;
        }
        memset(reader->skipped, 0, words * sizeof(uint64_t));
    }
    size_t first = ((size_t)MAX(rows.first - reader->first_row, 0) + SKIP_ROWS - 1) / SKIP_ROWS;
    size_t end =
        rows.end >= reader->end_row ? block_count(reader) : (size_t)MAX(rows.end - reader->first_row, 0) / SKIP_ROWS;
    for (size_t block = first; block < end; block++) {
        bitmap_set(reader->skipped, block);
    }
    return true;
}

bool parquet_narrow(Reader *reader, size_t column, const ColumnCondition *condition, Error *err) {
    ParquetReader *parquet = (ParquetReader *)reader;
    const ParquetColumnRead *tested = &parquet->columns[column];
    GroupContext *context = &parquet->context;
    /* In an object store, a request for an index takes as long as one for the pages. */
    if (!tested->flat || parquet->next_row == parquet->end_row ||
        path_has(str_from(file_path(context->file)), FILES_HAVE_HIGH_LATENCY)) {
        return true;
    }
    IndexedChunk chunk = {.arena = context->batch_arena,
                          .file = context->file,
                          .footer = parquet->footer,
                          .group = context->group,
                          .leaf = tested->node,
                          .conversion = flat_column_conversion(tested->flat)};
    RowSpans excluded;
    bool ok = page_index_exclude(&chunk, condition, &excluded, err);
    for (size_t at = 0; ok && at < excluded.count; at++) {
        ok = skip_rows(parquet, excluded.items[at], err);
    }
    return ok;
}

static bool is_skipped(const ParquetReader *reader, int64_t row) {
    return row < reader->end_row && bitmap_get(reader->skipped, (size_t)(row - reader->first_row) / SKIP_ROWS);
}

static int64_t next_block_row(const ParquetReader *reader, int64_t row) {
    return row + MIN(SKIP_ROWS - (row - reader->first_row) % SKIP_ROWS, reader->end_row - row);
}

/* Moves past skipped rows, and returns how many follow them before others. */
static uint32_t find_next_rows(ParquetReader *reader) {
    while (reader->skipped && is_skipped(reader, reader->next_row)) {
        reader->next_row = next_block_row(reader, reader->next_row);
    }
    int64_t end = reader->next_row + MIN(reader->end_row - reader->next_row, reader->batch_rows);
    for (int64_t row = reader->next_row; reader->skipped && row < end; row = next_block_row(reader, row)) {
        end = is_skipped(reader, row) ? row : end;
    }
    return (uint32_t)(end - reader->next_row);
}

static bool limit_batch(ParquetReader *reader, uint32_t *rows, Error *err) {
    bool may_be_heavy = *rows > 0 && reader->context.uneven_size > (double)reader->context.batch_size;
    for (size_t index = 0; may_be_heavy && index < reader->column_count; index++) {
        const ParquetColumnRead *column = &reader->columns[index];
        if ((column->flat && !flat_column_limit_batch(column->flat, reader->next_row, rows, err)) ||
            (column->nested && !nested_column_limit_batch(column->nested, reader->next_row, rows, err))) {
            return false;
        }
    }
    return true;
}

bool parquet_next(Reader *reader, uint32_t *rows, Error *err) {
    ParquetReader *parquet = (ParquetReader *)reader;
    arena_reset(parquet->context.batch_arena);
    *rows = find_next_rows(parquet);
    if (!limit_batch(parquet, rows, err)) {
        return false;
    }
    parquet->batch_row = parquet->next_row;
    parquet->next_row += *rows;
    return arena_check(parquet->context.arena, err);
}

const Vector *parquet_column(Reader *reader, size_t column, Selection selection, Error *err) {
    ParquetReader *parquet = (ParquetReader *)reader;
    const ParquetColumnRead *wanted = &parquet->columns[column];
    if (wanted->flat) {
        return flat_column_read(wanted->flat, parquet->batch_row, selection, err);
    }
    if (wanted->nested) {
        return nested_column_read(wanted->nested, parquet->batch_row, selection, err);
    }
    Arena *arena = parquet->context.batch_arena;
    return vector_repeat(arena, value_null(arena, wanted->type), 0, selection.count);
}
