/* digests.c: checksums and cryptographic digests. */
#include "base/os/lazy_library.h"
#include "function/row_kernel.h"

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/evp.h>
#include <openssl/md5.h>
#include <zlib.h>

#define CRYPTO_FUNCTIONS(X)                                                                                            \
    X(EVP_MD_fetch)                                                                                                    \
    X(EVP_MD_free)                                                                                                     \
    X(EVP_MD_CTX_new)                                                                                                  \
    X(EVP_MD_CTX_free)                                                                                                 \
    X(EVP_DigestInit_ex2) X(EVP_DigestUpdate) X(EVP_DigestFinal_ex) X(MD5_Init) X(MD5_Update) X(MD5_Final)

typedef enum Algorithm { USE_MD5, USE_SHA1, USE_SHA224, USE_SHA256, USE_SHA384, USE_SHA512, ALGORITHM_COUNT } Algorithm;

typedef struct Digester {
    struct {
        CRYPTO_FUNCTIONS(LIBRARY_MEMBER)
    } crypto;
    EVP_MD_CTX *context;
    EVP_MD *algorithms[ALGORITHM_COUNT];
} Digester;

static void release_digester(void *resource) {
    Digester *digester = resource;
    digester->crypto.EVP_MD_CTX_free(digester->context);
    for (size_t at = 0; at < ALGORITHM_COUNT; at++) {
        digester->crypto.EVP_MD_free(digester->algorithms[at]);
    }
}

static bool prepare_digest(Call *call, Error *err) {
    static const char *const symbols[] = {CRYPTO_FUNCTIONS(LIBRARY_SYMBOL) NULL};
    Digester *digester = call->state = ARENA_NEW(call->arena, Digester);
    if (!library_load("libcrypto.so.3", symbols, &digester->crypto, err)) {
        return false;
    }
    digester->context = digester->crypto.EVP_MD_CTX_new();
    arena_defer(call->arena, release_digester, digester);
    return true;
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

static inline bool digest_row(Row *row) {
    static const char *const names[] = {"MD5", "SHA1", "SHA224", "SHA256", "SHA384", "SHA512"};
    Digester *digester = row->call->state;
    Algorithm algorithm = algorithm_of(row);
    if (algorithm == ALGORITHM_COUNT) {
        return row_return_null(row);
    }
    EVP_MD **method = &digester->algorithms[algorithm];
    *method = *method ? *method : digester->crypto.EVP_MD_fetch(NULL, names[algorithm], NULL);
    Str input = row_str(row, 0);
    unsigned char bytes[EVP_MAX_MD_SIZE];
    unsigned size = MD5_DIGEST_LENGTH;
    if (algorithm == USE_MD5) {
        /* EVP allocates for each value, which costs as much as this digest of a short one. */
        MD5_CTX context;
        digester->crypto.MD5_Init(&context);
        digester->crypto.MD5_Update(&context, input.data, input.size);
        digester->crypto.MD5_Final(bytes, &context);
    } else if (!*method || !digester->context ||
               !digester->crypto.EVP_DigestInit_ex2(digester->context, *method, NULL) ||
               !digester->crypto.EVP_DigestUpdate(digester->context, input.data, input.size) ||
               !digester->crypto.EVP_DigestFinal_ex(digester->context, bytes, &size)) {
        return error_unsupported(row->err, "%s where OpenSSL does not offer it", names[algorithm]);
    }
    char *digits = arena_allocate(row->call->scratch, 2 * size);
    for (size_t at = 0; at < size; at++) {
        digits[2 * at] = "0123456789abcdef"[bytes[at] >> 4];
        digits[2 * at + 1] = "0123456789abcdef"[bytes[at] & 0xf];
    }
    return row_return_part(row, (Str){.data = digits, .size = 2 * size});
}
ROW_KERNEL(digest)

static inline bool checksum_row(Row *row) {
    Str input = row_str(row, 0);
    return ROW_RETURN(int64_t, row, crc32_z(0, (const Bytef *)input.data, input.size));
}
ROW_KERNEL(checksum)

#define DIGEST(sql_name, types, traits, algorithm, sentence)                                                           \
    .name = sql_name, .signature = types " -> string", .summary = sentence, .flags = FUNCTION_NEVER_FAILS | (traits),  \
    .variant = algorithm, .prepare = prepare_digest, .kernel = digest

static const Function functions[] = {
    {DIGEST("md5", "binary", 0, USE_MD5, "The MD5 digest, in hexadecimal.")},
    {DIGEST("sha1", "binary", 0, USE_SHA1, "The SHA-1 digest, in hexadecimal."), .aliases = WORDS("sha")},
    {DIGEST("sha2", "binary, int", FUNCTION_MAY_BE_NULL, USE_SHA256,
            "The SHA-2 digest of 224, 256, 384 or 512 bits, in hexadecimal.")},
    {.name = "crc32",
     .signature = "binary -> bigint",
     .summary = "The CRC-32 checksum.",
     .flags = FUNCTION_NEVER_FAILS,
     .kernel = checksum},
};
FUNCTION_FAMILY(digests, functions);
