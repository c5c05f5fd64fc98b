/* urls.c: the parts of a URL, by the grammar of java.net.URI, and the encoding of web forms. */
#include "base/text/byte_search.h"
#include "function/math/radix.h"
#include "function/regex/regex.h"
#include "function/row_kernel.h"
#include "value/scanner.h"
#include "value/utf8.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <utf8proc.h>

typedef enum UrlPart { HOST, PATH, QUERY, REF, PROTOCOL, FILE_PART, AUTHORITY, USERINFO, PART_COUNT } UrlPart;
static const char *const part_names[] = {"HOST", "PATH", "QUERY", "REF", "PROTOCOL", "FILE", "AUTHORITY", "USERINFO"};

/* A bit for each of `letters` among the 64 bytes from `first`. The compiler computes it for a literal. */
static ALWAYS_INLINE uint64_t bits_of(const char *letters, unsigned first) {
    uint64_t bits = 0;
#pragma GCC unroll 16
    for (size_t at = 0; at < strlen(letters); at++) {
        unsigned place = (unsigned char)letters[at] - first;
        bits |= place < 64 ? (uint64_t)1 << place : 0;
    }
    return bits;
}

static ALWAYS_INLINE bool is_one_of(char letter, const char *letters) {
    uint64_t bits = letter & 64 ? bits_of(letters, 64) : bits_of(letters, 0);
    return (letter >= 0) & (bool)(bits >> (letter & 63) & 1);
}

static ALWAYS_INLINE bool is_among(char letter, const char *others) {
    return ((unsigned)((letter | 0x20) - 'a') < 26) | ((unsigned)(letter - '0') < 10) | is_one_of(letter, others);
}

static bool is_escape(Str text, size_t at) {
    return at + 2 < text.size && isxdigit((unsigned char)text.data[at + 1]) &&
           isxdigit((unsigned char)text.data[at + 2]);
}

/* Whether `text` has only unreserved characters, escapes, visible characters beyond ASCII, and `others`. */
static ALWAYS_INLINE bool is_legal(Str text, const char *others) {
    for (size_t at = 0; at < text.size;) {
        char letter = text.data[at];
        if (letter == '%' ? !is_escape(text, at)
                          : !(letter & 0x80) && !(is_among(letter, "-_.!~*'();:&=+$,") | is_one_of(letter, others))) {
            return false;
        }
        int32_t code = utf8_next(text, &at);
        utf8proc_category_t category = code < 0x80 ? UTF8PROC_CATEGORY_LL : utf8proc_category(code);
        if (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CC) {
            return false;
        }
    }
    return true;
}

static ALWAYS_INLINE Str take_until(Scanner *in, const char *stops) {
    const char *first = in->next;
    while (!scanner_done(in) && !is_one_of(*in->next, stops)) {
        in->next++;
    }
    return (Str){.data = first, .size = (size_t)(in->next - first)};
}

static bool is_address(int family, Str text) {
    char copy[INET6_ADDRSTRLEN] = {0};
    struct in6_addr address;
    return text.size < sizeof(copy) && inet_pton(family, memcpy(copy, text.data, text.size), &address) == 1;
}

static bool is_host_name(Str host) {
    Scanner in = scanner_over(host);
    size_t labels = 0;
    Str label;
    do {
        label = take_until(&in, ".");
        labels++;
        for (size_t at = 0; at < label.size; at++) {
            if (!is_among(label.data[at], "-") || (label.data[at] == '-' && (!at || at + 1 == label.size))) {
                return false;
            }
        }
    } while (label.size && scanner_take(&in, '.') && !scanner_done(&in));
    return label.size && (labels == 1 || ascii_is_letter(label.data[0]));
}

