/* url.c: percent-encoding. libcurl's own takes no path, and would have to be loaded first. */
#include "io/http/url.h"

#include "base/text/buffer.h"

#include <ctype.h>
#include <stdlib.h>

static Str escape_except(Arena *arena, Str text, const char *punctuation) {
    Buffer out = {.arena = arena};
    for (size_t at = 0; at < text.size; at++) {
        unsigned char byte = (unsigned char)text.data[at];
        if (byte && byte < 0x80 && (isalnum(byte) || strchr(punctuation, byte))) {
            buffer_append_char(&out, (char)byte);
        } else {
            buffer_format(&out, "%%%02X", byte);
        }
    }
    return buffer_str(&out);
}

Str url_escape(Arena *arena, Str text) { return escape_except(arena, text, "-._~"); }
Str url_escape_path(Arena *arena, Str path) { return escape_except(arena, path, "-._~/"); }

static bool has_escape_at(Str text, size_t at) {
    return text.data[at] == '%' && text.size - at > 2 && isxdigit((unsigned char)text.data[at + 1]) &&
           isxdigit((unsigned char)text.data[at + 2]);
}

Str url_unescape_form(Arena *arena, Str text) {
    char *out = arena_allocate(arena, text.size + 1);
    size_t size = 0;
    for (size_t at = 0; at < text.size; at++) {
        char byte = text.data[at];
        if (has_escape_at(text, at)) {
            char digits[] = {text.data[at + 1], text.data[at + 2], '\0'};
            byte = (char)strtol(digits, NULL, 16);
            at += 2;
        } else if (byte == '+') {
            byte = ' ';
        }
        out[size++] = byte;
    }
    out[size] = '\0';
    return (Str){.data = out, .size = size};
}
