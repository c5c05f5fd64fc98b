/* splitting.c: split and str_to_map. Most separators are plain text, which needs no regular expression. */
#include "function/regex/regex.h"
#include "function/string/packed_text.h"
#include "function/string/string_lists.h"

/* One argument's pattern, as it was in the latest row. */
typedef struct Separator {
    Regex *regex;
    bool is_constant;
    Str pattern;
    Str text; /* what it matches, if that is always the same; else absent */
} Separator;

static bool is_syntax(char letter) { return !letter || strchr("\\^$.|?*+()[]{}", letter); }

/* The commonest ways to write one character of the syntax are `\.` and `[.]`. */
static Str plain_text_of(Arena *arena, Str pattern) {
    bool is_escaped = pattern.size == 2 && pattern.data[0] == '\\' && pattern.data[1] && is_syntax(pattern.data[1]);
    bool is_class = pattern.size == 3 && pattern.data[0] == '[' && pattern.data[2] == ']' && pattern.data[1] > 0 &&
                    !strchr("\\^[]", pattern.data[1]);
    if (is_escaped || is_class) {
        return str_slice(pattern, 1, 2);
    }
    for (size_t at = 0; at < pattern.size; at++) {
        if (is_syntax(pattern.data[at])) {
            return (Str){0};
        }
    }
    return utf8_valid(arena, pattern);
}

static bool prepare_separators(Call *call, UNUSED Error *err) {
    Separator *separators = call->state = ARENA_ARRAY(call->arena, Separator, 2);
    const Str defaults[] = {STR(","), STR(":")};
    for (size_t at = 0; at < 2; at++) {
        Separator *separator = &separators[at];
        bool is_given = at + 1 < call->count && call->types[at + 1]->id == TYPE_STRING;
        separator->regex = regex_new(call->arena);
        separator->is_constant = !is_given || call->constants[at + 1];
        if (separator->is_constant) {
            separator->pattern = is_given ? vector_str_at(call->constants[at + 1], 0) : defaults[at];
            separator->text = plain_text_of(call->arena, separator->pattern);
        }
    }
    return true;
}

/* That of argument `index`. */
static const Separator *separator_of(const Row *row, size_t index) {
    Separator *separator = (Separator *)row->call->state + index - 1;
    if (!separator->is_constant) {
        separator->pattern = row_str(row, index);
        separator->text = plain_text_of(row->call->scratch, separator->pattern);
    }
    return separator;
}

/* An empty pattern splits off each character, and Spark leaves invalid bytes as they are. */
static bool split_at_text(const Row *row, Str text, Str separator, int64_t limit, StringItems *items) {
    text = separator.size ? utf8_valid(row->call->scratch, text) : text;
    for (; limit != 1; limit--) {
        size_t found = separator.size ? str_find(text, separator) : utf8_skip(text, 0, 1);
        if (found >= text.size) {
            break;
        }
        if (!string_lists_add(row, items, str_slice(text, 0, found))) {
            return false;
        }
        text = str_slice(text, found + separator.size, text.size);
    }
    return string_lists_add(row, items, text);
}

/* Adds at most `limit` parts, or all if it is not positive. */
static bool split_text(const Row *row, const Separator *separator, Str text, int64_t limit, StringItems *items) {
    if (separator->text.data) {
        return split_at_text(row, text, separator->text, limit, items);
    }
    if (!regex_use(separator->regex, separator->pattern, row->call->function->name, row->err)) {
        return false;
    }
    Arena *scratch = row->call->scratch;
    RegexSearch search = {.regex = separator->regex, .text = text};
    Str rest = text;
    while (limit != 1) {
        if (!regex_next(&search, row->err)) {
            return false;
        }
        if (!search.match.data) {
            break;
        }
        size_t end = (size_t)(search.match.data - rest.data);
        if (search.match.size || search.match.data != text.data) {
            if (!string_lists_add(row, items, regex_value(&search, str_slice(rest, 0, end), scratch))) {
                return false;
            }
            rest = str_slice(rest, end + search.match.size, rest.size);
            limit--;
        }
    }
    return string_lists_add(row, items, regex_value(&search, rest, scratch));
}

static bool split_each_row(Row *row, StringItems *items) {
    int64_t limit = row->call->count > 2 ? ROW_ARGUMENT(int32_t, row, 2) : -1;
    return split_text(row, separator_of(row, 1), row_str(row, 0), limit, items);
}
STRING_LIST_KERNEL(split_each)

/* Valid text is split at one constant byte for all rows at once. */
static bool split(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Separator *separator = call->state;
    bool is_unlimited = call->count < 3 || (call->constants[2] && vector_integer_at(call->constants[2], 0) <= 0);
    if (!separator->is_constant || separator->text.size != 1 || !is_unlimited) {
        return split_each(call, args, out, err);
    }
    const Vector *end = value_str(call->scratch, args[0]->type, separator->text);
    const Vector *columns[] = {args[0],
                               vector_flatten(call->scratch, vector_repeat(call->scratch, end, 0, out->count))};
    PackedText packed;
    if (!packed_text_new(call, columns, COUNT_OF(columns), out, &packed, err)) {
        return false;
    }
    bool is_valid = utf8_valid_size((Str){.data = packed.data, .size = packed.size}) == packed.size;
    return is_valid ? packed_text_split(call, &packed, separator->text.data[0], out, err)
                    : split_each(call, args, out, err);
}

static bool bind_split(Binding *binding, UNUSED Error *err) {
    binding->result = type_array(binding->arena, type_of(TYPE_STRING), false);
    return true;
}

static bool split_pairs_row(Row *row, StringItems *items) {
    StringItems pairs = {0};
    const Separator *within = separator_of(row, 2);
    bool ok = split_text(row, separator_of(row, 1), row_str(row, 0), -1, &pairs);
    for (size_t at = 0; ok && at < pairs.count; at++) {
        ok = split_text(row, within, pairs.items[at], 2, items) &&
             (items->count % 2 == 0 || string_lists_add(row, items, (Str){0}));
    }
    return ok;
}
STRING_LIST_KERNEL(split_pairs)

static bool bind_split_pairs(Binding *binding, UNUSED Error *err) {
    binding->result = type_map(binding->arena, type_of(TYPE_STRING), type_of(TYPE_STRING), true);
    return true;
}

static const Function functions[] = {
    {.name = "split",
     .signature = "string, string, [int] -> ?",
     .summary = "The parts between matches, up to a number of them.",
     .bind = bind_split,
     .prepare = prepare_separators,
     .kernel = split,
     .defaults = WORDS("-1")},
    {.name = "str_to_map",
     .signature = "string, [string], [string] -> ?",
     .summary = "The map of a text such as 'a:1,b:2'.",
     .flags = FUNCTION_CASTS_NOTHING,
     .bind = bind_split_pairs,
     .prepare = prepare_separators,
     .kernel = split_pairs,
     .defaults = WORDS(",", ":")},
};
FUNCTION_FAMILY(regex_splitting, functions);
