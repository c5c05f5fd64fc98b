/* ciphers.c: AES. In CBC and GCM mode the initialisation vector comes before the encrypted bytes, and in GCM mode the
 * authentication tag follows them. */
#include "base/os/lazy_library.h"
#include "function/registry.h"
#include "function/row_kernel.h"

#include <openssl/evp.h>
#include <stdio.h>
#include <sys/random.h>

#define CRYPTO_FUNCTIONS(X)                                                                                            \
    X(EVP_get_cipherbyname)                                                                                            \
    X(EVP_CIPHER_CTX_new)                                                                                              \
    X(EVP_CIPHER_CTX_free) X(EVP_CIPHER_CTX_ctrl) X(EVP_CipherInit_ex) X(EVP_CipherUpdate) X(EVP_CipherFinal_ex)

enum { ENCRYPT, DECRYPT, TRY_DECRYPT, TAG_SIZE = 16, BLOCK_SIZE = 16 };

typedef struct CipherMode {
    const char *name;
    const char *padding;
    size_t vector_size;
    bool authenticates;
} CipherMode;

static const CipherMode modes[] = {{.name = "GCM", .padding = "NONE", .vector_size = 12, .authenticates = true},
                                   {.name = "CBC", .padding = "PKCS", .vector_size = 16},
                                   {.name = "ECB", .padding = "PKCS", .vector_size = 0}};

typedef struct Cipher {
    CRYPTO_FUNCTIONS(LIBRARY_MEMBER)
    EVP_CIPHER_CTX *context;
    /* What the context is set up for. Looking a cipher up costs more than using it on a short value. */
    const CipherMode *mode;
    size_t key_size;
} Cipher;

static void release_cipher(void *resource) {
    Cipher *cipher = resource;
    cipher->EVP_CIPHER_CTX_free(cipher->context);
}

static bool prepare_cipher(Call *call, Error *err) {
    static const char *const symbols[] = {CRYPTO_FUNCTIONS(LIBRARY_SYMBOL) NULL};
    Cipher *cipher = call->state = ARENA_NEW(call->arena, Cipher);
    if (!library_load("libcrypto.so.3", symbols, cipher, err)) {
        return false;
    }
    cipher->context = cipher->EVP_CIPHER_CTX_new();
    arena_defer(call->arena, release_cipher, cipher);
    return true;
}

typedef struct CipherMessage {
    const CipherMode *mode;
    bool encrypts;
    Str input, key, vector, associated, tag;
} CipherMessage;

static Str optional(const Row *row, size_t index, const char *otherwise) {
    return index < row->call->count ? row_str(row, index) : str_from(otherwise);
}

static bool read_arguments(const Row *row, CipherMessage *message) {
    bool encrypts = row->call->function->variant == ENCRYPT;
    *message = (CipherMessage){.mode = NULL,
                               .encrypts = encrypts,
                               .input = row_str(row, 0),
                               .key = row_str(row, 1),
                               .vector = optional(row, encrypts ? 4 : SIZE_MAX, ""),
                               .associated = optional(row, encrypts ? 5 : 4, "")};
    ErrorParam name = param_function(row->call->function);
    Str mode = optional(row, 2, "GCM"), padding = optional(row, 3, "DEFAULT");
    if (message->key.size != 16 && message->key.size != 24 && message->key.size != 32) {
        return error_set(row->err, ERR_AES_KEY_LENGTH, name, param_int("actualLength", (int64_t)message->key.size));
    }
    for (size_t at = 0; at < COUNT_OF(modes); at++) {
        if (str_is_fold(mode, modes[at].name) &&
            (str_is_fold(padding, "DEFAULT") || str_is_fold(padding, modes[at].padding))) {
            message->mode = &modes[at];
        }
    }
    if (!message->mode) {
        return error_set(row->err, ERR_AES_MODE, name, param_str("mode", mode), param_str("padding", padding));
    }
    if (message->vector.size && message->vector.size != message->mode->vector_size) {
        return error_set(row->err, message->mode->vector_size ? ERR_AES_IV_LENGTH : ERR_AES_MODE_IV, name,
                         param_str("mode", mode));
    }
    return !message->associated.size || message->mode->authenticates ||
           error_set(row->err, ERR_AES_MODE_AAD, name, param_str("mode", mode));
}

static const unsigned char *bytes_of(Str text) { return (const unsigned char *)text.data; }

