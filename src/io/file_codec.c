/* The table of whole-file codecs, over their libraries. */
#include "io/file_codec.h"

#include "io/compression.h"
#include "io/snappy.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <lz4.h>
#include <zlib.h>
#include <zstd.h>

enum {
    GZIP_OR_ZLIB_WINDOW = 32 + MAX_WBITS,
    BZIP2_BLOCKS = 9,
    /* Hadoop's reader has a buffer of 256 KB for each compressed block. */
    HADOOP_WRITTEN_BLOCK = 128 << 10,
    HADOOP_MAX_FRAME = 256 << 20,
};

typedef struct Decoder {
    Stream stream;
    const FileCodec *codec;
    StreamInput input;
    bool in_member;
    z_stream zlib;
    bz_stream bzip2;
    ZSTD_DStream *zstd;
    Growable block, frame;
    size_t frame_given;
} Decoder;

struct FileCodec {
    const char *name;
    const char *hadoop_class;
    const char *suffix;
    /* Moves `input.pending` and `in_member` on. `*size` is the room on the way in, and what was used on the way out. */
    bool (*step)(Decoder *decoder, char *into, size_t *size);
    /* Instead of `step`, for one block in Hadoop's frames. `*size` is as above. */
    bool (*decode_block)(Str block, char *into, size_t *size);
    bool (*compress)(const FileCodec *codec, Str input, Growable *out, Error *err);
    Codec block_codec;
};

static bool corrupt(const Decoder *decoder, Error *err) {
    return error_set(err, ERR_CORRUPT_COMPRESSED_DATA, param_text("codec", decoder->codec->name));
}

static void keep_last(Str *pending, size_t left) {
    *pending = str_slice(*pending, pending->size - left, pending->size);
}

static bool step_zlib(Decoder *decoder, char *into, size_t *size) {
    z_stream *zlib = &decoder->zlib;
    bool is_bare = decoder->codec->block_codec == CODEC_DEFLATE;
    if (is_bare && !decoder->in_member && zlib->state) { /* some writers leave a checksum after the end */
        decoder->input.pending.size = *size = 0;
        return true;
    }
    if (!decoder->in_member &&
        (zlib->state ? inflateReset(zlib) : inflateInit2(zlib, is_bare ? -MAX_WBITS : GZIP_OR_ZLIB_WINDOW)) != Z_OK) {
        return false;
    }
    zlib->next_in = (const Bytef *)decoder->input.pending.data;
    zlib->avail_in = (uInt)decoder->input.pending.size;
    zlib->next_out = (Bytef *)into;
    zlib->avail_out = (uInt)*size;
    int status = inflate(zlib, Z_NO_FLUSH);
    keep_last(&decoder->input.pending, zlib->avail_in);
    *size -= zlib->avail_out;
    decoder->in_member = status != Z_STREAM_END;
    return status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR;
}

static bool step_bzip2(Decoder *decoder, char *into, size_t *size) {
    bz_stream *bzip2 = &decoder->bzip2;
    if (!decoder->in_member) {
        BZ2_bzDecompressEnd(bzip2);
        if (BZ2_bzDecompressInit(bzip2, 0, 0) != BZ_OK) {
            return false;
        }
    }
    bzip2->next_in = (char *)decoder->input.pending.data;
    bzip2->avail_in = (unsigned)decoder->input.pending.size;
    bzip2->next_out = into;
    bzip2->avail_out = (unsigned)*size;
    int status = BZ2_bzDecompress(bzip2);
    keep_last(&decoder->input.pending, bzip2->avail_in);
    *size -= bzip2->avail_out;
    decoder->in_member = status != BZ_STREAM_END;
    return status == BZ_OK || status == BZ_STREAM_END;
}

static bool step_zstd(Decoder *decoder, char *into, size_t *size) {
    decoder->zstd = decoder->zstd ? decoder->zstd : ZSTD_createDStream();
    if (!decoder->zstd) {
        return false;
    }
    ZSTD_inBuffer in = {decoder->input.pending.data, decoder->input.pending.size, 0};
    ZSTD_outBuffer out = {into, *size, 0};
    size_t status = ZSTD_decompressStream(decoder->zstd, &out, &in);
    keep_last(&decoder->input.pending, in.size - in.pos);
    *size = out.pos;
    decoder->in_member = status != 0;
    return !ZSTD_isError(status);
}

