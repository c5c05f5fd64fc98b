/* base64.c: the encoder and the decoder. */
#include "value/base64.h"

#include "value/scanner.h"

enum { LINE_BYTES = 57, NO_DIGIT = 64 };

void base64_append(Buffer *out, Str bytes, bool in_lines) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *in = (const uint8_t *)bytes.data;
    for (size_t at = 0; at < bytes.size; at += 3) {
        size_t taken = MIN(bytes.size - at, 3);
        if (in_lines && at && at % LINE_BYTES == 0) {
            buffer_append_text(out, "\r\n");
        }
        uint32_t bits = (uint32_t)(in[at] << 16 | (taken > 1 ? in[at + 1] << 8 : 0) | (taken > 2 ? in[at + 2] : 0));
        char *text = buffer_extend(out, 4);
        for (size_t digit = 0; digit < 4; digit++) {
            text[digit] = (char)(digit <= taken ? digits[bits >> (18 - 6 * digit) & 63] : '=');
        }
    }
}

static uint32_t base64_digit(char letter) {
    if (ascii_is_letter(letter)) {
        return (uint32_t)(letter >= 'a' ? letter - 'a' + 26 : letter - 'A');
    }
    if (ascii_is_digit(letter)) {
        return (uint32_t)(letter - '0' + 52);
    }
    if (letter == '+') {
        return 62;
    }
    return letter == '/' ? 63 : NO_DIGIT;
}

bool base64_read(Str text, bool strict, Buffer *out) {
    uint32_t bits = 0;
    size_t digits = 0, pads = 0;
    for (size_t at = 0; at < text.size; at++) {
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
