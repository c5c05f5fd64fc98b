/* search.c: looking for one string in another, and how far apart two are. */
#include "function/row_kernel.h"
#include "function/string/edit_distance.h"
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
        if (utf8_valid_size(str_slice(text, at, found)) == distance) {
            return position + utf8_length(str_slice(text, at, found));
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

typedef struct Levenshtein {
    EditPattern pattern;
    const StringView *prepared; /* the argument that `pattern` is of, or NULL */
    uint32_t *symbols[2];       /* room for each argument's, made when first needed */
    size_t longest;             /* of the arguments, in bytes */
    int8_t *room;
} Levenshtein;

static ALWAYS_INLINE EditText edit_text_of_argument(const Row *row, size_t index) {
    Levenshtein *state = row->call->state;
    Str text = row_str(row, index);
    if (utf8_is_ascii(text)) {
        return edit_text_of_ascii(text);
    }
    if (!state->symbols[index]) {
        state->symbols[index] = arena_allocate(row->call->scratch, state->longest * sizeof(uint32_t));
    }
    return edit_text_decode(text, state->symbols[index]);
}

/* A test that reads no long string, and so may miss. */
static ALWAYS_INLINE bool is_same_view(const StringView *a, const StringView *b) {
    return a->words[0] == b->words[0] && a->words[1] == b->words[1];
}

/* A short argument that the next row repeats, as in a product or for a literal, is made into a pattern once. */
static ALWAYS_INLINE uint32_t distance_within(const Row *row, uint32_t bound) {
    Levenshtein *state = row->call->state;
    for (size_t index = 0; state->prepared && index < 2; index++) {
        if (is_same_view(&ROW_ARGUMENT(StringView, row, index), state->prepared)) {
            return edit_pattern_distance(&state->pattern, edit_text_of_argument(row, !index), bound);
        }
    }
    EditText texts[] = {edit_text_of_argument(row, 0), edit_text_of_argument(row, 1)};
    for (size_t index = 0; row->at + 1 < row->out->count && index < 2; index++) {
        const StringView *view = &ROW_ARGUMENT(StringView, row, index);
        if (is_same_view(view, view + 1) && texts[index].length <= EDIT_PATTERN_LENGTH) {
            state->prepared = view;
            edit_pattern_set(&state->pattern, texts[index]);
            return edit_pattern_distance(&state->pattern, texts[!index], bound);
        }
    }
    state->prepared = NULL;
    return edit_distance_between(texts[0], texts[1], bound, &state->pattern, state->room);
}

static inline bool levenshtein_row(Row *row) {
    int32_t bound = row->call->count > 2 ? ROW_ARGUMENT(int32_t, row, 2) : INT32_MAX;
    int32_t distance = bound < 0 ? 0 : (int32_t)distance_within(row, (uint32_t)bound);
    return ROW_RETURN(int32_t, row, distance > bound ? -1 : distance);
}

static bool levenshtein(Call *call, const Vector *const *args, Vector *out, Error *err) {
    Levenshtein *state = call->state = ARENA_NEW(call->scratch, Levenshtein);
    const StringView *firsts = args[0]->values, *seconds = args[1]->values;
    for (size_t row = 0; row < out->count; row++) {
        uint32_t size = MAX(firsts[row].size, seconds[row].size);
        state->longest = MAX(state->longest, size);
    }
    state->room = arena_allocate(call->scratch, state->longest);
    state->pattern.cancel = file_scope()->cancel;
    return row_for_each((Row){.call = call, .args = args, .out = out, .err = err}, levenshtein_row) &&
           call_check(call, err);
}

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
     .flags = SAFE,
     .kernel = levenshtein},
};
FUNCTION_FAMILY(text_search, functions);
