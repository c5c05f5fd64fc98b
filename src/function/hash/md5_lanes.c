/* md5_lanes.c: all lanes take a block at once, and one whose message has ended takes the next message. */
#include "function/hash/md5_lanes.h"

#include "base/os/simd.h"

#if SIMD_X86
#include <immintrin.h>
#endif

enum { LANES = 32, BLOCK_SIZE = 64, BLOCK_WORDS = 16, STATE_WORDS = 4, STEPS = 64 };

typedef struct Md5Lanes {
    uint32_t blocks[LANES][BLOCK_WORDS];
    uint32_t words[BLOCK_WORDS][LANES]; /* the same, by word */
    uint32_t states[STATE_WORDS][LANES];
} Md5Lanes;

/* The whole part of 2^32 |sin(step + 1)|. */
static const uint32_t sines[STEPS] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391};

static ALWAYS_INLINE uint32_t mix(uint32_t b, uint32_t c, uint32_t d, size_t round) {
    switch (round) {
    case 0: return d ^ (b & (c ^ d));
    case 1: return c ^ (d & (b ^ c));
    case 2: return b ^ c ^ d;
    default: return c ^ (b | ~d);
    }
}

/* Half the lanes each go through the steps side by side, so that one half computes while the other waits. */
static ALWAYS_INLINE void compress_body(Md5Lanes *restrict lanes) {
    static const uint8_t rotations[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    static const uint8_t first_words[4] = {0, 1, 5, 0}, word_strides[4] = {1, 5, 3, 7};
    for (size_t lane = 0; lane < LANES; lane++) {
#pragma GCC unroll 16
        for (size_t word = 0; word < BLOCK_WORDS; word++) {
            lanes->words[word][lane] = lanes->blocks[lane][word];
        }
    }
    for (size_t first = 0; first < LANES / 2; first++) {
        uint32_t states[2][STATE_WORDS];
#pragma GCC unroll 8
        for (size_t at = 0; at < 2 * STATE_WORDS; at++) {
            states[at % 2][at / 2] = lanes->states[at / 2][first + at % 2 * (LANES / 2)];
        }
#pragma GCC unroll 128
        for (size_t at = 0; at < 2 * STEPS; at++) {
            size_t step = at / 2, round = step / 16, a = -step % 4;
            uint32_t *state = states[at % 2], b = state[(a + 1) % 4];
            size_t word = (first_words[round] + step * word_strides[round]) % BLOCK_WORDS;
            uint32_t sum = state[a] + sines[step] + lanes->words[word][first + at % 2 * (LANES / 2)] +
                           mix(b, state[(a + 2) % 4], state[(a + 3) % 4], round);
            state[a] = b + (sum << rotations[round][step % 4] | sum >> (32 - rotations[round][step % 4]));
        }
#pragma GCC unroll 8
        for (size_t at = 0; at < 2 * STATE_WORDS; at++) {
            lanes->states[at / 2][first + at % 2 * (LANES / 2)] += states[at % 2][at / 2];
        }
    }
}
SIMD_WIDE_PROCEDURE(compress, (Md5Lanes * lanes), (lanes))

/* Fills a block with `size` bytes, at most all of it, and zeroes after them. */
typedef void BlockLoader(uint8_t *block, const char *bytes, size_t size);

static ALWAYS_INLINE void load_block(uint8_t *block, const char *bytes, size_t size) {
    memset(block, 0, BLOCK_SIZE);
    memcpy(block, bytes, size);
}

/* Where a lane is in its message. */
typedef struct Md5Cursor {
    Str message;
    size_t taken;
    uint8_t *digest; /* NULL if the lane is idle */
} Md5Cursor;

/* A message is followed by the byte 0x80 and zeroes, and its last block ends with its size in bits. */
static ALWAYS_INLINE void take_block(Md5Cursor *cursor, uint8_t *block, BlockLoader *load) {
    size_t size = cursor->message.size, from = MIN(cursor->taken, size);
    load(block, cursor->message.data + from, MIN(size - from, BLOCK_SIZE));
    if (size - cursor->taken < BLOCK_SIZE) {
        block[size - cursor->taken] = 0x80;
    }
    cursor->taken += BLOCK_SIZE;
    uint64_t bits = 8 * size;
    if (cursor->taken > size + sizeof(bits)) {
        memcpy(block + BLOCK_SIZE - sizeof(bits), &bits, sizeof(bits));
    }
}

static ALWAYS_INLINE void digest_all(const StringView *messages, size_t count, uint8_t *digests, BlockLoader *load) {
    static const uint32_t initial[STATE_WORDS] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    _Alignas(BLOCK_SIZE) Md5Lanes lanes = {0};
    Md5Cursor cursors[LANES] = {0};
    for (size_t next = 0, finished = 0; finished < count;) {
        for (size_t lane = 0; lane < LANES; lane++) {
            Md5Cursor *cursor = &cursors[lane];
            if (!cursor->digest && next < count) {
                Str message = messages[next].size <= MD5_LONGEST_IN_LANES ? view_str(&messages[next]) : STR("");
                *cursor = (Md5Cursor){.message = message, .digest = digests + MD5_SIZE * next++};
                for (size_t word = 0; word < STATE_WORDS; word++) {
                    lanes.states[word][lane] = initial[word];
                }
            }
            if (cursor->digest) {
                take_block(cursor, (uint8_t *)lanes.blocks[lane], load);
            }
        }
        compress(&lanes);
        for (size_t lane = 0; lane < LANES; lane++) {
            Md5Cursor *cursor = &cursors[lane];
            if (cursor->digest && cursor->taken > cursor->message.size + sizeof(uint64_t)) {
                for (size_t word = 0; word < STATE_WORDS; word++) {
                    memcpy(cursor->digest + word * sizeof(uint32_t), &lanes.states[word][lane], sizeof(uint32_t));
                }
                cursor->digest = NULL;
                finished++;
            }
        }
    }
}

static void digest_portable(const StringView *messages, size_t count, uint8_t *digests) {
    digest_all(messages, count, digests, load_block);
}

#if SIMD_X86
static ALWAYS_INLINE TARGET_AVX512 void load_block_avx512(uint8_t *block, const char *bytes, size_t size) {
    _mm512_storeu_si512(block, _mm512_maskz_loadu_epi8(_bzhi_u64(UINT64_MAX, (unsigned)size), bytes));
}

static TARGET_AVX512 void digest_avx512(const StringView *messages, size_t count, uint8_t *digests) {
    digest_all(messages, count, digests, load_block_avx512);
}
#endif
SIMD_KERNELS(digest, digest_portable, digest_portable, digest_portable, digest_avx512);

void md5_in_lanes(const StringView *messages, size_t count, uint8_t *digests) {
    digest[simd_level](messages, count, digests);
}
