/* The table of block codecs, over their libraries. */
#include "io/compression.h"

#include "io/snappy.h"

#include <brotli/decode.h>
#include <libdeflate.h>
#include <limits.h>
#include <lz4.h>
#include <zstd.h>

enum {
    DEFLATE_LEVEL = 4,
    GZIP_FIRST_BYTE = 0x1f,
    HADOOP_SIZE_BYTES = 4,
    /* Hadoop's reader has a buffer of 256 KB for each compressed block. */
    HADOOP_BLOCK_SIZE = 128 << 10,
};

typedef struct CodecRow {
    const char *name;
    /* In both, `*size` is the room on the way in, and what was used on the way out. */
    bool (*decompress)(Str input, char *output, size_t *size);
    size_t (*bound)(size_t size);
    bool (*compress)(Str input, char *output, size_t *size);
} CodecRow;

static bool copy(Str input, char *output, size_t *size) {
    if (input.size > *size) {
        return false;
    }
    *size = input.size;
    return input.size == 0 || memcpy(output, input.data, input.size);
}

static size_t none_bound(size_t size) { return size; }

static bool snappy_block_compress(Str input, char *output, size_t *size) {
    *size = snappy_encode(input, output);
    return true;
}

/* A block may hold several gzip members, one after the other. Some writers give it zlib's frame instead. */
static bool gzip_decompress(Str input, char *output, size_t *size) {
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool ok = inflater && input.size > 0;
    size_t done = 0;
    for (size_t read = 0, written = 0; ok && input.size > 0 && done < *size; done += written) {
        ok = (input.data[0] == GZIP_FIRST_BYTE ? libdeflate_gzip_decompress_ex : libdeflate_zlib_decompress_ex)(
                 inflater, input.data, input.size, output + done, *size - done, &read, &written) == LIBDEFLATE_SUCCESS;
        input = str_slice(input, ok ? read : 0, input.size);
    }
    libdeflate_free_decompressor(inflater);
    *size = done;
    return ok;
}

static bool deflate_decompress(Str input, char *output, size_t *size) {
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool ok = inflater && libdeflate_deflate_decompress(inflater, input.data, input.size, output, *size, size) ==
                              LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return ok;
}

static size_t gzip_bound(size_t size) { return libdeflate_gzip_compress_bound(NULL, size); }

static bool deflate_with(__typeof__(libdeflate_gzip_compress) *compress, Str input, char *output, size_t *size) {
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    *size = deflater ? compress(deflater, input.data, input.size, output, *size) : 0;
    libdeflate_free_compressor(deflater);
    return *size > 0;
}

static bool gzip_compress(Str input, char *output, size_t *size) {
    return deflate_with(libdeflate_gzip_compress, input, output, size);
}

static bool deflate_compress(Str input, char *output, size_t *size) {
    return deflate_with(libdeflate_deflate_compress, input, output, size);
}

static bool zstd_decompress(Str input, char *output, size_t *size) {
    *size = ZSTD_decompress(output, *size, input.data, input.size);
    return !ZSTD_isError(*size);
}

static bool zstd_compress(Str input, char *output, size_t *size) {
    *size = ZSTD_compress(output, *size, input.data, input.size, ZSTD_CLEVEL_DEFAULT);
    return !ZSTD_isError(*size);
}

static bool lz4_decompress(Str input, char *output, size_t *size) {
    int produced = LZ4_decompress_safe(input.data, output, (int)input.size, (int)*size);
    *size = (size_t)produced;
    return produced >= 0;
}

static size_t lz4_bound(size_t size) { return (size_t)LZ4_compressBound((int)size); }

static bool lz4_compress(Str input, char *output, size_t *size) {
    int used = LZ4_compress_default(input.data, output, (int)input.size, (int)*size);
    *size = (size_t)used;
    return used > 0;
}

static bool take_hadoop_size(Str *input, size_t limit, size_t *size) {
    uint32_t big_endian;
    if (input->size < HADOOP_SIZE_BYTES) {
        return false;
    }
    memcpy(&big_endian, input->data, HADOOP_SIZE_BYTES);
    *input = str_slice(*input, HADOOP_SIZE_BYTES, input->size);
    *size = __builtin_bswap32(big_endian);
    return *size <= limit;
}

