/* ipc.c: a stream is messages, each a marker, the size of its FlatBuffers header, the header and a body. The
 * first is the schema. A batch's header lists its arrays and their buffers, depth first. */
#include "arrow/ipc.h"

#include "arrow/flatbuffer.h"
#include "arrow/format.h"

#include <stdlib.h>

enum { MESSAGE_VERSION, MESSAGE_KIND, MESSAGE_HEADER, MESSAGE_BODY_SIZE };
enum { SCHEMA_ENDIANNESS, SCHEMA_FIELDS };
enum { FIELD_NAME, FIELD_NULLABLE, FIELD_KIND, FIELD_TYPE, FIELD_DICTIONARY, FIELD_CHILDREN };
enum { BATCH_LENGTH, BATCH_ARRAYS, BATCH_BUFFERS, BATCH_COMPRESSION };
enum { KIND_SCHEMA = 1, KIND_BATCH = 3, VERSION_5 = 4, MARKER = -1, ALIGNMENT = 8, REFERENCE = 4 };

/* A length and a number of NULLs, or an offset and a size. */
typedef struct Pair {
    int64_t first;
    int64_t second;
} Pair;

/* ---- Writing. ---- */

static void put_type(Buffer *out, size_t blank, const ArrowFormat *format, const char *parameters) {
    FlatField fields[2] = {0};
    char *scale;
    switch (format->kind) {
    case ARROW_KIND_INT:
        fields[0] = (FlatField){.size = 4, .value = format->variant}, fields[1] = (FlatField){.size = 1, .value = true};
        break;
    case ARROW_KIND_DECIMAL:
        fields[0] = (FlatField){.size = 4, .value = strtol(parameters, &scale, 10)};
        fields[1] = (FlatField){.size = 4, .value = strtol(scale + 1, NULL, 10)};
        break;
    default:
        fields[0] = (FlatField){.size = format->layout == ARROW_FIXED ? 2 : 0, .value = format->variant};
        fields[1].size = *parameters ? REFERENCE : 0;
    }
    flatbuffer_put_table(out, blank, fields, COUNT_OF(fields));
    if (format->kind == ARROW_KIND_TIMESTAMP && *parameters) {
        flatbuffer_put_string(out, fields[1].position, str_from(parameters));
    }
}

static void put_fields(Buffer *out, size_t blank, const ArrowSchema *parent) {
    size_t items = flatbuffer_put_vector(out, blank, (size_t)parent->n_children, REFERENCE);
    for (size_t at = 0; at < (size_t)parent->n_children; at++) {
        const ArrowSchema *schema = parent->children[at];
        const ArrowFormat *format = arrow_format_named(schema->format);
        FlatField fields[] = {[FIELD_NAME] = {.size = REFERENCE},
                              [FIELD_NULLABLE] = {.size = 1, .value = (schema->flags & ARROW_FLAG_NULLABLE) != 0},
                              [FIELD_KIND] = {.size = 1, .value = format->kind},
                              [FIELD_TYPE] = {.size = REFERENCE},
                              [FIELD_CHILDREN] = {.size = REFERENCE}};
        flatbuffer_put_table(out, items + at * REFERENCE, fields, COUNT_OF(fields));
        flatbuffer_put_string(out, fields[FIELD_NAME].position, str_from(schema->name));
        put_type(out, fields[FIELD_TYPE].position, format, schema->format + strlen(format->text));
        put_fields(out, fields[FIELD_CHILDREN].position, schema);
    }
}

/* Returns the blank for what the kind of message holds. */
static size_t begin_header(Buffer *header, int kind, int64_t body_size) {
    FlatField fields[] = {{.size = 2, .value = VERSION_5},
                          {.size = 1, .value = kind},
                          {.size = REFERENCE},
                          {.size = 8, .value = body_size}};
    flatbuffer_put_table(header, 0, fields, COUNT_OF(fields));
    return fields[MESSAGE_HEADER].position;
}

static void put_padded(Buffer *out, Str bytes) {
    buffer_append(out, bytes);
    buffer_append_bytes(out, (char[ALIGNMENT]){0}, round_up(bytes.size, ALIGNMENT) - bytes.size);
}

