/* container.c: the header, the blocks and their codecs. */
#include "format/avro/container.h"

#include "base/text/varint.h"
#include "format/bad_files.h"
#include "io/compression/compression.h"
#include "io/compression/file_codec.h"
#include "io/compression/snappy.h"
#include "record/avro/decode.h"

#include <libdeflate.h>

enum {
    FIRST_HEADER_READ = 16 << 10,
    MAX_HEADER_SIZE = 64 << 20,
    MAX_BLOCK_SIZE = 1 << 30,
    MAX_EMPTY_ROWS = 1 << 20,
    SPLIT_SIZE = 4 << 20,
    READ_SIZE = 64 << 10,
    CHECKSUM_SIZE = 4,
};

struct AvroCodec {
    const char *name;
    const char *alias;
    const char *stream; /* the file codec that reads and writes it, if one does */
    Codec block;
};

static const AvroCodec codecs[] = {
    {.name = "null", .alias = "uncompressed", .stream = NULL, .block = CODEC_NONE},
    {.name = "snappy", .alias = "snappy", .stream = NULL, .block = CODEC_SNAPPY},
    {.name = "deflate", .alias = "deflate", .stream = NULL, .block = CODEC_DEFLATE},
    {.name = "zstandard", .alias = "zstd", .stream = "zstd"},
    {.name = "bzip2", .alias = "bzip2", .stream = "bzip2"},
};

const AvroCodec *avro_codec_find(Str name, Error *err) {
    for (const AvroCodec *codec = codecs; codec < codecs + COUNT_OF(codecs); codec++) {
        if (str_is_fold(name, codec->name) || str_is_fold(name, codec->alias)) {
            return codec;
        }
    }
    error_unsupported(err, "the Avro codec %.*s", STR_ARG(name));
    return NULL;
}

const char *avro_codec_name(const AvroCodec *codec) { return codec->name; }

/* Snappy's block is followed by a big-endian CRC-32 of the original. */
static uint32_t checksum_of(Str bytes) { return __builtin_bswap32(libdeflate_crc32(0, bytes.data, bytes.size)); }

bool avro_compress(const AvroCodec *codec, Str rows, Growable *out, Error *err) {
    const FileCodec *stream;
    if (codec->stream) {
        return file_codec_find(str_from(codec->stream), &stream, err) && file_codec_compress(stream, rows, out, err);
    }
    size_t size;
    void *room = growable_reserve(out, codec_compress_bound(codec->block, rows.size) + 1, err);
    if (!room || !codec_compress(codec->block, rows, room, &size, err)) {
        return false;
    }
    out->size += size;
    return codec->block != CODEC_SNAPPY || growable_append(out, &(uint32_t){checksum_of(rows)}, CHECKSUM_SIZE, err);
}

static bool damaged(const File *file, Error *err) {
    return error_corrupt(err, file, "a block is damaged or cut short");
}

static bool read_snappy(Arena *scratch, File *file, Split range, Growable *rows, Error *err) {
    char *stored = arena_try(scratch, range.size, 1, err);
    if (!stored || !file_read(file, range.offset, stored, range.size, err)) {
        return false;
    }
    size_t size;
    Str block = {.data = stored, .size = range.size - CHECKSUM_SIZE};
    if (range.size < CHECKSUM_SIZE || !snappy_original_size(block, &size) || size > MAX_BLOCK_SIZE ||
        size / 64 > block.size) {
        return damaged(file, err);
    }
    if (!growable_reserve(rows, size + 1, err)) {
        return false;
    }
    rows->size = size;
    return (codec_decompress(CODEC_SNAPPY, block, rows->data, size, err) &&
            !memcmp(stored + block.size, &(uint32_t){checksum_of(growable_str(rows))}, CHECKSUM_SIZE)) ||
           damaged(file, err);
}

static bool read_stream(Arena *scratch, const AvroCodec *codec, File *file, Split range, Growable *rows, Error *err) {
    const FileCodec *decoder = codec->block == CODEC_DEFLATE ? file_codec_bare_deflate() : NULL;
    if (codec->stream && !file_codec_find(str_from(codec->stream), &decoder, err)) {
        return false;
    }
    Stream *stream = stream_of_file(scratch, file, range.offset, range.size);
    stream = decoder ? file_codec_open(scratch, decoder, stream) : stream;
    for (size_t added = 1; added; rows->size += added) {
        char *room = rows->size <= MAX_BLOCK_SIZE || error_limit(err, "The size of an Avro block", MAX_BLOCK_SIZE)
                         ? growable_reserve(rows, READ_SIZE, err)
                         : NULL;
        if (!room || !stream->read(stream, room, READ_SIZE, &added, err)) {
            return err->condition == ERR_CORRUPT_COMPRESSED_DATA && damaged(file, err);
        }
    }
    return true;
}

