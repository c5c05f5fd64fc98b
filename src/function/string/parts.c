/* parts.c: the length of a string, and parts of it. A binary value's characters are its bytes. */
#include "function/registry.h"
#include "function/row_kernel.h"
#include "value/utf8.h"

enum { CHARACTERS = 0, BYTES = 1, BITS = 8 };
enum { LEFT = 1 << 0, RIGHT = 1 << 1, CHARACTERS_FIRST = 1 << 2 };

static ALWAYS_INLINE bool counts_bytes(const Row *row, Str text) {
    return row->args[0]->type->id == TYPE_BINARY || utf8_is_ascii(text);
}

/* Its characters, or the bytes of a binary value. */
static ALWAYS_INLINE size_t units_in(const Row *row, Str text) {
    return counts_bytes(row, text) ? text.size : utf8_length(text);
}

static inline bool length_row(Row *row) {
    Str text = row_str(row, 0);
    size_t unit = (size_t)row->call->function->variant;
    return ROW_RETURN(int32_t, row, unit ? text.size * unit : units_in(row, text));
}
ROW_KERNEL(length)

/* `position` counts from 1, or from -1 at the end. */
static ALWAYS_INLINE Str part_of(const Row *row, Str text, int64_t position, int64_t count) {
    size_t reach = position >= 0 && count >= 0 ? MIN((size_t)(position + count), text.size) : text.size;
    bool by_bytes = counts_bytes(row, str_slice(text, 0, reach));
    int64_t start = position > 0 ? position - 1 : 0;
    if (position < 0) {
        start = (int64_t)(by_bytes ? text.size : utf8_length(text)) + position;
    }
    int64_t end = MIN(start + count, INT32_MAX);
    start = MAX(start, 0);
    if (end <= start) {
        return STR("");
    }
    size_t from = by_bytes ? MIN((size_t)start, text.size) : utf8_skip(text, 0, start);
    return str_slice(text, from, by_bytes ? MIN((size_t)end, text.size) : utf8_skip(text, from, end - start));
}

static inline bool substring_row(Row *row) {
    int32_t count = row->call->count > 2 ? ROW_ARGUMENT(int32_t, row, 2) : INT32_MAX;
    return row_return_part(row, part_of(row, row_str(row, 0), ROW_ARGUMENT(int32_t, row, 1), count));
}
ROW_KERNEL(substring)

static inline bool end_part_row(Row *row) {
    int64_t count = MAX(ROW_ARGUMENT(int32_t, row, 1), 0);
    return row_return_part(row,
                           part_of(row, row_str(row, 0), row->call->function->variant == LEFT ? 1 : -count, count));
}
ROW_KERNEL(end_part)

static inline bool overlay_row(Row *row) {
    Str text = row_str(row, 0), patch = row_str(row, 1);
    int64_t position = ROW_ARGUMENT(int32_t, row, 2), count = row->call->count > 3 ? ROW_ARGUMENT(int32_t, row, 3) : -1;
    count = count >= 0 ? count : (int64_t)units_in(row, patch);
    Buffer *out = row_start_text(row);
    /* Spark lets both sums wrap. */
    buffer_append(out, part_of(row, text, 1, (int32_t)(position - 1)));
    buffer_append(out, patch);
    buffer_append(out, part_of(row, text, (int32_t)(position + count), INT32_MAX));
    return row_return_text(row);
}
ROW_KERNEL(overlay)

static bool bind_overlay(Binding *binding, Error *err) {
    return (binding->given[0]->id == TYPE_BINARY) == (binding->given[1]->id == TYPE_BINARY) ||
           binding_different_types(binding, err);
}

static Str trim_characters(Str text, Str characters, int sides) {
    size_t first = sides & LEFT ? text.size : 0, end = sides & RIGHT ? 0 : text.size;
    for (size_t at = 0, size; at < text.size; at += size) {
        size = utf8_size_at(text, at);
        if (str_find(characters, str_slice(text, at, at + size)) == SIZE_MAX) {
            first = MIN(first, at);
            end = MAX(end, at + size);
        }
    }
    return str_slice(text, MIN(first, end), end);
}

static inline bool trim_row(Row *row) {
    int sides = row->call->function->variant;
    if (row->call->count > 1) {
        size_t subject = (sides & CHARACTERS_FIRST) != 0;
        return row_return_part(row, trim_characters(row_str(row, subject), row_str(row, !subject), sides));
    }
    Str text = row_str(row, 0);
    while ((sides & LEFT) && text.size && text.data[0] == ' ') {
        text = str_slice(text, 1, text.size);
    }
    while ((sides & RIGHT) && text.size && text.data[text.size - 1] == ' ') {
        text.size--;
    }
    return row_return_part(row, text);
}
ROW_KERNEL(trim)

