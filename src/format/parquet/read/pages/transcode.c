/* The boolean, delta and byte-stream-split encodings. */
#include "format/parquet/read/pages/transcode.h"

#include "base/os/simd.h"
#include "format/parquet/read/pages/hybrid_decoder.h"
#include "format/parquet/thrift_reader.h"

enum { DELTA_STRETCH = 256, LENGTH_SIZE = sizeof(uint32_t) };

typedef struct Transcoder {
    const PageReader *pages;
    ByteReader in;
    size_t width; /* of a PLAIN value; 0 for a byte array */
    size_t most;  /* values in the page */
    Growable *out;
    Error *err;
} Transcoder;

static bool malformed(const Transcoder *coder) {
    return page_reader_corrupt(coder->pages, "a page's values are malformed", coder->err);
}

static size_t bytes_left(const Transcoder *coder) { return (size_t)(coder->in.end - coder->in.next); }

static char *extend(Transcoder *coder, Growable *out, size_t size) {
    char *room = growable_reserve(out, size, coder->err);
    out->size += room ? size : 0;
    return room;
}

static bool from_packed_booleans(Transcoder *coder) {
    size_t count = MIN(coder->most, bytes_left(coder) * 8);
    char *out = extend(coder, coder->out, count);
    for (size_t at = 0; out && at < count; at += 8) {
        /* Copies the byte eight times, keeps a different bit of each copy, and carries that bit to the top. */
        uint64_t bits = (uint8_t)coder->in.next[at / 8] * 0x0101010101010101U & 0x8040201008040201U;
        uint64_t bytes = (bits + 0x7f7f7f7f7f7f7f7fU) >> 7 & 0x0101010101010101U;
        memcpy(out + at, &bytes, sizeof(bytes));
    }
    return out != NULL;
}

static bool from_boolean_runs(Transcoder *coder) {
    if (!bytes_get_raw(&coder->in, LENGTH_SIZE)) {
        return malformed(coder);
    }
    HybridDecoder runs = hybrid_decoder((Str){.data = coder->in.next, .size = bytes_left(coder)}, 1);
    uint8_t *out = growable_reserve(coder->out, coder->most, coder->err);
    coder->out->size = out ? hybrid_read_bytes(&runs, out, coder->most) : 0;
    return out != NULL;
}

static ALWAYS_INLINE void interleave(const char *restrict streams, size_t count, size_t width, char *restrict out) {
    for (size_t at = 0; at < count; at++) {
#pragma GCC unroll 8
        for (size_t byte = 0; byte < width; byte++) {
            out[at * width + byte] = streams[byte * count + at];
        }
    }
}

static ALWAYS_INLINE void join_streams_body(const char *streams, size_t count, size_t width, char *out) {
    switch (width) {
    case sizeof(uint32_t): interleave(streams, count, sizeof(uint32_t), out); break;
    case sizeof(uint64_t): interleave(streams, count, sizeof(uint64_t), out); break;
    default: interleave(streams, count, width, out);
    }
}
SIMD_PROCEDURE(join_streams, (const char *streams, size_t count, size_t width, char *out), (streams, count, width, out))

static bool from_byte_streams(Transcoder *coder) {
    if (bytes_left(coder) % coder->width != 0) {
        return malformed(coder);
    }
    char *out = extend(coder, coder->out, bytes_left(coder));
    if (out) {
        join_streams(coder->in.next, bytes_left(coder) / coder->width, coder->width, out);
    }
    return out != NULL;
}

/* The running sum of a DELTA_BINARY_PACKED sequence. Sums wrap, so 64 bits serve for 32 too. */
typedef struct DeltaSum {
    uint64_t value;
    uint64_t least_delta;
    size_t width;
    char *out;
} DeltaSum;

/* Stores all 8 bytes whatever the width. The next value, or the padding, takes the surplus. */
static ALWAYS_INLINE void put_delta(DeltaSum *sum, uint64_t delta) {
    sum->value += sum->least_delta + delta;
    memcpy(sum->out, &sum->value, sizeof(sum->value));
    sum->out += sum->width;
}

static DeltaSum add_miniblock(DeltaSum sum, const char *packed, uint32_t bits, size_t count) {
    if (bits > HYBRID_MAX_WIDTH) {
        for (size_t at = 0; at < count; at++) {
            UInt128 window;
            memcpy(&window, packed + at * bits / 8, sizeof(window));
            put_delta(&sum, (uint64_t)(window >> at * bits % 8) & UINT64_MAX >> (64 - bits));
        }
        return sum;
    }
    uint32_t deltas[DELTA_STRETCH + UNPACK_SLACK];
    for (size_t done = 0; done < count; done += DELTA_STRETCH) {
        size_t step = MIN(count - done, DELTA_STRETCH);
        hybrid_unpack_bits(packed + done * bits / 8, bits, deltas, step);
#pragma GCC unroll 8
        for (size_t at = 0; at < step; at++) {
            put_delta(&sum, deltas[at]);
        }
    }
    return sum;
}

