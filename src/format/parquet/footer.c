/* Reads and checks a file's FileMetaData. The numbers in the switches are the format's Thrift field ids. */
#include "format/parquet/footer.h"

#include "format/parquet/thrift_reader.h"
#include "record/rebase.h"

enum { TRAILER_SIZE = sizeof(uint32_t) + PARQUET_MAGIC_SIZE, TYPE_DEFINED_ORDER = 1 };

typedef struct FooterParser {
    Arena *arena;
    const File *file;
    ByteReader in;
    Footer *footer;
    Error *err;
} FooterParser;

static bool malformed(const FooterParser *parser) {
    return error_corrupt(parser->err, parser->file, "its Parquet footer is malformed");
}

static Exactness read_exactness(ByteReader *in, ThriftType type) {
    thrift_skip(in, type);
    return type == THRIFT_TRUE ? EXACT : INEXACT;
}

static void read_statistics(ByteReader *in, ColumnChunk *chunk) {
    Str signed_minimum = {0};
    Str signed_maximum = {0};
    for (ThriftField field = {0}; thrift_next_field(in, &field);) {
        switch (field.id) {
        case 1: signed_maximum = thrift_binary(in, field.type); break;
        case 2: signed_minimum = thrift_binary(in, field.type); break;
        case 3: chunk->null_count = thrift_integer(in, field.type); break;
        case 4: chunk->distinct_count = thrift_integer(in, field.type); break;
        case 5: chunk->maximum = thrift_binary(in, field.type); break;
        case 6: chunk->minimum = thrift_binary(in, field.type); break;
        case 7: chunk->maximum_exactness = read_exactness(in, field.type); break;
        case 8: chunk->minimum_exactness = read_exactness(in, field.type); break;
        default: thrift_skip(in, field.type);
        }
    }
    if (!chunk->minimum.data && !chunk->maximum.data) {
        chunk->minimum = signed_minimum;
        chunk->maximum = signed_maximum;
        chunk->bounds_are_signed = true;
    }
}

static bool is_dictionary_encoding(int64_t encoding) {
    return encoding == ENCODING_PLAIN_DICTIONARY || encoding == ENCODING_RLE_DICTIONARY;
}

/* From the list of encodings. Beside RLE_DICTIONARY, PLAIN may be only the dictionary page's own encoding. */
static bool encodings_suggest_dictionary(ByteReader *in, ThriftType type) {
    uint32_t used = 0;
    for (size_t left = thrift_list(in, type, THRIFT_I32); left > 0; left--) {
        used |= 1U << (zigzag_read(in) & 31);
    }
    used &= ~(1U << ENCODING_RLE | 1U << ENCODING_BIT_PACKED);
    return used == 1U << ENCODING_PLAIN_DICTIONARY || (used & ~(1U << ENCODING_PLAIN)) == 1U << ENCODING_RLE_DICTIONARY;
}

/* From the list of PageEncodingStats. */
static bool pages_all_use_dictionary(ByteReader *in, ThriftType type) {
    bool all = true;
    for (size_t left = thrift_list(in, type, THRIFT_STRUCT); left > 0; left--) {
        int64_t page_type = 0;
        int64_t encoding = 0;
        for (ThriftField field = {0}; thrift_next_field(in, &field);) {
            int64_t value = thrift_integer(in, field.type);
            page_type = field.id == 1 ? value : page_type;
            encoding = field.id == 2 ? value : encoding;
        }
        all &= page_type == PAGE_DICTIONARY || is_dictionary_encoding(encoding);
    }
    return all;
}

static void read_chunk_metadata(ByteReader *in, ColumnChunk *chunk) {
    uint64_t dictionary_offset = 0;
    for (ThriftField field = {0}; thrift_next_field(in, &field);) {
        switch (field.id) {
        case 2: chunk->is_all_dictionary = encodings_suggest_dictionary(in, field.type); break;
        case 4: chunk->codec = thrift_int32(in, field.type); break;
        case 5: chunk->value_count = thrift_integer(in, field.type); break;
        case 6: chunk->uncompressed_size = (uint64_t)thrift_integer(in, field.type); break;
        case 7: chunk->size = (uint64_t)thrift_integer(in, field.type); break;
        case 9: chunk->offset = (uint64_t)thrift_integer(in, field.type); break;
        case 11: dictionary_offset = (uint64_t)thrift_integer(in, field.type); break;
        case 12:
            if (thrift_struct(in, field.type)) {
                read_statistics(in, chunk);
            }
            break;
        case 13: chunk->is_all_dictionary &= pages_all_use_dictionary(in, field.type); break;
        case 14: chunk->bloom_filter_offset = (uint64_t)thrift_integer(in, field.type); break;
        default: thrift_skip(in, field.type);
        }
    }
    /* Some writers say 0 for "no dictionary", and some point the data page's offset at the dictionary. */
    if (dictionary_offset > 0 && dictionary_offset < chunk->offset) {
        chunk->offset = dictionary_offset;
    }
}