/* An authority that is not `[user@]host[:port]` may still be legal, and then has no host. */
static bool split_authority(Str authority, Str *parts) {
    Scanner in = scanner_over(authority);
    Str user = memchr(authority.data, '@', authority.size) ? take_until(&in, "@") : (Str){0};
    scanner_take(&in, '@');
    bool is_bracketed = scanner_peek(&in) == '[';
    Str host = take_until(&in, is_bracketed ? "]" : ":");
    bool is_server = is_bracketed ? scanner_take(&in, ']') && is_address(AF_INET6, str_slice(host, 1, host.size++))
                                  : is_host_name(host) || is_address(AF_INET, host);
    int64_t port = 0;
    if (scanner_take(&in, ':')) {
        scanner_take_number(&in, 0, 18, &port);
    }
    parts[AUTHORITY] = authority;
    if (is_server && scanner_done(&in) && port <= INT32_MAX && is_legal(user, "")) {
        parts[HOST] = host;
        parts[USERINFO] = user;
        return true;
    }
    return is_legal(authority, "@");
}

static bool is_scheme(Str text) {
    bool valid = text.size && ascii_is_letter(text.data[0]);
    for (size_t at = 0; at < text.size; at++) {
        valid &= is_among(text.data[at], "+-.");
    }
    return valid;
}

static bool split_hierarchy(Scanner *in, Str *parts) {
    if (scanner_take_word(in, "//")) {
        Str authority = take_until(in, "/?#");
        if (authority.size ? !split_authority(authority, parts) : scanner_done(in)) {
            return false;
        }
    }
    parts[PATH] = take_until(in, "?#");
    parts[QUERY] = scanner_take(in, '?') ? take_until(in, "#") : (Str){0};
    parts[FILE_PART] = (Str){.data = parts[PATH].data, .size = (size_t)(in->next - parts[PATH].data)};
    return is_legal(parts[PATH], "@/") && is_legal(parts[QUERY], "@/?[]");
}

static bool split_url(Str url, Str *parts) {
    Scanner in = scanner_over(url), ahead = in;
    Str scheme = take_until(&ahead, ":/?#");
    if (scanner_take(&ahead, ':')) {
        in = ahead;
        parts[PROTOCOL] = scheme;
    }
    bool valid;
    if (parts[PROTOCOL].data && scanner_peek(&in) != '/') {
        Str opaque = take_until(&in, "#");
        valid = opaque.size && is_legal(opaque, "@/?[]");
    } else {
        valid = split_hierarchy(&in, parts);
    }
    parts[REF] = scanner_take(&in, '#') ? scanner_rest(&in) : (Str){0};
    return valid && (!parts[PROTOCOL].data || is_scheme(scheme)) && is_legal(parts[REF], "@/?[]");
}

/* Spark reads the key as a regular expression. */
static bool find_parameter(Row *row, Str *query) {
    Call *call = row->call;
    call->state = call->state ? call->state : regex_new(call->arena);
    Buffer *pattern = row_start_text(row);
    buffer_append_text(pattern, "(&|^)");
    buffer_append(pattern, row_str(row, 2));
    buffer_append_text(pattern, "=([^&]*)");
    RegexSearch search = {.regex = call->state, .text = *query};
    if (!regex_use(call->state, buffer_str(pattern), call->function->name, row->err) ||
        !regex_next(&search, row->err)) {
        return false;
    }
    *query = search.match.data ? regex_group(&search, 2) : (Str){0};
    return true;
}

static inline bool parse_url_row(Row *row) {
    Str parts[PART_COUNT + 1] = {0};
    size_t part = 0;
    while (part < PART_COUNT && !str_is(row_str(row, 1), part_names[part])) {
        part++;
    }
    if (row->call->count > 2 && part != QUERY) {
        return row_return_null(row);
    }
    if (!split_url(row_valid_str(row, 0), parts)) {
        bool raises = row->call->semantics.ansi && !row->call->function->variant;
        return raises ? error_set(row->err, ERR_INVALID_URL, param_str("url", row_str(row, 0))) : row_return_null(row);
    }
    if (row->call->count > 2 && parts[QUERY].data && !find_parameter(row, &parts[QUERY])) {
        return false;
    }
    return parts[part].data ? row_return_part(row, parts[part]) : row_return_null(row);
}
ROW_KERNEL(parse_url)