/* A frame is its original size, then as many blocks, each after its compressed size, as it takes to give that. */
static bool hadoop_frames_decompress(Str input, char *output, size_t size) {
    size_t done = 0;
    while (input.size > 0) {
        size_t frame_size;
        if (!take_hadoop_size(&input, size - done, &frame_size)) {
            return false;
        }
        for (size_t end = done + frame_size; done < end;) {
            size_t block_size;
            if (!take_hadoop_size(&input, input.size - HADOOP_SIZE_BYTES, &block_size)) {
                return false;
            }
            int produced = LZ4_decompress_safe(input.data, output + done, (int)block_size, (int)(end - done));
            if (produced < 0) {
                return false;
            }
            done += (size_t)produced;
            input = str_slice(input, block_size, input.size);
        }
    }
    return done == size;
}

/* Early versions of parquet-cpp wrote a raw block under this codec's number. */
static bool hadoop_decompress(Str input, char *output, size_t *size) {
    return hadoop_frames_decompress(input, output, *size) || lz4_decompress(input, output, size);
}

static size_t hadoop_bound(size_t size) {
    return (size / HADOOP_BLOCK_SIZE + 1) * (lz4_bound(MIN(size, HADOOP_BLOCK_SIZE)) + 2 * (size_t)HADOOP_SIZE_BYTES);
}

static bool hadoop_compress(Str input, char *output, size_t *size) {
    size_t used = 0;
    for (size_t from = 0; from < input.size; from += HADOOP_BLOCK_SIZE) {
        Str block = str_slice(input, from, MIN(input.size, from + HADOOP_BLOCK_SIZE));
        uint32_t sizes[2];
        size_t block_size = lz4_bound(block.size);
        if (!lz4_compress(block, output + used + sizeof(sizes), &block_size)) {
            return false;
        }
        sizes[0] = __builtin_bswap32((uint32_t)block.size);
        sizes[1] = __builtin_bswap32((uint32_t)block_size);
        memcpy(output + used, sizes, sizeof(sizes));
        used += sizeof(sizes) + block_size;
    }
    *size = used;
    return true;
}

static bool brotli_decompress(Str input, char *output, size_t *size) {
    return BrotliDecoderDecompress(input.size, (const uint8_t *)input.data, size, (uint8_t *)output) ==
           BROTLI_DECODER_RESULT_SUCCESS;
}

static const CodecRow codecs[] = {
    [CODEC_NONE] = {"uncompressed data", copy, none_bound, copy},
    [CODEC_SNAPPY] = {"snappy", snappy_decode, snappy_bound, snappy_block_compress},
    [CODEC_GZIP] = {"gzip", gzip_decompress, gzip_bound, gzip_compress},
    [CODEC_DEFLATE] = {"deflate", deflate_decompress, gzip_bound, deflate_compress},
    [CODEC_ZSTD] = {"zstd", zstd_decompress, ZSTD_compressBound, zstd_compress},
    [CODEC_LZ4] = {"lz4", lz4_decompress, lz4_bound, lz4_compress},
    [CODEC_LZ4_HADOOP] = {"lz4", hadoop_decompress, hadoop_bound, hadoop_compress},
    [CODEC_BROTLI] = {"brotli", brotli_decompress, none_bound, NULL},
};

static bool error_not_valid(Codec codec, Error *err) {
    return error_set(err, ERR_CORRUPT_COMPRESSED_DATA, param_text("codec", codecs[codec].name));
}

bool codec_decompress_at_most(Codec codec, Str input, void *output, size_t *output_size, Error *err) {
    if (input.size > INT_MAX || *output_size > INT_MAX) {
        return error_limit(err, "The size of a compressed block", INT_MAX);
    }
    return codecs[codec].decompress(input, output, output_size) || error_not_valid(codec, err);
}

bool codec_decompress(Codec codec, Str input, void *output, size_t output_size, Error *err) {
    size_t produced = output_size;
    return codec_decompress_at_most(codec, input, output, &produced, err) &&
           (produced == output_size || error_not_valid(codec, err));
}

size_t codec_compress_bound(Codec codec, size_t input_size) { return codecs[codec].bound(input_size); }

bool codec_compress(Codec codec, Str input, void *output, size_t *output_size, Error *err) {
    const CodecRow *row = &codecs[codec];
    if (!row->compress) {
        return error_unsupported(err, "writing with the codec %s", row->name);
    }
    if (input.size > LZ4_MAX_INPUT_SIZE) {
        return error_limit(err, "The size of a block to compress", LZ4_MAX_INPUT_SIZE);
    }
    *output_size = row->bound(input.size);
    return row->compress(input, output, output_size) || error_internal(err, "%s could not compress", row->name);
}
