/* Decodes Snappy blocks. Elements are short, so it moves whole strides and spends few instructions. */
#include "io/compression/snappy.h"

#include "base/os/simd.h"
#include "base/text/varint.h"
#include "io/compression/snappy_elements.h"

/* More than a literal and a copy touch. */
enum { MARGIN = 2 * (LONGEST_COPY + STRIDE) };

/* For up to LONGEST_COPY bytes that do not overlap. */
static ALWAYS_INLINE void move_strides(uint8_t *to, const uint8_t *from, size_t size) {
    move_stride(to, from);
    if (UNLIKELY(size > STRIDE)) {
        move_stride(to + STRIDE, from + STRIDE);
        for (size_t done = 2 * (size_t)STRIDE; done < MIN(size, LONGEST_COPY); done += STRIDE) {
            move_stride(to + done, from + done);
        }
    }
}

/* ---- Decoding ---- */

typedef struct SnappyDecoder {
    const uint8_t *in;
    const uint8_t *in_end;
    uint8_t *start;
    uint8_t *out;
    uint8_t *out_end;
} SnappyDecoder;

/* By a copy's first byte: its size, less the bits of its offset that the byte holds. So the size exceeds the offset
 * where this exceeds the offset's other bits. For the other kinds of element it always does. */
#define OF_COPY_11(tag) ((tag) / 4 % 8 + SHORTEST_COPY - (tag) / 32 * 256)
#define OF_COPY_16(tag) ((tag) / 4 + 1)
#define FOUR(first) UINT8_MAX, OF_COPY_11((first) + COPY_11), OF_COPY_16((first) + COPY_16), UINT8_MAX
#define SIXTEEN(first) FOUR(first), FOUR((first) + 4), FOUR((first) + 8), FOUR((first) + 12)
#define SIXTY_FOUR(first) SIXTEEN(first), SIXTEEN((first) + 16), SIXTEEN((first) + 32), SIXTEEN((first) + 48)
static const int16_t sizes_less_offsets[256] = {SIXTY_FOUR(0), SIXTY_FOUR(64), SIXTY_FOUR(128), SIXTY_FOUR(192)};

/* A copy that overlaps itself. What has been copied doubles until it fills a stride. */
static ALWAYS_INLINE void repeat_pattern(uint8_t *out, size_t offset, size_t size) {
    const uint8_t *from = out - offset, *end = out + size;
    for (; out - from < STRIDE && out < end; out += out - from) {
        move_stride(out, from);
    }
    for (; out < end; out += STRIDE, from += STRIDE) {
        move_stride(out, from);
    }
}

/* Stops near the end of either side, and before an element that is rare or corrupt. */
static void decode_common(SnappyDecoder *decoder) {
    static const uint16_t offset_masks[] = {[COPY_11] = UINT8_MAX, [COPY_16] = UINT16_MAX, [COPY_32] = 0};
    const uint8_t *in = decoder->in, *in_limit = decoder->in_end - MARGIN, *start = decoder->start;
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

bool snappy_decode(Str block, char *output, size_t *size) {
    ByteReader in = bytes_reader(block);
    size_t room = *size;
    if (!read_size(&in, size) || *size > room) {
        return false;
    }
    uint8_t *out = (uint8_t *)output;
    SnappyDecoder decoder = {.in = (const uint8_t *)in.next,
                             .in_end = (const uint8_t *)in.end,
                             .start = out,
                             .out = out,
                             .out_end = out + *size};
    while (decoder.in < decoder.in_end) {
        if (decoder.in_end - decoder.in > MARGIN && decoder.out_end - decoder.out > MARGIN) {
            decode_common(&decoder);
        }
        if (!decode_any(&decoder)) {
            return false;
        }
    }
    return decoder.out == decoder.out_end;
}
