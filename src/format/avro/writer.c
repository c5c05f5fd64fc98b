/* writer.c: encoding rows, a block at a time. */
#include "format/avro/writer.h"

#include "base/os/uuid.h"
#include "config/settings.h"
#include "format/avro/container.h"
#include "record/avro/encode.h"
#include "record/avro/options.h"

enum { BLOCK_SIZE = 128 << 10 };

#define DEFAULT_CODEC settings_default("spark.sql.avro.compression.codec").data

typedef struct AvroWriter {
    Arena *arena;
    Arena *scratch; /* for one batch */
    File *file;
    const Type *row_type;
    const AvroNode *given; /* the schema that the options give, or NULL for that of avro_schema_write */
    bool in_millis;
    const AvroCodec *codec;
    AvroEncoder encoder;
    Str marker;
    Buffer rows;
    int64_t count;
    Growable block;
} AvroWriter;

/* ---- Values in the schema of avro_schema_write, which needs no matching. ---- */

static bool put_value(AvroWriter *writer, const Vector *vector, size_t row);

static bool put_fields(AvroWriter *writer, const Vector *const *fields, size_t count, size_t row) {
    for (size_t at = 0; at < count; at++) {
        if (!put_value(writer, fields[at], row)) {
            return false;
        }
    }
    return true;
}

static bool put_items(AvroWriter *writer, const Vector *lists, ListEntry list) {
    bool is_map = lists->type->id == TYPE_MAP;
    if (list.size) {
        avro_put_long(&writer->rows, list.size);
    }
    for (size_t at = list.offset; at < list.offset + list.size; at++) {
        if (is_map) {
            avro_put_bytes(&writer->rows, vector_str_at(lists->children[0], at));
        }
        if (!put_value(writer, lists->children[is_map], at)) {
            return false;
        }
    }
    avro_put_long(&writer->rows, 0);
    return true;
}

static bool put_value(AvroWriter *writer, const Vector *vector, size_t row) {
    Buffer *out = &writer->rows;
    const Type *type = vector->type;
    const Vector *base = vector_base(vector);
    size_t slot = vector_slot(vector, row);
    avro_put_long(out, vector_is_valid(vector, row));
    if (!vector_is_valid(vector, row)) {
        return true;
    }
    if (type->id == TYPE_STRUCT) {
        return put_fields(writer, base->children, type->fields.count, slot);
    }
    if (type_is_nested(type)) {
        return put_items(writer, base, VECTOR_AT(ListEntry, vector, row));
    }
    if (type->storage == STORAGE_STRING) {
        avro_put_bytes(out, vector_str_at(vector, row));
    } else if (type->id == TYPE_DECIMAL) {
        avro_put_decimal(out, vector_integer_at(vector, row), 0);
    } else if (type->id == TYPE_BOOLEAN || type_is_floating(type)) {
        buffer_append_bytes(out, (const char *)base->values + slot * type->width, type->width);
    } else {
        int64_t value = (int64_t)vector_integer_at(vector, row);
        return avro_encode_integer(&writer->encoder, type->id, value, writer->in_millis);
    }
    return true;
}

/* ---- The file. ---- */

static bool write_header(AvroWriter *writer, Str schema, Error *err) {
    Arena *arena = writer->arena;
    Options metadata = {0};
    list_push(arena, &metadata, (Option){.key = STR("avro.schema"), .value = schema});
    list_push(arena, &metadata, (Option){.key = STR("avro.codec"), .value = str_from(avro_codec_name(writer->codec))});
    list_push(arena, &metadata, (Option){.key = STR(SPARK_KEY_VERSION), .value = STR(MATCHING_SPARK_VERSION)});
    if (writer->encoder.rebase.mode == REBASE_LEGACY) {
        list_push(arena, &metadata, (Option){.key = STR(SPARK_KEY_LEGACY_DATETIME), .value = STR("")});
        list_push(arena, &metadata,
                  (Option){.key = STR(SPARK_KEY_TIME_ZONE), .value = zone_name(writer->encoder.rebase.zone)});
    }
    Buffer header = {.arena = arena};
    buffer_append(&header, STR(AVRO_MAGIC));
    avro_put_long(&header, (int64_t)metadata.count);
    for (size_t at = 0; at < metadata.count; at++) {
        avro_put_bytes(&header, metadata.items[at].key);
        avro_put_bytes(&header, metadata.items[at].value);
    }
    avro_put_long(&header, 0);
    buffer_append(&header, writer->marker);
    return file_write(writer->file, header.data, header.size, err);
}

