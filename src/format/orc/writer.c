/* An ORC file's stripes and tail. The numbers given with values are the format's field numbers. */
#include "format/orc/writer.h"

#include "base/text/protobuf.h"
#include "config/settings.h"
#include "format/orc/column_writer.h"

enum {
    STRIPE_ROWS = 1 << 18,
    DEFAULT_STRIPE_SIZE = 64 << 20,
    CHUNK_SIZE = 256 << 10,
    OUTPUT_SIZE = 1 << 20,
    MINOR_VERSION = 12,
    WRITER_VERSION = 9, /* none of the faults that readers know of up to this version */
};

typedef struct OrcWriteCodec {
    const char *name;
    Codec codec;
    OrcCodec number;
    const char *file_suffix;
} OrcWriteCodec;

static const OrcWriteCodec codecs[] = {
    {.name = "zstd", .codec = CODEC_ZSTD, .number = ORC_ZSTD, .file_suffix = ".zstd.orc"},
    {.name = "snappy", .codec = CODEC_SNAPPY, .number = ORC_SNAPPY, .file_suffix = ".snappy.orc"},
    {.name = "zlib", .codec = CODEC_DEFLATE, .number = ORC_ZLIB, .file_suffix = ".zlib.orc"},
    {.name = "lz4", .codec = CODEC_LZ4, .number = ORC_LZ4, .file_suffix = ".lz4.orc"},
    {.name = "none", .codec = CODEC_NONE, .number = ORC_NONE, .file_suffix = ".orc"},
    {.name = "uncompressed", .codec = CODEC_NONE, .number = ORC_NONE, .file_suffix = ".orc"},
};

typedef struct OrcSettings {
    const OrcWriteCodec *codec;
    int64_t stripe_size;
} OrcSettings;

typedef struct OrcWriter {
    Arena *arena;
    Arena *scratch;
    OrcSettings settings;
    File *file;
    uint64_t offset; /* of the end of `output` */
    Growable output;
    ColumnWriters columns; /* the first is the row's */
    Buffer stripes;        /* fields of the footer */
    Buffer statistics;
} OrcWriter;

static const OrcWriteCodec *find_codec(Options options, Error *err) {
    Str name = options_get(options, "compression");
    name = name.data ? name
                     : option_text(options, "orc.compress", settings_default("spark.sql.orc.compression.codec").data);
    for (size_t at = 0; at < COUNT_OF(codecs); at++) {
        if (str_is_fold(name, codecs[at].name)) {
            return &codecs[at];
        }
    }
    if (str_is_fold(name, "brotli") || str_is_fold(name, "lzo")) {
        error_unsupported(err, "writing ORC with the %.*s codec", STR_ARG(name));
    } else {
        error_set(err, ERR_WRITE_CODEC_NOT_AVAILABLE, param_str("codecName", name),
                  param_text("availableCodecs", "zstd, snappy, zlib, lz4, none, uncompressed"));
    }
    return NULL;
}

static bool parse_settings(Options options, OrcSettings *settings, Error *err) {
    *settings = (OrcSettings){.codec = find_codec(options, err), .stripe_size = DEFAULT_STRIPE_SIZE};
    Str size = options_get(options, "orc.stripe.size");
    if (options_get(options, "orc.encrypt").data) {
        return error_unsupported(err, "writing encrypted ORC files");
    }
    return settings->codec &&
           (!size.data || (str_to_int64(str_trim(size), &settings->stripe_size) && settings->stripe_size > 0) ||
            option_refuse(options, "orc.stripe.size", "it must be a positive number of bytes", err));
}

bool orc_check_options(const FormatContext *context, Error *err) {
    return parse_settings(context->options, &(OrcSettings){0}, err);
}

Str orc_file_suffix(Arena *arena, const FormatContext *context) {
    Error reported_on_opening;
    const OrcWriteCodec *codec = find_codec(context->options, &reported_on_opening);
    return arena_str(arena, str_from(codec ? codec->file_suffix : ".orc"));
}

static bool put_raw(OrcWriter *self, Str bytes, Error *err) {
    self->offset += bytes.size;
    return growable_append(&self->output, bytes.data, bytes.size, err);
}

static bool drain(OrcWriter *self, Error *err) {
    size_t size = self->output.size;
    self->output.size = 0;
    return size == 0 || file_write(self->file, self->output.data, size, err);
}

