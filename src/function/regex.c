/* regex.c: compiling and running Java's patterns with PCRE2. */
#include "function/regex.h"

#include "column/utf8.h"
#include "function/regex_spelling.h"
#include "function/registry.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { JIT_FIRST_STACK = 32 << 10, JIT_MAX_STACK = 64 << 20 };

struct Regex {
    Buffer pattern;
    Arena *scratch; /* for one pattern */
    pcre2_code *code;
    bool is_compiled_to_machine_code;
    pcre2_match_data *groups;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
};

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
    regex->pattern.arena = arena;
    regex->scratch = arena_child(arena);
    arena_defer(arena, release, regex);
    return regex;
}

bool regex_use(Regex *regex, Str pattern, const Function *function, Error *err) {
    if (regex->groups && str_equal((Str){regex->pattern.data, regex->pattern.size}, pattern)) {
        return true;
    }
    forget_pattern(regex);
    regex->pattern.size = 0;
    buffer_append(&regex->pattern, pattern);
    arena_reset(regex->scratch);
    Buffer respelled = {.arena = regex->scratch};
    bool unicode_classes = false;
    buffer_append_text(&respelled, "(*ANYCRLF)");
    if (!regex_respell(pattern, &respelled, &unicode_classes)) {
        return error_set(err, ERR_INVALID_PATTERN, param_function(function), param_str("value", pattern),
                         param_text("reason", "its classes are nested too deeply"));
    }
    int code;
    size_t offset;
    regex->code =
        pcre2_compile((PCRE2_SPTR)respelled.data, respelled.size,
                      PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | (unicode_classes ? PCRE2_UCP : 0), &code, &offset, NULL);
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