static bool choose_cipher(Cipher *cipher, const CipherMessage *message) {
    if (cipher->mode == message->mode && cipher->key_size == message->key.size) {
        return true;
    }
    char name[16];
    snprintf(name, sizeof(name), "AES-%d-%s", (int)message->key.size * 8, message->mode->name);
    const EVP_CIPHER *method = cipher->EVP_get_cipherbyname(name);
    bool is_set = method && cipher->context &&
                  cipher->EVP_CipherInit_ex(cipher->context, method, NULL, NULL, NULL, message->encrypts);
    cipher->mode = is_set ? message->mode : NULL;
    cipher->key_size = message->key.size;
    return is_set;
}

static bool run_cipher(Cipher *cipher, const CipherMessage *message, Buffer *out) {
    EVP_CIPHER_CTX *context = cipher->context;
    size_t first = out->size;
    unsigned char *written = (unsigned char *)buffer_extend(out, message->input.size + BLOCK_SIZE);
    int size = 0, last = 0;
    bool done =
        choose_cipher(cipher, message) &&
        cipher->EVP_CipherInit_ex(context, NULL, NULL, bytes_of(message->key), bytes_of(message->vector),
                                  message->encrypts) &&
        (!message->associated.size || cipher->EVP_CipherUpdate(context, NULL, &size, bytes_of(message->associated),
                                                               (int)message->associated.size)) &&
        cipher->EVP_CipherUpdate(context, written, &size, bytes_of(message->input), (int)message->input.size) &&
        (!message->tag.size ||
         cipher->EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, TAG_SIZE, (char *)message->tag.data)) &&
        cipher->EVP_CipherFinal_ex(context, written + size, &last);
    out->size = first + (size_t)size + (size_t)last;
    return done &&
           (!message->encrypts || !message->mode->authenticates ||
            cipher->EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, buffer_extend(out, TAG_SIZE)));
}

static inline bool encipher_row(Row *row) {
    CipherMessage message;
    char random[BLOCK_SIZE];
    if (!read_arguments(row, &message)) {
        return false;
    }
    size_t size = message.mode->vector_size;
    if (!message.vector.size && getentropy(random, size) == 0) {
        message.vector = (Str){.data = random, .size = size};
    }
    buffer_append(row_start_text(row), message.vector);
    return message.vector.size == size && run_cipher(row->call->state, &message, &row->text)
               ? row_return_text(row)
               : error_set(row->err, ERR_AES_FAILED, param_function(row->call->function));
}
ROW_KERNEL(encipher)

static bool decrypt_message(Row *row, CipherMessage *message) {
    Str whole = message->input;
    size_t head = message->mode->vector_size, tail = message->mode->authenticates ? TAG_SIZE : 0;
    if (whole.size >= head + tail) {
        message->vector = str_slice(whole, 0, head);
        message->input = str_slice(whole, head, whole.size - tail);
        message->tag = str_slice(whole, whole.size - tail, whole.size);
    }
    return (whole.size >= head + tail && run_cipher(row->call->state, message, row_start_text(row))) ||
           error_set(row->err, ERR_AES_FAILED, param_function(row->call->function));
}

static inline bool decipher_row(Row *row) {
    CipherMessage message;
    return read_arguments(row, &message) && decrypt_message(row, &message)
               ? row_return_text(row)
               : row->call->function->variant == TRY_DECRYPT && row_return_null(row);
}
ROW_KERNEL(decipher)

#define PARAMETERS "binary, binary, [string], [string], [binary]"

static const Function functions[] = {
    {.name = "aes_encrypt",
     .signature = PARAMETERS ", [binary] -> binary",
     .summary =
         "Encrypts with a key, a mode (GCM, CBC or ECB), a padding, an initialisation vector and associated data.",
     .flags = FUNCTION_MAY_BE_NULL,
     .variant = ENCRYPT,
     .prepare = prepare_cipher,
     .kernel = encipher,
     .defaults = WORDS("GCM", "DEFAULT", "", "")},
    {.name = "aes_decrypt",
     .signature = PARAMETERS " -> binary",
     .summary = "Decrypts with a key, a mode, a padding and associated data.",
     .flags = FUNCTION_MAY_BE_NULL,
     .variant = DECRYPT,
     .prepare = prepare_cipher,
     .kernel = decipher,
     .defaults = WORDS("GCM", "DEFAULT", "")},
    {.name = "try_aes_decrypt",
     .signature = PARAMETERS " -> binary",
     .summary = "As aes_decrypt, but NULL where that fails.",
     .flags = FUNCTION_MAY_BE_NULL,
     .variant = TRY_DECRYPT,
     .prepare = prepare_cipher,
     .kernel = decipher,
     .defaults = WORDS("GCM", "DEFAULT", ""),
     .evaluation = EVALUATE_CATCHING},
};
FUNCTION_FAMILY(ciphers, functions);
