/* base64.c: the encoder and the decoder. */
#include "value/base64.h"

enum { LINE_BYTES = 57, NO_DIGIT = 64 };

static const char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static ALWAYS_INLINE void write_group(char *text, uint32_t bits) {
    text[0] = base64_digits[bits >> 18];
    text[1] = base64_digits[bits >> 12 & 63];
    text[2] = base64_digits[bits >> 6 & 63];
    text[3] = base64_digits[bits & 63];
}

static void append_line(Buffer *out, const uint8_t *in, size_t size) {
    char *text = buffer_extend(out, (size + 2) / 3 * 4);
    for (; size > 3; size -= 3, in += 3, text += 4) {
        write_group(text, __builtin_bswap32((uint32_t)str_load_short((const char *)in, 4)) >> 8);
    }
    size_t has_second = size > 1, has_third = size > 2;
    write_group(text, (uint32_t)(in[0] << 16 | in[has_second] * has_second << 8 | in[size - 1] * has_third));
    text[2] = (char)(has_second ? text[2] : '=');
    text[3] = (char)(has_third ? text[3] : '=');
}

void base64_append(Buffer *out, Str bytes, bool in_lines) {
    size_t line_size = in_lines ? LINE_BYTES : bytes.size;
    for (size_t at = 0; at < bytes.size; at += line_size) {
        if (at) {
            buffer_append(out, STR("\r\n"));
        }
        append_line(out, (const uint8_t *)bytes.data + at, MIN(line_size, bytes.size - at));
    }
}

/* NO_DIGIT for any other byte. */
static ALWAYS_INLINE uint32_t base64_digit(char letter) {
#define DIGIT(byte, value) [byte] = ((value) ^ NO_DIGIT)
#define TWO(byte, value) DIGIT(byte, value), DIGIT((byte) + 1, (value) + 1)
#define EIGHT(byte, value)                                                                                             \
    TWO(byte, value), TWO((byte) + 2, (value) + 2), TWO((byte) + 4, (value) + 4), TWO((byte) + 6, (value) + 6)
    static const uint8_t values[256] = {EIGHT('A', 0),  EIGHT('I', 8),  EIGHT('Q', 16), TWO('Y', 24),
                                        EIGHT('a', 26), EIGHT('i', 34), EIGHT('q', 42), TWO('y', 50),
                                        EIGHT('0', 52), TWO('8', 60),   DIGIT('+', 62), DIGIT('/', 63)};
    return values[(uint8_t)letter] ^ (uint32_t)NO_DIGIT;
}

/* Reads groups of four digits from `at` for as long as there are such, and returns where they end. */
static size_t read_groups(Str text, size_t at, Buffer *out) {
    char *next = buffer_extend(out, (text.size - at) / 4 * 3);
    for (; at + 4 <= text.size; at += 4, next += 3) {
        const char *group = text.data + at;
        uint32_t a = base64_digit(group[0]), b = base64_digit(group[1]);
        uint32_t c = base64_digit(group[2]), d = base64_digit(group[3]);
        if ((a | b | c | d) & NO_DIGIT) {
            break;
        }
        next[0] = (char)(a << 2 | b >> 4);
        next[1] = (char)(b << 4 | c >> 2);
        next[2] = (char)(c << 6 | d);
    }
    out->size = (size_t)(next - out->data);
    return at;
}

bool base64_read(Str text, bool strict, Buffer *out) {
    uint32_t bits = 0;
    size_t digits = 0, pads = 0;
    for (size_t at = 0; at < text.size; at++) {
        /* `digits` counts only by its remainder, which whole groups leave as it is. */
        if (digits % 4 == 0 && !pads && (at = read_groups(text, at, out)) == text.size) {
            break;
        }
        uint32_t digit = base64_digit(text.data[at]);
        pads += text.data[at] == '=';
        bool is_stray =
            strict && text.data[at] != '=' && ((unsigned char)text.data[at] > ' ' || (pads == 1 && digits % 4 == 2));
        if (digit == NO_DIGIT ? is_stray : pads > 0) {
            return false;
        }
        if (digit != NO_DIGIT) {
            bits = bits << 6 | digit;
            if (digits++ % 4) {
                buffer_append_char(out, (char)(bits >> (4 - digits % 4) % 4 * 2));
            }
        }
    }
    size_t missing = (4 - digits % 4) % 4;
    return missing < 3 && (!pads || (strict ? pads == missing : missing && pads >= missing));
}