static void put_header(Buffer *out, Str header) {
    int32_t prefix[] = {MARKER, (int32_t)round_up(header.size, ALIGNMENT)};
    buffer_append_bytes(out, prefix, sizeof(prefix));
    put_padded(out, header);
}

typedef struct MessageBody {
    Buffer arrays; /* of Pairs */
    Buffer buffers;
    StrList pieces;
    int64_t size;
} MessageBody;

static void list_children(MessageBody *body, const ArrowSchema *schema, const ArrowArray *parent) {
    for (int64_t child = 0; child < parent->n_children; child++) {
        const ArrowArray *array = parent->children[child];
        const ArrowFormat *format = arrow_format_named(schema->children[child]->format);
        buffer_append_bytes(&body->arrays, &(Pair){.first = array->length, .second = array->null_count}, sizeof(Pair));
        for (size_t at = 0; at < (size_t)array->n_buffers; at++) {
            Str piece = {.data = array->buffers[at], .size = arrow_buffer_size(format, array, at)};
            buffer_append_bytes(&body->buffers, &(Pair){.first = body->size, .second = (int64_t)piece.size},
                                sizeof(Pair));
            list_push(body->arrays.arena, &body->pieces, piece);
            body->size += (int64_t)round_up(piece.size, ALIGNMENT);
        }
        list_children(body, schema->children[child], array);
    }
}

static void put_pairs(Buffer *header, size_t blank, Buffer *pairs) {
    size_t start = flatbuffer_put_vector(header, blank, pairs->size / sizeof(Pair), sizeof(Pair));
    memcpy(header->data + start, buffer_str(pairs).data, pairs->size);
}

static bool put_batch(Arena *scratch, const ArrowSchema *schema, const Batch *batch, Buffer *out, Error *err) {
    const ArrowArray *array = arrow_export_batch(scratch, batch, err);
    if (!array) {
        return false;
    }
    MessageBody body = {.arrays = {.arena = scratch}, .buffers = {.arena = scratch}};
    list_children(&body, schema, array);
    Buffer header = {.arena = scratch};
    FlatField fields[] = {{.size = 8, .value = batch->rows}, {.size = REFERENCE}, {.size = REFERENCE}};
    flatbuffer_put_table(&header, begin_header(&header, KIND_BATCH, body.size), fields, COUNT_OF(fields));
    put_pairs(&header, fields[BATCH_ARRAYS].position, &body.arrays);
    put_pairs(&header, fields[BATCH_BUFFERS].position, &body.buffers);
    if (!buffer_reserve(out, header.size + (size_t)body.size + (size_t)4 * ALIGNMENT, err)) {
        return false;
    }
    put_header(out, buffer_str(&header));
    for (size_t at = 0; at < body.pieces.count; at++) {
        put_padded(out, body.pieces.items[at]);
    }
    return true;
}

bool arrow_write_stream(Arena *scratch, const Type *schema, Str zone, const Batch *batch, Buffer *out, Error *err) {
    const ArrowSchema *exported = arrow_export_schema(scratch, schema, zone);
    Buffer header = {.arena = scratch};
    FlatField fields[] = {[SCHEMA_FIELDS] = {.size = REFERENCE}};
    flatbuffer_put_table(&header, begin_header(&header, KIND_SCHEMA, 0), fields, COUNT_OF(fields));
    put_fields(&header, fields[SCHEMA_FIELDS].position, exported);
    put_header(out, buffer_str(&header));
    if (batch && !put_batch(scratch, exported, batch, out, err)) {
        return false;
    }
    put_header(out, STR(""));
    return true;
}

/* ---- Reading. ---- */

typedef struct IpcMessage {
    Arena *arena;
    Error *err;
    FlatReader in;
    int64_t kind; /* 0 at the end of the stream */
    size_t table;
    Str body;
    size_t allowance;             /* of bytes for names and fields, which references could otherwise multiply */
    size_t arrays, array_count;   /* those not yet taken */
    size_t buffers, buffer_count; /* the same */
} IpcMessage;

