/* Decodes Snappy blocks. Elements are short, so it moves whole strides and spends few instructions. */
#include "io/compression/snappy.h"

#include "base/text/varint.h"
#include "io/compression/snappy_decoder.h"

enum { SHORTEST_TRIAL = 128, LONGEST_TRIAL = 64 << 10, WORTHWHILE_SIZE = 3 << 10 };

/* By a copy's first byte: its size, less the bits of its offset that the byte holds. So the size exceeds the offset
 * where this exceeds the offset's other bits. For the other kinds of element it always does. */
#define OF_COPY_11(tag) ((tag) / 4 % 8 + SHORTEST_COPY - (tag) / 32 * 256)
#define OF_COPY_16(tag) ((tag) / 4 + 1)
#define FOUR(first) UINT8_MAX, OF_COPY_11((first) + COPY_11), OF_COPY_16((first) + COPY_16), UINT8_MAX
#define SIXTEEN(first) FOUR(first), FOUR((first) + 4), FOUR((first) + 8), FOUR((first) + 12)
#define SIXTY_FOUR(first) SIXTEEN(first), SIXTEEN((first) + 16), SIXTEEN((first) + 32), SIXTEEN((first) + 48)
static const int16_t sizes_less_offsets[256] = {SIXTY_FOUR(0), SIXTY_FOUR(64), SIXTY_FOUR(128), SIXTY_FOUR(192)};

/* Stops after about `most` bytes of input, near the end of either side, and before an element that is rare or corrupt.
 */
static void decode_some(SnappyDecoder *decoder, ptrdiff_t most) {
    static const uint16_t offset_masks[] = {[COPY_11] = UINT8_MAX, [COPY_16] = UINT16_MAX, [COPY_32] = 0};
    if (decoder->in_end - decoder->in <= MARGIN || decoder->out_end - decoder->out <= MARGIN) {
        return;
    }
    const uint8_t *in = decoder->in, *in_limit = in + MIN(decoder->in_end - MARGIN - in, most), *start = decoder->start;
    uint8_t *out = decoder->out, *out_limit = decoder->out_end - MARGIN;
    while (in < in_limit && out < out_limit) {
        size_t tag = *in;
        if (tag % 4 == LITERAL) {
            if (UNLIKELY(tag / 4 >= SHORT_LITERAL)) {
                break;
            }
            move_strides(out, in + 1, tag / 4 + 1);
            out += tag / 4 + 1;
            in += tag / 4 + 2;
            tag = *in;
        }
        ptrdiff_t entry = sizes_less_offsets[tag], size = (uint8_t)entry;
        ptrdiff_t excess = entry - (ptrdiff_t)(load_64(in + 1) & offset_masks[tag % 4]);
        const uint8_t *from = out + (excess - size);
        if (LIKELY(excess <= 0 && from >= start)) {
            move_strides(out, from, (size_t)size);
        } else if (from >= start && from < out) {
            repeat_pattern(out, (size_t)(out - from), (size_t)size);
        } else {
            break;
        }
        in += tag % 4 + 1;
        out += size;
    }
    decoder->in = in;
    decoder->out = out;
}

static void decode_common_portable(SnappyDecoder *decoder) { decode_some(decoder, PTRDIFF_MAX); }

#if SIMD_X86
/* The vectors are slow to start, which would not pay between the long literals of data that hardly compresses. So they
 * take over only after a stretch with no rare element, which must be the longer the more often they have soon stopped.
 */
static void decode_common_avx512(SnappyDecoder *decoder) {
    const uint8_t *first = decoder->in;
    decode_some(decoder, decoder->trial_size);
    if (decoder->in - first >= decoder->trial_size) {
        first = decoder->in;
        snappy_decode_avx512(decoder);
        bool has_paid = decoder->in - first >= WORTHWHILE_SIZE;
        decoder->trial_size = has_paid ? SHORTEST_TRIAL : MIN(4 * decoder->trial_size, LONGEST_TRIAL);
    }
}
#endif

/* Each leaves at least one element. */
SIMD_KERNELS(decode_common, decode_common_portable, decode_common_portable, decode_common_portable,
             decode_common_avx512);

static ALWAYS_INLINE bool take_number(SnappyDecoder *decoder, size_t bytes, size_t *number) {
    if (bytes > (size_t)(decoder->in_end - decoder->in)) {
        return false;
    }
    *number = 0;
    for (size_t at = 0; at < bytes; at++) {
        *number |= (size_t)*decoder->in++ << 8 * at;
    }
    return true;
}

static bool decode_any(SnappyDecoder *decoder) {
    size_t tag = *decoder->in++, size = tag / 4, offset = 0, room = (size_t)(decoder->out_end - decoder->out);
    if (tag % 4 == LITERAL) {
        if ((size >= SHORT_LITERAL && !take_number(decoder, size - SHORT_LITERAL + 1, &size)) ||
            size++ >= MIN(room, (size_t)(decoder->in_end - decoder->in))) {
            return false;
        }
        decoder->out = mempcpy(decoder->out, decoder->in, size);
        decoder->in += size;
        return true;
    }
    if (!take_number(decoder, (size_t)1 << (tag % 4 - 1), &offset)) {
        return false;
    }
    offset += tag % 4 == COPY_11 ? tag / 32 * 256 : 0;
    size = tag % 4 == COPY_11 ? size % 8 + SHORTEST_COPY : size + 1;
    if (size > room || offset == 0 || offset > (size_t)(decoder->out - decoder->start)) {
        return false;
    }
    for (const uint8_t *from = decoder->out - offset; size > 0; size--) {
        *decoder->out++ = *from++;
    }
    return true;
}

static bool read_size(ByteReader *in, size_t *size) {
    *size = varint_read(in);
    return !in->failed && *size <= UINT32_MAX;
}

bool snappy_original_size(Str block, size_t *size) {
    return read_size(&(ByteReader){.next = block.data, .end = block.data + block.size}, size);
}

/* Stops before an element that is corrupt, or that either side lacks the room for. */
static void decode_elements(SnappyDecoder *decoder) {
    while (decoder->in < decoder->in_end) {
        decode_common[simd_level](decoder);
        const uint8_t *element = decoder->in;
        if (!decode_any(decoder)) {
            decoder->in = element;
            return;
        }
    }
}

size_t snappy_decode_part(Str elements, char *output, size_t *size, size_t room) {
    uint8_t *start = (uint8_t *)output;
    SnappyDecoder decoder = {.in = (const uint8_t *)elements.data,
                             .in_end = (const uint8_t *)elements.data + elements.size,
                             .start = start,
                             .out = start + *size,
                             .out_end = start + room,
                             .trial_size = SHORTEST_TRIAL};
    decode_elements(&decoder);
    *size = (size_t)(decoder.out - start);
    return (size_t)((const char *)decoder.in - elements.data);
}

bool snappy_decode(Str block, char *output, size_t *size) {
    ByteReader in = bytes_reader(block);
    size_t room = *size, done = 0;
    if (!read_size(&in, size) || *size > room) {
        return false;
    }
    Str elements = {.data = in.next, .size = (size_t)(in.end - in.next)};
    return snappy_decode_part(elements, output, &done, *size) == elements.size && done == *size;
}
