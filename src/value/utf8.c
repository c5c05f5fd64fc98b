/* utf8.c: counting, decoding and repairing UTF-8. */
#include "value/utf8.h"

#include "base/text/byte_search.h"

#include <utf8proc.h>

/* ---- A block at a time. ---- */

/* The whole characters that a block starts with: where each starts, and the size of all. */
typedef struct CharacterRun {
    uint32_t starts;
    uint32_t size; /* 0 if a first byte is not followed by just the continuation bytes that it calls for */
} CharacterRun;

/* `block` holds the next bytes of a text, of which `left` remain. */
static ALWAYS_INLINE CharacterRun character_run(ByteBlock block, size_t left) {
    uint32_t high = byte_block_bits(block);
    uint32_t of_two = byte_block_within(block, 0xc2, 0xf4);
    uint32_t of_three = byte_block_within(block, 0xe0, 0xf4);
    uint32_t of_four = byte_block_within(block, 0xf0, 0xf4);
    uint32_t expected = of_two << 1 | of_three << 2 | of_four << 3;
    uint32_t starts = ~expected & BYTE_BLOCK_ALL;
    uint32_t size = (uint32_t)MIN(left, (size_t)BYTE_BLOCK_SIZE);
    if ((expected & BYTE_BLOCK_ALL) != (high & ~of_two) || byte_block_within(block, 0xc0, 0xff) != of_two) {
        return (CharacterRun){0};
    }
    if (expected > BYTE_BLOCK_ALL) { /* the last character goes on in the next block */
        size = 31 - (uint32_t)__builtin_clz(starts);
    }
    return (CharacterRun){.starts = starts & ((1U << size) - 1), .size = size};
}

static ALWAYS_INLINE size_t length_by_blocks_body(Str text) {
    size_t count = 0;
    for (size_t at = 0; at < text.size;) {
        CharacterRun run = character_run(byte_block_of(text, at), text.size - at);
        count += run.size ? (size_t)__builtin_popcount(run.starts) : 1;
        at += run.size ? run.size : utf8_size_at(text, at);
    }
    return count;
}
SIMD_FUNCTION(size_t, length_by_blocks, (Str text), (text))

size_t utf8_length(Str text) { return utf8_is_ascii(text) ? text.size : length_by_blocks(text); }

static ALWAYS_INLINE size_t skip_by_blocks_body(Str text, size_t at, size_t count) {
    while (count > 0 && at < text.size) {
        CharacterRun run = character_run(byte_block_of(text, at), text.size - at);
        size_t found = run.size ? (size_t)__builtin_popcount(run.starts) : 1;
        if (found > count) {
            for (; count > 0; count--) {
                run.starts &= run.starts - 1;
            }
            return at + (size_t)__builtin_ctz(run.starts);
        }
        count -= found;
        at += run.size ? run.size : utf8_size_at(text, at);
    }
    return at;
}
SIMD_FUNCTION(size_t, skip_by_blocks, (Str text, size_t at, size_t count), (text, at, count))

size_t utf8_skip_far(Str text, size_t at, size_t count) {
    if (at >= text.size || count >= text.size - at) {
        return MAX(at, text.size);
    }
    return utf8_is_ascii(str_slice(text, at, at + count)) ? at + count : skip_by_blocks(text, at, count);
}

/* Whether the second byte of a character makes it overlong, a surrogate, or greater than U+10FFFF. */
static ALWAYS_INLINE bool has_bad_second_byte(ByteBlock block) {
    uint32_t below_90 = byte_block_within(block, 0x80, 0x8f) >> 1, below_a0 = byte_block_within(block, 0x80, 0x9f) >> 1;
    uint32_t bad = (byte_block_is(block, '\xe0') & below_a0) | (byte_block_is(block, '\xed') & ~below_a0) |
                   (byte_block_is(block, '\xf0') & below_90) | (byte_block_is(block, '\xf4') & ~below_90);
    return bad & BYTE_BLOCK_ALL >> 1;
}