/* A chunk that does not shrink is stored as it is. */
static bool put_chunk(OrcWriter *self, Str chunk, Error *err) {
    Codec codec = self->settings.codec->codec;
    size_t size = codec_compress_bound(codec, chunk.size);
    char *room = growable_reserve(&self->output, ORC_CHUNK_HEADER_SIZE + size, err);
    if (!room || !codec_compress(codec, chunk, room + ORC_CHUNK_HEADER_SIZE, &size, err)) {
        return false;
    }
    bool is_original = size >= chunk.size;
    if (is_original) {
        memcpy(room + ORC_CHUNK_HEADER_SIZE, chunk.data, size = chunk.size);
    }
    uint32_t header = (uint32_t)size * 2 + is_original;
    memcpy(room, &header, ORC_CHUNK_HEADER_SIZE);
    self->output.size += ORC_CHUNK_HEADER_SIZE + size;
    self->offset += ORC_CHUNK_HEADER_SIZE + size;
    return true;
}

/* Writes a stream or a message, and puts its stored size into field `number` of `about`. */
static bool put_compressed(OrcWriter *self, Str bytes, Buffer *about, uint32_t number, Error *err) {
    uint64_t start = self->offset;
    bool ok = true;
    for (size_t from = 0; ok && from < bytes.size; from += CHUNK_SIZE) {
        Str chunk = str_slice(bytes, from, MIN(from + CHUNK_SIZE, bytes.size));
        ok = (self->settings.codec->codec == CODEC_NONE ? put_raw : put_chunk)(self, chunk, err) &&
             (self->output.size < OUTPUT_SIZE || drain(self, err));
    }
    protobuf_put_number(about, number, self->offset - start);
    return ok;
}

/* Timestamps are stored on the machine's clock, as Spark stores them. One that is a bare offset has no name that
 * every reader knows, so its wall times are stored under the name of UTC. */
static const Zone *stored_zone(void) { return zone_is_fixed(zone_system()) ? zone_utc() : zone_system(); }

Writer *orc_open_writer(Arena *arena, const WriteRequest *request, Error *err) {
    OrcWriter *self = ARENA_NEW(arena, OrcWriter);
    *self = (OrcWriter){.arena = arena,
                        .scratch = arena_child(arena),
                        .file = request->file,
                        .stripes = {.arena = arena},
                        .statistics = {.arena = arena}};
    growable_init(&self->output, arena);
    column_writer_new(arena, request->schema, stored_zone(), &self->columns);
    return parse_settings(request->context.options, &self->settings, err) && put_raw(self, STR(ORC_MAGIC), err)
               ? (Writer *)self
               : NULL;
}

/* Readers expect a column's streams to be listed even where they are empty. */
static bool has_stream(const ColumnWriter *column, OrcStreamKind kind) {
    const Type *type = column->type;
    switch (kind) {
    case ORC_PRESENT: return column->stripe.has_null;
    case ORC_DATA: return !type_is_nested(type);
    case ORC_LENGTH: return type->storage == STORAGE_STRING || type->storage == STORAGE_LIST;
    case ORC_DICTIONARY_DATA: return column->is_coded;
    case ORC_SECONDARY: return type->id == TYPE_DECIMAL || type->id == TYPE_TIMESTAMP;
    default: return false;
    }
}

static void put_encoding(const ColumnWriter *column, Buffer *footer) {
    const Type *type = column->type;
    bool has_integers = type->storage != STORAGE_INT8 && type->storage != STORAGE_STRUCT && !type_is_floating(type);
    Buffer encoding = {.arena = footer->arena};
    uint64_t direct = has_integers ? ORC_DIRECT_V2 : ORC_DIRECT;
    protobuf_put_number(&encoding, 1, column->is_coded ? ORC_DICTIONARY_V2 : direct);
    if (column->is_coded) {
        protobuf_put_number(&encoding, 2, column->dictionary.count);
    }
    protobuf_put_bytes(footer, 2, buffer_str(&encoding));
}

static bool put_column(OrcWriter *self, ColumnWriter *column, Buffer *footer, Buffer *statistics, Error *err) {
    bool ok = column_writer_end_stripe(column, self->scratch, err);
    for (OrcStreamKind kind = 0; ok && kind < ORC_STREAM_KINDS; kind++) {
        if (has_stream(column, kind)) {
            Buffer stream = {.arena = self->scratch};
            protobuf_put_number(&stream, 1, kind);
            protobuf_put_number(&stream, 2, column->number);
            ok = put_compressed(self, growable_str(&column->streams[kind]), &stream, 3, err);
            protobuf_put_bytes(footer, 1, buffer_str(&stream));
        }
    }
    put_encoding(column, footer);
    Buffer totals = {.arena = self->scratch};
    orc_put_statistics(column, &column->stripe, &totals);
    protobuf_put_bytes(statistics, 1, buffer_str(&totals));
    column_writer_restart(column);
    return ok;
}

