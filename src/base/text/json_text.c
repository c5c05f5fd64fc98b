/* json_text.c: escaping a JSON string. */
#include "base/text/json_text.h"

#include "base/text/byte_search.h"

/* Strings that need an escape are few, so the text is copied as it is tested, and taken back if it has one. */
bool json_append_plain_string(Buffer *out, Str text, bool must_be_ascii) {
    size_t start = out->size;
    char *room = buffer_extend(out, text.size + 2 + BYTE_BLOCK_SIZE);
    ByteBlock stops = {0}, bytes = {0};
    size_t last = MAX(text.size, (size_t)BYTE_BLOCK_SIZE) - BYTE_BLOCK_SIZE;
    for (size_t next = 0; next < text.size; next += BYTE_BLOCK_SIZE) {
        size_t at = MIN(next, last);
        ByteBlock block = byte_block_of(text, at);
        stops |= (ByteBlock)((block == '"') | (block == '\\') | (block < ' '));
        bytes |= block;
        memcpy(room + 1 + at, &block, sizeof(block));
    }
    room[0] = room[text.size + 1] = '"';
    uint32_t found = byte_block_bits(must_be_ascii ? stops | bytes : stops);
    bool is_plain = !(found & ((1U << MIN(text.size, (size_t)BYTE_BLOCK_SIZE)) - 1));
    out->size = start + (is_plain ? text.size + 2 : 0);
    return is_plain;
}

void json_append_string(Buffer *out, Str text) {
    static const char specials[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    if (json_append_plain_string(out, text, false)) {
        return;
    }
    size_t copied = 0;
    buffer_append_char(out, '"');
    for (size_t at = 0; at < text.size; at++) {
        unsigned char byte = (unsigned char)text.data[at];
        if (byte >= ' ' && byte != '"' && byte != '\\') {
            continue;
        }
        buffer_append(out, str_slice(text, copied, at));
        copied = at + 1;
        const char *special = memchr(specials, byte, sizeof(specials) - 1);
        if (special) {
            buffer_append_char(out, '\\');
            buffer_append_char(out, letters[special - specials]);
        } else {
            buffer_format(out, "\\u%04X", byte);
        }
    }
    buffer_append(out, str_slice(text, copied, text.size));
    buffer_append_char(out, '"');
}
