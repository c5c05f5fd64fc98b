/* like.c: LIKE and ILIKE. */
#include "function/registry.h"
#include "function/row_kernel.h"
#include "function/string/letter_case.h"
#include "function/string/like_pattern.h"

typedef struct LikeState {
    LikePattern *pattern; /* the latest that was compiled, or NULL */
    bool sees_invalid_bytes;
    Buffer source, lowered, room; /* of that pattern */
} LikeState;

/* The function's variant says that case is ignored. */
static inline Str in_compared_case(const Row *row, Buffer *room, Str text) {
    if (!row->call->function->variant) {
        return text;
    }
    room->size = 0;
    text_append_lower(room, text);
    return buffer_str(room);
}

static inline Str escape_of(const Row *row) { return row->call->count > 2 ? row_str(row, 2) : STR("\\"); }

static NEVER_INLINE bool use_pattern(Row *row, LikeState *state) {
    Str source = row_str(row, 1);
    if (state->pattern && str_equal((Str){.data = state->source.data, .size = state->source.size}, source)) {
        return true;
    }
    state->pattern = NULL;
    Str wanted = utf8_valid(row->call->scratch, in_compared_case(row, &state->lowered, source));
    if (!buffer_reserve(&state->room, like_pattern_size(wanted), row->err)) {
        return false;
    }
    state->pattern = like_pattern_compile(state->room.data, wanted, escape_of(row), row->err);
    if (!state->pattern) {
        return false;
    }
    state->pattern->cancel = file_scope()->cancel;
    /* Spark matches a column against a plain literal by its bytes. */
    bool is_by_bytes = row->call->constants[1] && !row->call->constants[0] && !state->pattern->has_any_character;
    state->sees_invalid_bytes = !is_by_bytes && like_pattern_sees_invalid_bytes(state->pattern);
    state->source.size = 0;
    buffer_append(&state->source, source);
    return true;
}

static ALWAYS_INLINE Str text_of(Row *row) { return in_compared_case(row, row_start_text(row), row_str(row, 0)); }

static ALWAYS_INLINE bool return_match(Row *row, const LikeState *state) {
    Str text = state->sees_invalid_bytes ? utf8_valid(row->call->scratch, text_of(row)) : text_of(row);
    return ROW_RETURN(uint8_t, row, like_pattern_matches(state->pattern, text));
}

static inline bool like_constant_row(Row *row) {
    LikeState *state = row->call->state;
    return (state->pattern || use_pattern(row, state)) && return_match(row, state);
}

/* Whether the first bytes of a value, which its view holds, let it match. */
typedef struct PrefixTest {
    uint32_t bytes, mask;
    bool decides; /* the pattern is those bytes and then anything */
} PrefixTest;

static PrefixTest prefix_test_of(const LikePattern *pattern) {
    const LikeRun *first = pattern->runs;
    size_t size = MIN(first->head_size, sizeof(uint32_t));
    /* A short value's view is filled with zeroes, which must not pass for the pattern's. */
    bool is_all = first->size == size && !memchr(first->text, 0, size);
    return (PrefixTest){.bytes = (uint32_t)str_load_short(first->text, size),
                        .mask = (uint32_t)(((uint64_t)1 << size * 8) - 1),
                        .decides = is_all && pattern->run_count == 2 && !pattern->runs[1].size};
}

static bool like_constant(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const LikeState *state = call->state;
    Row row = {.call = call, .args = args, .out = out, .err = err};
    if (!state->pattern || !state->pattern->runs->head_size || state->sees_invalid_bytes || call->function->variant) {
        return row_for_each(row, like_constant_row) && call_check(call, err);
    }
    PrefixTest test = prefix_test_of(state->pattern);
    const StringView *views = args[0]->values;
    uint8_t *results = out->values;
    for (size_t at = 0, count = out->count; at < count; at++) {
        results[at] = ((uint32_t)(views[at].words[0] >> 32) & test.mask) == test.bytes;
    }
    for (; !test.decides && row.at < out->count; row.at++) {
        if (results[row.at]) {
            results[row.at] = like_pattern_matches(state->pattern, row_str(&row, 0));
        }
    }
    return call_check(call, err);
}

/* ---- Patterns that differ from row to row. Most are one word, which needs no compiling. ---- */

#define EACH_BYTE UINT64_C(0x0101010101010101)
#define HIGH_BITS (EACH_BYTE << 7)

