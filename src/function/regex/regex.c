/* regex.c: gives each text to the fast path or to the interpreter. */
#include "function/regex/regex.h"

#include "function/regex/interpreter.h"
#include "function/regex/regex_cache.h"

/* Compiling to machine code costs about as much as interpreting this many bytes. A text counts as at least a few. */
enum { BYTES_BEFORE_JIT = 160, LEAST_BYTES_OF_TEXT = 32 };

struct Regex {
    RegexCache cache;
    CompiledRegex *compiled; /* the pattern in use */

    /* Of the search at hand. */
    bool uses_jit;
    const size_t *bounds; /* of each group, as offsets from `bounds_base` */
    size_t bounds_base;
    Interpreter interpreter;
    Growable units, offsets;
    JitRoom jit_room;
    int32_t previous_end, next_start; /* in units */
};

Regex *regex_new(Arena *arena) {
    Regex *regex = ARENA_NEW(arena, Regex);
    regex_cache_init(&regex->cache, arena);
    regex->compiled = &regex->cache.passing;
    interpreter_init(&regex->interpreter, arena);
    growable_init(&regex->units, arena);
    growable_init(&regex->offsets, arena);
    growable_init(&regex->jit_room.symbols, arena);
    growable_init(&regex->jit_room.offsets, arena);
    return regex;
}

static bool use(Regex *regex, Str pattern, bool is_whole, const char *function, Error *err) {
    if (compiled_regex_is(regex->compiled, pattern, is_whole)) {
        return true;
    }
    CompiledRegex *compiled = regex_cache_get(&regex->cache, pattern, is_whole, function, err);
    regex->compiled = compiled ? compiled : regex->compiled;
    return compiled;
}

bool regex_use(Regex *regex, Str pattern, const char *function, Error *err) {
    return use(regex, pattern, false, function, err);
}

bool regex_use_whole(Regex *regex, Str pattern, const char *function, Error *err) {
    return use(regex, pattern, true, function, err);
}

size_t regex_group_count(const Regex *regex) { return regex->compiled->tree.group_names.count; }

size_t regex_group_named(const Regex *regex, Str name) {
    int32_t group = regex_tree_group_named(&regex->compiled->tree, name);
    return group ? (size_t)group : SIZE_MAX;
}

/* ---- Searching. ---- */

static bool begin_jit(const RegexSearch *search) {
    CompiledRegex *compiled = search->regex->compiled;
    Str text = search->text;
    if (compiled->bytes_searched <= BYTES_BEFORE_JIT) {
        compiled->bytes_searched += MAX(text.size, (size_t)LEAST_BYTES_OF_TEXT);
        if (compiled->bytes_searched > BYTES_BEFORE_JIT) {
            compiled->jit = jit_new(compiled->arena, &compiled->tree, &search->regex->jit_room);
        }
    }
    /* Java peeks before the beginning for the first half of a pair, and of CR LF. */
    bool begins_cleanly = !search->begin || (search->is_ascii && text.data[search->begin - 1] != '\r');
    return compiled->jit && begins_cleanly &&
           jit_begin(compiled->jit, str_slice(text, search->begin, text.size), search->is_ascii);
}

static int32_t units_before(const RegexSearch *search, const char *place) {
    return (int32_t)subject_units_before(search->text, (size_t)(place - search->text.data));
}

/* It takes over after `search->match`, if there is one. */
static bool begin_interpreter(const RegexSearch *search, Error *err) {
    Regex *regex = search->regex;
    Str text = search->text;
    if (text.size >= INT32_MAX) {
        return error_limit(err, "The size of a text that a regular expression searches", INT32_MAX - 1);
    }
    uint16_t *units = growable_reserve(&regex->units, (text.size + 1) * sizeof(uint16_t), err);
    uint32_t *offsets = units ? growable_reserve(&regex->offsets, (text.size + 1) * sizeof(uint32_t), err) : NULL;
    if (!offsets) {
        return false;
    }
    Utf16 decoded = {.units = units,
                     .begin = units_before(search, text.data + search->begin),
                     .end = subject_decode(text, units, offsets)};
    Str match = search->match;
    regex->previous_end = match.data ? units_before(search, match.data + match.size) : decoded.begin;
    regex->next_start = regex->previous_end + (match.data && !match.size);
    regex->uses_jit = false;
    regex->bounds = regex->compiled->interpreted_bounds;
    regex->bounds_base = 0;
    return interpreter_begin(&regex->interpreter, &regex->compiled->program, decoded, err);
}

static bool interpret(RegexSearch *search, Error *err) {
    Regex *regex = search->regex;
    search->match = (Str){0};
    switch (interpreter_find(&regex->interpreter, regex->next_start, regex->previous_end, err)) {
    case OUTCOME_FOUND: break;
    case OUTCOME_NOT_FOUND: return true;
    case OUTCOME_TOO_COSTLY:
        return error_set(err, ERR_REGEX_TOO_COSTLY, param_str("pattern", regex->compiled->pattern));
    case OUTCOME_ERROR: return false;
    }
    const int32_t *slots = regex->interpreter.slots;
    const uint32_t *offsets = regex->offsets.data;
    for (int32_t at = 0; at < 2 * regex->compiled->program.group_count; at++) {
        regex->compiled->interpreted_bounds[at] = slots[at] < 0 ? SIZE_MAX : offsets[slots[at]];
    }
    regex->previous_end = slots[1];
    regex->next_start = slots[1] + (slots[0] == slots[1]);
    search->match = regex_group(search, 0);
    return true;
}

static bool take_over(RegexSearch *search, Error *err) {
    if (begin_interpreter(search, err)) {
        return interpret(search, err);
    }
    search->match = (Str){0};
    return false;
}

bool regex_next(RegexSearch *search, Error *err) {
    Regex *regex = search->regex;
    if (!search->has_begun) {
        search->has_begun = true;
        search->is_ascii = utf8_is_ascii(search->text);
        regex->bounds_base = search->begin;
        regex->uses_jit = begin_jit(search);
        if (!regex->uses_jit) {
            return take_over(search, err);
        }
    }
    if (!regex->uses_jit) {
        return interpret(search, err);
    }
    JitAnswer answer = jit_next(regex->compiled->jit, &regex->bounds);
    if (answer == JIT_DECLINES) {
        return take_over(search, err);
    }
    search->match = answer == JIT_YES ? regex_group(search, 0) : (Str){0};
    return true;
}

Str regex_group(const RegexSearch *search, size_t group) {
    ASSERT(search->has_begun && group <= regex_group_count(search->regex));
    const size_t *bounds = search->regex->bounds + 2 * group;
    size_t base = search->regex->bounds_base;
    return bounds[0] == SIZE_MAX ? (Str){0} : str_slice(search->text, base + bounds[0], base + bounds[1]);
}

/* ---- Values. ---- */

Str regex_value(const RegexSearch *search, Str part, Arena *arena) {
    if (search->is_ascii || utf8_valid_size(part) == part.size) {
        return part;
    }
    Buffer mended = {.arena = arena};
    subject_append(&mended, search->text, part);
    subject_join_halves(&mended);
    return buffer_str(&mended);
}

void regex_append(const RegexSearch *search, Str part, Buffer *out) {
    if (search->is_ascii) {
        buffer_append(out, part);
    } else {
        subject_append(out, search->text, part);
    }
}

void regex_finish(const RegexSearch *search, Buffer *out) {
    if (!search->is_ascii) {
        subject_join_halves(out);
    }
}
