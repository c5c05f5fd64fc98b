/* radix.c: numbers and bytes in other bases: conv, bin, hex and unhex. */
#include "function/math/radix.h"
#include "base/os/simd.h"
#include "function/row_kernel.h"
#include "value/number/digit_words.h"
#include "value/number/number_text.h"

#include "function/lanes/texts.h"
#include "value/scanner.h"

#include <stdlib.h>

enum { BASE_LIMIT = 36 };

static const char digit_names[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/* BASE_LIMIT if it is no digit in any base. Digits and letters are too mixed for a branch. */
static ALWAYS_INLINE unsigned digit_value(char character) {
    uint8_t digit = (uint8_t)(character - '0'), letter = (uint8_t)((character | 0x20) - 'a');
    uint8_t of_letter = (uint8_t)(MIN(letter, BASE_LIMIT - 10) + 10);
    uint8_t of_digit = (uint8_t)(digit | -(digit > 9));
    return MIN(of_digit, of_letter);
}

static ALWAYS_INLINE size_t write_bits(uint64_t value, char *text) {
    size_t size = 64 - (size_t)__builtin_clzll(value | 1);
    value <<= 64 - size;
    for (size_t at = 0; at < size; at += 8, value <<= 8) {
        /* The product has each bit of the byte at the top of a byte of its own. */
        digits_store(text + at, (((value >> 56) * 0x8040201008040201) >> 7 & EACH_BYTE(1)) | DIGIT_ZEROES);
    }
    return size;
}

static ALWAYS_INLINE size_t write_binary(const Vector *in, size_t row, char *text) {
    return write_bits(((const uint64_t *)in->values)[row], text);
}

static bool binary(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    return texts_write(call, args[0], out, write_binary);
}

/* The hexadecimal text of four bytes, in their order. */
static ALWAYS_INLINE uint64_t hex_word(uint32_t bytes, char ten) {
    uint64_t spread = ((uint64_t)bytes << 16 | bytes) & 0x0000ffff0000ffff;
    spread = (spread << 8 | spread) & 0x00ff00ff00ff00ff;
    uint64_t digits = (spread >> 4 | spread << 8) & EACH_BYTE(15);
    uint64_t letters = (digits + EACH_BYTE(6)) >> 4 & EACH_BYTE(1);
    return digits + DIGIT_ZEROES + letters * (uint64_t)(ten - '0' - 10);
}

static ALWAYS_INLINE size_t write_hex_digits(uint64_t value, char *text) {
    size_t size = 16 - (size_t)__builtin_clzll(value | 1) / 4;
    uint64_t bytes = __builtin_bswap64(value << (64 - 4 * size));
    digits_store(text, hex_word((uint32_t)bytes, 'A'));
    digits_store(text + 8, hex_word((uint32_t)(bytes >> 32), 'A'));
    return size;
}

static ALWAYS_INLINE size_t write_hex_number(const Vector *in, size_t row, char *text) {
    return write_hex_digits(((const uint64_t *)in->values)[row], text);
}

static bool hex_number(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    return texts_write(call, args[0], out, write_hex_number);
}

static size_t write_in_base(uint64_t value, unsigned base, char *text) {
    switch (base) {
    case 2: return write_bits(value, text);
    case 10: return number_write_wide(text, value);
    case 16: return write_hex_digits(value, text);
    default: break;
    }
    char digits[64];
    size_t size = 0;
    do {
        digits[sizeof(digits) - ++size] = digit_names[value % base];
        value /= base;
    } while (value);
    memcpy(text, digits + sizeof(digits) - size, size);
    return size;
}

static bool return_in_base(Row *row, uint64_t value, unsigned base, bool negative) {
    char *text = row_text_room(row, TEXT_ROOM);
    if (!text) {
        return false;
    }
    text[0] = '-';
    return row_return_written(row, negative + write_in_base(value, base, text + negative));
}

/* The number is unsigned and 64 bits wide, unless the second base is negative. Reading stops at the first non-digit. */
static inline bool convert_base_row(Row *row) {
    int64_t from = ROW_ARGUMENT(int32_t, row, 1);
    int64_t to = ROW_ARGUMENT(int32_t, row, 2);
    Scanner in = scanner_over(row_str(row, 0));
    while (scanner_take(&in, ' ')) {
    }
    if (from < 2 || from > BASE_LIMIT || llabs(to) < 2 || llabs(to) > BASE_LIMIT || scanner_done(&in)) {
        return row_return_null(row);
    }
    bool negative = scanner_take(&in, '-');
    uint64_t read = 0;
    bool overflowed = false;
    for (; !scanner_done(&in) && digit_value(*in.next) < from; in.next++) {
        overflowed |= __builtin_mul_overflow(read, (uint64_t)from, &read);
        overflowed |= __builtin_add_overflow(read, (uint64_t)digit_value(*in.next), &read);
    }
    if (overflowed && row->call->semantics.ansi) {
        return error_set(row->err, ERR_RESULT_OVERFLOW, param_text("message", row->call->function->name));
    }
    uint64_t value = overflowed ? UINT64_MAX : read;
    bool top_bit = value >> 63;
    if (to > 0) {
        uint64_t negated = top_bit ? UINT64_MAX : -value;
        return return_in_base(row, negative ? negated : value, (unsigned)to, false);
    }
    return return_in_base(row, top_bit ? -value : value, (unsigned)-to, negative || top_bit);
}
ROW_KERNEL(convert_base)

enum { HEX_CHUNK = 16 };

static ALWAYS_INLINE void spell_loop(const uint8_t *restrict bytes, size_t size, char ten, uint8_t *restrict text) {
    uint8_t gap = (uint8_t)(ten - '0' - 10);
    for (size_t at = 0; at < size; at++) {
        uint8_t high = bytes[at] >> 4, low = bytes[at] & 15;
        text[2 * at] = (uint8_t)(high + '0' + (high > 9 ? gap : 0));
        text[2 * at + 1] = (uint8_t)(low + '0' + (low > 9 ? gap : 0));
    }
}

/* The last chunk overlaps the one before it, so that no bytes are left over. */
static ALWAYS_INLINE void spell_hex_body(const uint8_t *bytes, size_t size, char ten, uint8_t *text) {
    if (size < HEX_CHUNK) {
        spell_loop(bytes, size, ten, text);
        return;
    }
    for (size_t next = 0; next < size; next += HEX_CHUNK) {
        size_t at = MIN(next, size - HEX_CHUNK);
        spell_loop(bytes + at, HEX_CHUNK, ten, text + 2 * at);
    }
}
SIMD_PROCEDURE(spell_hex, (const uint8_t *bytes, size_t size, char ten, uint8_t *text), (bytes, size, ten, text))

void radix_spell_hex(const void *bytes, size_t size, char ten, char *text) {
    spell_hex(bytes, size, ten, (uint8_t *)text);
}

void radix_write_hex(Str bytes, Buffer *out) {
    radix_spell_hex(bytes.data, bytes.size, 'A', buffer_extend(out, 2 * bytes.size));
}

/* Returns the OR of the digits' values. */
static ALWAYS_INLINE uint8_t read_loop(const char *restrict text, size_t size, uint8_t *restrict bytes) {
    uint8_t seen = 0;
    for (size_t at = 0; at < size; at++) {
        uint8_t high = (uint8_t)digit_value(text[2 * at]), low = (uint8_t)digit_value(text[2 * at + 1]);
        seen |= high | low;
        bytes[at] = (uint8_t)(high << 4 | low);
    }
    return seen;
}

static ALWAYS_INLINE bool read_pairs_body(const char *text, size_t size, uint8_t *bytes) {
    uint8_t seen = size < HEX_CHUNK ? read_loop(text, size, bytes) : 0;
    for (size_t next = 0; size >= HEX_CHUNK && next < size; next += HEX_CHUNK) {
        size_t at = MIN(next, size - HEX_CHUNK);
        seen |= read_loop(text + 2 * at, HEX_CHUNK, bytes + at);
    }
    return seen < 16;
}
SIMD_FUNCTION(bool, read_pairs, (const char *text, size_t size, uint8_t *bytes), (text, size, bytes))

bool radix_read_hex(Str text, Buffer *out) {
    size_t odd = text.size % 2;
    unsigned first = odd ? digit_value(text.data[0]) : 0;
    if (odd) {
        buffer_append_char(out, (char)first);
    }
    return first < 16 &&
           (text.size < 2 || read_pairs(text.data + odd, text.size / 2, (uint8_t *)buffer_extend(out, text.size / 2)));
}

static size_t valid_size(const Vector *texts, size_t row) {
    return vector_is_valid(texts, row) ? ((const StringView *)texts->values)[row].size : 0;
}

static bool hex_bytes(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const StringView *views = args[0]->values;
    size_t total = 0;
    for (size_t row = 0; row < out->count; row++) {
        if (valid_size(args[0], row) > VIEW_MAX_SIZE / 2) {
            return error_limit(err, "The size of a string", VIEW_MAX_SIZE);
        }
        total += valid_size(args[0], row);
    }
    char *texts = arena_try(call->scratch, total + VIEW_INLINE_SIZE, 2, err), *next = texts;
    for (size_t row = 0; texts && row < out->count; row++) {
        size_t size = valid_size(args[0], row);
        if (view_is_inline(&views[row])) {
            for (size_t word = 0; word < VIEW_INLINE_SIZE / 4; word++) {
                uint32_t bytes;
                memcpy(&bytes, view_str(&views[row]).data + 4 * word, sizeof(bytes));
                digits_store(next + 8 * word, hex_word(bytes, 'A'));
            }
        } else {
            radix_spell_hex(views[row].pointer, size, 'A', next);
        }
        next += 2 * size;
    }
    for (size_t row = 0; texts && row < out->count; row++) {
        size_t size = 2 * valid_size(args[0], row);
        ((StringView *)out->values)[row] = view_make_padded(texts, (uint32_t)size);
        texts += size;
    }
    return texts;
}

static inline bool unhex_row(Row *row) {
    return radix_read_hex(row_str(row, 0), row_start_text(row)) ? row_return_text(row) : row_return_null(row);
}
ROW_KERNEL(unhex)

static const Function functions[] = {
    {.name = "conv",
     .signature = "string, int, int -> string",
     .summary = "A number written in one base, in another.",
     .flags = FUNCTION_MAY_BE_NULL,
     .kernel = convert_base},
    {.name = "bin",
     .signature = "bigint -> string",
     .summary = "The bits of a number.",
     .flags = FUNCTION_NEVER_FAILS,
     .kernel = binary},
    {.name = "hex",
     .signature = "bigint -> string",
     .summary = "A number in hexadecimal.",
     .flags = FUNCTION_NEVER_FAILS,
     .kernel = hex_number},
    {.name = "hex", .signature = "binary -> string", .summary = "Bytes in hexadecimal.", .kernel = hex_bytes},
    {.name = "hex",
     .signature = "string -> string",
     .summary = "The bytes of a string in hexadecimal.",
     .kernel = hex_bytes},
    {.name = "unhex",
     .signature = "string -> binary",
     .summary = "The bytes that hexadecimal text stands for, or NULL.",
     .flags = FUNCTION_MAY_BE_NULL | FUNCTION_NEVER_FAILS,
     .kernel = unhex},
};
FUNCTION_FAMILY(radix, functions);