/* A size up to which the text is valid. It is all of a valid text. */
static ALWAYS_INLINE size_t pass_valid_blocks_body(Str text) {
    size_t at = 0;
    while (at < text.size) {
        ByteBlock block = byte_block_of(text, at);
        CharacterRun run = character_run(block, text.size - at);
        if (!run.size || has_bad_second_byte(block)) {
            break;
        }
        at += run.size;
    }
    return at;
}
SIMD_FUNCTION(size_t, pass_valid_blocks, (Str text), (text))

/* ---- A character at a time. ---- */

static ptrdiff_t decode(Str text, size_t at, int32_t *code_point) {
    return utf8proc_iterate((const uint8_t *)text.data + at, (ptrdiff_t)(text.size - at), code_point);
}

/* An invalid sequence is its first byte and those after it that could have continued a character. */
static size_t invalid_size(Str rest, bool joins_surrogate) {
    const uint8_t *bytes = (const uint8_t *)rest.data;
    uint8_t low = 0x80, high = 0xbf;
    switch (bytes[0]) {
    case 0xe0: low = 0xa0; break;
    case 0xed: high = joins_surrogate ? high : 0x9f; break;
    case 0xf0: low = 0x90; break;
    case 0xf4: high = 0x8f; break;
    default: break;
    }
    size_t longest = utf8_size_at(rest, 0), size = 1;
    for (; size < longest && bytes[size] >= low && bytes[size] <= high; size++) {
        low = 0x80;
        high = 0xbf;
    }
    return size;
}

int32_t utf8_next_slowly(Str text, size_t *at, bool joins_surrogate) {
    int32_t code_point;
    ptrdiff_t size = decode(text, *at, &code_point);
    if (size > 0) {
        *at += (size_t)size;
        return code_point;
    }
    *at += invalid_size(str_slice(text, *at, text.size), joins_surrogate);
    return UTF8_REPLACEMENT;
}

void utf8_append(Buffer *out, int32_t code_point) {
    size_t size = utf8_write(buffer_extend(out, UTF8_MAX_SIZE), code_point);
    out->size -= UTF8_MAX_SIZE - size;
}

size_t utf8_valid_size(Str text) {
    size_t at = utf8_is_ascii(text) ? text.size : pass_valid_blocks(text);
    int32_t code_point;
    while (at < text.size) {
        ptrdiff_t size = (unsigned char)text.data[at] < 0x80 ? 1 : decode(text, at, &code_point);
        if (size <= 0) {
            break;
        }
        at += (size_t)size;
    }
    return at;
}

void utf8_append_valid(Buffer *out, Str text) {
    size_t at = utf8_valid_size(text);
    buffer_append(out, str_slice(text, 0, at));
    while (at < text.size) {
        utf8_append(out, utf8_next(text, &at));
    }
}

Str utf8_valid(Arena *arena, Str text) {
    if (utf8_valid_size(text) == text.size) {
        return text;
    }
    Buffer valid = {.arena = arena};
    utf8_append_valid(&valid, text);
    return buffer_str(&valid);
}

/* From 0 to 9, or -1 for what Java takes for no digit. */
static int digit_value(int32_t code_point) {
    if (code_point > UINT16_MAX || utf8proc_category(code_point) != UTF8PROC_CATEGORY_ND) {
        return -1;
    }
    /* In this plane each script has its ten digits in a row, and apart from those of any other. */
    int value = 0;
    while (utf8proc_category(code_point - value - 1) == UTF8PROC_CATEGORY_ND) {
        value++;
    }
    return value;
}

Str utf8_with_ascii_digits(Arena *arena, Str text) {
    if (utf8_is_ascii(text)) {
        return text;
    }
    Buffer plain = {.arena = arena};
    for (size_t at = 0, first = 0; at < text.size; first = at) {
        int digit = digit_value(utf8_next(text, &at));
        if (digit < 0) {
            buffer_append(&plain, str_slice(text, first, at));
        } else {
            buffer_append_char(&plain, (char)('0' + digit));
        }
    }
    return buffer_str(&plain);
}