typedef struct EncodedByte {
    char text[3];
    uint8_t size;
} EncodedByte;

static bool prepare_url_encode(Call *call, UNUSED Error *err) {
    static const char digits[] = "0123456789ABCDEF";
    EncodedByte *codes = call->state = ARENA_ARRAY(call->arena, EncodedByte, UINT8_MAX + 1);
    for (size_t byte = 0; byte <= UINT8_MAX; byte++) {
        codes[byte] = is_among((char)byte, ".-*_")
                          ? (EncodedByte){.text = {(char)byte}, .size = 1}
                          : (EncodedByte){.text = {'%', digits[byte >> 4], digits[byte & 15]}, .size = 3};
    }
    codes[' '] = (EncodedByte){.text = {'+'}, .size = 1};
    return true;
}

static inline bool url_encode_row(Row *row) {
    Str text = row_valid_str(row, 0);
    Buffer *out = row_start_text(row);
    if (!buffer_reserve(out, 3 * text.size, row->err)) {
        return false;
    }
    const EncodedByte *codes = row->call->state;
    char *next = out->data;
    for (size_t at = 0; at < text.size; at++) {
        EncodedByte code = codes[(uint8_t)text.data[at]];
        memcpy(next, &code, sizeof(code));
        next += code.size;
    }
    out->size = (size_t)(next - out->data);
    return row_return_text(row);
}
ROW_KERNEL(url_encode)

static inline bool url_decode_row(Row *row) {
    Str text = row_valid_str(row, 0);
    Buffer *out = row_start_text(row);
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] != '%') {
            ByteBlock block = byte_block_of(text, at);
            size_t size = (size_t)__builtin_ctz(byte_block_is(block, '%') | 1U << MIN(text.size - at, BYTE_BLOCK_SIZE));
            block ^= (ByteBlock)(block == '+') & ('+' ^ ' ');
            memcpy(buffer_extend(out, sizeof(block)), &block, sizeof(block));
            out->size -= sizeof(block) - size;
            at += size - 1;
        } else if (at + 2 < text.size && radix_read_hex(str_slice(text, at + 1, at + 3), out)) {
            at += 2;
        } else {
            return row->call->function->variant ? row_return_null(row)
                                                : error_set(row->err, ERR_CANNOT_DECODE_URL, param_str("url", text));
        }
    }
    Str bytes = buffer_str(out);
    if (utf8_valid_size(bytes) < bytes.size) {
        bytes = arena_str(row->call->scratch, bytes);
        utf8_append_valid(row_start_text(row), bytes);
    }
    return row_return_text(row);
}
ROW_KERNEL(url_decode)

static const Function functions[] = {
    {.name = "parse_url",
     .signature = "string, string, [string] -> string",
     .summary = "A part of a URL, such as 'HOST', or one parameter of its 'QUERY'.",
     .flags = FUNCTION_MAY_BE_NULL | FUNCTION_CASTS_NOTHING,
     .kernel = parse_url},
    {.name = "try_parse_url",
     .signature = "string, string, [string] -> string",
     .summary = "As parse_url, but NULL for a malformed URL.",
     .flags = FUNCTION_MAY_BE_NULL | FUNCTION_CASTS_NOTHING,
     .variant = true,
     .kernel = parse_url},
    {.name = "url_encode",
     .signature = "string -> string",
     .summary = "A string as a web form sends it.",
     .flags = FUNCTION_NEVER_FAILS,
     .prepare = prepare_url_encode,
     .kernel = url_encode},
    {.name = "url_decode", .signature = "string -> string", .summary = "Undoes url_encode.", .kernel = url_decode},
    {.name = "try_url_decode",
     .signature = "string -> string",
     .summary = "As url_decode, but NULL for a malformed escape.",
     .flags = FUNCTION_MAY_BE_NULL | FUNCTION_NEVER_FAILS,
     .variant = true,
     .kernel = url_decode},
};
FUNCTION_FAMILY(urls, functions);