static bool read_message(ByteReader *stream, IpcMessage *message) {
    int32_t size = stream->next == stream->end ? 0 : MARKER;
    for (int word = 0; word < 2 && size == MARKER; word++) {
        const void *bytes = bytes_get_raw(stream, sizeof(size));
        memcpy(&size, bytes ? bytes : "\0\0\0", sizeof(size));
    }
    message->kind = 0;
    message->in = (FlatReader){.bytes = {.data = bytes_get_raw(stream, (uint32_t)size), .size = (uint32_t)size}};
    if (size && !stream->failed) {
        size_t root = flatbuffer_follow(&message->in, 0);
        message->kind = flatbuffer_number(&message->in, root, MESSAGE_KIND, 1, -1);
        message->table = flatbuffer_table(&message->in, root, MESSAGE_HEADER);
        message->body.size = (size_t)flatbuffer_number(&message->in, root, MESSAGE_BODY_SIZE, 8, 0);
        message->body.data = bytes_get_raw(stream, message->body.size);
        message->allowance = (size_t)size * 16;
    }
    return (!stream->failed && !message->in.failed) || arrow_malformed(message->err, "a message is cut short");
}

static const char *read_format(IpcMessage *message, size_t field) {
    FlatReader *in = &message->in;
    ArrowKind kind = (ArrowKind)flatbuffer_number(in, field, FIELD_KIND, 1, 0);
    size_t type = flatbuffer_table(in, field, FIELD_TYPE);
    if (kind == ARROW_KIND_DECIMAL) {
        return arena_format(message->arena, "d:%d,%d,%d", (int)flatbuffer_number(in, type, 0, 4, 0),
                            (int)flatbuffer_number(in, type, 1, 4, 0), (int)flatbuffer_number(in, type, 2, 4, 128))
            .data;
    }
    bool is_int = kind == ARROW_KIND_INT, has_default = kind == ARROW_KIND_DATE || kind == ARROW_KIND_DURATION;
    size_t variant_size = is_int ? sizeof(int32_t) : sizeof(int16_t);
    int variant = kind == ARROW_KIND_MAP ? 0 : (int)flatbuffer_number(in, type, 0, variant_size, has_default);
    const ArrowFormat *format = arrow_format_numbered(kind, variant, is_int && !flatbuffer_number(in, type, 1, 1, 0));
    if (!format || flatbuffer_table(in, field, FIELD_DICTIONARY)) {
        return format ? "dictionary" : arena_format(message->arena, "number %d", kind).data;
    }
    bool has_zone = kind == ARROW_KIND_TIMESTAMP && flatbuffer_string(in, type, 1).size;
    return has_zone ? arena_format(message->arena, "%sUTC", format->text).data : format->text;
}

static void read_fields(IpcMessage *message, size_t table, size_t field, ArrowSchema *parent, int depth) {
    FlatReader *in = &message->in;
    size_t count, items = flatbuffer_vector(in, table, field, REFERENCE, &count);
    parent->children = ARENA_ARRAY(message->arena, ArrowSchema *, count);
    for (size_t at = 0; at < count && !in->failed; at++) {
        size_t child = flatbuffer_follow(in, items + at * REFERENCE);
        Str name = flatbuffer_string(in, child, FIELD_NAME);
        if (depth > TYPE_MAX_DEPTH || __builtin_sub_overflow(message->allowance, name.size + 64, &message->allowance)) {
            in->failed = true;
            return;
        }
        ArrowSchema *schema = parent->children[parent->n_children++] = ARENA_NEW(message->arena, ArrowSchema);
        *schema = (ArrowSchema){.format = read_format(message, child),
                                .name = arena_str(message->arena, name).data,
                                .flags = flatbuffer_number(in, child, FIELD_NULLABLE, 1, 0) ? ARROW_FLAG_NULLABLE : 0};
        read_fields(message, child, FIELD_CHILDREN, schema, depth + 1);
    }
}

static Pair take_pair(IpcMessage *message, size_t *position, size_t *count) {
    if (!*count) {
        message->in.failed = true;
        return (Pair){0};
    }
    --*count;
    *position += sizeof(Pair);
    return (Pair){.first = flatbuffer_number_at(&message->in, *position - 16, 8),
                  .second = flatbuffer_number_at(&message->in, *position - 8, 8)};
}

