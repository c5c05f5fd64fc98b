/* variables.c: variable substitution. */
#include "session/variables.h"

#include "session/settings.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_NESTING = 40, MAX_REPLACEMENTS = 1000000, MAX_NAME_SIZE = 1024 };

typedef struct Substitution {
    Options settings;
    const Warnings *warnings;
    Buffer out;
    size_t replacements;
} Substitution;

static Str system_property(Arena *arena, Str name) {
    char folder[PATH_MAX];
    if (str_is(name, "user.dir")) {
        return arena_str(arena, str_from(getcwd(folder, sizeof(folder))));
    }
    if (str_is(name, "user.name") || str_is(name, "user.home")) {
        return str_from(getenv(str_is(name, "user.name") ? "USER" : "HOME"));
    }
    return (Str){0};
}

/* Absent if the reference is to stay. */
static Str variable_value(Substitution *substitution, Str reference) {
    Arena *arena = substitution->out.arena;
    size_t colon = str_find(reference, STR(":"));
    Str prefix = colon == SIZE_MAX ? STR("spark") : str_slice(reference, 0, colon);
    Str name = colon == SIZE_MAX ? reference : str_slice(reference, colon + 1, reference.size);
    if (str_is(prefix, "env")) {
        return str_from(getenv(arena_str(arena, name).data));
    }
    if (str_is(prefix, "system")) {
        return system_property(arena, name);
    }
    if (!str_is(prefix, "spark") && !str_is(prefix, "sparkconf") && !str_is(prefix, "hivevar") &&
        !str_is(prefix, "hiveconf")) {
        return (Str){0};
    }
    Str value = settings_get(substitution->settings, name);
    if (!value.data && substitution->warnings) {
        warnings_report(substitution->warnings, "${%.*s} is not set, so it is replaced by nothing.",
                        STR_ARG(reference));
    }
    return value.data ? value : STR("");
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
        Str value = reference.size ? variable_value(substitution, reference) : (Str){0};
        size_t end = at + (reference.size ? reference.size + 3 : 2);
        buffer_append(&substitution->out, str_slice(text, 0, value.data ? at : end));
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

bool variables_substitute(Arena *arena, Options settings, const Warnings *warnings, Str text, Str *result, Error *err) {
    *result = text;
    if (str_find(text, STR("${")) == SIZE_MAX || !settings_is(settings, "spark.sql.variable.substitute", "true")) {
        return true;
    }
    Substitution substitution = {settings, warnings, {.arena = arena}};
    if (!substitute(&substitution, text, 0, err)) {
        return false;
    }
    *result = buffer_str(&substitution.out);
    return true;
}