/* Appends one DELTA_BINARY_PACKED sequence to `out`, as integers of `width` bytes. */
static bool read_deltas(Transcoder *coder, size_t width, Growable *out) {
    ByteReader *in = &coder->in;
    uint64_t block_size = varint_read(in);
    uint64_t miniblocks = varint_read(in);
    uint64_t count = varint_read(in);
    DeltaSum sum = {.value = (uint64_t)zigzag_read(in), .width = width};
    if (in->failed || count > coder->most || block_size == 0 || block_size > INT32_MAX || miniblocks == 0 ||
        miniblocks > block_size || block_size % (8 * miniblocks) != 0) {
        return malformed(coder);
    }
    if (!(sum.out = extend(coder, out, count * width))) {
        return false;
    }
    put_delta(&sum, 0);
    size_t miniblock_size = block_size / miniblocks;
    for (size_t done = 1; done < count;) {
        sum.least_delta = (uint64_t)zigzag_read(in);
        const uint8_t *widths = bytes_get_raw(in, miniblocks);
        if (!widths || in->failed) {
            return malformed(coder);
        }
        for (size_t miniblock = 0; miniblock < miniblocks && done < count; miniblock++) {
            uint32_t bits = widths[miniblock];
            size_t step = MIN(miniblock_size, count - done);
            if (bits > 64 || (step * bits + 7) / 8 > bytes_left(coder)) {
                return malformed(coder);
            }
            sum = add_miniblock(sum, in->next, bits, step);
            in->next += MIN(miniblock_size * bits / 8, bytes_left(coder));
            done += step;
        }
    }
    return true;
}

/* A short stretch is moved at once, with the bytes after it. Both sides are padded. */
static ALWAYS_INLINE void copy_padded(char *to, const char *from, size_t size) {
    char stretch[ARENA_PADDING];
    if (size > sizeof(stretch)) {
        memcpy(to, from, size);
        return;
    }
    memcpy(stretch, from, sizeof(stretch));
    memcpy(to, stretch, sizeof(stretch));
}

/* Each value is a prefix of the one before it, then its own suffix. `prefixes` may be NULL. */
static bool join_byte_arrays(Transcoder *coder, const uint32_t *prefixes, const uint32_t *suffixes, size_t count) {
    size_t length_size = coder->width ? 0 : LENGTH_SIZE;
    size_t total = 0;
    size_t suffix_total = 0;
    for (size_t at = 0, size = 0; at < count; at++) {
        size_t prefix = prefixes ? prefixes[at] : 0;
        if (prefix > size || (size = prefix + suffixes[at]) > INT32_MAX || (coder->width && size != coder->width)) {
            return malformed(coder);
        }
        total += length_size + size;
        suffix_total += suffixes[at];
    }
    if (suffix_total > bytes_left(coder)) {
        return malformed(coder);
    }
    char *out = extend(coder, coder->out, total);
    const char *previous = out;
    const char *suffix = coder->in.next;
    for (size_t at = 0; out && at < count; at++) {
        uint32_t prefix = prefixes ? prefixes[at] : 0;
        uint32_t size = prefix + suffixes[at];
        memcpy(out, &size, sizeof(size));
        out += length_size;
        if (prefixes) {
            memcpy(out, previous, prefix);
        }
        previous = out;
        copy_padded(out + prefix, suffix, suffixes[at]);
        suffix += suffixes[at];
        out += size;
    }
    return out != NULL;
}

static bool from_delta_byte_arrays(Transcoder *coder, bool has_prefixes) {
    Growable *lengths = coder->pages->source.scratch;
    lengths->size = 0;
    if (!read_deltas(coder, LENGTH_SIZE, lengths)) {
        return false;
    }
    size_t count = lengths->size / LENGTH_SIZE;
    if (!has_prefixes) {
        return join_byte_arrays(coder, NULL, lengths->data, count);
    }
    if (!read_deltas(coder, LENGTH_SIZE, lengths)) {
        return false;
    }
    const uint32_t *prefixes = lengths->data;
    return lengths->size == 2 * count * LENGTH_SIZE ? join_byte_arrays(coder, prefixes, prefixes + count, count)
                                                    : malformed(coder);
}

static bool transcode(Transcoder *coder, Encoding encoding, PhysicalType physical) {
    bool is_integer = physical == PHYSICAL_INT32 || physical == PHYSICAL_INT64;
    bool is_bytes = physical == PHYSICAL_BYTE_ARRAY || physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY;
    if (physical == PHYSICAL_BOOLEAN && encoding == ENCODING_PLAIN) {
        return from_packed_booleans(coder);
    }
    if (physical == PHYSICAL_BOOLEAN && encoding == ENCODING_RLE) {
        return from_boolean_runs(coder);
    }
    if (is_integer && encoding == ENCODING_DELTA_BINARY_PACKED) {
        return read_deltas(coder, coder->width, coder->out);
    }
    if (is_bytes && (encoding == ENCODING_DELTA_BYTE_ARRAY || encoding == ENCODING_DELTA_LENGTH_BYTE_ARRAY)) {
        return from_delta_byte_arrays(coder, encoding == ENCODING_DELTA_BYTE_ARRAY);
    }
    if (physical != PHYSICAL_BOOLEAN && coder->width > 0 && encoding == ENCODING_BYTE_STREAM_SPLIT) {
        return from_byte_streams(coder);
    }
    return page_reader_corrupt(coder->pages, "a page's encoding is unknown, or does not suit its type", coder->err);
}

bool transcode_to_plain(const PageReader *pages, Growable *room, Str *values, Error *err) {
    const LeafType *type = &pages->source.leaf->type;
    Encoding encoding = pages->header.encoding;
    if (values->size == 0 || (encoding == ENCODING_PLAIN && type->physical != PHYSICAL_BOOLEAN)) {
        return true;
    }
    room->size = 0;
    Transcoder coder = {.pages = pages,
                        .in = bytes_reader(*values),
                        .width = file_schema_leaf_width(type),
                        .most = pages->header.value_count,
                        .out = room,
                        .err = err};
    if (!transcode(&coder, encoding, type->physical)) {
        return false;
    }
    *values = growable_str(room);
    return true;
}
