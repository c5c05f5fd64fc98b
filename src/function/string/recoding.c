/* recoding.c: encode and decode, between strings and the bytes of a character set. */
#include "function/registry.h"
#include "function/row_kernel.h"
#include "value/utf8.h"

#include <errno.h>
#include <iconv.h>

enum { ENCODE, DECODE, CHARSET_NAME_SIZE = 48 };

/* The conversion that a call site used last. */
typedef struct Recoder {
    char charset[CHARSET_NAME_SIZE];
    iconv_t handle; /* NULL if there is none */
} Recoder;

static void close_recoder(void *resource) {
    Recoder *recoder = resource;
    if (recoder->handle) {
        iconv_close(recoder->handle);
    }
    *recoder = (Recoder){0};
}

static bool prepare_recoder(Call *call, UNUSED Error *err) {
    call->state = ARENA_NEW(call->arena, Recoder);
    arena_defer(call->arena, close_recoder, call->state);
    return true;
}

static bool is_allowed(const Row *row, Str charset) {
    static const char *const names[] = {"utf-8", "iso-8859-1", "us-ascii", "utf-16", "utf-16be", "utf-16le", "utf-32"};
    for (size_t at = 0; at < COUNT_OF(names); at++) {
        if (str_is_fold(charset, names[at])) {
            return true;
        }
    }
    /* To iconv, an empty name is the locale's set, and a slash starts its own options. */
    return semantics_has(row->call->semantics, WITH_ANY_CHARSET) && charset.size && charset.size < CHARSET_NAME_SIZE &&
           !memchr(charset.data, '/', charset.size);
}

static iconv_t open_recoder(const Row *row, Str charset) {
    Recoder *recoder = row->call->state;
    if (!recoder->handle || !str_is(charset, recoder->charset)) {
        close_recoder(recoder);
        memcpy(recoder->charset, charset.data, charset.size);
        iconv_t handle = row->call->function->variant == ENCODE ? iconv_open(recoder->charset, "UTF-8")
                                                                : iconv_open("UTF-8", recoder->charset);
        recoder->handle = (intptr_t)handle == -1 ? NULL : handle;
    }
    return recoder->handle;
}

/* Java's UTF-16 and UTF-32 are big-endian unless a byte-order mark says otherwise. It writes a mark only in UTF-16. */
static Str settle_byte_order(Row *row, Str charset, Str *input) {
    bool is_narrow = str_is_fold(charset, "utf-16");
    if (!is_narrow && !str_is_fold(charset, "utf-32")) {
        return charset;
    }
    Str big = is_narrow ? STR("\xfe\xff") : STR("\0\0\xfe\xff"),
        little = is_narrow ? STR("\xff\xfe") : STR("\xff\xfe\0\0");
    bool decodes = row->call->function->variant == DECODE, is_little = decodes && str_starts_with(*input, little);
    if (is_little || (decodes && str_starts_with(*input, big))) {
        *input = str_slice(*input, big.size, input->size);
    } else if (!decodes && is_narrow && input->size) {
        buffer_append(&row->text, big);
    }
    if (is_narrow) {
        return is_little ? STR("UTF-16LE") : STR("UTF-16BE");
    }
    return is_little ? STR("UTF-32LE") : STR("UTF-32BE");
}

/* Converts up to the first character that cannot be, and returns what is left. */
static Str convert(iconv_t handle, Str input, Buffer *out) {
    char *next = (char *)input.data;
    size_t room, result;
    do {
        room = 4 * input.size + 16;
        char *written = buffer_extend(out, room);
        result = iconv(handle, &next, &input.size, &written, &room);
        out->size -= room;
    } while (result == SIZE_MAX && errno == E2BIG);
    return (Str){.data = next, .size = input.size};
}

static inline bool recode_row(Row *row) {
    Str input = row->call->function->variant == ENCODE ? row_valid_str(row, 0) : row_str(row, 0);
    Str charset = row_str(row, 1);
    bool is_utf8 = str_equal(charset, STR("UTF-8")) || str_equal(charset, STR("utf-8"));
    if (is_utf8 && (row->call->function->variant == ENCODE || utf8_valid_size(input) == input.size)) {
        return row_return_part(row, input);
    }
    Buffer *out = row_start_text(row);
    iconv_t handle = is_allowed(row, charset) ? open_recoder(row, settle_byte_order(row, charset, &input)) : NULL;
    if (!handle) {
        return error_set(row->err, ERR_INVALID_CHARSET, param_function(row->call->function),
                         param_str("charset", charset));
    }
    while ((input = convert(handle, input, out)).size) {
        if (!semantics_has(row->call->semantics, WITH_REPLACE_BAD_CHARACTERS)) {
            return error_set(row->err, ERR_MALFORMED_CHARACTER_CODING, param_function(row->call->function),
                             param_str("charset", charset));
        }
        size_t skipped = 1;
        if (row->call->function->variant == ENCODE) {
            skipped = utf8_size_at(input, 0);
            convert(handle, STR("?"), out);
        } else {
            utf8_append(out, UTF8_REPLACEMENT);
        }
        input = str_slice(input, skipped, input.size);
    }
    iconv(handle, NULL, NULL, NULL, NULL);
    return row_return_text(row);
}
ROW_KERNEL(recode)

static const Function functions[] = {
    {.name = "encode",
     .signature = "string, string -> binary",
     .summary = "A string as the bytes of a character set.",
     .variant = ENCODE,
     .prepare = prepare_recoder,
     .kernel = recode},
    {.name = "decode",
     .signature = "binary, string -> string",
     .summary = "The string that bytes stand for in a character set.",
     .variant = DECODE,
     .prepare = prepare_recoder,
     .kernel = recode},
};
FUNCTION_FAMILY(recoding, functions);
