/* hybrid_decoder.h: Parquet's mix of repeated and bit-packed runs, which holds levels and dictionary indexes.
 *
 * The bytes must be followed by ARENA_PADDING readable bytes, and every output needs room for UNPACK_SLACK values more
 * than it asks for. A call returns false if the runs end too soon. */
#pragma once

#include "vector/vector.h"

enum { UNPACK_SLACK = 32, HYBRID_MAX_WIDTH = 32 };

typedef struct HybridDecoder {
    ByteReader in;
    uint32_t width;
    /* The current run. */
    size_t left;
    const char *packed; /* NULL in a repeated run */
    size_t bit;         /* of the next value, in `packed` */
    uint32_t repeated;
} HybridDecoder;

static inline HybridDecoder hybrid_decoder(Str bytes, uint32_t width) {
    return (HybridDecoder){.in = bytes_reader(bytes), .width = width};
}

MUST_USE bool hybrid_read(HybridDecoder *decoder, uint32_t *out, size_t count);
/* Consumes `span` values, and gives those at `picks`, which never fall and lie below `span`. */
MUST_USE bool hybrid_pick(HybridDecoder *decoder, uint32_t span, Selection picks, uint32_t *out);
MUST_USE bool hybrid_skip(HybridDecoder *decoder, size_t count);
/* Consumes `count` values only if one run shows them all to be `value`. */
bool hybrid_skip_if_all(HybridDecoder *decoder, size_t count, uint32_t value);
/* For a width of 1. `bits` has room for a word more than `count` needs, and is zero past `count`. */
MUST_USE bool hybrid_read_bitmap(HybridDecoder *decoder, uint64_t *bits, size_t count);
/* Reads until the runs end or `count` is reached, and returns how many values there were. Needs no slack. */
size_t hybrid_read_bytes(HybridDecoder *decoder, uint8_t *out, size_t count);

/* Values of up to 32 bits that are packed from the low bits up, with no runs. */
void hybrid_unpack_bits(const char *packed, uint32_t width, uint32_t *out, size_t count);
