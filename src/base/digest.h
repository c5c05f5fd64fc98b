/* digest.h: 128 bits that stand for any number of bytes, and may be stored. Different bytes do not have the same digest
 * by accident, but it is no defence against someone who searches for such a pair. */
#pragma once

#include "base/text/str.h"

typedef struct Digest {
    uint8_t bytes[16];
} Digest;

/* The same bytes have unrelated digests under different seeds. */
Digest digest_of(Str bytes, uint64_t seed);
