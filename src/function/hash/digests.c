/* digests.c: checksums and cryptographic digests. */
#include "base/os/lazy_library.h"
#include "base/os/simd.h"
#include "function/hash/md5_lanes.h"
#include "function/math/radix.h"
#include "function/row_kernel.h"

/* OpenSSL's newer interface allocates for each value, which costs more than the digest of a short one. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <libdeflate.h>
#include <openssl/md5.h>
#include <openssl/sha.h>

#define STEPS_OF(X, name) X(name##_Init) X(name##_Update) X(name##_Final)
#define CRYPTO_FUNCTIONS(X)                                                                                            \
    STEPS_OF(X, MD5) STEPS_OF(X, SHA1) STEPS_OF(X, SHA224) STEPS_OF(X, SHA256) STEPS_OF(X, SHA384) STEPS_OF(X, SHA512)

typedef enum Algorithm { USE_MD5, USE_SHA1, USE_SHA224, USE_SHA256, USE_SHA384, USE_SHA512, ALGORITHM_COUNT } Algorithm;

typedef struct Crypto {
    CRYPTO_FUNCTIONS(LIBRARY_MEMBER)
} Crypto;

/* Loaded for a call site when it first needs it. */
static const Crypto *crypto_of(Call *call, Error *err) {
    static const char *const symbols[] = {CRYPTO_FUNCTIONS(LIBRARY_SYMBOL) NULL};
    if (!call->state) {
        Crypto *crypto = ARENA_NEW(call->arena, Crypto);
        call->state = library_load("libcrypto.so.3", symbols, crypto, err) ? crypto : NULL;
    }
    return call->state;
}

/* Returns the digest's size. */
static size_t compute_digest(const Crypto *crypto, Algorithm algorithm, Str input, unsigned char *bytes) {
#define COMPUTE(name, Context, length)                                                                                 \
    {                                                                                                                  \
        Context context;                                                                                               \
        crypto->name##_Init(&context);                                                                                 \
        crypto->name##_Update(&context, input.data, input.size);                                                       \
        crypto->name##_Final(bytes, &context);                                                                         \
        return length;                                                                                                 \
    }
    switch (algorithm) {
    case USE_MD5: COMPUTE(MD5, MD5_CTX, MD5_DIGEST_LENGTH)
    case USE_SHA1: COMPUTE(SHA1, SHA_CTX, SHA_DIGEST_LENGTH)
    case USE_SHA224: COMPUTE(SHA224, SHA256_CTX, SHA224_DIGEST_LENGTH)
    case USE_SHA256: COMPUTE(SHA256, SHA256_CTX, SHA256_DIGEST_LENGTH)
    case USE_SHA384: COMPUTE(SHA384, SHA512_CTX, SHA384_DIGEST_LENGTH)
    default: COMPUTE(SHA512, SHA512_CTX, SHA512_DIGEST_LENGTH)
    }
#undef COMPUTE
}

static Algorithm algorithm_of(const Row *row) {
    switch (row->call->count > 1 ? ROW_ARGUMENT(int32_t, row, 1) : 0) {
    case 0: return (Algorithm)row->call->function->variant;
    case 224: return USE_SHA224;
    case 256: return USE_SHA256;
    case 384: return USE_SHA384;
    case 512: return USE_SHA512;
    default: return ALGORITHM_COUNT;
    }
}

static bool digest_row(Row *row) {
    Algorithm algorithm = algorithm_of(row);
    if (algorithm == ALGORITHM_COUNT) {
        return row_return_null(row);
    }
    const Crypto *crypto = crypto_of(row->call, row->err);
    if (!crypto) {
        return false;
    }
    unsigned char bytes[SHA512_DIGEST_LENGTH];
    size_t size = compute_digest(crypto, algorithm, row_str(row, 0), bytes);
    char *digits = arena_allocate(row->call->scratch, 2 * size);
    radix_spell_hex(bytes, size, 'a', digits);
    return row_return_part(row, (Str){.data = digits, .size = 2 * size});
}
ROW_KERNEL(digest)

static bool md5(Call *call, const Vector *const *args, Vector *out, Error *err) {
    if (simd_level == SIMD_PORTABLE) {
        return digest(call, args, out, err);
    }
    size_t count = out->count;
    uint8_t *bytes = arena_try(call->scratch, count, MD5_SIZE, err);
    char *digits = bytes ? arena_try(call->scratch, count, 2 * MD5_SIZE, err) : NULL;
    if (!digits) {
        return false;
    }
    const StringView *messages = args[0]->values;
    md5_in_lanes(messages, count, bytes);
    radix_spell_hex(bytes, count * MD5_SIZE, 'a', digits);
    for (Row row = {.call = call, .args = args, .out = out, .err = err}; row.at < count; row.at++) {
        ((StringView *)out->values)[row.at] =
            view_make((Str){.data = digits + row.at * 2 * MD5_SIZE, .size = 2 * MD5_SIZE});
        if (messages[row.at].size > MD5_LONGEST_IN_LANES && !digest_row(&row)) {
            return false;
        }
    }
    return true;
}

static inline bool checksum_row(Row *row) {
    Str input = row_str(row, 0);
    return ROW_RETURN(int64_t, row, libdeflate_crc32(0, input.data, input.size));
}
ROW_KERNEL(checksum)

#define DIGEST(sql_name, types, traits, algorithm, function, sentence)                                                 \
    .name = sql_name, .signature = types " -> string", .summary = sentence, .flags = FUNCTION_NEVER_FAILS | (traits),  \
    .variant = algorithm, .kernel = function

static const Function functions[] = {
    {DIGEST("md5", "binary", 0, USE_MD5, md5, "The MD5 digest, in hexadecimal.")},
    {DIGEST("sha1", "binary", 0, USE_SHA1, digest, "The SHA-1 digest, in hexadecimal."), .aliases = WORDS("sha")},
    {DIGEST("sha2", "binary, int", FUNCTION_MAY_BE_NULL, USE_SHA256, digest,
            "The SHA-2 digest of 224, 256, 384 or 512 bits, in hexadecimal.")},
    {.name = "crc32",
     .signature = "binary -> bigint",
     .summary = "The CRC-32 checksum.",
     .flags = FUNCTION_NEVER_FAILS,
     .kernel = checksum},
};
FUNCTION_FAMILY(digests, functions);
