/* Finds, reads and decompresses pages. The numbers in the switches are the format's Thrift field ids. */
#include "format/parquet/read/pages/page_reader.h"

#include "format/parquet/thrift_reader.h"
#include "io/compression/compression.h"

#include <libdeflate.h>

enum { DICTIONARY_HEADER_SIZE = 64, WINDOW_GROWTH = 8, MOST_SPARE_SIZE = 64 << 10 };

/* A DataPageHeader or a DictionaryPageHeader, which begin alike. */
static void read_details(ByteReader *in, const SchemaNode *leaf, PageHeader *header) {
    for (ThriftField field = {0}; thrift_next_field(in, &field);) {
        int32_t value = thrift_int32(in, field.type);
        switch (field.id) {
        case 1: header->value_count = (uint32_t)value; break;
        case 2: header->encoding = value; break;
        case 3: header->has_packed_levels |= value == ENCODING_BIT_PACKED && leaf->levels.definition > 0; break;
        case 4: header->has_packed_levels |= value == ENCODING_BIT_PACKED && leaf->levels.repetition > 0; break;
        default: break;
        }
    }
}

static void read_details_v2(ByteReader *in, PageHeader *header) {
    for (ThriftField field = {0}; thrift_next_field(in, &field);) {
        int32_t value = thrift_int32(in, field.type);
        switch (field.id) {
        case 1: header->value_count = (uint32_t)value; break;
        case 4: header->encoding = value; break;
        case 5: header->definitions_size = (uint32_t)value; break;
        case 6: header->repetitions_size = (uint32_t)value; break;
        case 7: header->is_uncompressed = field.type == THRIFT_FALSE; break;
        default: break;
        }
    }
}

static PageHeader parse_header(ByteReader *in, const SchemaNode *leaf) {
    PageHeader header = {0};
    for (ThriftField field = {0}; thrift_next_field(in, &field);) {
        switch (field.id <= 4 || field.type == THRIFT_STRUCT ? field.id : 0) {
        case 1: header.type = thrift_int32(in, field.type); break;
        case 2: header.size = (uint32_t)thrift_int32(in, field.type); break;
        case 3: header.stored_size = (uint32_t)thrift_int32(in, field.type); break;
        case 4:
            header.has_checksum = true;
            header.checksum = (uint32_t)thrift_int32(in, field.type);
            break;
        case 5:
        case 7: read_details(in, leaf, &header); break;
        case 8: read_details_v2(in, &header); break;
        default: thrift_skip(in, field.type);
        }
    }
    return header;
}

int64_t page_peek_dictionary_size(File *file, const ColumnChunk *chunk) {
    char bytes[DICTIONARY_HEADER_SIZE];
    size_t size = MIN(chunk->size, sizeof(bytes));
    Error ignored;
    if (!file_read(file, chunk->offset, bytes, size, &ignored)) {
        return -1;
    }
    ByteReader in = bytes_reader((Str){.data = bytes, .size = size});
    PageHeader header = parse_header(&in, &(SchemaNode){0});
    return !in.failed && header.type == PAGE_DICTIONARY ? (int64_t)header.value_count : -1;
}

void page_reader_init(PageReader *reader, Arena *arena, ChunkSource source) {
    *reader = (PageReader){.source = source, .offset = source.chunk->offset, .values_left = source.chunk->value_count};
    growable_init(&reader->body, arena);
    growable_init(&reader->window, arena);
    file_expect(source.file, source.chunk->offset, source.chunk->size);
}

bool page_reader_corrupt(const PageReader *reader, const char *fault, Error *err) {
    return error_corrupt(err, reader->source.file, "in its column %.*s, before byte %llu, %s",
                         STR_ARG(reader->source.leaf->name), (unsigned long long)reader->offset, fault);
}

/* What the window holds from `offset` on. */
static Str window_from(const PageReader *reader, uint64_t offset) {
    Str window = growable_str(&reader->window);
    uint64_t skipped = offset - reader->window_offset;
    return offset >= reader->window_offset && skipped < window.size ? str_slice(window, skipped, window.size) : STR("");
}

