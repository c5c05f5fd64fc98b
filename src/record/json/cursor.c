/* cursor.c: escapes, words, exponents, and the syntax that options allow. */
#include "record/json/cursor.h"

#include "value/number/number_text.h"
#include "value/scanner.h"
#include "value/utf8.h"

#include <math.h>
#if SIMD_X86
#include <immintrin.h>
#endif

bool json_fail(JsonCursor *cursor) {
    cursor->fault = cursor->fault ? cursor->fault : cursor->next;
    cursor->next = cursor->end;
    return false;
}

static void mark_stops_portable(JsonCursor *cursor, const char *at) {
    uint64_t string_stops = 0, digits = 0;
#pragma GCC unroll 4
    for (size_t offset = 0; offset < 64; offset += BYTE_BLOCK_SIZE) {
        ByteBlock block = byte_block_at(at + offset);
        ByteBlock stops = (ByteBlock)((block == '"') | (block == '\\') | (block < ' '));
        string_stops |= (uint64_t)byte_block_bits(stops) << offset;
        digits |= (uint64_t)byte_block_within(block, '0', '9') << offset;
    }
    cursor->string_stops = string_stops;
    cursor->digit_stops = ~digits;
}

#if SIMD_X86
static TARGET_AVX512 void mark_stops_avx512(JsonCursor *cursor, const char *at) {
    __m512i bytes = _mm512_loadu_si512(at);
    cursor->string_stops = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('"')) |
                           _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\\')) |
                           _mm512_cmplt_epu8_mask(bytes, _mm512_set1_epi8(' '));
    cursor->digit_stops = _mm512_cmpgt_epu8_mask(_mm512_sub_epi8(bytes, _mm512_set1_epi8('0')), _mm512_set1_epi8(9));
}
#endif

SIMD_KERNELS(mark_stops, mark_stops_portable, mark_stops_portable, mark_stops_portable, mark_stops_avx512);

void json_move_window(JsonCursor *cursor, const char *at) {
    cursor->window = (uintptr_t)at;
    mark_stops[simd_level](cursor, at);
}

static Str rest_of(const JsonCursor *cursor) {
    return (Str){.data = cursor->next, .size = (size_t)(cursor->end - cursor->next)};
}

static bool skip_comment(JsonCursor *cursor) {
    Str rest = rest_of(cursor);
    if (str_starts_with(rest, STR("//"))) {
        cursor->next = bytes_find_either(cursor->next, cursor->end, '\n', '\r');
        return true;
    }
    size_t close = str_starts_with(rest, STR("/*")) ? str_find(str_slice(rest, 2, rest.size), STR("*/")) : SIZE_MAX;
    cursor->next += close == SIZE_MAX ? 0 : close + STR("/**/").size;
    return close != SIZE_MAX;
}

static bool is_blank(char byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; }

char json_peek_slowly(JsonCursor *cursor) {
    while (cursor->next < cursor->end) {
        if (is_blank(*cursor->next)) {
            cursor->next++;
        } else if (!cursor->syntax.comments || !skip_comment(cursor)) {
            return *cursor->next;
        }
    }
    return '\0';
}

/* The code unit of "\uXXXX" at `at`, or -1. */
static int32_t code_unit_at(const char *at, const char *end) {
    int32_t unit = 0;
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u') {
        return -1;
    }
    for (int digit = 2; digit < 6; digit++) {
        char letter = ascii_lower(at[digit]);
        if (!ascii_is_digit(letter) && (letter < 'a' || letter > 'f')) {
            return -1;
        }
        unit = unit << 4 | (ascii_is_digit(letter) ? letter - '0' : letter - 'a' + 10);
    }
    return unit;
}

/* Half of a surrogate pair becomes '?', as when Java encodes it. */
static bool take_code_point(JsonCursor *cursor, Buffer *out) {
    int32_t unit = code_unit_at(cursor->next, cursor->end);
    if (unit < 0) {
        return false;
    }
    cursor->next += 6;
    int32_t low = (unit & 0xfc00) == 0xd800 ? code_unit_at(cursor->next, cursor->end) : -1;
    if (low >= 0xdc00 && low <= 0xdfff) {
        unit = 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
        cursor->next += 6;
    }
    utf8_append(out, unit >= 0xd800 && unit <= 0xdfff ? '?' : unit);
    return true;
}

static bool take_escape(JsonCursor *cursor, Buffer *out) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (cursor->end - cursor->next < 2) {
        return false;
    }
    char letter = cursor->next[1];
    if (letter == 'u') {
        return take_code_point(cursor, out);
    }
    const char *known = memchr(letters, letter, sizeof(letters) - 1);
    if (!known && !cursor->syntax.any_escape && !(letter == '\'' && cursor->syntax.single_quotes)) {
        return false;
    }
    buffer_append_char(out, (char)(known ? meanings[known - letters] : letter));
    cursor->next += 2;
    return true;
}

