/* Reads the postscript, footer and stripe statistics. The numbers in the switches are the format's field numbers. */
#include "format/orc/tail.h"

#include "base/text/protobuf.h"

enum { MAX_POSTSCRIPT_SIZE = 255, DEFAULT_CHUNK_SIZE = 256 << 10 };

typedef struct TailReader {
    Arena *arena;
    File *file;
    OrcTail *tail;
    uint64_t codec;
    uint64_t version[2]; /* major and minor */
    size_t version_parts;
    ByteRange footer;
    ByteRange statistics;
    StrList types;
    uint64_t calendar;
    bool is_encrypted;
    bool is_malformed;
} TailReader;

static bool choose_codec(TailReader *reader, Error *err) {
    static const Codec codecs[] = {[ORC_NONE] = CODEC_NONE, [ORC_ZLIB] = CODEC_DEFLATE, [ORC_SNAPPY] = CODEC_SNAPPY,
                                   [ORC_LZ4] = CODEC_LZ4,   [ORC_ZSTD] = CODEC_ZSTD,    [ORC_BROTLI] = CODEC_BROTLI};
    if (reader->codec == ORC_LZO) {
        return error_unsupported(err, "LZO compression, as in %s", file_path(reader->file));
    }
    if (reader->codec >= COUNT_OF(codecs)) {
        return error_corrupt(err, reader->file, "its compression is of an unknown kind");
    }
    if (reader->codec != ORC_NONE && reader->tail->chunk_size > ORC_MAX_CHUNK_SIZE) {
        return error_corrupt(err, reader->file, "its compressed chunks are larger than the format's 8 MB");
    }
    reader->tail->codec = codecs[reader->codec];
    return true;
}

/* The numbers may be packed in one field, or have a field each. */
static void add_version_parts(TailReader *reader, ProtoField field) {
    ByteReader packed = bytes_reader(field.bytes.data ? field.bytes : STR(""));
    do {
        uint64_t part = field.bytes.data ? varint_read(&packed) : field.value;
        if (reader->version_parts < COUNT_OF(reader->version)) {
            reader->version[reader->version_parts++] = part;
        }
    } while (!packed.failed && packed.next < packed.end);
}

/* Hive 0.11 wrote no version. The draft of version 2.0 calls itself 1.9999. */
static bool check_version(TailReader *reader, Error *err) {
    unsigned long long major = reader->version[0];
    unsigned long long minor = reader->version[1];
    reader->tail->has_integer_decimals = major == 1 && minor == 9999;
    if (!reader->version_parts || (major == 0 && (minor == 11 || minor == 12)) || reader->tail->has_integer_decimals) {
        return true;
    }
    return error_unsupported(err, "version %llu.%llu of ORC, as in %s", major, minor, file_path(reader->file));
}

static bool starts_with_magic(File *file) {
    char magic[ORC_MAGIC_SIZE];
    Error ignored;
    return file_read(file, 0, magic, sizeof(magic), &ignored) && !memcmp(magic, ORC_MAGIC, sizeof(magic));
}

/* The last byte is the size of the postscript, which is never compressed. */
static bool read_postscript(TailReader *reader, uint64_t file_size, Error *err) {
    char end[MAX_POSTSCRIPT_SIZE + 1];
    size_t known = MIN(file_size, sizeof(end));
    if (!file_read(reader->file, file_size - known, end, known, err)) {
        return false;
    }
    size_t size = MIN((uint8_t)end[known - 1], known - 1);
    ByteReader in = bytes_reader((Str){.data = end + known - 1 - size, .size = size});
    bool has_magic = false;
    for (ProtoField field; protobuf_next(&in, &field);) {
        switch (field.number) {
        case 1: reader->footer.size = field.value; break;
        case 2: reader->codec = field.value; break;
        case 3: reader->tail->chunk_size = field.value; break;
        case 4: add_version_parts(reader, field); break;
        case 5: reader->statistics.size = field.value; break;
        case 6: reader->tail->writer_version = field.value; break;
        case 8000: has_magic = str_is(field.bytes, ORC_MAGIC); break;
        default: break;
        }
    }
    uint64_t room = file_size - 1 - size;
    bool fits = !in.failed && reader->footer.size > 0 && reader->footer.size <= room &&
                reader->statistics.size <= room - reader->footer.size;
    /* Hive 0.11 put the magic only at the start. */
    if (!(fits && has_magic) && !starts_with_magic(reader->file)) {
        return error_corrupt(err, reader->file, "it is not an ORC file");
    }
    reader->footer.offset = room - reader->footer.size;
    reader->statistics.offset = reader->footer.offset - reader->statistics.size;
    return fits ? check_version(reader, err) && choose_codec(reader, err)
                : error_corrupt(err, reader->file, "it has no valid ORC postscript, and may be truncated");
}