/* Drops the contents first, so that they are not copied and the room does not double. Pages differ a little in size. */
static void *make_room(Growable *room, size_t size, Error *err) {
    room->size = 0;
    if (size > room->capacity) {
        growable_release(room);
        size += MIN(size / 8, MOST_SPARE_SIZE);
    }
    return growable_reserve(room, size, err);
}

/* Replaces the contents of `into`. */
static bool read_into(const PageReader *reader, uint64_t offset, size_t size, Growable *into, Error *err) {
    void *room = make_room(into, size, err);
    if (!room || !file_read(reader->source.file, offset, room, size, err)) {
        return false;
    }
    into->size = size;
    return true;
}

static bool header_is_sound(const PageHeader *header, uint64_t room) {
    uint64_t levels_size = (uint64_t)header->repetitions_size + header->definitions_size;
    return header->stored_size <= room && header->size <= INT32_MAX && header->value_count <= INT32_MAX &&
           levels_size <= MIN(header->size, header->stored_size) && (levels_size == 0 || header->type == PAGE_DATA_V2);
}

/* A header's size is known only once it is parsed, so one that does not fit the window is tried again in a larger. */
static bool read_header(PageReader *reader, PageHeader *header, Error *err) {
    uint64_t left = reader->source.chunk->offset + reader->source.chunk->size - reader->offset;
    for (;;) {
        Str bytes = window_from(reader, reader->offset);
        ByteReader in = bytes_reader(bytes);
        *header = parse_header(&in, reader->source.leaf);
        size_t header_size = (size_t)(in.next - bytes.data);
        if (!in.failed && header_is_sound(header, left - header_size)) {
            header->body_offset = reader->offset + header_size;
            reader->offset = header->body_offset + header->stored_size;
            return true;
        }
        if (!in.failed && header->size > INT32_MAX) {
            return page_reader_corrupt(reader, "a page is larger than the format's 2 GB", err);
        }
        if (!in.failed || bytes.size == left) {
            return page_reader_corrupt(reader, left ? "a page header is malformed" : "the pages end unexpectedly", err);
        }
        size_t wanted = MAX(PAGE_WINDOW_SIZE, bytes.size * WINDOW_GROWTH);
        reader->window_offset = reader->offset;
        if (!read_into(reader, reader->offset, MIN(wanted, left), &reader->window, err)) {
            return false;
        }
    }
}

bool page_reader_next(PageReader *reader, Error *err) {
    PageHeader header;
    while (read_header(reader, &header, err)) {
        if (header.type == PAGE_DICTIONARY) {
            reader->dictionary = header;
        } else if ((header.type == PAGE_DATA || header.type == PAGE_DATA_V2) && header.value_count > 0) {
            reader->header = header;
            reader->values_left -= header.value_count;
            return reader->values_left >= 0 || page_reader_corrupt(reader, "a page has too many values", err);
        }
    }
    return false;
}

static bool find_codec(const PageReader *reader, Codec *codec, Error *err) {
    switch (reader->source.chunk->codec) {
    case PARQUET_UNCOMPRESSED: *codec = CODEC_NONE; return true;
    case PARQUET_SNAPPY: *codec = CODEC_SNAPPY; return true;
    case PARQUET_GZIP: *codec = CODEC_GZIP; return true;
    case PARQUET_BROTLI: *codec = CODEC_BROTLI; return true;
    case PARQUET_LZ4: *codec = CODEC_LZ4_HADOOP; return true;
    case PARQUET_ZSTD: *codec = CODEC_ZSTD; return true;
    case PARQUET_LZ4_RAW: *codec = CODEC_LZ4; return true;
    case PARQUET_LZO: return error_unsupported(err, "LZO compression, as in %s", file_path(reader->source.file));
    default: return page_reader_corrupt(reader, "the codec is unknown", err);
    }
}

static bool verify_checksum(const PageReader *reader, const PageHeader *header, const char *stored, Error *err) {
    if (!header->has_checksum || !reader->source.verifies_checksums ||
        libdeflate_crc32(0, stored, header->stored_size) == header->checksum) {
        return true;
    }
    return error_set(err, ERR_PARQUET_CHECKSUM_MISMATCH, param_text("path", file_path(reader->source.file)),
                     param_int("offset", (int64_t)header->body_offset), param_id("column", reader->source.leaf->name));
}

