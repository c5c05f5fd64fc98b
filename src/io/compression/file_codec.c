/* The table of whole-file codecs, over their libraries. */
#include "io/compression/file_codec.h"

#include "io/compression/compression.h"
#include "io/compression/hadoop_frames.h"
#include "io/compression/snappy.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <lz4.h>
#include <zlib.h>
#include <zstd.h>

enum {
    GZIP_OR_ZLIB_WINDOW = 32 + MAX_WBITS,
    BZIP2_BLOCKS = 9,
    HADOOP_MAX_FRAME = 256 << 20,
};

typedef struct FileDecoder {
    Stream stream;
    const FileCodec *codec;
    StreamInput input;
    bool in_member;
    z_stream zlib;
    bz_stream bzip2;
    ZSTD_DStream *zstd;
    Growable block, frame;
    size_t frame_given;
} FileDecoder;

struct FileCodec {
    const char *name;
    const char *hadoop_class;
    const char *suffix;
    /* Moves `input.pending` and `in_member` on. `*size` is the room on the way in, and what was used on the way out. */
    bool (*step)(FileDecoder *decoder, char *into, size_t *size);
    /* Instead of `step`, for one block in Hadoop's frames. */
    BlockCoder *decode_block;
    bool (*compress)(const FileCodec *codec, Str input, Growable *out, Error *err);
    Codec block_codec;
};

static bool corrupt(const FileDecoder *decoder, Error *err) {
    return error_set(err, ERR_CORRUPT_COMPRESSED_DATA, param_text("codec", decoder->codec->name));
}

static void keep_last(Str *pending, size_t left) {
    *pending = str_slice(*pending, pending->size - left, pending->size);
}

