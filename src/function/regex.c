/* regex.c: respelling Java's patterns for PCRE2, and running them. */
#include "function/regex.h"

#include "column/utf8.h"
#include "function/registry.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { JIT_FIRST_STACK = 32 << 10, JIT_MAX_STACK = 64 << 20 };

struct Regex {
    Buffer pattern;
    Buffer respelled;
    pcre2_code *code;
    bool is_compiled_to_machine_code;
    pcre2_match_data *groups;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
};

/* What may stand between the braces of \p{...}, as members of a class. */
static const struct {
    const char *java, *members;
} properties[] = {
    {"Lower", "a-z"},
    {"Upper", "A-Z"},
    {"ASCII", "[:ascii:]"},
    {"Alpha", "[:alpha:]"},
    {"Digit", "0-9"},
    {"Alnum", "[:alnum:]"},
    {"Punct", "[:punct:]"},
    {"Graph", "[:graph:]"},
    {"Print", "[:print:]"},
    {"Blank", "[:blank:]"},
    {"Cntrl", "[:cntrl:]"},
    {"XDigit", "[:xdigit:]"},
    {"Space", "[:space:]"},
    {"javaLowerCase", "\\p{Ll}"},
    {"javaUpperCase", "\\p{Lu}"},
    {"IsLetter", "\\p{L}"},
    {"IsDigit", "\\p{Nd}"},
    {"IsPunctuation", "\\p{P}"},
    {"InCJKUnifiedIdeographs", "\\x{4e00}-\\x{9fff}"},
};

static bool append_property(Buffer *out, Str name, bool negated, bool in_class) {
    for (size_t row = 0; row < COUNT_OF(properties); row++) {
        if (str_is(name, properties[row].java)) {
            buffer_format(out, "%s%s%s",
                          in_class  ? ""
                          : negated ? "[^"
                                    : "[",
                          properties[row].members, in_class ? "" : "]");
            return !(negated && in_class);
        }
    }
    name = str_starts_with(name, STR("Is")) ? str_slice(name, 2, name.size) : name;
    buffer_format(out, "\\%c{%.*s}", negated ? 'P' : 'p', STR_ARG(name));
    return true;
}

/* Appends the escape that `rest` starts with, and returns its size; 0 if it cannot be respelled. */
static size_t append_escape(Buffer *out, Str rest, bool in_class) {
    size_t close = str_find(rest, STR("}"));
    if (str_starts_with(rest, STR("\\u")) && rest.size >= 6) {
        buffer_format(out, "\\x{%.4s}", rest.data + 2);
        return 6;
    }
    if ((str_starts_with(rest, STR("\\p{")) || str_starts_with(rest, STR("\\P{"))) && close != SIZE_MAX) {
        return append_property(out, str_slice(rest, 3, close), rest.data[1] == 'P', in_class) ? close + 1 : 0;
    }
    size_t quote_end = str_starts_with(rest, STR("\\Q")) ? MIN(str_find(rest, STR("\\E")), rest.size) : 2;
    Str escape = str_slice(rest, 0, MIN(quote_end, rest.size));
    buffer_append(out, escape);
    /* Java reads a dash after a class such as \w as itself. */
    bool dash_follows = in_class && rest.size > 2 && rest.data[2] == '-' && memchr("dDsSwW", rest.data[1], 6);
    buffer_append_text(out, dash_follows ? "\\-" : "");
    return escape.size + dash_follows;
}

/* A class inside a class adds its members. False for what PCRE2 cannot say: intersections and inner negations. */
static bool respell(Buffer *out, Str pattern) {
    size_t depth = 0;
    for (size_t size; pattern.size; pattern = str_slice(pattern, size, pattern.size)) {
        size = 1;
        if (pattern.data[0] == '\\') {
            size = append_escape(out, pattern, depth > 0);
        } else if (depth && (str_starts_with(pattern, STR("&&")) || str_starts_with(pattern, STR("[^")))) {
            size = 0;
        } else if (pattern.data[0] == '[') {
            size += str_starts_with(pattern, STR("[^"));
            bool escapes_first = pattern.size > size && memchr("]:.=", pattern.data[size], 4);
            buffer_append(out, str_slice(pattern, 0, depth++ ? 0 : size));
            if (escapes_first) {
                buffer_format(out, "\\%c", pattern.data[size++]);
            }
        } else if (pattern.data[0] != ']' || depth == 0 || --depth == 0) {
            buffer_append_char(out, pattern.data[0]);
        }
        if (size == 0) {
            return false;
        }
    }
    return true;
}