/* Reads a page's stored bytes into the scratch. The next header comes along, which saves a call. */
static bool read_stored(PageReader *reader, const PageHeader *header, Error *err) {
    Growable *scratch = reader->source.scratch;
    uint64_t left = reader->source.chunk->offset + reader->source.chunk->size - reader->offset;
    size_t extra = header == &reader->header ? MIN(left, PAGE_WINDOW_SIZE) : 0;
    if (!read_into(reader, header->body_offset, header->stored_size + extra, scratch, err)) {
        return false;
    }
    if (extra == 0) {
        return true;
    }
    reader->window_offset = reader->offset;
    reader->window.size = 0;
    return growable_append(&reader->window, (char *)scratch->data + header->stored_size, extra, err);
}

/* Writes the `header->size` bytes of a page's body to `into`. */
static bool read_body(PageReader *reader, const PageHeader *header, char *into, Error *err) {
    Codec codec = CODEC_NONE;
    if (!header->is_uncompressed && !find_codec(reader, &codec, err)) {
        return false;
    }
    Str stored = window_from(reader, header->body_offset);
    if (stored.size < header->stored_size) {
        if (codec == CODEC_NONE && header->size == header->stored_size) {
            return file_read(reader->source.file, header->body_offset, into, header->size, err) &&
                   verify_checksum(reader, header, into, err);
        }
        if (!read_stored(reader, header, err)) {
            return false;
        }
        stored = growable_str(reader->source.scratch);
    }
    if (!verify_checksum(reader, header, stored.data, err)) {
        return false;
    }
    size_t levels_size = header->repetitions_size + header->definitions_size;
    memcpy(into, stored.data, levels_size);
    return header->size == levels_size ||
           codec_decompress(codec, str_slice(stored, levels_size, header->stored_size), into + levels_size,
                            header->size - levels_size, err) ||
           page_reader_corrupt(reader, "a page cannot be decompressed", err);
}

static Str take_front(Str *rest, size_t size) {
    Str front = {.data = rest->data, .size = size};
    *rest = str_slice(*rest, size, rest->size);
    return front;
}

/* In a version 1 page each kind of level follows its size, unless all such levels are 0. */
static bool take_sized_levels(Str *rest, uint8_t highest, Str *levels) {
    uint32_t size = 0;
    if (highest > 0) {
        if (rest->size < sizeof(size)) {
            return false;
        }
        memcpy(&size, take_front(rest, sizeof(size)).data, sizeof(size));
    }
    if (size > rest->size) {
        return false;
    }
    *levels = take_front(rest, size);
    return true;
}

bool page_reader_load(PageReader *reader, Page *page, Error *err) {
    const PageHeader *header = &reader->header;
    if (header->has_packed_levels) {
        return error_unsupported(err, "BIT_PACKED levels, as in %s", file_path(reader->source.file));
    }
    char *body = make_room(&reader->body, header->size, err);
    if (!body || !read_body(reader, header, body, err)) {
        return false;
    }
    page->values = (Str){.data = body, .size = header->size};
    if (header->type == PAGE_DATA_V2) {
        page->repetitions = take_front(&page->values, header->repetitions_size);
        page->definitions = take_front(&page->values, header->definitions_size);
        return true;
    }
    Levels highest = reader->source.leaf->levels;
    return (take_sized_levels(&page->values, highest.repetition, &page->repetitions) &&
            take_sized_levels(&page->values, highest.definition, &page->definitions)) ||
           page_reader_corrupt(reader, "a page's levels are cut short", err);
}

bool page_reader_load_dictionary(PageReader *reader, Arena *arena, Str *values, Error *err) {
    const PageHeader *header = &reader->dictionary;
    if (header->encoding != ENCODING_PLAIN && header->encoding != ENCODING_PLAIN_DICTIONARY) {
        return page_reader_corrupt(reader, "the dictionary is not PLAIN", err);
    }
    char *body = arena_try(arena, header->size, 1, err);
    *values = (Str){.data = body, .size = header->size};
    return body && read_body(reader, header, body, err);
}