/* Gives its JSON. */
static bool choose_schema(AvroWriter *writer, const WriteRequest *request, Str *text, Error *err) {
    Arena *arena = writer->arena;
    Options options = request->context.options;
    if (!avro_given_text(arena, options, text, err)) {
        return false;
    }
    if (text->data) {
        writer->given = avro_schema_parse(arena, *text, err);
        return writer->given;
    }
    const Type *declared = request->declared_schema;
    bool agrees = declared && type_equal(type_without_lengths(arena, declared), writer->row_type);
    Buffer json = {.arena = arena};
    bool ok = avro_schema_write(agrees ? declared : writer->row_type, options, writer->in_millis, &json, err);
    *text = buffer_str(&json);
    return ok;
}

static const AvroCodec *find_codec(Options options, const char *otherwise, Error *err) {
    Str name = options_get(options, "avro.output.codec");
    return avro_codec_find(name.data ? name : option_text(options, "compression", otherwise), err);
}

Str avro_file_suffix(Arena *arena, const FormatContext *context) {
    Error reported_on_opening;
    const AvroCodec *codec = find_codec(context->options, DEFAULT_CODEC, &reported_on_opening);
    if (!codec || !strcmp(avro_codec_name(codec), "null")) {
        return STR(".avro");
    }
    return arena_format(arena, ".%s.avro", avro_codec_name(codec));
}

Writer *avro_open_writer(Arena *arena, const WriteRequest *request, bool for_hive, Error *err) {
    Options options = request->context.options;
    AvroWriter *writer = ARENA_NEW(arena, AvroWriter);
    *writer = (AvroWriter){.arena = arena,
                           .scratch = arena_child(arena),
                           .file = request->file,
                           .row_type = request->schema,
                           .in_millis = for_hive,
                           .codec = find_codec(options, for_hive ? "null" : DEFAULT_CODEC, err),
                           .encoder.out = &writer->rows,
                           .rows = {.arena = arena}};
    growable_init(&writer->block, arena);
    Rebase *rebase = &writer->encoder.rebase;
    *rebase = (Rebase){.mode = REBASE_LEGACY,
                       .zone = request->context.semantics.zone,
                       .format = "Avro",
                       .setting = AVRO_REBASE_IN_WRITE};
    Str unique;
    Str schema;
    if (!writer->codec || (!for_hive && !rebase_mode_parse(options, AVRO_REBASE_IN_WRITE, &rebase->mode, err)) ||
        !uuid_random(arena, &unique, err) || !choose_schema(writer, request, &schema, err)) {
        return NULL;
    }
    writer->marker = str_slice(unique, unique.size - AVRO_MARKER_SIZE, unique.size);
    return write_header(writer, schema, err) ? (Writer *)writer : NULL;
}

bool avro_flush(Writer *opaque, Error *err) {
    AvroWriter *writer = (AvroWriter *)opaque;
    Growable *block = &writer->block;
    if (!writer->count) {
        return true;
    }
    block->size = 0;
    if (!avro_compress(writer->codec, buffer_str(&writer->rows), block, err)) {
        return false;
    }
    writer->rows.size = 0;
    avro_put_long(&writer->rows, writer->count);
    avro_put_long(&writer->rows, (int64_t)block->size);
    bool ok = growable_append(block, writer->marker.data, writer->marker.size, err) &&
              file_write(writer->file, writer->rows.data, writer->rows.size, err) &&
              file_write(writer->file, block->data, block->size, err);
    writer->rows.size = 0;
    writer->count = 0;
    growable_release(block);
    return ok;
}

static const Vector *as_structs(AvroWriter *writer, const Batch *batch) {
    arena_reset(writer->scratch);
    Vector *structs = vector_new(writer->scratch, writer->row_type, batch->rows);
    for (size_t column = 0; column < batch->column_count; column++) {
        structs->children[column] = vector_flatten(writer->scratch, batch->columns[column]);
    }
    return structs;
}

bool avro_write(Writer *opaque, const Batch *batch, Error *err) {
    AvroWriter *writer = (AvroWriter *)opaque;
    const Vector *structs = writer->given ? as_structs(writer, batch) : NULL;
    writer->encoder.err = err;
    for (size_t row = 0; row < batch->rows; row++) {
        bool ok = writer->given ? avro_encode(&writer->encoder, writer->given, structs, row)
                                : put_fields(writer, batch->columns, batch->column_count, row);
        writer->count++;
        if (!ok || (writer->rows.size >= BLOCK_SIZE && !avro_flush(opaque, err))) {
            return false;
        }
    }
    return true;
}

size_t avro_buffered_size(const Writer *writer) { return ((const AvroWriter *)writer)->rows.size; }