static void forget_pattern(Regex *regex) {
    pcre2_match_data_free(regex->groups);
    pcre2_code_free(regex->code);
    regex->groups = NULL;
    regex->code = NULL;
}

static void release(void *resource) {
    Regex *regex = resource;
    forget_pattern(regex);
    pcre2_match_context_free(regex->context);
    pcre2_jit_stack_free(regex->stack);
}

Regex *regex_new(Arena *arena) {
    Regex *regex = ARENA_NEW(arena, Regex);
    regex->pattern.arena = regex->respelled.arena = arena;
    arena_defer(arena, release, regex);
    return regex;
}

bool regex_use(Regex *regex, Str pattern, const Function *function, Error *err) {
    if (regex->groups && str_equal((Str){regex->pattern.data, regex->pattern.size}, pattern)) {
        return true;
    }
    forget_pattern(regex);
    regex->pattern.size = regex->respelled.size = 0;
    buffer_append(&regex->pattern, pattern);
    buffer_append_text(&regex->respelled, "(*ANYCRLF)");
    if (!respell(&regex->respelled, pattern)) {
        return error_unsupported(err, "intersected or negated classes inside a class, as in %.*s", STR_ARG(pattern));
    }
    int code;
    size_t offset;
    regex->code = pcre2_compile((PCRE2_SPTR)regex->respelled.data, regex->respelled.size,
                                PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &code, &offset, NULL);
    if (!regex->code) {
        PCRE2_UCHAR reason[ERROR_PARAM_SIZE];
        pcre2_get_error_message(code, reason, sizeof(reason));
        return error_set(err, ERR_INVALID_PATTERN, param_function(function), param_str("value", pattern),
                         param_text("reason", (const char *)reason));
    }
    regex->is_compiled_to_machine_code = pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE) == 0;
    regex->groups = pcre2_match_data_create_from_pattern(regex->code, NULL);
    return regex->groups || budget_refuse(arena_budget(regex->pattern.arena), pattern.size, err);
}

static int run(const RegexSearch *search) {
    const Regex *regex = search->regex;
    return (regex->is_compiled_to_machine_code ? pcre2_jit_match : pcre2_match)(
        regex->code, (PCRE2_SPTR)search->text.data, search->text.size, search->from, 0, regex->groups, regex->context);
}

/* Most patterns never need more than the small stack that PCRE2 starts with. */
static bool grow_stack(Regex *regex) {
    if (regex->context) {
        return false;
    }
    regex->context = pcre2_match_context_create(NULL);
    regex->stack = pcre2_jit_stack_create(JIT_FIRST_STACK, JIT_MAX_STACK, NULL);
    pcre2_jit_stack_assign(regex->context, NULL, regex->stack);
    return true;
}

bool regex_next(RegexSearch *search, Error *err) {
    search->match = (Str){0};
    int result = search->from > search->text.size ? PCRE2_ERROR_NOMATCH : run(search);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT && grow_stack(search->regex)) {
        result = run(search);
    }
    if (result < 0) {
        return result == PCRE2_ERROR_NOMATCH ||
               error_set(err, ERR_REGEX_TOO_COSTLY, param_str("pattern", buffer_str(&search->regex->pattern)));
    }
    search->match = regex_group(search, 0);
    search->from = (size_t)(search->match.data - search->text.data) + search->match.size;
    if (search->match.size == 0) {
        search->from += search->from < search->text.size ? utf8_size_at(search->text, search->from) : 1;
    }
    return true;
}

size_t regex_group_count(const Regex *regex) { return pcre2_get_ovector_count(regex->groups) - 1; }

Str regex_group(const RegexSearch *search, size_t group) {
    const size_t *ends = pcre2_get_ovector_pointer(search->regex->groups) + 2 * group;
    return ends[0] == PCRE2_UNSET ? (Str){0} : str_slice(search->text, MIN(ends[0], ends[1]), ends[1]);
}

size_t regex_group_named(const Regex *regex, const char *name) {
    int number = pcre2_substring_number_from_name(regex->code, (PCRE2_SPTR)name);
    return number < 0 ? SIZE_MAX : (size_t)number;
}