static bool read_members(Stream *stream, char *into, size_t room, size_t *size, Error *err) {
    Decoder *decoder = (Decoder *)stream;
    StreamInput *input = &decoder->input;
    for (*size = 0; !*size;) {
        if (!input->pending.size && !input->ended && !stream_input_fill(input, err)) {
            return false;
        }
        if (input->ended && !decoder->in_member) {
            return true;
        }
        *size = MIN(room, INT32_MAX);
        if (!decoder->codec->step(decoder, into, size) || (!*size && input->ended && decoder->in_member)) {
            return corrupt(decoder, err);
        }
    }
    return true;
}

static bool decode_lz4(Str block, char *into, size_t *size) {
    int produced = LZ4_decompress_safe(block.data, into, (int)block.size, (int)*size);
    *size = (size_t)produced;
    return produced >= 0;
}

/* `*size` is SIZE_MAX at the end of the file. */
static bool take_hadoop_size(Decoder *decoder, size_t *size, Error *err) {
    uint32_t big_endian = 0;
    size_t taken;
    if (!stream_input_take(&decoder->input, &big_endian, sizeof(big_endian), &taken, err)) {
        return false;
    }
    *size = taken ? __builtin_bswap32(big_endian) : SIZE_MAX;
    return !taken || (taken == sizeof(big_endian) && *size <= HADOOP_MAX_FRAME) || corrupt(decoder, err);
}

/* A frame is its original size, then as many blocks, each after its compressed size, as it takes to give that. */
static bool read_frame(Decoder *decoder, size_t frame_size, Error *err) {
    Growable *frame = &decoder->frame, *block = &decoder->block;
    frame->size = decoder->frame_given = 0;
    if (!growable_reserve(frame, frame_size + 1, err)) {
        return false;
    }
    while (frame->size < frame_size) {
        size_t block_size, taken, produced = frame_size - frame->size;
        if (!take_hadoop_size(decoder, &block_size, err) || (block_size == SIZE_MAX && !corrupt(decoder, err)) ||
            !growable_reserve(block, block_size + 1, err) ||
            !stream_input_take(&decoder->input, block->data, block_size, &taken, err)) {
            return false;
        }
        if (taken < block_size ||
            !decoder->codec->decode_block((Str){block->data, taken}, (char *)frame->data + frame->size, &produced)) {
            return corrupt(decoder, err);
        }
        frame->size += produced;
    }
    return true;
}

static bool read_frames(Stream *stream, char *into, size_t room, size_t *size, Error *err) {
    Decoder *decoder = (Decoder *)stream;
    *size = 0;
    while (decoder->frame_given == decoder->frame.size) {
        size_t frame_size;
        bool ok = take_hadoop_size(decoder, &frame_size, err);
        if (!ok || frame_size == SIZE_MAX) {
            return ok;
        }
        if (!read_frame(decoder, frame_size, err)) {
            return false;
        }
    }
    *size = MIN(room, decoder->frame.size - decoder->frame_given);
    memcpy(into, (char *)decoder->frame.data + decoder->frame_given, *size);
    decoder->frame_given += *size;
    return true;
}

static bool compress_block(const FileCodec *codec, Str input, Growable *out, Error *err) {
    size_t size;
    void *room = growable_reserve(out, codec_compress_bound(codec->block_codec, input.size), err);
    if (!room || !codec_compress(codec->block_codec, input, room, &size, err)) {
        return false;
    }
    out->size += size;
    return true;
}

static bool compress_frames(const FileCodec *codec, Str input, Growable *out, Error *err) {
    for (size_t from = 0; from < input.size; from += HADOOP_WRITTEN_BLOCK) {
        Str block = str_slice(input, from, MIN(input.size, from + HADOOP_WRITTEN_BLOCK));
        uint32_t sizes[2] = {__builtin_bswap32((uint32_t)block.size)};
        size_t start = out->size;
        if (!growable_append(out, sizes, sizeof(sizes), err) || !compress_block(codec, block, out, err)) {
            return false;
        }
        sizes[1] = __builtin_bswap32((uint32_t)(out->size - start - sizeof(sizes)));
        memcpy((char *)out->data + start, sizes, sizeof(sizes));
    }
    return true;
}