static void add_stripe(TailReader *reader, Str message) {
    uint64_t numbers[6] = {0}; /* offset, the sizes of the indexes, data and footer, and rows */
    ByteReader in = bytes_reader(message);
    for (ProtoField field; protobuf_next(&in, &field);) {
        numbers[field.number < COUNT_OF(numbers) ? field.number : 0] = field.value;
    }
    UInt128 end = (UInt128)numbers[1] + numbers[2] + numbers[3] + numbers[4];
    reader->is_malformed |= in.failed || end > reader->statistics.offset || numbers[5] > INT64_MAX;
    ByteRange streams = {.offset = numbers[1], .size = numbers[2] + numbers[3]};
    list_push(reader->arena, &reader->tail->stripes,
              (OrcStripe){.streams = streams,
                          .footer = {.offset = streams.offset + streams.size, .size = numbers[4]},
                          .rows = numbers[5]});
}

/* Columns are numbered in pre-order, so a child that comes later and is `*next` makes the types a tree. */
static void read_type(TailReader *reader, size_t *next, size_t depth);

static void add_children(TailReader *reader, OrcType *type, ProtoField field, size_t *next, size_t depth) {
    ByteReader packed = bytes_reader(field.bytes.data ? field.bytes : STR(""));
    for (bool single = !field.bytes.data; !reader->is_malformed && (single || packed.next < packed.end);
         single = false) {
        uint64_t column = single ? field.value : varint_read(&packed);
        reader->is_malformed = column != *next || column >= reader->types.count || depth >= TYPE_MAX_DEPTH;
        if (!reader->is_malformed) {
            list_push(reader->arena, &type->children, &reader->tail->types[column]);
            read_type(reader, next, depth + 1);
        }
    }
}

static void read_attribute(OrcType *type, Str message) {
    Str parts[3] = {0};
    ByteReader in = bytes_reader(message);
    for (ProtoField field; protobuf_next(&in, &field);) {
        parts[field.number < COUNT_OF(parts) ? field.number : 0] = field.bytes;
    }
    type->spark_type = str_is(parts[1], ORC_SPARK_TYPE_KEY) ? parts[2] : type->spark_type;
}

static size_t expected_children(const OrcType *type) {
    switch (type->kind) {
    case ORC_STRUCT: return type->names.count;
    case ORC_UNION: return type->children.count;
    case ORC_MAP: return 2;
    case ORC_LIST: return 1;
    default: return 0;
    }
}

static void read_type(TailReader *reader, size_t *next, size_t depth) {
    OrcType *type = &reader->tail->types[*next];
    ByteReader in = bytes_reader(reader->types.items[*next]);
    type->column = (uint32_t)(*next)++;
    for (ProtoField field; protobuf_next(&in, &field);) {
        switch (field.number) {
        case 1: type->kind = (OrcKind)MIN(field.value, ORC_KIND_COUNT); break;
        case 2: add_children(reader, type, field, next, depth); break;
        case 3:
            list_push(reader->arena, &type->names, field.bytes.data ? field.bytes : STR(""));
            type->name_index.arena = reader->arena;
            hash_index_add_name(&type->name_index, field.bytes);
            break;
        case 5: type->precision = field.value; break;
        case 6: type->scale = field.value; break;
        case 7: read_attribute(type, field.bytes); break;
        default: break;
        }
    }
    reader->is_malformed |= in.failed || type->children.count != expected_children(type);
}

