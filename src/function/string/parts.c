/* parts.c: the length of a string, and parts of it. A binary value's characters are its bytes. */
#include "function/registry.h"
#include "function/row_kernel.h"
#include "value/utf8.h"

enum { CHARACTERS = 0, BYTES = 1, BITS = 8 };
enum { LEFT, RIGHT };
enum { LONG_DELIMITER = 32 };

static ALWAYS_INLINE bool counts_bytes(const Row *row, Str text) {
    return row->args[0]->type->id == TYPE_BINARY || utf8_is_ascii(text);
}

/* Any view has 12 bytes that can be read. */
static ALWAYS_INLINE bool starts_with_ascii(const StringView *view) {
    const char *data = view_str(view).data;
    return !((str_load_word(data) | str_load_word(data + VIEW_INLINE_SIZE - sizeof(uint64_t))) & 0x8080808080808080U);
}

/* Gives `size` bytes of an argument from `from`. It loads the 12 bytes that hold their start, and shifts those into
 * place, so it has no branch on sizes, which would be mispredicted. */
static ALWAYS_INLINE bool return_bytes(const Row *row, size_t index, size_t from, size_t size) {
    Str text = row_str(row, index);
    size_t last = MAX(text.size, (size_t)VIEW_INLINE_SIZE) - VIEW_INLINE_SIZE, window = MIN(from, last);
    UInt128 bytes = str_load_word(text.data + window) | (UInt128)(str_load_word(text.data + window + 4) >> 32) << 64;
    bytes >>= (from - window) * 8;
    bytes = (bytes & (((UInt128)1 << MIN(size, (size_t)VIEW_INLINE_SIZE) * 8) - 1)) << 32 | size;
    uint64_t is_long = -(uint64_t)(size > VIEW_INLINE_SIZE);
    uint64_t tail = ((uint64_t)(bytes >> 64) & ~is_long) | ((uintptr_t)(text.data + from) & is_long);
    ((StringView *)row->out->values)[row->at] = (StringView){.words = {(uint64_t)bytes, tail}};
    return true;
}

/* Its characters, or the bytes of a binary value. */
static ALWAYS_INLINE size_t units_in(const Row *row, Str text) {
    return counts_bytes(row, text) ? text.size : utf8_length(text);
}

static inline bool length_row(Row *row) {
    Str text = row_str(row, 0);
    size_t unit = (size_t)row->call->function->variant;
    if (unit) {
        return ROW_RETURN(int32_t, row, text.size * unit);
    }
    bool is_short_ascii = text.size <= VIEW_INLINE_SIZE && starts_with_ascii(&ROW_ARGUMENT(StringView, row, 0));
    return ROW_RETURN(int32_t, row, is_short_ascii ? text.size : units_in(row, text));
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

static ALWAYS_INLINE bool return_part_of(const Row *row, int64_t position, int64_t count) {
    Str text = row_str(row, 0);
    if (position > 0 && count >= 0) {
        size_t from = MIN((size_t)position - 1, text.size), end = MIN((size_t)(position - 1 + count), text.size);
        bool is_near = end <= VIEW_INLINE_SIZE && starts_with_ascii(&ROW_ARGUMENT(StringView, row, 0));
        if (is_near || counts_bytes(row, str_slice(text, 0, end))) {
            return return_bytes(row, 0, from, end - from);
        }
    }
    Str part = part_of(row, text, position, count);
    return return_bytes(row, 0, part.size ? (size_t)(part.data - text.data) : 0, part.size);
}

static inline bool substring_row(Row *row) {
    int32_t count = row->call->count > 2 ? ROW_ARGUMENT(int32_t, row, 2) : INT32_MAX;
    return return_part_of(row, ROW_ARGUMENT(int32_t, row, 1), count);
}
ROW_KERNEL(substring)

static inline bool end_part_row(Row *row) {
    int64_t count = MAX(ROW_ARGUMENT(int32_t, row, 1), 0);
    return return_part_of(row, row->call->function->variant == LEFT ? 1 : -count, count);
}
ROW_KERNEL(end_part)

static inline bool overlay_row(Row *row) {
    Str text = row_str(row, 0), patch = row_str(row, 1);
    int64_t position = ROW_ARGUMENT(int32_t, row, 2), count = row->call->count > 3 ? ROW_ARGUMENT(int32_t, row, 3) : -1;
    count = count >= 0 ? count : (int64_t)units_in(row, patch);
    Buffer *out = row_start_text(row);
    if (!buffer_reserve(out, text.size + patch.size, row->err)) {
        return false;
    }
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

static ALWAYS_INLINE char byte_from(Str text, size_t at, bool from_end) {
    return text.data[from_end ? text.size - 1 - at : at];
}

/* Long occurrences that overlap would be compared again and again, so this goes by the delimiter's borders: for each
 * prefix, the longest shorter one that it ends with (Knuth, Morris and Pratt, 1977). */
static bool return_by_borders(Row *row, Str text, Str delimiter, int64_t count) {
    bool from_end = count < 0;
    Buffer *room = row_start_text(row);
    if (!buffer_reserve(room, delimiter.size * sizeof(uint32_t), row->err)) {
        return false;
    }
    uint32_t *borders = (uint32_t *)room->data, matched = borders[0] = 0;
    for (size_t at = 1; at < delimiter.size; at++) {
        char next = byte_from(delimiter, at, from_end);
        while (matched && byte_from(delimiter, matched, from_end) != next) {
            matched = borders[matched - 1];
        }
        borders[at] = matched += byte_from(delimiter, matched, from_end) == next;
    }
    matched = 0;
    for (size_t at = 0, left = (size_t)(from_end ? -count : count); at < text.size; at++) {
        char next = byte_from(text, at, from_end);
        while (matched == delimiter.size || (matched && byte_from(delimiter, matched, from_end) != next)) {
            matched = borders[matched - 1];
        }
        matched += byte_from(delimiter, matched, from_end) == next;
        if (matched == delimiter.size && --left == 0) {
            size_t size = at + 1 - delimiter.size;
            return return_bytes(row, 0, from_end ? text.size - size : 0, size);
        }
    }
    return row_return_part(row, text);
}

static inline bool substring_index_row(Row *row) {
    Str text = row_str(row, 0), delimiter = row_str(row, 1);
    int64_t count = ROW_ARGUMENT(int32_t, row, 2);
    if (count == 0 || delimiter.size == 0) {
        return row_return_part(row, STR(""));
    }
    if (delimiter.size > LONG_DELIMITER) {
        return return_by_borders(row, text, delimiter, count);
    }
    /* Occurrences may overlap. */
    for (size_t at = 0, found; count > 0 && (found = str_find(str_slice(text, at, text.size), delimiter)) != SIZE_MAX;
         at += found + 1) {
        if (--count == 0) {
            return return_bytes(row, 0, 0, at + found);
        }
    }
    for (size_t end = text.size; count < 0 && end >= delimiter.size; end--) {
        if (text.data[end - 1] == delimiter.data[delimiter.size - 1] &&
            str_ends_with(str_slice(text, 0, end), delimiter) && ++count == 0) {
            return return_bytes(row, 0, end, text.size - end);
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
    if (position == -1 && delimiter.size == 1) {
        return row_return_part(row, str_after_last(text, delimiter.data[0]));
    }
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