static bool read_chunk(FooterParser *parser, ColumnChunk *chunk) {
    ByteReader *in = &parser->in;
    *chunk = (ColumnChunk){.null_count = -1, .distinct_count = -1};
    for (ThriftField field = {0}; thrift_next_field(in, &field);) {
        if (field.id == 8 && field.type == THRIFT_STRUCT) {
            return error_unsupported(parser->err, "encrypted Parquet files, such as %s", file_path(parser->file));
        }
        switch (field.id) {
        case 3:
            if (thrift_struct(in, field.type)) {
                read_chunk_metadata(in, chunk);
            }
            break;
        case 4: chunk->offset_index_offset = (uint64_t)thrift_integer(in, field.type); break;
        case 5: chunk->offset_index_size = (uint32_t)thrift_integer(in, field.type); break;
        case 6: chunk->column_index_offset = (uint64_t)thrift_integer(in, field.type); break;
        case 7: chunk->column_index_size = (uint32_t)thrift_integer(in, field.type); break;
        default: thrift_skip(in, field.type);
        }
    }
    return true;
}

static bool row_group_is_sound(const FooterParser *parser, const RowGroup *group) {
    const FileSchema *schema = &parser->footer->schema;
    uint64_t file_size = file_status(parser->file).size;
    if (group->rows <= 0) {
        return group->rows == 0;
    }
    for (size_t column = 0; column < schema->leaf_count; column++) {
        const ColumnChunk *chunk = group->chunks ? &group->chunks[column] : NULL;
        if (!chunk || chunk->offset > file_size || chunk->size > file_size - chunk->offset ||
            chunk->value_count < group->rows ||
            (chunk->value_count > group->rows && schema->leaves[column]->levels.repetition == 0)) {
            return false;
        }
    }
    return true;
}

static bool read_chunks(FooterParser *parser, ThriftType type, RowGroup *group) {
    size_t count = thrift_list(&parser->in, type, THRIFT_STRUCT);
    if (count != parser->footer->schema.leaf_count) {
        return malformed(parser);
    }
    group->chunks = arena_try(parser->arena, count, sizeof(ColumnChunk), parser->err);
    for (size_t column = 0; group->chunks && column < count; column++) {
        if (!read_chunk(parser, &group->chunks[column])) {
            return false;
        }
    }
    return group->chunks != NULL;
}

static bool read_row_group(FooterParser *parser, RowGroup *group) {
    *group = (RowGroup){.rows = -1};
    for (ThriftField field = {0}; thrift_next_field(&parser->in, &field);) {
        if (field.id == 3) {
            group->rows = thrift_integer(&parser->in, field.type);
        } else if (field.id != 1) {
            thrift_skip(&parser->in, field.type);
        } else if (!read_chunks(parser, field.type, group)) {
            return false;
        }
    }
    return row_group_is_sound(parser, group) || malformed(parser);
}

static bool read_row_groups(FooterParser *parser, ThriftType type) {
    Footer *footer = parser->footer;
    footer->row_group_count = thrift_list(&parser->in, type, THRIFT_STRUCT);
    footer->row_groups = arena_try(parser->arena, footer->row_group_count, sizeof(RowGroup), parser->err);
    for (size_t group = 0; footer->row_groups && group < footer->row_group_count; group++) {
        if (!read_row_group(parser, &footer->row_groups[group])) {
            return false;
        }
    }
    return footer->row_groups != NULL;
}