bool orc_flush(Writer *writer, Error *err) {
    OrcWriter *self = (OrcWriter *)writer;
    uint64_t start = self->offset, rows = self->columns.items[0]->stripe.values;
    if (rows == 0) {
        return true;
    }
    Buffer footer = {.arena = self->scratch}, statistics = {.arena = self->scratch}, stripe = {.arena = self->scratch};
    for (size_t at = 0; at < self->columns.count; at++) {
        if (!put_column(self, self->columns.items[at], &footer, &statistics, err)) {
            return false;
        }
    }
    protobuf_put_bytes(&footer, 3, zone_name(self->columns.items[0]->zone));
    protobuf_put_number(&stripe, 1, start);
    protobuf_put_number(&stripe, 2, 0); /* the size of the indexes */
    protobuf_put_number(&stripe, 3, self->offset - start);
    bool ok = put_compressed(self, buffer_str(&footer), &stripe, 4, err) && drain(self, err);
    protobuf_put_number(&stripe, 5, rows);
    protobuf_put_bytes(&self->stripes, 3, buffer_str(&stripe));
    protobuf_put_bytes(&self->statistics, 1, buffer_str(&statistics));
    growable_release(&self->output);
    arena_free(self->scratch);
    self->scratch = arena_child(self->arena);
    return ok && arena_check(self->arena, err);
}

size_t orc_buffered_size(const Writer *writer) {
    const OrcWriter *self = (const OrcWriter *)writer;
    size_t size = arena_size(self->scratch);
    for (size_t at = 0; at < self->columns.count; at++) {
        size += column_writer_size(self->columns.items[at]);
    }
    return size;
}

bool orc_write(Writer *writer, const Batch *batch, Error *err) {
    OrcWriter *self = (OrcWriter *)writer;
    ColumnWriter *row = self->columns.items[0];
    for (size_t at = 0; at < row->children.count; at++) {
        arena_reset(self->scratch);
        if (!column_writer_append(row->children.items[at], self->scratch, batch->columns[at], err)) {
            return false;
        }
    }
    row->stripe.values += batch->rows;
    return (row->stripe.values < STRIPE_ROWS && orc_buffered_size(writer) < (size_t)self->settings.stripe_size) ||
           orc_flush(writer, err);
}

static Str file_footer(OrcWriter *self) {
    Buffer footer = {.arena = self->scratch};
    protobuf_put_number(&footer, 1, ORC_MAGIC_SIZE);
    protobuf_put_number(&footer, 2, self->offset);
    buffer_append(&footer, buffer_str(&self->stripes));
    for (size_t at = 0; at < self->columns.count; at++) {
        Buffer type = {.arena = self->scratch}, totals = {.arena = self->scratch};
        orc_put_type(self->columns.items[at], &type);
        orc_put_statistics(self->columns.items[at], &self->columns.items[at]->file, &totals);
        protobuf_put_bytes(&footer, 4, buffer_str(&type));
        protobuf_put_bytes(&footer, 7, buffer_str(&totals));
    }
    protobuf_put_number(&footer, 6, self->columns.items[0]->file.values);
    protobuf_put_number(&footer, 8, 0); /* the stride of the row index */
    protobuf_put_number(&footer, 11, ORC_CALENDAR_PROLEPTIC);
    protobuf_put_bytes(&footer, 12, STR("firesteel " FIRESTEEL_VERSION));
    return buffer_str(&footer);
}

bool orc_finish(Writer *writer, Error *err) {
    OrcWriter *self = (OrcWriter *)writer;
    if (!orc_flush(writer, err)) {
        return false;
    }
    Str footer = file_footer(self);
    Buffer postscript = {.arena = self->scratch};
    if (!put_compressed(self, buffer_str(&self->statistics), &postscript, 5, err) ||
        !put_compressed(self, footer, &postscript, 1, err)) {
        return false;
    }
    protobuf_put_number(&postscript, 2, self->settings.codec->number);
    protobuf_put_number(&postscript, 3, CHUNK_SIZE);
    protobuf_put_bytes(&postscript, 4, (Str){.data = (const char[]){0, MINOR_VERSION}, .size = 2});
    protobuf_put_number(&postscript, 6, WRITER_VERSION);
    protobuf_put_bytes(&postscript, 8000, STR(ORC_MAGIC));
    buffer_append_char(&postscript, (char)postscript.size);
    return arena_check(self->arena, err) && put_raw(self, buffer_str(&postscript), err) && drain(self, err);
}
