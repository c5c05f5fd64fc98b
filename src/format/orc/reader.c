/* Reads one stripe of an ORC file. The numbers in the switches are the format's field numbers. */
#include "format/orc/reader.h"

#include "base/text/protobuf.h"
#include "format/orc/column_reader.h"
#include "rdd/task.h"

typedef struct OrcColumnRead {
    const Type *type;
    ColumnReader *reader; /* NULL if the file lacks it */
    uint64_t row;         /* the next that it would give */
} OrcColumnRead;

typedef struct OrcReader {
    StripeContext context;
    Arena *batch_arena;
    OrcColumnRead *columns;
    uint64_t batch_row;
    uint32_t batch_rows;
    uint32_t full_batch_rows; /* of every batch but the last */
    uint64_t rows;
} OrcReader;

const Type *orc_infer_schema(Arena *arena, UNUSED const FormatContext *context, File *file, Error *err) {
    Arena *scratch = arena_child(arena);
    const OrcTail *tail = orc_tail_read(scratch, file, err);
    const Type *schema = tail ? orc_sql_type(arena, tail->types, err) : NULL;
    arena_free(scratch);
    if (tail && !schema) {
        error_in(err, "file %s", file_path(file));
    }
    return schema;
}

const FileSummary *orc_summarize(Arena *arena, UNUSED const FormatContext *context, File *file, Error *err) {
    const OrcTail *tail = orc_tail_read(arena, file, err);
    return tail ? &tail->base : NULL;
}

/* Fields 1 to 3 of a message of numbers. */
static bool read_numbers(Str message, uint64_t numbers[4]) {
    ByteReader in = bytes_reader(message);
    for (ProtoField field; protobuf_next(&in, &field);) {
        numbers[field.number <= 3 ? field.number : 0] = field.value;
    }
    return !in.failed;
}

/* Streams lie one after another, in the order of the list. */
static bool add_stream(StripeContext *context, Str message, ByteRange *rest) {
    uint64_t numbers[4] = {0};
    if (!read_numbers(message, numbers) || numbers[3] > rest->size) {
        return false;
    }
    if (numbers[1] < ORC_STREAM_KINDS && numbers[2] < context->tail->type_count) {
        context->columns[numbers[2]].streams[numbers[1]] = (ByteRange){.offset = rest->offset, .size = numbers[3]};
    }
    *rest = (ByteRange){.offset = rest->offset + numbers[3], .size = rest->size - numbers[3]};
    return true;
}

static bool read_stripe_footer(StripeContext *context, const OrcStripe *stripe, Error *err) {
    Str message;
    if (!orc_read_range(context->arena, &context->source, stripe->footer, &message, err)) {
        return false;
    }
    context->columns = ARENA_ARRAY(context->arena, StoredColumn, context->tail->type_count);
    ByteRange rest = stripe->streams;
    size_t encodings = 0;
    ByteReader in = bytes_reader(message);
    for (ProtoField field; protobuf_next(&in, &field);) {
        uint64_t numbers[4] = {0};
        if (field.number == 1) {
            in.failed = !add_stream(context, field.bytes, &rest);
        } else if (field.number == 2 && encodings < context->tail->type_count) {
            in.failed = !read_numbers(field.bytes, numbers);
            context->columns[encodings].encoding = numbers[1];
            context->columns[encodings++].dictionary_size = numbers[2];
        } else if (field.number == 3) {
            context->writer_zone = field.bytes;
        }
    }
    return (!in.failed && encodings == context->tail->type_count) ||
           error_corrupt(err, context->source.file, "the footer of its stripe at byte %llu is malformed",
                         (unsigned long long)stripe->streams.offset);
}

Reader *orc_open_reader(Arena *arena, const ReadRequest *request, Error *err) {
    const OrcTail *tail = (const OrcTail *)request->summary;
    const OrcStripe *stripe = &tail->stripes.items[request->split];
    OrcReader *reader = ARENA_NEW(arena, OrcReader);
    *reader = (OrcReader){
        .context = {.arena = arena,
                    .format = request->context,
                    .tail = tail,
                    .source = {.file = request->file, .codec = tail->codec, .chunk_size = tail->chunk_size}},
        .batch_arena = arena_child(arena),
        .columns = ARENA_ARRAY(arena, OrcColumnRead, request->column_count),
        .rows = stripe->rows};
    reader->context.offset = stripe->streams.offset;
    growable_init(&reader->context.source.compressed, arena);
    bool ok = request->column_count == 0 || read_stripe_footer(&reader->context, stripe, err);
    double full_size = 0;
    for (size_t at = 0; ok && at < request->column_count; at++) {
        const Field *field = &request->schema->fields.items[request->columns[at]];
        reader->columns[at].type = field->type;
        ok = column_reader_open_field(&reader->context, tail->types, field, request->columns[at], field->name,
                                      &reader->columns[at].reader, err);
        full_size += ok ? orc_full_batch_size(stripe, reader->columns[at].reader) : 0;
    }
    double fitting_rows = (double)batch_byte_limit(arena_budget(arena)) * BATCH_ROWS / MAX(full_size, 1);
    reader->full_batch_rows = (uint32_t)MIN(MAX(fitting_rows, 1), BATCH_ROWS);
    return ok ? (Reader *)reader : NULL;
}

bool orc_next(Reader *reader, uint32_t *rows, Error *err) {
    OrcReader *orc = (OrcReader *)reader;
    arena_reset(orc->batch_arena);
    orc->batch_row += orc->batch_rows;
    *rows = orc->batch_rows = (uint32_t)MIN(orc->rows - orc->batch_row, orc->full_batch_rows);
    return arena_check(orc->context.arena, err);
}

/* The batches in which a column was not asked for are decoded only if a later one is. */
static bool catch_up(OrcReader *orc, OrcColumnRead *column, Error *err) {
    for (; column->row < orc->batch_row; column->row += orc->full_batch_rows) {
        Arena *scratch = arena_child(orc->batch_arena);
        bool ok = column_reader_read(column->reader, scratch, orc->full_batch_rows,
                                     (Selection){.rows = NULL, .count = 1}, err);
        arena_free(scratch);
        if (!ok) {
            return false;
        }
    }
    column->row += orc->batch_rows;
    return true;
}

const Vector *orc_column(Reader *reader, size_t column, Selection selection, Error *err) {
    OrcReader *orc = (OrcReader *)reader;
    OrcColumnRead *wanted = &orc->columns[column];
    if (!wanted->reader) {
        return vector_repeat(orc->batch_arena, value_null(orc->batch_arena, wanted->type), 0, selection.count);
    }
    return catch_up(orc, wanted, err)
               ? column_reader_read(wanted->reader, orc->batch_arena, orc->batch_rows, selection, err)
               : NULL;
}
