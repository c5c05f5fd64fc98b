/* search.c: looking for one string in another. */
#include "function/row_kernel.h"
#include "value/utf8.h"

enum { ANYWHERE, AT_START, AT_END };

static inline bool holds_row(Row *row) {
    Str text = row_str(row, 0), part = row_str(row, 1);
    switch (row->call->function->variant) {
    case AT_START: return ROW_RETURN(uint8_t, row, str_starts_with(text, part));
    case AT_END: return ROW_RETURN(uint8_t, row, str_ends_with(text, part));
    default: return ROW_RETURN(uint8_t, row, str_find(text, part) != SIZE_MAX);
    }
}
ROW_KERNEL(holds)

/* The position, from `start` on, of the first character at which `part` stands, or 0. In invalid text, its bytes can
 * also be found inside a character. */
static ALWAYS_INLINE size_t position_of(Str part, Str text, int32_t start) {
    size_t position = (size_t)start, at = utf8_skip(text, 0, start - 1);
    for (size_t distance; (distance = str_find(str_slice(text, at, text.size), part)) != SIZE_MAX;) {
        size_t found = at + distance;
        if (utf8_is_ascii(str_slice(text, at, found))) {
            return position + distance;
        }
        for (; at < found; position++) {
            at += utf8_size_at(text, at);
        }
    }
    return 0;
}

/* The row's variant is the argument that is searched. */
static inline bool locate_row(Row *row) {
    size_t subject = (size_t)row->call->function->variant;
    if (row->call->count > 2 && !vector_is_valid(row->args[2], row->at)) {
        return ROW_RETURN(int32_t, row, 0);
    }
    if (!vector_is_valid(row->args[0], row->at) || !vector_is_valid(row->args[1], row->at)) {
        return row_return_null(row);
    }
    Str text = row_str(row, subject), part = row_str(row, !subject);
    int32_t start = row->call->count > 2 ? ROW_ARGUMENT(int32_t, row, 2) : 1;
    if (start < 1 || part.size == 0) {
        return ROW_RETURN(int32_t, row, start >= 1);
    }
    return ROW_RETURN(int32_t, row, position_of(part, text, start));
}
ROW_KERNEL(locate)

static inline bool find_in_set_row(Row *row) {
    Str wanted = row_str(row, 0), rest = row_str(row, 1);
    for (int32_t position = 1;; position++) {
        size_t end = str_find(rest, STR(","));
        if (str_equal(str_slice(rest, 0, MIN(end, rest.size)), wanted)) {
            return ROW_RETURN(int32_t, row, position);
        }
        if (end == SIZE_MAX) {
            return ROW_RETURN(int32_t, row, 0);
        }
        rest = str_slice(rest, end + 1, rest.size);
    }
}
ROW_KERNEL(find_in_set)

static inline bool edit_distance_row(Row *row) {
    Str a = row_str(row, 0), b = row_str(row, 1);
    size_t count = utf8_length(b);
    Buffer *room = row_start_text(row);
    if (!row_reserve_text(row, (count + 1) * sizeof(uint32_t))) {
        return false;
    }
    uint32_t *costs = (uint32_t *)room->data;
    for (uint32_t column = 0; column <= count; column++) {
        costs[column] = column;
    }
    for (size_t a_at = 0; a_at < a.size; a_at += utf8_size_at(a, a_at)) {
        Str letter = str_slice(a, a_at, a_at + utf8_size_at(a, a_at));
        uint32_t diagonal = costs[0]++;
        for (size_t b_at = 0, column = 1; column <= count; b_at += utf8_size_at(b, b_at), column++) {
            uint32_t replaced = diagonal + !str_equal(letter, str_slice(b, b_at, b_at + utf8_size_at(b, b_at)));
            diagonal = costs[column];
            costs[column] = MIN(replaced, MIN(diagonal, costs[column - 1]) + 1);
        }
    }
    bool too_far = row->call->count > 2 && (int64_t)costs[count] > ROW_ARGUMENT(int32_t, row, 2);
    return ROW_RETURN(int32_t, row, too_far ? -1 : (int32_t)costs[count]);
}
ROW_KERNEL(edit_distance)

#define SAFE FUNCTION_NEVER_FAILS
#define HOLDS(sql_name, place, sentence)                                                                               \
    {.name = sql_name,                                                                                                 \
     .signature = "string, string -> boolean",                                                                         \
     .summary = sentence,                                                                                              \
     .flags = SAFE,                                                                                                    \
     .variant = place,                                                                                                 \
     .kernel = holds},                                                                                                 \
    {                                                                                                                  \
        .name = sql_name, .signature = "binary, binary -> boolean", .summary = sentence, .flags = SAFE,                \
        .variant = place, .kernel = holds                                                                              \
    }

static const Function functions[] = {
    HOLDS("contains", ANYWHERE, "Whether the first holds the second."),
    HOLDS("startswith", AT_START, "Whether the first starts with the second."),
    HOLDS("endswith", AT_END, "Whether the first ends with the second."),
    {.name = "instr",
     .signature = "string, string -> int",
     .summary = "Where the second string stands in the first, from 1, or 0.",
     .flags = SAFE,
     .variant = 0,
     .kernel = locate},
    {.name = "locate",
     .aliases = WORDS("position"),
     .signature = "string, string, [int] -> int",
     .summary = "Where the first string stands in the second, from 1, or 0.",
     .flags = SAFE | FUNCTION_SEES_NULLS,
     .variant = 1,
     .kernel = locate,
     .evaluation = EVALUATE_THIRD_FIRST,
     .defaults = WORDS("1")},
    {.name = "find_in_set",
     .signature = "string, string -> int",
     .summary = "The position of a string in a list between commas, or 0.",
     .flags = SAFE,
     .kernel = find_in_set},
    {.name = "levenshtein",
     .signature = "string, string, [int] -> int",
     .summary = "The edit distance of two strings, or -1 if it is over a bound.",
     .kernel = edit_distance},
};
FUNCTION_FAMILY(text_search, functions);
