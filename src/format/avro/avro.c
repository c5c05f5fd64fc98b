/* The rows of USING avro and STORED AS AVRO in the table of formats, and their reader. */
#include "format/formats.h"

#include "format/avro/container.h"
#include "format/avro/writer.h"
#include "record/avro/decode.h"
#include "record/avro/options.h"
#include "record/avro/resolve.h"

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

static bool holds_type(const Type *type) {
    if (type->id == TYPE_MAP) {
        return type_child(type, 0)->id == TYPE_STRING;
    }
    return type->id == TYPE_BOOLEAN ||
           type_has_trait(type->id, TRAIT_NUMERIC | TRAIT_BYTES | TRAIT_DATETIME | TRAIT_NESTED);
}

static const Type *infer_schema(Arena *arena, const FormatContext *context, File *file, Error *err) {
    const AvroNode *given;
    const AvroFile *avro =
        avro_given_schema(arena, context->options, &given, err) ? avro_read_header(arena, file, err) : NULL;
    if (!avro) {
        return NULL;
    }
    return given ? given->type : avro->schema->type;
}

/* The file's own schema, or what it is under the schema that the options give. */
static const AvroNode *schema_to_read(Arena *arena, const FormatContext *context, const AvroFile *avro, Error *err) {
    const AvroNode *given;
    if (!avro_given_schema(arena, context->options, &given, err)) {
        return NULL;
    }
    /* Firesteel's first release gave its files this name, and a schema that came from the columns alone. */
    AvroRules rules = {.is_strict = semantics_is_strict(context->semantics),
                       .keeps_unmatched = str_is(avro->schema->full_name, "record_0")};
    return given ? avro_resolve(arena, avro->schema, given, rules, err) : avro->schema;
}

/* Hive knows only the Julian calendar. */
static bool choose_calendar(const FormatContext *context, const AvroFile *avro, bool for_hive, Rebase *rebase,
                            Error *err) {
    if (for_hive) {
        rebase->mode = REBASE_LEGACY;
    } else if (avro->spark_version.data) {
        rebase->mode = rebase_mode_of_file(avro->spark_version, "3.0.0", avro->has_legacy_datetime);
    } else if (!rebase_mode_parse(context->options, AVRO_REBASE_IN_READ, &rebase->mode, err)) {
        return false;
    }
    if (rebase->mode != REBASE_LEGACY) {
        return true;
    }
    if (avro->spark_zone.data) {
        rebase->zone = zone_find(avro->spark_zone, err);
    } else {
        rebase->zone = for_hive ? context->semantics.zone : zone_system();
    }
    return rebase->zone;
}

static Reader *open_any_reader(Arena *arena, const ReadRequest *request, bool for_hive, Error *err) {
    const AvroFile *avro = (const AvroFile *)request->summary;
    bool *wanted = ARENA_ARRAY(arena, bool, request->schema->fields.count);
    for (size_t column = 0; column < request->column_count; column++) {
        wanted[request->columns[column]] = true;
    }
    AvroReader *reader = ARENA_NEW(arena, AvroReader);
    *reader = (AvroReader){.request = *request,
                           .scratch = arena_child(arena),
                           .next_block = avro->summary.splits.items[request->split].offset};
    growable_init(&reader->block, arena);
    const AvroNode *schema = schema_to_read(arena, &request->context, avro, err);
    reader->plan = schema ? avro_plan(arena, schema, request->schema, wanted, request->context.semantics, err) : NULL;
    if (!reader->plan || !choose_calendar(&request->context, avro, for_hive, &reader->decoder.rebase, err)) {
        error_in(err, "file %s", file_path(request->file));
        return NULL;
    }
    return (Reader *)reader;
}

static Reader *open_reader(Arena *arena, const ReadRequest *request, Error *err) {
    return open_any_reader(arena, request, false, err);
}

static Reader *open_hive_reader(Arena *arena, const ReadRequest *request, Error *err) {
    return open_any_reader(arena, request, true, err);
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
    if (decoder->out_of_memory || decoder->value_refused) {
        return error_in(err, "file %s", file_path(request->file));
    }
    return (!decoder->in.failed && (reader->rows_left || decoder->in.next == decoder->in.end)) ||
           error_corrupt(err, request->file, "a block's rows are damaged");
}

static const Vector *column(Reader *opaque, size_t position, Selection selection, UNUSED Error *err) {
    const AvroReader *reader = (AvroReader *)opaque;
    return vector_select(reader->scratch, reader->rows->children[reader->request.columns[position]], selection);
}

static Writer *open_writer(Arena *arena, const WriteRequest *request, Error *err) {
    return avro_open_writer(arena, request, false, err);
}

static Writer *open_hive_writer(Arena *arena, const WriteRequest *request, Error *err) {
    return avro_open_writer(arena, request, true, err);
}

static Str hive_file_suffix(UNUSED Arena *arena, UNUSED const FormatContext *context) { return STR(".avro"); }

#define AVRO_MEMBERS                                                                                                   \
    .options = &avro_option_table, .holds_type = holds_type, .infer_schema = infer_schema,                             \
    .summarize = avro_summarize, .next = next, .column = column, .write = avro_write,                                  \
    .buffered_size = avro_buffered_size, .flush = avro_flush, .finish = avro_flush

const Format avro_format = {.name = "avro",
                            .open_reader = open_reader,
                            .open_writer = open_writer,
                            .file_suffix = avro_file_suffix,
                            AVRO_MEMBERS};
const Format hive_avro_format = {.name = "hiveavro",
                                 .open_reader = open_hive_reader,
                                 .open_writer = open_hive_writer,
                                 .file_suffix = hive_file_suffix,
                                 AVRO_MEMBERS};