static void read_key_value(ByteReader *in, Footer *footer) {
    Str key = {0};
    Str value = {0};
    for (ThriftField field = {0}; thrift_next_field(in, &field);) {
        Str text = thrift_binary(in, field.type);
        key = field.id == 1 ? text : key;
        value = field.id == 2 ? text : value;
    }
    footer->spark_version = str_is(key, SPARK_KEY_VERSION) ? value : footer->spark_version;
    footer->spark_schema = str_is(key, SPARK_KEY_SCHEMA) ? value : footer->spark_schema;
    footer->spark_zone = str_is(key, SPARK_KEY_TIME_ZONE) ? value : footer->spark_zone;
    footer->has_legacy_datetime |= str_is(key, SPARK_KEY_LEGACY_DATETIME);
    footer->has_legacy_int96 |= str_is(key, SPARK_KEY_LEGACY_INT96);
}

static bool orders_follow_types(ByteReader *in, ThriftType type) {
    size_t count = thrift_list(in, type, THRIFT_STRUCT);
    bool all = count > 0;
    for (size_t column = 0; column < count; column++) {
        all &= thrift_union_tag(in, THRIFT_STRUCT) == TYPE_DEFINED_ORDER;
    }
    return all;
}

static bool read_file_field(FooterParser *parser, ThriftField field) {
    ByteReader *in = &parser->in;
    Footer *footer = parser->footer;
    switch (field.id) {
    case 2:
        if (footer->row_groups) {
            return malformed(parser);
        }
        return file_schema_read(parser->arena, in, thrift_list(in, field.type, THRIFT_STRUCT), parser->file,
                                &footer->schema, parser->err);
    case 4: return read_row_groups(parser, field.type);
    case 5:
        for (size_t left = thrift_list(in, field.type, THRIFT_STRUCT); left > 0; left--) {
            read_key_value(in, footer);
        }
        break;
    case 6: footer->created_by = thrift_binary(in, field.type); break;
    case 7: footer->has_type_order = orders_follow_types(in, field.type); break;
    default: thrift_skip(in, field.type);
    }
    return true;
}

/* A file ends with its metadata, the metadata's size and the magic number. */
static bool load_metadata(Arena *arena, File *file, Str *metadata, Error *err) {
    uint64_t file_size = file_status(file).size;
    char trailer[TRAILER_SIZE];
    if (file_size < PARQUET_MAGIC_SIZE + TRAILER_SIZE) {
        return error_corrupt(err, file, "it has %d bytes, too few for a Parquet file", (int)file_size);
    }
    if (!file_read(file, file_size - TRAILER_SIZE, trailer, TRAILER_SIZE, err)) {
        return false;
    }
    uint32_t size;
    memcpy(&size, trailer, sizeof(size));
    Str magic = {.data = trailer + sizeof(size), .size = PARQUET_MAGIC_SIZE};
    if (str_is(magic, "PARE")) {
        return error_unsupported(err, "encrypted Parquet files, such as %s", file_path(file));
    }
    if (!str_is(magic, PARQUET_MAGIC) || size > file_size - TRAILER_SIZE - PARQUET_MAGIC_SIZE) {
        return error_corrupt(err, file, "it does not end with Parquet's magic number, and may be cut short");
    }
    char *bytes = arena_try(arena, size, 1, err);
    *metadata = (Str){.data = bytes, .size = size};
    return bytes && file_read(file, file_size - TRAILER_SIZE - size, bytes, size, err);
}

static bool read_metadata(Arena *arena, File *file, bool only_schema, Footer *footer, Error *err) {
    Str metadata = {0};
    if (!load_metadata(arena, file, &metadata, err)) {
        return false;
    }
    /* Spark's schema comes after the row groups, which are most of the bytes. */
    bool stops_early = only_schema && str_find(metadata, STR(SPARK_KEY_SCHEMA)) == SIZE_MAX;
    *footer = (Footer){0};
    FooterParser parser = {.arena = arena, .file = file, .in = bytes_reader(metadata), .footer = footer, .err = err};
    for (ThriftField field = {0}; thrift_next_field(&parser.in, &field);) {
        if (!read_file_field(&parser, field)) {
            return false;
        }
        if (stops_early && footer->schema.leaves) {
            return true;
        }
    }
    return (!parser.in.failed && footer->schema.leaves && footer->row_groups) || malformed(&parser);
}

bool footer_read(Arena *arena, File *file, Footer *footer, Error *err) {
    return read_metadata(arena, file, false, footer, err);
}

bool footer_read_schema(Arena *arena, File *file, Footer *footer, Error *err) {
    return read_metadata(arena, file, true, footer, err);
}