static bool read_buffers(IpcMessage *message, const ArrowFormat *format, ArrowArray *array) {
    array->n_buffers = (int64_t)arrow_buffer_count(format);
    array->buffers = ARENA_ARRAY(message->arena, const void *, (size_t)array->n_buffers);
    for (size_t at = 0; at < (size_t)array->n_buffers; at++) {
        Pair place = take_pair(message, &message->buffers, &message->buffer_count);
        uint64_t start = (uint64_t)place.first, size = (uint64_t)place.second;
        if (start > message->body.size || size > message->body.size - start ||
            (array->length && size < arrow_buffer_size(format, array, at))) {
            return false;
        }
        array->buffers[at] = message->body.data + start;
    }
    return true;
}

static bool read_children(IpcMessage *message, const ArrowSchema *schema, ArrowArray *parent) {
    parent->n_children = schema->n_children;
    parent->children = ARENA_ARRAY(message->arena, ArrowArray *, (size_t)schema->n_children);
    for (int64_t at = 0; at < schema->n_children; at++) {
        Pair counts = take_pair(message, &message->arrays, &message->array_count);
        ArrowArray *array = parent->children[at] = ARENA_NEW(message->arena, ArrowArray);
        *array = (ArrowArray){.length = counts.first, .null_count = counts.second};
        if (array->length < 0 || array->length > INT32_MAX ||
            !read_buffers(message, arrow_format_named(schema->children[at]->format), array) ||
            !read_children(message, schema->children[at], array)) {
            return false;
        }
    }
    return !message->in.failed;
}

static bool read_batch(IpcMessage *message, const ArrowSchema *schema, ArrowTable *table) {
    FlatReader *in = &message->in;
    if (message->kind != KIND_BATCH || flatbuffer_table(in, message->table, BATCH_COMPRESSION)) {
        return error_unsupported(message->err, "Arrow streams with compression or dictionaries");
    }
    message->arrays = flatbuffer_vector(in, message->table, BATCH_ARRAYS, sizeof(Pair), &message->array_count);
    message->buffers = flatbuffer_vector(in, message->table, BATCH_BUFFERS, sizeof(Pair), &message->buffer_count);
    ArrowArray array = {.length = flatbuffer_number(in, message->table, BATCH_LENGTH, 8, 0)};
    Batch batch;
    if (!read_children(message, schema, &array)) {
        return arrow_malformed(message->err, "a batch does not match its schema");
    }
    if (!arrow_import_batch(message->arena, schema, &array, table->schema, &batch, message->err)) {
        return false;
    }
    list_push(message->arena, &table->batches, batch);
    return true;
}

/* Arrow does not say which units an interval shows, and a column of NULLs stands for any type. */
static bool fits(const Type *found, const Type *wanted) {
    bool same = found->id == wanted->id && found->precision == wanted->precision && found->scale == wanted->scale &&
                found->fields.count == wanted->fields.count;
    for (size_t at = 0; same && at < found->fields.count; at++) {
        same = fits(type_child(found, at), type_child(wanted, at));
    }
    return same || found->id == TYPE_NULL;
}

bool arrow_read_stream(Arena *arena, Str bytes, const Type *wanted, ArrowTable *table, Error *err) {
    ByteReader stream = bytes_reader(bytes);
    IpcMessage message = {.arena = arena, .err = err};
    ArrowSchema schema = {.format = arrow_format_of(TYPE_STRUCT)->text};
    if (!read_message(&stream, &message)) {
        return false;
    }
    if (message.kind == KIND_SCHEMA) {
        read_fields(&message, message.table, SCHEMA_FIELDS, &schema, 0);
    }
    if (message.kind != KIND_SCHEMA || message.in.failed) {
        return arrow_malformed(err, "the stream does not begin with a schema");
    }
    const Type *found = arrow_import_type(arena, &schema, err);
    if (!found || (wanted && !fits(found, wanted))) {
        return found && error_set(err, ERR_ARROW_TYPE_MISMATCH, param_type("outputTypes", wanted),
                                  param_type("actualDataTypes", found));
    }
    *table = (ArrowTable){.schema = wanted ? wanted : found};
    while (read_message(&stream, &message)) {
        if (!message.kind || !read_batch(&message, &schema, table)) {
            return !message.kind;
        }
    }
    return false;
}
