/* radix.c: numbers and bytes in other bases: conv, bin, hex and unhex. */
#include "function/math/radix.h"

#include "function/row_kernel.h"
#include "value/scanner.h"

#include <stdlib.h>

enum { BASE_LIMIT = 36 };

static const char digit_names[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/* BASE_LIMIT if it is no digit in any base. */
static unsigned digit_value(char character) {
    if (ascii_is_digit(character)) {
        return (unsigned)(character - '0');
    }
    return ascii_is_letter(character) ? (unsigned)(ascii_lower(character) - 'a' + 10) : BASE_LIMIT;
}

static ALWAYS_INLINE bool return_in_base(const Row *row, uint64_t value, unsigned base, bool negative) {
    char text[65];
    char *first = text + sizeof(text);
    do {
        *--first = digit_names[value % base];
        value /= base;
    } while (value);
    if (negative) {
        *--first = '-';
    }
    return row_return_str(row, (Str){.data = first, .size = (size_t)(text + sizeof(text) - first)});
}

static inline bool binary_row(Row *row) { return return_in_base(row, ROW_ARGUMENT(uint64_t, row, 0), 2, false); }
ROW_KERNEL(binary)

static inline bool hex_number_row(Row *row) { return return_in_base(row, ROW_ARGUMENT(uint64_t, row, 0), 16, false); }
ROW_KERNEL(hex_number)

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
    UInt128 wide = 0;
    for (; !(wide >> 64) && digit_value(scanner_peek(&in)) < from; in.next++) {
        wide = wide * (unsigned)from + digit_value(*in.next);
    }
    if (wide >> 64 && row->call->semantics.ansi) {
        return error_set(row->err, ERR_RESULT_OVERFLOW, param_text("message", row->call->function->name));
    }
    uint64_t value = (uint64_t)MIN(wide, UINT64_MAX);
    bool top_bit = value >> 63;
    if (to > 0) {
        uint64_t negated = top_bit ? UINT64_MAX : -value;
        return return_in_base(row, negative ? negated : value, (unsigned)to, false);
    }
    return return_in_base(row, top_bit ? -value : value, (unsigned)-to, negative || top_bit);
}
ROW_KERNEL(convert_base)

void radix_write_hex(Str bytes, Buffer *out) {
    char *text = buffer_extend(out, 2 * bytes.size);
    for (size_t at = 0; at < bytes.size; at++) {
        text[2 * at] = digit_names[(unsigned char)bytes.data[at] >> 4];
        text[2 * at + 1] = digit_names[bytes.data[at] & 15];
    }
}

bool radix_read_hex(Str text, Buffer *out) {
    unsigned byte = 0;
    for (size_t at = 0; at < text.size; at++) {
        unsigned digit = digit_value(text.data[at]);
        if (digit > 15) {
            return false;
        }
        byte = byte << 4 | digit;
        if ((text.size - at) % 2) {
            buffer_append_char(out, (char)byte);
        }
    }
    return true;
}

static inline bool hex_bytes_row(Row *row) {
    radix_write_hex(row_str(row, 0), row_start_text(row));
    return row_return_text(row);
}
ROW_KERNEL(hex_bytes)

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
