/* writer.c: encoding rows, a block at a time. */
#include "format/avro/writer.h"

#include "base/uuid.h"
#include "column/calendar.h"
#include "column/type_json.h"
#include "format/avro/container.h"
#include "record/avro_encode.h"

enum { BLOCK_SIZE = 128 << 10 };

typedef struct AvroWriter {
    Arena *arena;
    File *file;
    const AvroCodec *codec;
    const Zone *hive_zone; /* NULL unless it writes for Hive */
    Str marker;
    Buffer rows;
    int64_t count;
    Growable block;
} AvroWriter;

static int64_t stored_integer(const AvroWriter *writer, TypeId id, int64_t value) {
    if (!writer->hive_zone || id < TYPE_DATE) {
        return value;
    }
    if (id == TYPE_DATE) {
        return calendar_gregorian_to_julian_days((int32_t)value);
    }
    return floor_divide(id == TYPE_TIMESTAMP ? zone_gregorian_to_julian(writer->hive_zone, value) : value,
                        MICROS_PER_MILLI);
}

static void put_value(AvroWriter *writer, const Vector *vector, size_t row);

static void put_items(AvroWriter *writer, const Vector *lists, ListEntry list) {
    bool is_map = lists->type->id == TYPE_MAP;
    if (list.size) {
        avro_put_long(&writer->rows, list.size);
    }
    for (size_t at = list.offset; at < list.offset + list.size; at++) {
        if (is_map) {
            avro_put_bytes(&writer->rows, vector_str_at(lists->children[0], at));
        }
        put_value(writer, lists->children[is_map], at);
    }
    avro_put_long(&writer->rows, 0);
}

static void put_value(AvroWriter *writer, const Vector *vector, size_t row) {
    Buffer *out = &writer->rows;
    const Type *type = vector->type;
    const Vector *base = vector_base(vector);
    size_t slot = vector_slot(vector, row);
    avro_put_long(out, vector_is_valid(vector, row));
    if (!vector_is_valid(vector, row)) {
        return;
    }
    if (type->id == TYPE_STRUCT) {
        for (size_t at = 0; at < type->fields.count; at++) {
            put_value(writer, base->children[at], slot);
        }
    } else if (type_is_nested(type)) {
        put_items(writer, base, VECTOR_AT(ListEntry, vector, row));
    } else if (type->storage == STORAGE_STRING) {
        avro_put_bytes(out, vector_str_at(vector, row));
    } else if (type->id == TYPE_DECIMAL) {
        avro_put_decimal(out, vector_integer_at(vector, row), 0);
    } else if (type->id == TYPE_BOOLEAN || type_is_floating(type)) {
        buffer_append_bytes(out, (const char *)base->values + slot * type->width, type->width);
    } else {
        avro_put_long(out, stored_integer(writer, type->id, (int64_t)vector_integer_at(vector, row)));
    }
}

static bool write_header(AvroWriter *writer, const Type *schema, Error *err) {
    Buffer header = {.arena = writer->arena}, json = header;
    if (!avro_schema_write(schema, writer->hive_zone, &json, err)) {
        return false;
    }
    const Option metadata[] = {{STR("avro.schema"), buffer_str(&json)},
                               {STR("avro.codec"), str_from(avro_codec_name(writer->codec))},
                               {STR("org.apache.spark.version"), STR("4.1.2")},
                               {STR("org.apache.spark.legacyDateTime"), STR("")}};
    size_t count = COUNT_OF(metadata) - !writer->hive_zone;
    buffer_append(&header, STR(AVRO_MAGIC));
    avro_put_long(&header, (int64_t)count);
    for (size_t at = 0; at < count; at++) {
        avro_put_bytes(&header, metadata[at].key);
        avro_put_bytes(&header, metadata[at].value);
    }
    avro_put_long(&header, 0);
    buffer_append(&header, writer->marker);
    return file_write(writer->file, header.data, header.size, err);
}

Writer *avro_open_writer(Arena *arena, const WriteRequest *request, bool for_hive, Error *err) {
    Options options = request->context.options;
    Str codec = options_get(options, "avro.output.codec"), unique;
    codec = codec.data ? codec : option_text(options, "compression", for_hive ? "null" : "snappy");
    AvroWriter *writer = ARENA_NEW(arena, AvroWriter);
    *writer = (AvroWriter){arena, request->file, avro_codec_find(codec, err),
                           for_hive ? request->context.semantics.zone : NULL, .rows = {.arena = arena}};
    growable_init(&writer->block, arena);
    if (!writer->codec || !uuid_random(arena, &unique, err)) {
        return NULL;
    }
    writer->marker = str_slice(unique, unique.size - AVRO_MARKER_SIZE, unique.size);
    Str json = options_get(options, AVRO_DECLARED_COLUMNS);
    const Type *declared = json.data ? type_from_json(arena, json) : NULL;
    bool agrees = declared && type_equal(type_without_lengths(arena, declared), request->schema);
    return write_header(writer, agrees ? declared : request->schema, err) ? (Writer *)writer : NULL;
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

bool avro_write(Writer *opaque, const Batch *batch, Error *err) {
    AvroWriter *writer = (AvroWriter *)opaque;
    for (size_t row = 0; row < batch->rows; row++) {
        for (size_t column = 0; column < batch->column_count; column++) {
            put_value(writer, batch->columns[column], row);
        }
        writer->count++;
        if (writer->rows.size >= BLOCK_SIZE && !avro_flush(opaque, err)) {
            return false;
        }
    }
    return true;
}

size_t avro_buffered_size(const Writer *writer) { return ((const AvroWriter *)writer)->rows.size; }
