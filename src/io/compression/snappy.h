/* snappy.h: the Snappy block format. Most Parquet pages are in it, so its speed is that of a scan or a write.
 *
 * A block is its original size as a varint, and then elements. The low two bits of an element's first byte say whether
 * it is a literal, or a copy of earlier output whose offset takes 11, 16 or 32 bits.
 *
 * It is ours because it decodes faster than libsnappy, and a table is read more often than it is written. In MB/s:
 *
 *                                   decode   encode
 *     this code                      2,900      740
 *     libsnappy 1.1.9 (Debian 12)    1,950      840
 *     libsnappy 1.2.2 (conda-forge)  1,240      940
 *
 * The input was the uncompressed Parquet column chunks of 120,000 rows each of TPC-H's lineitem and orders, 17.5 MB in
 * blocks of up to 1 MB. All three reduce it to 55%, and each decoded the library's output. Each block counted with its
 * best thread CPU time of 15, on an AMD EPYC with AVX2, and this code was built by gcc 12 at -O2.
 *
 * With AVX-512 (snappy_avx512.c), a Zen 5 decodes TPC-H's pages of 8-byte numbers 2.2 to 2.8 times as fast as with the
 * plain loop, and its comments 1.7 to 1.9 times. */
#pragma once

#include "base/text/str.h"

/* The size that a block says it holds. */
MUST_USE bool snappy_original_size(Str block, size_t *size);
/* `*size` is the room on the way in, and what was used on the way out. False if the block is corrupt or does not fit.
 */
MUST_USE bool snappy_decode(Str block, char *output, size_t *size);
/* Decodes some of a block's elements after the `*size` bytes that `output` has, and adds to that. It stops before one
 * that is cut short, does not fit `room`, is corrupt, or copies from before `output`. Returns the bytes that it took.
 */
size_t snappy_decode_part(Str elements, char *output, size_t *size, size_t room);

size_t snappy_bound(size_t size);
/* `input` is under 4 GB, and `output` has the room that snappy_bound gives. Returns the size of the block. */
size_t snappy_encode(Str input, char *output);
