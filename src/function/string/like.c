/* like.c: LIKE and ILIKE. A pattern is the runs between its % signs, each found by plain comparison. */
#include "function/registry.h"
#include "function/row_kernel.h"
#include "function/string/letter_case.h"
#include "value/utf8.h"

typedef struct LiteralRun {
    Str text;
    const char *wild; /* for each byte, whether it is a `_` that takes any character; NULL if none is */
    size_t characters;
    Str head; /* what comes before the first `_` */
} LiteralRun;

typedef struct Pattern {
    Arena *arena;
    Str source; /* absent until one is compiled */
    LIST_OF(LiteralRun) runs;
    bool sees_invalid_bytes; /* it matters that they are U+FFFD to Spark's regular expression */
} Pattern;

static void end_run(Pattern *pattern, Buffer *text, Buffer *wild) {
    LiteralRun run = {.text = buffer_str(text), .wild = buffer_str(wild).data};
    const char *first_wild = memchr(run.wild, true, wild->size);
    run.head = str_slice(run.text, 0, first_wild ? (size_t)(first_wild - run.wild) : run.text.size);
    run.wild = first_wild ? run.wild : NULL;
    pattern->sees_invalid_bytes |= first_wild != NULL;
    run.characters = utf8_length(run.text);
    list_push(pattern->arena, &pattern->runs, run);
    *text = *wild = (Buffer){.arena = pattern->arena};
}

static bool compile(Pattern *pattern, Str source, Str escape, Error *err) {
    Buffer text = {.arena = pattern->arena}, wild = text;
    for (size_t at = 0; at < source.size;) {
        Str letter = str_slice(source, at, at + utf8_size_at(source, at));
        bool escaped = str_equal(letter, escape);
        at += letter.size;
        if (escaped) {
            if (at == source.size) {
                return error_set(err, ERR_ESCAPE_AT_THE_END, param_str("format", source));
            }
            letter = str_slice(source, at, at + utf8_size_at(source, at));
            at += letter.size;
            if (!str_is(letter, "%") && !str_is(letter, "_") && !str_equal(letter, escape)) {
                return error_set(err, ERR_ESCAPE_IN_THE_MIDDLE, param_str("format", source), param_str("char", letter));
            }
        }
        if (!escaped && str_is(letter, "%")) {
            end_run(pattern, &text, &wild);
        } else {
            buffer_append(&text, letter);
            memset(buffer_extend(&wild, letter.size), !escaped && str_is(letter, "_"), letter.size);
        }
    }
    end_run(pattern, &text, &wild);
    return true;
}

/* Where the run ends if it matches at `at`, or SIZE_MAX. */
static size_t match_at(const LiteralRun *run, Str text, size_t at) {
    if (!run->wild) {
        return str_starts_with(str_slice(text, at, text.size), run->text) ? at + run->text.size : SIZE_MAX;
    }
    for (size_t next = 0; next < run->text.size; next++) {
        if (at == text.size || (!run->wild[next] && text.data[at] != run->text.data[next])) {
            return SIZE_MAX;
        }
        at += run->wild[next] ? utf8_size_at(text, at) : 1;
    }
    return at;
}

static size_t match_from(const LiteralRun *run, Str text, size_t at) {
    for (size_t found; (found = str_find(str_slice(text, at, text.size), run->head)) != SIZE_MAX;
         at += utf8_size_at(text, at)) {
        at += found;
        size_t end = run->wild ? match_at(run, text, at) : at + run->text.size;
        if (end != SIZE_MAX || at == text.size) {
            return end;
        }
    }
    return SIZE_MAX;
}

static bool matches(const Pattern *pattern, Str text) {
    const LiteralRun *run = pattern->runs.items, *last = run + pattern->runs.count - 1;
    size_t at = run->text.size ? match_at(run, text, 0) : 0;
    if (run == last) {
        return at == text.size;
    }
    while (at != SIZE_MAX && ++run < last) {
        at = match_from(run, text, at);
    }
    if (at == SIZE_MAX || !last->text.size) {
        return at != SIZE_MAX;
    }
    Str rest = str_slice(text, at, text.size);
    if (!last->wild) {
        return str_ends_with(rest, last->text);
    }
    return match_at(last, rest, utf8_skip(rest, 0, (int64_t)utf8_length(rest) - (int64_t)last->characters)) ==
           rest.size;
}

static Str lowered(Buffer *room, Str text) {
    text_append_lower(room, text);
    return buffer_str(room);
}

static NEVER_INLINE bool use_pattern(Row *row, Pattern *pattern) {
    Str source = row_str(row, 1);
    if (pattern->source.data && str_equal(pattern->source, source)) {
        return true;
    }
    arena_reset(pattern->arena);
    *pattern = (Pattern){.arena = pattern->arena};
    Str wanted = row->call->function->variant ? lowered(&(Buffer){.arena = pattern->arena}, source) : source;
    wanted = utf8_valid(pattern->arena, wanted);
    /* Spark matches a column against a plain literal by its bytes. */
    bool is_by_bytes = row->call->constants[1] && !row->call->constants[0];
    pattern->sees_invalid_bytes = !is_by_bytes && str_find(wanted, STR("\uFFFD")) != SIZE_MAX;
    if (!compile(pattern, wanted, row->call->count > 2 ? row_str(row, 2) : STR("\\"), row->err)) {
        return false;
    }
    pattern->source = arena_str(pattern->arena, source);
    return true;
}

/* The row's variant says that case is ignored. */
static inline bool like_row(Row *row) {
    Pattern *pattern = row->call->state;
    if (!(row->call->constants[1] && pattern->source.data) && !use_pattern(row, pattern)) {
        return false;
    }
    Str text = row->call->function->variant ? lowered(row_start_text(row), row_str(row, 0)) : row_str(row, 0);
    text = pattern->sees_invalid_bytes ? utf8_valid(row->call->scratch, text) : text;
    return ROW_RETURN(uint8_t, row, matches(pattern, text));
}
ROW_KERNEL(like)

static bool prepare_like(Call *call, UNUSED Error *err) {
    Pattern *pattern = call->state = ARENA_NEW(call->arena, Pattern);
    pattern->arena = arena_child(call->arena);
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