static void read_footer(TailReader *reader, Str message) {
    OrcTail *tail = reader->tail;
    ByteReader in = bytes_reader(message);
    for (ProtoField field; protobuf_next(&in, &field);) {
        switch (field.number) {
        case 3: add_stripe(reader, field.bytes); break;
        case 4: list_push(reader->arena, &reader->types, field.bytes); break;
        case 9: tail->writer = field.value; break;
        case 10: reader->is_encrypted = true; break;
        case 11: reader->calendar = field.value; break;
        default: break;
        }
    }
    tail->is_julian = reader->calendar ? reader->calendar != ORC_CALENDAR_PROLEPTIC : tail->writer == ORC_WRITER_JAVA;
    reader->is_malformed |= in.failed || reader->types.count == 0;
    if (!reader->is_malformed) {
        tail->types = ARENA_ARRAY(reader->arena, OrcType, reader->types.count);
        tail->type_count = 0;
        read_type(reader, &tail->type_count, 0);
    }
}

static StrList list_messages(Arena *arena, Str message) {
    StrList items = {0};
    ByteReader in = bytes_reader(message);
    for (ProtoField field; protobuf_next(&in, &field);) {
        if (field.number == 1) {
            list_push(arena, &items, field.bytes);
        }
    }
    return in.failed ? (StrList){0} : items;
}

static void list_splits(Arena *arena, OrcTail *tail, Str statistics) {
    StrList by_stripe = list_messages(arena, statistics);
    for (size_t at = 0; at < tail->stripes.count; at++) {
        OrcStripe *stripe = &tail->stripes.items[at];
        stripe->statistics =
            by_stripe.count == tail->stripes.count ? list_messages(arena, by_stripe.items[at]) : (StrList){0};
        list_push(arena, &tail->base.splits,
                  (Split){.offset = stripe->streams.offset,
                          .size = stripe->streams.size + stripe->footer.size,
                          .rows = (int64_t)stripe->rows});
        tail->base.estimated_rows += (double)stripe->rows;
    }
}

static bool read_metadata(TailReader *reader, Error *err) {
    Arena *scratch = arena_child(reader->arena);
    OrcSource *source = ARENA_NEW(scratch, OrcSource);
    *source = (OrcSource){.file = reader->file, .codec = reader->tail->codec, .chunk_size = reader->tail->chunk_size};
    growable_init(&source->compressed, scratch);
    Str footer, statistics;
    bool ok = orc_read_range(reader->arena, source, reader->footer, &footer, err) &&
              orc_read_range(reader->arena, source, reader->statistics, &statistics, err);
    arena_free(scratch);
    if (!ok) {
        return false;
    }
    read_footer(reader, footer);
    if (reader->is_malformed) {
        return error_corrupt(err, reader->file, "its ORC footer is malformed");
    }
    if (reader->is_encrypted || reader->tail->types->kind != ORC_STRUCT) {
        return error_unsupported(err, "ORC files %s, such as %s",
                                 reader->is_encrypted ? "that are encrypted" : "whose rows are not structs",
                                 file_path(reader->file));
    }
    list_splits(reader->arena, reader->tail, statistics);
    return arena_check(reader->arena, err);
}

const OrcTail *orc_tail_read(Arena *arena, File *file, Error *err) {
    OrcTail *tail = ARENA_NEW(arena, OrcTail);
    *tail = (OrcTail){.base.rows_are_exact = true,
                      .chunk_size = DEFAULT_CHUNK_SIZE,
                      .types = ARENA_NEW(arena, OrcType),
                      .type_count = 1};
    tail->types->kind = ORC_STRUCT;
    TailReader reader = {.arena = arena, .file = file, .tail = tail};
    uint64_t size = file_status(file).size;
    return size == 0 || (read_postscript(&reader, size, err) && read_metadata(&reader, err)) ? tail : NULL;
}
