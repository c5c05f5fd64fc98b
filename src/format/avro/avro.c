/* The rows of USING avro and STORED AS AVRO in the table of formats, and their reader. */
#include "format/formats.h"

#include "format/avro/container.h"
#include "format/avro/writer.h"
#include "record/avro_decode.h"

typedef struct AvroReader {
    ReadRequest request;
    const AvroPlan *plan;
    Arena *scratch;
    uint64_t next_block;
    int64_t rows_left; /* in this block */
    Growable block;
    AvroDecoder decoder;
    const Vector *rows;
} AvroReader;

static bool check_options(const FormatContext *context, Error *err) {
    static const char *const lacking[] = {"positionalFieldMatching", "enableStableIdentifiersForUnionType"};
    for (size_t at = 0; at < COUNT_OF(lacking); at++) {
        if (str_is_fold(options_get(context->options, lacking[at]), "true")) {
            return error_unsupported(err, "the Avro option %s", lacking[at]);
        }
    }
    return true;
}

static bool holds_type(const Type *type) {
    return type->id == TYPE_MAP ? type_child(type, 0)->id == TYPE_STRING
                                : type_is_nested(type) || (type->id != TYPE_NULL && type->id <= TYPE_TIMESTAMP_NTZ);
}

static const Type *infer_schema(Arena *arena, const FormatContext *context, File *file, Error *err) {
    const AvroNode *given;
    const AvroFile *avro =
        avro_given_schema(arena, context->options, &given, err) ? avro_read_header(arena, file, err) : NULL;
    return !avro ? NULL : given ? given->type : avro->schema->type;
}

/* A field that a file lacks is NULL, so a default of another value would be lost. */
static bool check_defaults(const AvroNode *given, const AvroNode *stored, Error *err) {
    for (size_t at = 0; given && at < given->children.count; at++) {
        const AvroNode *field = given->children.items[at];
        bool is_lacking = field->has_default;
        for (size_t other = 0; is_lacking && other < stored->children.count; other++) {
            is_lacking = !str_equal_fold(field->name, stored->children.items[other]->name);
        }
        if (is_lacking) {
            return error_unsupported(err, "the default value of the Avro field %.*s, which a file lacks",
                                     STR_ARG(field->name));
        }
    }
    return true;
}

static Reader *open_with_calendar(Arena *arena, const ReadRequest *request, bool is_julian, Error *err) {
    const AvroFile *avro = (const AvroFile *)request->summary;
    AvroReader *reader = ARENA_NEW(arena, AvroReader);
    bool *wanted = ARENA_ARRAY(arena, bool, request->schema->fields.count);
    for (size_t column = 0; column < request->column_count; column++) {
        wanted[request->columns[column]] = true;
    }
    *reader =
        (AvroReader){*request, avro_plan(arena, avro->schema, request->schema, wanted, request->context.semantics, err),
                     arena_child(arena), avro->summary.splits.items[request->split].offset};
    reader->decoder.julian_zone = is_julian || avro->is_julian ? request->context.semantics.zone : NULL;
    growable_init(&reader->block, arena);
    const AvroNode *given;
    return (reader->plan && avro_given_schema(arena, request->context.options, &given, err) &&
            check_defaults(given, avro->schema, err)) ||
                   error_in(err, "file %s", file_path(request->file))
               ? (Reader *)reader
               : NULL;
}

static Reader *open_reader(Arena *arena, const ReadRequest *request, Error *err) {
    return open_with_calendar(arena, request,
                              str_is_fold(options_get(request->context.options, "datetimeRebaseMode"), "LEGACY"), err);
}

static Reader *open_hive_reader(Arena *arena, const ReadRequest *request, Error *err) {
    return open_with_calendar(arena, request, true, err);
}

static bool next(Reader *opaque, uint32_t *rows, Error *err) {
    AvroReader *reader = (AvroReader *)opaque;
    const ReadRequest *request = &reader->request;
    AvroDecoder *decoder = &reader->decoder;
    Split split = request->summary->splits.items[request->split];
    arena_reset(reader->scratch);
    while (!reader->rows_left && reader->next_block < split.offset + split.size) {
        arena_reset(reader->scratch);
        if (!avro_read_block(reader->scratch, (const AvroFile *)request->summary, request->file, &reader->next_block,
                             &reader->rows_left, &reader->block, err)) {
            return false;
        }
        decoder->in = bytes_reader(growable_str(&reader->block));
    }
    *rows = (uint32_t)MIN(reader->rows_left, BATCH_ROWS);
    reader->rows_left -= *rows;
    Slots *slots = slots_new(reader->scratch, request->schema);
    if (!slots_reserve(slots, *rows, err)) {
        return false;
    }
    decoder->err = err;
    slots->vector.count = *rows;
    for (size_t row = 0; row < *rows && !decoder->in.failed; row++) {
        avro_decode(decoder, reader->plan, slots, row);
    }
    reader->rows = slots_finish(slots);
    return !decoder->out_of_memory &&
           ((!decoder->in.failed && (reader->rows_left || decoder->in.next == decoder->in.end)) ||
            error_corrupt(err, request->file, "a block's rows are damaged, or hold a value that its column cannot"));
}

static const Vector *column(Reader *opaque, size_t position, Selection selection, UNUSED Error *err) {
    const AvroReader *reader = (AvroReader *)opaque;
    return vector_select(reader->scratch, reader->rows->children[reader->request.columns[position]], selection);
}

static Writer *open_writer(Arena *arena, const WriteRequest *request, Error *err) {
    if (options_get(request->context.options, "avroSchema").data) {
        error_unsupported(err, "writing with the option avroSchema");
        return NULL;
    }
    return avro_open_writer(arena, request, false, err);
}

static Writer *open_hive_writer(Arena *arena, const WriteRequest *request, Error *err) {
    return avro_open_writer(arena, request, true, err);
}

static Str file_suffix(UNUSED Arena *arena, UNUSED const FormatContext *context) { return STR(".avro"); }

#define AVRO_MEMBERS                                                                                                   \
    .check_options = check_options, .holds_type = holds_type, .infer_schema = infer_schema,                            \
    .summarize = avro_summarize, .next = next, .column = column, .write = avro_write,                                  \
    .buffered_size = avro_buffered_size, .flush = avro_flush, .finish = avro_flush, .file_suffix = file_suffix

const Format avro_format = {.name = "avro", .open_reader = open_reader, .open_writer = open_writer, AVRO_MEMBERS};
const Format hive_avro_format = {
    .name = "hiveavro", .open_reader = open_hive_reader, .open_writer = open_hive_writer, AVRO_MEMBERS};