Str json_take_string_slowly(JsonCursor *cursor) {
    Buffer out = {.arena = cursor->scratch};
    char quote = *cursor->next++;
    for (;;) {
        const char *run = cursor->next, *stop = quote == '"' ? json_find_stop(cursor, run, false) : run;
        cursor->next = MIN(stop, cursor->end);
        while (cursor->next < cursor->end && *cursor->next != quote && *cursor->next != '\\' &&
               ((unsigned char)*cursor->next >= ' ' || cursor->syntax.raw_controls)) {
            cursor->next++;
        }
        buffer_append_bytes(&out, run, (size_t)(cursor->next - run));
        if (cursor->next < cursor->end && *cursor->next == quote) {
            cursor->next++;
            break;
        }
        if (cursor->next == cursor->end || *cursor->next != '\\' || !take_escape(cursor, &out)) {
            json_fail(cursor);
            break;
        }
    }
    return buffer_str(&out);
}

static bool continues_word(char byte) {
    return ascii_is_letter(byte) || ascii_is_digit(byte) || byte == '_' || byte & 0x80;
}

Str json_take_name_slowly(JsonCursor *cursor) {
    const char *start = cursor->next;
    if (json_peek(cursor) == '\'' && cursor->syntax.single_quotes) {
        return json_take_string_slowly(cursor);
    }
    while (cursor->syntax.bare_names && cursor->next < cursor->end &&
           (continues_word(*cursor->next) || (*cursor->next && strchr("$@#*+-", *cursor->next)))) {
        cursor->next++;
    }
    Str name = {.data = start, .size = (size_t)(cursor->next - start)};
    if (!name.size) {
        json_fail(cursor);
    }
    return name;
}

static JsonKind take_word(JsonCursor *cursor) {
    static const struct {
        const char *text;
        JsonKind kind;
    } words[] = {{.text = "null", .kind = JSON_NULL},       {.text = "true", .kind = JSON_BOOLEAN},
                 {.text = "false", .kind = JSON_BOOLEAN},   {.text = "NaN", .kind = JSON_FLOAT},
                 {.text = "Infinity", .kind = JSON_FLOAT},  {.text = "+Infinity", .kind = JSON_FLOAT},
                 {.text = "-Infinity", .kind = JSON_FLOAT}, {.text = "+INF", .kind = JSON_FLOAT},
                 {.text = "-INF", .kind = JSON_FLOAT}};
    Str rest = rest_of(cursor);
    for (size_t at = 0; rest.size && at < COUNT_OF(words); at++) {
        Str word = rest.data[0] == words[at].text[0] ? str_from(words[at].text) : (Str){0};
        if (word.size && str_starts_with(rest, word) &&
            (rest.size == word.size || !continues_word(rest.data[word.size])) &&
            (words[at].kind != JSON_FLOAT || cursor->syntax.non_numbers)) {
            cursor->next += word.size;
            return words[at].kind;
        }
    }
    return JSON_INVALID;
}

static JsonKind take_number(JsonCursor *cursor) {
    Scanner in = {.next = cursor->next, .end = cursor->end};
    JsonKind kind = JSON_INTEGER;
    scanner_take(&in, '-');
    Str whole = scanner_take_digits(&in);
    bool ok = whole.size == 1 || (whole.size && (whole.data[0] != '0' || cursor->syntax.leading_zeroes));
    if (scanner_take(&in, '.')) {
        ok &= scanner_take_digits(&in).size > 0;
        kind = JSON_FLOAT;
    }
    if (scanner_take(&in, 'e') || scanner_take(&in, 'E')) {
        scanner_take_sign(&in);
        ok &= scanner_take_digits(&in).size > 0;
        kind = JSON_FLOAT;
    }
    if (!ok || (!cursor->depth && !scanner_done(&in) && !is_blank(*in.next))) {
        return JSON_INVALID;
    }
    cursor->next = in.next;
    return kind;
}

void json_take_scalar_slowly(JsonCursor *cursor, JsonScalar *scalar) {
    const char *start = cursor->next;
    scalar->number = (PlainNumber){.digit_count = PLAIN_MAX_DIGITS + 1};
    if (start < cursor->end && *start == '\'' && cursor->syntax.single_quotes) {
        scalar->text = json_take_string_slowly(cursor);
        scalar->kind = cursor->fault ? JSON_INVALID : JSON_STRING;
        return;
    }
    scalar->kind = take_word(cursor);
    scalar->kind = scalar->kind == JSON_INVALID ? take_number(cursor) : scalar->kind;
    scalar->text = (Str){.data = start, .size = (size_t)(cursor->next - start)};
    if (scalar->kind == JSON_INVALID) {
        json_fail(cursor);
    }
}