static inline bool substring_index_row(Row *row) {
    Str text = row_str(row, 0), delimiter = row_str(row, 1);
    int64_t count = ROW_ARGUMENT(int32_t, row, 2);
    if (count == 0 || delimiter.size == 0) {
        return row_return_part(row, STR(""));
    }
    size_t places = text.size >= delimiter.size ? text.size - delimiter.size + 1 : 0;
    for (size_t step = 0, left = (size_t)MAX(count, -count); step < places; step++) {
        size_t at = count > 0 ? step : places - 1 - step;
        if (str_starts_with(str_slice(text, at, text.size), delimiter) && --left == 0) {
            return row_return_part(row, count > 0 ? str_slice(text, 0, at)
                                                  : str_slice(text, at + delimiter.size, text.size));
        }
    }
    return row_return_part(row, text);
}
ROW_KERNEL(substring_index)

/* The part numbered `wanted` from 0, or if there is none, an empty one and how many there are. */
static Str find_part(Str text, Str delimiter, int64_t wanted, int64_t *count) {
    for (*count = 1;; ++*count) {
        size_t end = delimiter.size ? str_find(text, delimiter) : SIZE_MAX;
        if (*count == wanted + 1) {
            return str_slice(text, 0, MIN(end, text.size));
        }
        if (end == SIZE_MAX) {
            return STR("");
        }
        text = str_slice(text, end + delimiter.size, text.size);
    }
}

static inline bool split_part_row(Row *row) {
    int64_t position = ROW_ARGUMENT(int32_t, row, 2), count = -1;
    if (position == 0) {
        return error_set(row->err, ERR_INVALID_INDEX_OF_ZERO);
    }
    Str delimiter = row_valid_str(row, 1);
    Str text = delimiter.size ? row_valid_str(row, 0) : row_str(row, 0);
    if (position < 0) {
        find_part(text, delimiter, -1, &count);
    }
    return row_return_part(row, find_part(text, delimiter, position + count, &count));
}
ROW_KERNEL(split_part)

#define SAFE FUNCTION_NEVER_FAILS
#define OF_BOTH(sql_name, rest, result, sentence, ...)                                                                 \
    {.name = sql_name, .signature = "string" rest " -> " result, .summary = sentence, .flags = SAFE, __VA_ARGS__}, {   \
        .name = sql_name, .signature = "binary" rest " -> " result, .summary = sentence, .flags = SAFE, __VA_ARGS__    \
    }
#define LENGTH(name, summary, ...) OF_BOTH(name, "", "int", summary, .kernel = length, __VA_ARGS__)
#define TRIM(sql_name, sides, sentence)                                                                                \
    .name = sql_name, .signature = "string, [string] -> string", .summary = sentence, .flags = SAFE, .variant = sides, \
    .kernel = trim

static const Function functions[] = {
    LENGTH("length", "How many characters it has.", .variant = CHARACTERS,
           .aliases = WORDS("len", "char_length", "character_length")),
    LENGTH("octet_length", "How many bytes it has.", .variant = BYTES),
    LENGTH("bit_length", "How many bits it has.", .variant = BITS),
    OF_BOTH("substring", ", int, [int]", "$1", "Some characters from a position, which counts from 1 or -1.",
            .kernel = substring, .aliases = WORDS("substr"), .defaults = WORDS("2147483647")),
    OF_BOTH("left", ", int", "$1", "The first characters.", .variant = LEFT, .kernel = end_part),
    {.name = "right",
     .signature = "string, int -> string",
     .summary = "The last characters.",
     .flags = SAFE,
     .variant = RIGHT,
     .kernel = end_part},
    {.name = "overlay",
     .signature = "string, string, int, [int] -> string",
     .summary = "Replaces some characters from a position.",
     .bind = bind_overlay,
     .kernel = overlay,
     .defaults = WORDS("-1")},
    {.name = "overlay",
     .signature = "binary, binary, int, [int] -> binary",
     .summary = "Replaces some bytes from a position.",
     .bind = bind_overlay,
     .kernel = overlay,
     .defaults = WORDS("-1")},
    {TRIM("trim", LEFT | RIGHT | CHARACTERS_FIRST,
          "Drops spaces, or the characters that are given first, from both ends."),
     .evaluation = EVALUATE_LAST_DECIDES, .column.patterns = BY_COUNT([2] = "TRIM(BOTH $1 FROM $2)")},
    {TRIM("ltrim", LEFT | CHARACTERS_FIRST, "Drops spaces, or the characters that are given first, from the start."),
     .evaluation = EVALUATE_LAST_DECIDES, .column.patterns = BY_COUNT([2] = "TRIM(LEADING $1 FROM $2)")},
    {TRIM("rtrim", RIGHT | CHARACTERS_FIRST, "Drops spaces, or the characters that are given first, from the end."),
     .evaluation = EVALUATE_LAST_DECIDES, .column.patterns = BY_COUNT([2] = "TRIM(TRAILING $1 FROM $2)")},
    {TRIM("btrim", LEFT | RIGHT, "Drops spaces, or the characters that are given second, from both ends.")},
    {.name = "substring_index",
     .signature = "string, string, int -> string",
     .summary = "What lies before the nth delimiter, or after the nth from the end.",
     .flags = SAFE,
     .kernel = substring_index},
    {.name = "split_part",
     .signature = "string, string, int -> string",
     .summary = "The nth of the parts between delimiters.",
     .kernel = split_part},
};
FUNCTION_FAMILY(text_parts, functions);