/* For ASCII, the high bit of each byte that equals `byte`. */
static ALWAYS_INLINE uint64_t bytes_equal_to(uint64_t word, char byte) {
    return ~((word ^ EACH_BYTE * (uint8_t)byte) + ~HIGH_BITS) & HIGH_BITS;
}

/* Whether the bytes that `wanted` has the high bits of are no wildcards, and all are ASCII and no escapes. */
static ALWAYS_INLINE bool is_plain_word(uint64_t word, uint64_t wanted, char escape) {
    uint64_t wildcards = bytes_equal_to(word, '%') | bytes_equal_to(word, '_');
    return !((word & HIGH_BITS) | bytes_equal_to(word, escape) | (wildcards & wanted));
}

/* Whether the pattern is plain ASCII, but for `before` bytes at its start and `after` at its end, 0 or 1 of each. */
static ALWAYS_INLINE bool is_plain_inside(const StringView *view, size_t before, size_t after, char escape) {
    Str pattern = view_str(view);
    uint64_t word, wanted = HIGH_BITS << before * 8;
    size_t at = 0;
    for (; at + sizeof(word) < pattern.size; at += sizeof(word)) {
        memcpy(&word, pattern.data + at, sizeof(word));
        if (!is_plain_word(word, wanted, escape)) {
            return false;
        }
        wanted = HIGH_BITS;
    }
    /* The last word overlaps the one before it, or else takes in the zeroes that follow a short value in its view. */
    size_t size = MIN(pattern.size, sizeof(word));
    memcpy(&word, pattern.data + pattern.size - size, sizeof(word));
    return is_plain_word(word, wanted & ~((uint64_t)after << (size * 8 - 1)), escape);
}

static inline bool like_row(Row *row) {
    LikeState *state = row->call->state;
    Str source = row_str(row, 1);
    bool skips_start = source.size > 1 && source.data[0] == '%';
    bool skips_end = source.size > 1 && source.data[source.size - 1] == '%';
    char escape = escape_of(row).data[0];
    /* ILIKE looks for the escape in the lowered pattern. */
    bool may_hide_escape = row->call->function->variant && escape != str_upper_byte(escape);
    if (!source.size || may_hide_escape ||
        !is_plain_inside(&ROW_ARGUMENT(StringView, row, 1), skips_start, skips_end, escape)) {
        return use_pattern(row, state) && return_match(row, state);
    }
    Str word = in_compared_case(row, &state->lowered, str_slice(source, skips_start, source.size - skips_end));
    Str text = text_of(row);
    if (skips_start) {
        return ROW_RETURN(uint8_t, row, skips_end ? str_find(text, word) != SIZE_MAX : str_ends_with(text, word));
    }
    return ROW_RETURN(uint8_t, row, skips_end ? str_starts_with(text, word) : str_equal(text, word));
}

static bool like(Call *call, const Vector *const *args, Vector *out, Error *err) {
    return row_for_each((Row){.call = call, .args = args, .out = out, .err = err}, like_row) && call_check(call, err);
}

static bool prepare_like(Call *call, UNUSED Error *err) {
    LikeState *state = call->state = ARENA_NEW(call->arena, LikeState);
    state->source.arena = state->lowered.arena = state->room.arena = call->arena;
    if (call->constants[1]) {
        call->kernel = like_constant;
    }
    return true;
}

static bool bind_like(Binding *binding, Error *err) {
    const Vector *escape = binding->count > 2 ? binding->constants[2] : NULL;
    return binding->count == 2 ||
           (escape && escape->type->id == TYPE_STRING && utf8_length(vector_str_at(escape, 0)) == 1) ||
           error_set(err, ERR_INVALID_ESCAPE_CHAR, param_call(binding));
}

static bool like_is_safe(const Vector *const *constants, size_t count) {
    return count == 2 && constants[1] && str_find(vector_str_at(constants[1], 0), STR("\\")) == SIZE_MAX;
}

#define LIKE(sql_name, ignores_case, sentence)                                                                         \
    .name = sql_name, .signature = "string, string, [string] -> boolean", .summary = sentence, .flags = 0,             \
    .variant = ignores_case, .bind = bind_like, .prepare = prepare_like, .kernel = like, .is_safe = like_is_safe

static const Function functions[] = {
    {LIKE("like", false, "Whether a string fits a pattern, in which % is any text and _ any character."),
     .syntax = BY_COUNT([2] = "$1 LIKE $2", [3] = "$1 LIKE $2 ESCAPE '$3'")},
    {LIKE("ilike", true, "As like, ignoring case."), .column.hides_last_argument = true},
};
FUNCTION_FAMILY(like, functions);