/* ---- Passing what is not wanted, which is where lookups spend their time. Each function takes the start of a token
 * and gives its end, if that is before the end of the text. It gives NULL for all but the plainest forms. ---- */

static ALWAYS_INLINE const char *pass_plain_string(JsonCursor *cursor, const char *at) {
    const char *stop = json_find_stop(cursor, at + 1, false);
    return stop + 1 < cursor->end && *stop == '"' ? stop + 1 : NULL;
}

/* What follows must still be tested, as a word may go on. */
static ALWAYS_INLINE const char *pass_plain_scalar(JsonCursor *cursor, const char *at) {
    if (*at == '"') {
        return pass_plain_string(cursor, at);
    }
    if (*at <= '9') {
        return json_pass_plain_number(cursor, at);
    }
    size_t size = *at == 'f' ? 5 : 4;
    bool is_word = !memcmp(at, "null", 4) || !memcmp(at, "true", 4) || !memcmp(at, "false", 5);
    return is_word && at + size < cursor->end ? at + size : NULL;
}

static ALWAYS_INLINE const char *pass_space(const char *at) { return UNLIKELY(*at == ' ') ? at + 1 : at; }

/* Up to the value. */
static ALWAYS_INLINE const char *pass_plain_name(JsonCursor *cursor, const char *at, uint64_t wanted) {
    const char *colon = *at == '"' ? pass_plain_string(cursor, at) : NULL;
    bool passes = colon && *colon == ':' &&
                  !(wanted && wanted & json_name_bit((Str){.data = at + 1, .size = (size_t)(colon - at - 2)}));
    return passes ? pass_space(colon + 1) : NULL;
}

/* Bounding the depth bounds how often a value that is given up can be tried again. */
enum { PLAIN_DEPTH = 8 };

/* An array or an object. It may end with the text. */
static const char *pass_plain_nested(JsonCursor *cursor, const char *at, uint32_t depth_left) {
    char closer = *at == '{' ? '}' : ']';
    if (++at >= cursor->end || !depth_left) {
        return NULL;
    }
    while (*at != closer) {
        at = closer == '}' ? pass_plain_name(cursor, at, 0) : at;
        if (!at || at >= cursor->end) {
            return NULL;
        }
        at = (*at | 0x20) == '{' ? pass_plain_nested(cursor, at, depth_left - 1) : pass_plain_scalar(cursor, at);
        if (!at || at >= cursor->end) {
            return NULL;
        }
        if (*at != ',') {
            return *at == closer ? at + 1 : NULL;
        }
        at = pass_space(at + 1);
        if (at >= cursor->end || *at == closer) {
            return NULL;
        }
    }
    return at + 1;
}

static uint32_t plain_depth_left(const JsonCursor *cursor) {
    return cursor->depth + PLAIN_DEPTH <= JSON_MAX_DEPTH ? PLAIN_DEPTH : 0;
}

/* Passes members, each with the comma after it, up to one that may be wanted. It leaves the cursor at that one. */
static void pass_plain_members(JsonCursor *cursor, uint64_t wanted) {
    for (const char *at = cursor->next; at < cursor->end; cursor->next = ++at) {
        at = pass_plain_name(cursor, pass_space(at), wanted);
        at = at && at < cursor->end ? pass_plain_scalar(cursor, at) : NULL;
        if (!at || *at != ',') {
            return;
        }
    }
}

bool json_find_member(JsonCursor *cursor, bool first, uint64_t names, Str *name) {
    if (!json_next_part(cursor, first, '}')) {
        return false;
    }
    pass_plain_members(cursor, names);
    return json_take_name(cursor, name);
}

void json_skip(JsonCursor *cursor) {
    char opener = json_peek(cursor);
    if (opener != '{' && opener != '[') {
        JsonScalar scalar;
        json_take_scalar(cursor, opener, &scalar);
        return;
    }
    const char *end = pass_plain_nested(cursor, cursor->next, plain_depth_left(cursor));
    if (end) {
        cursor->next = end;
        return;
    }
    json_enter(cursor);
    Str name;
    for (bool first = true; opener == '{' ? json_find_member(cursor, first, 0, &name) : json_next_item(cursor, first);
         first = false) {
        json_skip_inline(cursor);
    }
}

double json_double(const JsonScalar *scalar) {
    double value = NAN;
    return plain_to_double(&scalar->number, &value) || number_parse_double(scalar->text, &value) ? value : NAN;
}
