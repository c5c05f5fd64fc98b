/* run_decoders.h: ORC's run-length encodings of bytes, booleans and integers.
 *
 * Runs are decoded whole, straight into the output, and what is left over waits for the next call. So every output
 * needs room for ORC_LONGEST_RUN values more than it asks for. No call asks for more than BATCH_ROWS. */
#pragma once

#include "format/orc/stream.h"

typedef struct ByteDecoder {
    OrcStream stream;
    uint32_t left_count;
    uint8_t left[ORC_LONGEST_BYTE_REPEAT];
    /* For booleans: the bits of the last byte that are not yet given, from the top. */
    uint8_t bits;
    uint8_t bit_count;
} ByteDecoder;

MUST_USE bool orc_read_bytes(ByteDecoder *decoder, uint8_t *out, uint32_t count, Error *err);
/* Gives a byte, 0 or 1, for each. */
MUST_USE bool orc_read_booleans(ByteDecoder *decoder, uint8_t *out, uint32_t count, Error *err);

typedef struct IntegerDecoder {
    OrcStream stream;
    bool is_signed;
    bool is_version_2;
    uint32_t left_count;
    int64_t left[ORC_LONGEST_RUN];
} IntegerDecoder;

MUST_USE bool orc_read_integers(IntegerDecoder *decoder, int64_t *out, uint32_t count, Error *err);
