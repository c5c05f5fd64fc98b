/* digest.c: XXH3's 128-bit form, in its canonical byte order. */
#include "base/digest.h"

#include <xxhash.h>

Digest digest_of(Str bytes, uint64_t seed) {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits_withSeed(bytes.data, bytes.size, seed));
    Digest digest;
    memcpy(digest.bytes, canonical.digest, sizeof(digest.bytes));
    return digest;
}
