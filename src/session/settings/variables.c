/* variables.c: variable substitution. */
#include "session/settings/variables.h"

#include "base/os/user.h"
#include "io/file_scope.h"
#include "session/context.h"
#include "session/site/java_options.h"
#include "sql/lexer.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_NESTING = 40, MAX_REPLACEMENTS = 1000000, MAX_NAME_SIZE = 1024 };

/* A reference that has no value, or a doubtful one. */
typedef struct Gap {
    size_t offset; /* in the result */
    Str reference;
    bool is_dropped; /* it was replaced by nothing */
} Gap;

typedef struct Substitution {
    const Session *session;
    Buffer out;
    size_t replacements;
    LIST_OF(Gap) gaps; /* in order */
} Substitution;

Str variables_system_property(Arena *arena, Str name) {
    char folder[PATH_MAX];
    if (str_is(name, "user.dir")) {
        return arena_str(arena, str_from(getcwd(folder, sizeof(folder))));
    }
    if (str_is(name, "user.name")) {
        return user_of_process(arena);
    }
    if (str_is(name, "user.home")) {
        return str_from(getenv("HOME"));
    }
    return str_is(name, "java.io.tmpdir") ? STR("/tmp") : (Str){0};
}

static bool names_setting(Str prefix) {
    return str_is(prefix, "spark") || str_is(prefix, "sparkconf") || str_is(prefix, "hivevar") ||
           str_is(prefix, "hiveconf");
}

/* Absent if the reference is to stay. It will stand at the end of what has been put out. */
static Str variable_value(Substitution *substitution, Str reference) {
    Arena *arena = substitution->out.arena;
    size_t colon = str_find(reference, STR(":"));
    Str prefix = colon == SIZE_MAX ? STR("spark") : str_slice(reference, 0, colon);
    Str name = colon == SIZE_MAX ? reference : str_slice(reference, colon + 1, reference.size);
    Str value = {0};
    if (str_is(prefix, "env")) {
        value = str_from(getenv(arena_str(arena, name).data));
    } else if (str_is(prefix, "system")) {
        value = java_options_property(arena, substitution->session->settings, name);
        value = value.data ? value : variables_system_property(arena, name);
    } else if (names_setting(prefix)) {
        value = settings_get(substitution->session->settings, name);
    }
    Gap gap = {
        .offset = substitution->out.size,
        .reference = value.data ? doubt_of_value(substitution->session->doubtful_values, value) : reference,
        .is_dropped = !value.data && names_setting(prefix),
    };
    if (gap.reference.data) {
        list_push(arena, &substitution->gaps, gap);
    }
    return gap.is_dropped ? STR("") : value;
}

/* What stands between the braces if `text` starts with a reference; else empty. */
static Str reference_at(Str text) {
    for (size_t at = 2; at < MIN(text.size, MAX_NAME_SIZE) && !isspace((unsigned char)text.data[at]); at++) {
        if (text.data[at] == '}' && at > 2) {
            return str_slice(text, 2, at);
        }
    }
    return (Str){0};
}

static bool substitute(Substitution *substitution, Str text, int nesting, Error *err) {
    if (!buffer_reserve(&substitution->out, text.size, err)) {
        return false;
    }
    for (size_t at; (at = str_find(text, STR("${"))) != SIZE_MAX;) {
        Str reference = reference_at(str_slice(text, at, text.size));
        buffer_append(&substitution->out, str_slice(text, 0, at));
        Str value = reference.size ? variable_value(substitution, reference) : (Str){0};
        size_t end = at + (reference.size ? reference.size + 3 : 2);
        buffer_append(&substitution->out, str_slice(text, at, value.data ? at : end));
        text = str_slice(text, end, text.size);
        if (!value.data) {
            continue;
        }
        if (nesting == MAX_NESTING) {
            return error_set(err, ERR_CIRCULAR_VARIABLE, param_str("name", reference));
        }
        if (++substitution->replacements > MAX_REPLACEMENTS) {
            return error_limit(err, "The number of variables replaced in one statement", MAX_REPLACEMENTS);
        }
        if (!substitute(substitution, value, nesting + 1, err)) {
            return false;
        }
    }
    buffer_append(&substitution->out, text);
    return true;
}

/* The result with a letter in each gap, so that a gap lies either in a token or in a comment. */
static Str with_gaps_filled(Arena *arena, const Substitution *substitution, Str result) {
    Buffer filled = {.arena = arena};
    size_t copied = 0;
    for (size_t at = 0; at < substitution->gaps.count; at++) {
        size_t offset = substitution->gaps.items[at].offset;
        buffer_append(&filled, str_slice(result, copied, offset));
        buffer_append_char(&filled, 'x');
        copied = offset;
    }
    buffer_append(&filled, str_slice(result, copied, result.size));
    return buffer_str(&filled);
}

static bool sets_a_setting(Str text) {
    Lexer lexer = {.text = text};
    Str first = lexer_next(&lexer).text;
    Str second = lexer_next(&lexer).text;
    bool has_name_next = lexer_next(&lexer).kind != TOKEN_SYMBOL;
    bool sets_variable = has_name_next && (str_is_fold(second, "VAR") || str_is_fold(second, "VARIABLE"));
    return str_is_fold(first, "SET") && !sets_variable;
}

/* Warns of the gaps outside comments, and gives the first. The value of a SET is raw text, with no comments. */
static Str review_gaps(Arena *arena, const Substitution *substitution, Str result) {
    Lexer lexer = {.text = with_gaps_filled(arena, substitution, result)};
    Token token = lexer_next(&lexer);
    size_t raw_from = sets_a_setting(lexer.text) ? lexer.at : SIZE_MAX;
    Str first = {0};
    /* A script's variables are replaced before its statement begins. */
    const Warnings *warnings =
        file_scope()->warnings ? file_scope()->warnings : &substitution->session->engine->warnings;
    for (size_t at = 0; at < substitution->gaps.count; at++) {
        const Gap *gap = &substitution->gaps.items[at];
        size_t letter = gap->offset + at;
        while (token.kind != TOKEN_END && lexer.at <= letter) {
            token = lexer_next(&lexer);
        }
        if (letter < raw_from && lexer.text.data + letter < token.text.data) {
            continue;
        }
        if (gap->is_dropped) {
            warnings_report(warnings, "${%.*s} is not set, so it is replaced by nothing.", STR_ARG(gap->reference));
        }
        first = first.data ? first : gap->reference;
    }
    return first;
}

bool variables_substitute(Arena *arena, const Session *session, Str text, Str *result, Str *unset_variable,
                          Error *err) {
    *result = text;
    *unset_variable = (Str){0};
    if (str_find(text, STR("${")) == SIZE_MAX ||
        !settings_is(session->settings, "spark.sql.variable.substitute", "true")) {
        return true;
    }
    Substitution substitution = {.session = session, .out = {.arena = arena}};
    if (!substitute(&substitution, text, 0, err)) {
        return false;
    }
    *result = buffer_str(&substitution.out);
    if (substitution.gaps.count) {
        *unset_variable = review_gaps(arena, &substitution, *result);
    }
    return true;
}
