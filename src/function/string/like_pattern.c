/* like_pattern.c: splitting a pattern into runs, and finding them from left to right. */
#include "function/string/like_pattern.h"

#include "value/utf8.h"

enum { LONG_RUN = 64 };

static size_t most_runs(Str source) {
    size_t count = 1;
    for (size_t at = 0; at < source.size; at++) {
        count += source.data[at] == '%';
    }
    return count;
}

size_t like_pattern_size(Str source) { return sizeof(LikePattern) + most_runs(source) * sizeof(LikeRun) + source.size; }

static Str character_at(Str source, size_t at) { return str_slice(source, at, at + utf8_size_at(source, at)); }

/* The character at `at`, which follows an escape; absent if it may not. */
static Str escaped_character(Str source, size_t at, Str escape, Error *err) {
    if (at == source.size) {
        error_set(err, ERR_ESCAPE_AT_THE_END, param_str("format", source));
        return (Str){0};
    }
    Str letter = character_at(source, at);
    if (!str_is(letter, "%") && !str_is(letter, "_") && !str_equal(letter, escape)) {
        error_set(err, ERR_ESCAPE_IN_THE_MIDDLE, param_str("format", source), param_str("char", letter));
        return (Str){0};
    }
    return letter;
}

static void end_run(LikePattern *pattern, const char *start, const char *first_any, const char *end) {
    pattern->runs[pattern->run_count++] = (LikeRun){
        .text = start, .size = (uint32_t)(end - start), .head_size = (uint32_t)((first_any ? first_any : end) - start)};
    pattern->has_any_character |= first_any != NULL;
}

LikePattern *like_pattern_compile(void *room, Str source, Str escape, Error *err) {
    LikePattern *pattern = room;
    *pattern = (LikePattern){0};
    char *out = (char *)(pattern->runs + most_runs(source));
    const char *run_start = out, *first_any = NULL;
    char all_bits = 0;
    for (size_t at = 0; at < source.size;) {
        char byte = source.data[at];
        all_bits = (char)(all_bits | byte);
        if (byte == escape.data[0] && (byte & 0xc0) != 0x80 && str_equal(character_at(source, at), escape)) {
            Str letter = escaped_character(source, at + escape.size, escape, err);
            if (!letter.data) {
                return NULL;
            }
            memcpy(out, letter.data, letter.size);
            out += letter.size;
            at += escape.size + letter.size;
            continue;
        }
        at++;
        if (byte == '_') {
            first_any = first_any ? first_any : out;
            *out++ = LIKE_ANY_CHARACTER;
        } else if (byte != '%') {
            *out++ = byte;
        } else if (out > run_start || !pattern->run_count) {
            end_run(pattern, run_start, first_any, out);
            run_start = out;
            first_any = NULL;
        }
    }
    end_run(pattern, run_start, first_any, out);
    pattern->has_replacement = (all_bits & 0x80) && str_find(source, STR("\uFFFD")) != SIZE_MAX;
    return pattern;
}

static bool is_literal(const LikeRun *run) { return run->head_size == run->size; }
static Str head_of(const LikeRun *run) { return (Str){.data = run->text, .size = run->head_size}; }

/* Where the run ends if it matches at `at`, or SIZE_MAX. */
static size_t match_at(const LikeRun *run, Str text, size_t at) {
    if (is_literal(run)) {
        return str_starts_with(str_slice(text, at, text.size), head_of(run)) ? at + run->size : SIZE_MAX;
    }
    for (size_t next = 0; next < run->size; next++) {
        bool takes_any = run->text[next] == LIKE_ANY_CHARACTER;
        if (at == text.size || (!takes_any && text.data[at] != run->text[next])) {
            return SIZE_MAX;
        }
        at += takes_any ? utf8_size_at(text, at) : 1;
    }
    return at;
}

static size_t match_from(const LikeRun *run, Str text, size_t at, const Cancel *cancel) {
    for (size_t found; (found = str_find(str_slice(text, at, text.size), head_of(run))) != SIZE_MAX;
         at += utf8_size_at(text, at)) {
        at += found;
        size_t end = is_literal(run) ? at + run->size : match_at(run, text, at);
        bool is_cancelled = run->size > LONG_RUN && cancel_is_requested(cancel);
        if (end != SIZE_MAX || at == text.size || is_cancelled) {
            return end;
        }
    }
    return SIZE_MAX;
}

bool like_pattern_matches(const LikePattern *pattern, Str text) {
    const LikeRun *run = pattern->runs, *last = run + pattern->run_count - 1;
    size_t at = run->size ? match_at(run, text, 0) : 0;
    if (run == last) {
        return at == text.size;
    }
    while (at != SIZE_MAX && ++run < last) {
        at = match_from(run, text, at, pattern->cancel);
    }
    if (at == SIZE_MAX || !last->size) {
        return at != SIZE_MAX;
    }
    Str rest = str_slice(text, at, text.size);
    if (is_literal(last)) {
        return str_ends_with(rest, head_of(last));
    }
    size_t characters = utf8_length((Str){.data = last->text, .size = last->size});
    return match_at(last, rest, utf8_skip(rest, 0, (int64_t)utf8_length(rest) - (int64_t)characters)) == rest.size;
}