/* `block` receives the range of its stored rows, and their number. */
static bool read_block_header(File *file, uint64_t offset, Split *block, Error *err) {
    char bytes[2 * VARINT_MAX_SIZE];
    uint64_t left = file_status(file).size - MIN(offset, file_status(file).size);
    ByteReader in = bytes_reader((Str){.data = bytes, .size = MIN(left, sizeof(bytes))});
    if (!file_read(file, offset, bytes, (size_t)(in.end - in.next), err)) {
        return false;
    }
    block->rows = zigzag_read(&in);
    block->size = (uint64_t)zigzag_read(&in);
    block->offset = offset + (uint64_t)(in.next - bytes);
    return (!in.failed && block->rows >= 0 && block->rows <= MAX_BLOCK_SIZE && block->size <= MAX_BLOCK_SIZE &&
            block->offset + block->size + AVRO_MARKER_SIZE <= offset + left) ||
           damaged(file, err);
}

bool avro_read_block(Arena *scratch, const AvroFile *avro, File *file, uint64_t *offset, int64_t *count, Growable *rows,
                     Error *err) {
    Split block;
    char marker[AVRO_MARKER_SIZE];
    if (!read_block_header(file, *offset, &block, err) ||
        !file_read(file, block.offset + block.size, marker, sizeof(marker), err)) {
        return false;
    }
    *offset = block.offset + block.size + sizeof(marker);
    *count = block.rows;
    rows->size = 0;
    return (!memcmp(marker, avro->marker, sizeof(marker)) || damaged(file, err)) &&
           (avro->codec->block == CODEC_SNAPPY ? read_snappy(scratch, file, block, rows, err)
                                               : read_stream(scratch, avro->codec, file, block, rows, err)) &&
           ((uint64_t)block.rows <= rows->size + MAX_EMPTY_ROWS || damaged(file, err));
}

/* False if the header goes on past `bytes`. */
static bool parse_header(Arena *arena, Str bytes, Options *metadata, AvroFile *avro) {
    ByteReader in = bytes_reader(str_slice(bytes, STR(AVRO_MAGIC).size, bytes.size));
    *metadata = (Options){0};
    for (int64_t count; (count = zigzag_read(&in));) {
        if (count < 0) {
            zigzag_read(&in);
        }
        for (; count && !in.failed; count += count < 0 ? 1 : -1) {
            Str key = avro_take_bytes(&in);
            list_push(arena, metadata, (Option){.key = key, .value = avro_take_bytes(&in)});
        }
    }
    const char *marker = in.failed ? NULL : bytes_get_raw(&in, AVRO_MARKER_SIZE);
    if (marker) {
        memcpy(avro->marker, marker, AVRO_MARKER_SIZE);
        avro->first_block = (uint64_t)(in.next - bytes.data);
    }
    return marker;
}

AvroFile *avro_read_header(Arena *arena, File *file, Error *err) {
    AvroFile *avro = ARENA_NEW(arena, AvroFile);
    Options metadata;
    for (uint64_t wanted = FIRST_HEADER_READ;; wanted *= 8) {
        size_t size = MIN(wanted, file_status(file).size);
        char *bytes = arena_try(arena, size, 1, err);
        if (!bytes || !file_read(file, 0, bytes, size, err)) {
            return NULL;
        }
        bool is_avro = str_starts_with((Str){.data = bytes, .size = size}, STR(AVRO_MAGIC));
        if (is_avro && parse_header(arena, (Str){.data = bytes, .size = size}, &metadata, avro)) {
            break;
        }
        if (!is_avro || size < wanted || wanted >= MAX_HEADER_SIZE) {
            error_corrupt(err, file, "%s", is_avro ? "its header is damaged or cut short" : "it is not an Avro file");
            return NULL;
        }
    }
    avro->spark_version = options_get(metadata, SPARK_KEY_VERSION);
    avro->spark_zone = options_get(metadata, SPARK_KEY_TIME_ZONE);
    avro->has_legacy_datetime = options_get(metadata, SPARK_KEY_LEGACY_DATETIME).data;
    avro->codec = avro_codec_find(option_text(metadata, "avro.codec", "null"), err);
    avro->schema = avro->codec ? avro_schema_parse(arena, option_text(metadata, "avro.schema", ""), err) : NULL;
    return avro->schema || error_in(err, "file %s", file_path(file)) ? avro : NULL;
}

const FileSummary *avro_summarize(Arena *arena, const FormatContext *context, File *file, Error *err) {
    AvroFile *avro = avro_read_header(arena, file, err);
    if (!avro) {
        return NULL;
    }
    uint64_t size = file_status(file).size;
    for (Split split = {.offset = avro->first_block}, block; split.offset < size;) {
        if (!read_block_header(file, split.offset + split.size, &block, err)) {
            if (!bad_file_is_ignored(context, err)) {
                return NULL;
            }
            /* The reader gives the blocks before the damage, and then fails there. */
            list_push(arena, &avro->summary.splits,
                      (Split){.offset = split.offset, .size = size - split.offset, .rows = -1});
            return &avro->summary;
        }
        uint64_t end = block.offset + block.size + AVRO_MARKER_SIZE;
        split = (Split){.offset = split.offset, .size = end - split.offset, .rows = split.rows + block.rows};
        avro->summary.estimated_rows += (double)block.rows;
        if (split.size >= SPLIT_SIZE || end == size) {
            list_push(arena, &avro->summary.splits, split);
            split = (Split){.offset = end};
        }
    }
    avro->summary.rows_are_exact = true;
    return &avro->summary;
}