static bool step_zlib(FileDecoder *decoder, char *into, size_t *size) {
    z_stream *zlib = &decoder->zlib;
    bool is_bare = decoder->codec->block_codec == CODEC_DEFLATE;
    if (is_bare && !decoder->in_member && zlib->state) { /* some writers leave a checksum after the end */
        decoder->input.pending.size = *size = 0;
        return true;
    }
    int window_bits = is_bare ? -MAX_WBITS : GZIP_OR_ZLIB_WINDOW;
    if (!decoder->in_member && (zlib->state ? inflateReset(zlib) : inflateInit2(zlib, window_bits)) != Z_OK) {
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

static bool step_bzip2(FileDecoder *decoder, char *into, size_t *size) {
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

static bool step_zstd(FileDecoder *decoder, char *into, size_t *size) {
    decoder->zstd = decoder->zstd ? decoder->zstd : ZSTD_createDStream();
    if (!decoder->zstd) {
        return false;
    }
    ZSTD_inBuffer in = {.src = decoder->input.pending.data, .size = decoder->input.pending.size, .pos = 0};
    ZSTD_outBuffer out = {.dst = into, .size = *size, .pos = 0};
    size_t status = ZSTD_decompressStream(decoder->zstd, &out, &in);
    keep_last(&decoder->input.pending, in.size - in.pos);
    *size = out.pos;
    decoder->in_member = status != 0;
    return !ZSTD_isError(status);
}

static bool read_members(Stream *stream, char *into, size_t room, size_t *size, Error *err) {
    FileDecoder *decoder = (FileDecoder *)stream;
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

typedef struct FrameReading {
    FileDecoder *decoder;
    Error *err;
    bool failed; /* with `err` set, and for another cause than corruption */
} FrameReading;

static bool take_frame_bytes(void *context, size_t size, Str *bytes) {
    FrameReading *reading = context;
    Growable *block = &reading->decoder->block;
    size_t taken = 0;
    reading->failed = !growable_reserve(block, size + 1, reading->err) ||
                      !stream_input_take(&reading->decoder->input, block->data, size, &taken, reading->err);
    *bytes = (Str){.data = block->data, .size = taken};
    return !reading->failed && taken == size;
}

static bool read_frame(FileDecoder *decoder, Error *err) {
    FrameReading reading = {.decoder = decoder, .err = err};
    HadoopFrameInput input = {.take = take_frame_bytes, .context = &reading};
    Growable *frame = &decoder->frame;
    size_t size;
    frame->size = decoder->frame_given = 0;
    if (hadoop_frame_start(input, HADOOP_MAX_FRAME, &size)) {
        if (!growable_reserve(frame, size + 1, err)) {
            return false;
        }
        if (hadoop_frame_decode(input, decoder->codec->decode_block, frame->data, size)) {
            frame->size = size;
            return true;
        }
    }
    return !reading.failed && corrupt(decoder, err);
}

static bool read_frames(Stream *stream, char *into, size_t room, size_t *size, Error *err) {
    FileDecoder *decoder = (FileDecoder *)stream;
    StreamInput *input = &decoder->input;
    *size = 0;
    while (decoder->frame_given == decoder->frame.size) {
        if (!input->pending.size && !input->ended && !stream_input_fill(input, err)) {
            return false;
        }
        if (!input->pending.size) {
            return true;
        }
        if (!read_frame(decoder, err)) {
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
    {.name = "gzip",
     .hadoop_class = HADOOP "GzipCodec",
     .suffix = ".gz",
     .step = step_zlib,
     .decode_block = NULL,
     .compress = compress_block,
     .block_codec = CODEC_GZIP},
    {.name = "gzip",
     .hadoop_class = HADOOP "GzipCodec",
     .suffix = ".gzip",
     .step = step_zlib,
     .decode_block = NULL,
     .compress = compress_block,
     .block_codec = CODEC_GZIP},
    {.name = "deflate",
     .hadoop_class = HADOOP "DeflateCodec",
     .suffix = ".deflate",
     .step = step_zlib,
     .decode_block = NULL,
     .compress = compress_zlib},
    {.name = "deflate",
     .hadoop_class = HADOOP "DefaultCodec",
     .suffix = ".deflate",
     .step = step_zlib,
     .decode_block = NULL,
     .compress = compress_zlib},
    {.name = "bzip2",
     .hadoop_class = HADOOP "BZip2Codec",
     .suffix = ".bz2",
     .step = step_bzip2,
     .decode_block = NULL,
     .compress = compress_bzip2},
    {.name = "zstd",
     .hadoop_class = HADOOP "ZStandardCodec",
     .suffix = ".zst",
     .step = step_zstd,
     .decode_block = NULL,
     .compress = compress_block,
     .block_codec = CODEC_ZSTD},
    {.name = "zstd",
     .hadoop_class = HADOOP "ZStandardCodec",
     .suffix = ".zstd",
     .step = step_zstd,
     .decode_block = NULL,
     .compress = compress_block,
     .block_codec = CODEC_ZSTD},
    {.name = "snappy",
     .hadoop_class = HADOOP "SnappyCodec",
     .suffix = ".snappy",
     .step = NULL,
     .decode_block = snappy_decode,
     .compress = compress_block,
     .block_codec = CODEC_SNAPPY_HADOOP},
    {.name = "lz4",
     .hadoop_class = HADOOP "Lz4Codec",
     .suffix = ".lz4",
     .step = NULL,
     .decode_block = decode_lz4,
     .compress = compress_block,
     .block_codec = CODEC_LZ4_HADOOP},
};

const FileCodec *file_codec_of_path(Str path) {
    for (const FileCodec *codec = codecs; codec < codecs + COUNT_OF(codecs); codec++) {
        size_t size = MIN(strlen(codec->suffix), path.size);
        if (str_is_fold(str_slice(path, path.size - size, path.size), codec->suffix)) {
            return codec;
        }
    }
    return NULL;
}

const FileCodec *file_codec_of_start(Str start) {
    if (str_starts_with(start, STR("\x1f\x8b\x08"))) {
        return file_codec_of_path(STR(".gz"));
    }
    if (str_starts_with(start, STR("\x28\xb5\x2f\xfd"))) {
        return file_codec_of_path(STR(".zst"));
    }
    /* A digit for the size of its blocks stands between the two. */
    bool is_bzip2 = str_starts_with(start, STR("BZh")) && str_find(start, STR("1AY&SY")) == STR("BZh9").size;
    return is_bzip2 ? file_codec_of_path(STR(".bz2")) : NULL;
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
    static const FileCodec bare = {.name = "deflate", .step = step_zlib, .block_codec = CODEC_DEFLATE};
    return &bare;
}

const char *file_codec_suffix(const FileCodec *codec) { return codec ? codec->suffix : ""; }

/* Each library ignores a state that was never started. */
static void close_decoder(void *resource) {
    FileDecoder *decoder = resource;
    inflateEnd(&decoder->zlib);
    BZ2_bzDecompressEnd(&decoder->bzip2);
    ZSTD_freeDStream(decoder->zstd);
}

Stream *file_codec_open(Arena *arena, const FileCodec *codec, Stream *source) {
    FileDecoder *decoder = ARENA_NEW(arena, FileDecoder);
    *decoder = (FileDecoder){.stream = {.read = codec->step ? read_members : read_frames},
                             .codec = codec,
                             .input = stream_input(arena, source)};
    growable_init(&decoder->block, arena);
    growable_init(&decoder->frame, arena);
    arena_defer(arena, close_decoder, decoder);
    return &decoder->stream;
}

bool file_codec_compress(const FileCodec *codec, Str input, Growable *out, Error *err) {
    return codec->compress(codec, input, out, err);
}