static bool compress_zlib(UNUSED const FileCodec *codec, Str input, Growable *out, Error *err) {
    uLongf size = compressBound(input.size);
    Bytef *room = growable_reserve(out, size, err);
    if (!room || (compress(room, &size, (const Bytef *)input.data, input.size) != Z_OK &&
                  !error_internal(err, "zlib could not compress"))) {
        return false;
    }
    out->size += size;
    return true;
}

static bool compress_bzip2(UNUSED const FileCodec *codec, Str input, Growable *out, Error *err) {
    unsigned size = (unsigned)(input.size + input.size / 100 + 600); /* the bound in bzip2's manual */
    char *room = growable_reserve(out, size, err);
    if (!room ||
        (BZ2_bzBuffToBuffCompress(room, &size, (char *)input.data, (unsigned)input.size, BZIP2_BLOCKS, 0, 0) != BZ_OK &&
         !error_internal(err, "bzip2 could not compress"))) {
        return false;
    }
    out->size += size;
    return true;
}

#define HADOOP "org.apache.hadoop.io.compress."

static const FileCodec codecs[] = {
    {"gzip", HADOOP "GzipCodec", ".gz", step_zlib, NULL, compress_block, CODEC_GZIP},
    {"gzip", HADOOP "GzipCodec", ".gzip", step_zlib, NULL, compress_block, CODEC_GZIP},
    {"deflate", HADOOP "DeflateCodec", ".deflate", step_zlib, NULL, compress_zlib},
    {"deflate", HADOOP "DefaultCodec", ".deflate", step_zlib, NULL, compress_zlib},
    {"bzip2", HADOOP "BZip2Codec", ".bz2", step_bzip2, NULL, compress_bzip2},
    {"zstd", HADOOP "ZStandardCodec", ".zst", step_zstd, NULL, compress_block, CODEC_ZSTD},
    {"zstd", HADOOP "ZStandardCodec", ".zstd", step_zstd, NULL, compress_block, CODEC_ZSTD},
    {"snappy", HADOOP "SnappyCodec", ".snappy", NULL, snappy_decode, compress_frames, CODEC_SNAPPY},
    {"lz4", HADOOP "Lz4Codec", ".lz4", NULL, decode_lz4, compress_frames, CODEC_LZ4},
};

const FileCodec *file_codec_of_path(Str path) {
    for (const FileCodec *codec = codecs; codec < codecs + COUNT_OF(codecs); codec++) {
        if (str_ends_with(path, str_from(codec->suffix))) {
            return codec;
        }
    }
    return NULL;
}

bool file_codec_find(Str name, const FileCodec **codec, Error *err) {
    for (*codec = codecs; *codec < codecs + COUNT_OF(codecs); (*codec)++) {
        if (str_is_fold(name, (*codec)->name) || str_is_fold(name, (*codec)->hadoop_class)) {
            return true;
        }
    }
    *codec = NULL;
    return str_is_fold(name, "none") || str_is_fold(name, "uncompressed") ||
           error_set(err, ERR_WRITE_CODEC_NOT_AVAILABLE, param_str("codecName", name),
                     param_text("availableCodecs", "none, gzip, deflate, bzip2, zstd, snappy, lz4"));
}

const FileCodec *file_codec_bare_deflate(void) {
    static const FileCodec bare = {"deflate", .step = step_zlib, .block_codec = CODEC_DEFLATE};
    return &bare;
}

const char *file_codec_suffix(const FileCodec *codec) { return codec ? codec->suffix : ""; }

/* Each library ignores a state that was never started. */
static void close_decoder(void *resource) {
    Decoder *decoder = resource;
    inflateEnd(&decoder->zlib);
    BZ2_bzDecompressEnd(&decoder->bzip2);
    ZSTD_freeDStream(decoder->zstd);
}

Stream *file_codec_open(Arena *arena, const FileCodec *codec, Stream *source) {
    Decoder *decoder = ARENA_NEW(arena, Decoder);
    *decoder = (Decoder){{codec->step ? read_members : read_frames}, codec, stream_input(arena, source)};
    growable_init(&decoder->block, arena);
    growable_init(&decoder->frame, arena);
    arena_defer(arena, close_decoder, decoder);
    return &decoder->stream;
}

bool file_codec_compress(const FileCodec *codec, Str input, Growable *out, Error *err) {
    return codec->compress(codec, input, out, err);
}
