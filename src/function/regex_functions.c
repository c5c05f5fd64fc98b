/* regex_functions.c: matching, extracting, replacing and splitting by regular expressions. */
#include "column/utf8.h"
#include "function/regex.h"
#include "function/registry.h"
#include "function/string_lists.h"

#include <ctype.h>

enum { TEST, COUNT, POSITION, FIRST_MATCH };

static bool prepare_regex(Call *call, UNUSED Error *err) {
    Regex **regexes = call->state = ARENA_ARRAY(call->arena, Regex *, 2);
    regexes[0] = regex_new(call->arena);
    regexes[1] = regex_new(call->arena);
    return true;
}

static Regex *regex_of(const Row *row, size_t which) { return ((Regex **)row->call->state)[which]; }

static bool find_first(const Row *row, size_t from, RegexSearch *search) {
    *search = (RegexSearch){regex_of(row, 0), row_str(row, 0), from};
    return regex_use(search->regex, row_str(row, 1), row->call->function, row->err) && regex_next(search, row->err);
}

static inline bool describe_matches_row(Row *row) {
    RegexSearch search;
    if (!find_first(row, 0, &search)) {
        return false;
    }
    Str match = search.match;
    switch (row->call->function->variant) {
    case TEST: return ROW_RETURN(uint8_t, row, match.data != NULL);
    case FIRST_MATCH: return match.size ? row_return_part(row, match) : row_return_null(row);
    case POSITION:
        return ROW_RETURN(int32_t, row,
                          match.data ? utf8_length((Str){search.text.data, (size_t)(match.data - search.text.data)}) + 1
                                     : 0);
    default: break;
    }
    int32_t count = 0;
    for (; search.match.data; count++) {
        if (!regex_next(&search, row->err)) {
            return false;
        }
    }
    return ROW_RETURN(int32_t, row, count);
}
ROW_KERNEL(describe_matches)

static bool chosen_group(const Row *row, const RegexSearch *search, Str *text) {
    int64_t group = row->call->count > 2 ? ROW_ARGUMENT(int32_t, row, 2) : 1;
    size_t count = regex_group_count(search->regex);
    if (group < 0 || (size_t)group > count) {
        return error_set(row->err, ERR_REGEX_GROUP_INDEX, param_function(row->call->function),
                         param_int("groupCount", (int64_t)count), param_int("groupIndex", group));
    }
    *text = regex_group(search, (size_t)group);
    *text = text->data ? *text : STR("");
    return true;
}

static inline bool extract_row(Row *row) {
    RegexSearch search;
    Str text = STR("");
    return find_first(row, 0, &search) && (!search.match.data || chosen_group(row, &search, &text)) &&
           row_return_part(row, text);
}
ROW_KERNEL(extract)

static bool extract_all_row(Row *row, StrList *items) {
    RegexSearch search;
    bool ok = find_first(row, 0, &search);
    for (Str text; ok && search.match.data && (ok = chosen_group(row, &search, &text));
         ok = regex_next(&search, row->err)) {
        list_push(row->call->scratch, items, text);
    }
    return ok;
}
STRING_LIST_KERNEL(extract_all)

/* Reads the `1` or `{name}` after a dollar sign, taking digits for as long as they name a group. */
static size_t take_group(const Row *row, const Regex *regex, Str *rest) {
    size_t group = SIZE_MAX, size = 0, close = str_find(*rest, STR("}"));
    if (str_starts_with(*rest, STR("{")) && close != SIZE_MAX) {
        group = regex_group_named(regex, arena_str(row->call->scratch, str_slice(*rest, 1, close)).data);
        size = close + 1;
    } else {
        for (; size < rest->size && isdigit((unsigned char)rest->data[size]); size++) {
            size_t longer = (size ? group * 10 : 0) + (size_t)(rest->data[size] - '0');
            if (size && longer > regex_group_count(regex)) {
                break;
            }
            group = longer;
        }
    }
    *rest = str_slice(*rest, size, rest->size);
    return group;
}

static bool append_replacement(Row *row, const RegexSearch *search) {
    for (Str rest = row_str(row, 2); rest.size;) {
        char first = rest.data[0];
        rest = str_slice(rest, 1, rest.size);
        size_t group = first == '$' ? take_group(row, search->regex, &rest) : 0;
        if (group > regex_group_count(search->regex) || (first == '\\' && !rest.size)) {
            return error_set(row->err, ERR_INVALID_REGEXP_REPLACE, param_str("replacement", row_str(row, 2)),
                             param_str("pattern", row_str(row, 1)));
        }
        if (first == '$') {
            buffer_append(&row->text, regex_group(search, group));
        } else {
            buffer_append_char(&row->text, first == '\\' ? rest.data[0] : first);
            rest = str_slice(rest, first == '\\', rest.size);
        }
    }
    return row_reserve_text(row, 0);
}

static inline bool replace_row(Row *row) {
    Str text = row_str(row, 0);
    int64_t skipped = row->call->count > 3 ? (int64_t)ROW_ARGUMENT(int32_t, row, 3) - 1 : 0;
    size_t from = utf8_skip(text, 0, skipped);
    RegexSearch search;
    if (!find_first(row, skipped && from == text.size ? from + 1 : from, &search)) {
        return false;
    }
    if (!search.match.data) {
        return row_return_part(row, text);
    }
    Buffer *out = row_start_text(row);
    const char *copied = text.data;
    while (search.match.data) {
        buffer_append_bytes(out, copied, (size_t)(search.match.data - copied));
        copied = search.match.data + search.match.size;
        if (!append_replacement(row, &search) || !regex_next(&search, row->err)) {
            return false;
        }
    }
    buffer_append_bytes(out, copied, (size_t)(text.data + text.size - copied));
    return row_return_text(row);
}
ROW_KERNEL(replace)

static bool bind_replace(Binding *binding, Error *err) {
    const Vector *position = binding->count > 3 ? binding->constants[3] : NULL;
    if (binding->count > 3 && !position) {
        return binding_constant(binding, 3, "position", err);
    }
    return !position || !type_is_integral(position->type) || !vector_is_valid(position, 0) ||
           vector_integer_at(position, 0) > 0 ||
           error_set(err, ERR_ARGUMENT_OUT_OF_RANGE, param_call(binding), param_text("exprName", "position"),
                     param_text("valueRange", "(0, 2147483647]"),
                     param_value("currentValue", position, 0, binding->semantics.zone));
}

static bool is_plain_text(Str pattern) {
    for (size_t at = 0; at < pattern.size; at++) {
        if (strchr("\\^$.|?*+()[]{}", pattern.data[at])) {
            return false;
        }
    }
    return true;
}

/* Adds at most `limit` parts, or all if it is not positive. */
static bool split_text(Row *row, Regex *regex, Str text, Str pattern, int64_t limit, StrList *items) {
    RegexSearch search = {regex, text};
    bool is_plain = is_plain_text(pattern);
    if (!is_plain && !regex_use(regex, pattern, row->call->function, row->err)) {
        return false;
    }
    Str rest = text;
    while (limit != 1) {
        if (is_plain) {
            size_t found = pattern.size ? str_find(rest, pattern) : utf8_skip(rest, 0, 1);
            search.match = found < rest.size ? str_slice(rest, found, found + pattern.size) : (Str){0};
        } else if (!regex_next(&search, row->err)) {
            return false;
        }
        if (!search.match.data) {
            break;
        }
        size_t end = (size_t)(search.match.data - rest.data);
        if (search.match.size || search.match.data != text.data) {
            list_push(row->call->scratch, items, str_slice(rest, 0, end));
            rest = str_slice(rest, end + search.match.size, rest.size);
            limit--;
        }
    }
    list_push(row->call->scratch, items, rest);
    return true;
}

static bool split_row(Row *row, StrList *items) {
    int64_t limit = row->call->count > 2 ? ROW_ARGUMENT(int32_t, row, 2) : -1;
    return split_text(row, regex_of(row, 0), row_str(row, 0), row_str(row, 1), limit, items);
}
STRING_LIST_KERNEL(split)

static bool bind_split(Binding *binding, UNUSED Error *err) {
    binding->result = type_array(binding->arena, type_of(TYPE_STRING), false);
    return true;
}

static bool split_pairs_row(Row *row, StrList *items) {
    StrList pairs = {0};
    Str between = row->call->count > 1 ? row_str(row, 1) : STR(","),
        within = row->call->count > 2 ? row_str(row, 2) : STR(":");
    bool ok = split_text(row, regex_of(row, 0), row_str(row, 0), between, -1, &pairs);
    for (size_t at = 0; ok && at < pairs.count; at++) {
        ok = split_text(row, regex_of(row, 1), pairs.items[at], within, 2, items);
        if (items->count % 2) {
            list_push(row->call->scratch, items, (Str){0});
        }
    }
    return ok;
}
STRING_LIST_KERNEL(split_pairs)

static bool bind_split_pairs(Binding *binding, UNUSED Error *err) {
    binding->result = type_map(binding->arena, type_of(TYPE_STRING), type_of(TYPE_STRING), true);
    return true;
}

#define REGEX(name, signature, summary, ...)                                                                           \
    { name, signature, summary, __VA_ARGS__, .prepare = prepare_regex }
#define MATCHES(name)                                                                                                  \
    REGEX(name, "string, string -> boolean", "Whether a regular expression matches anywhere.", 0, TEST,                \
          .kernel = describe_matches)

static const Function functions[] = {
    MATCHES("rlike"),
    MATCHES("regexp"),
    MATCHES("regexp_like"),
    REGEX("regexp_count", "string, string -> int", "How many matches there are.", 0, COUNT, .kernel = describe_matches),
    REGEX("regexp_instr", "string, string, [int] -> int", "Where the first match starts, from 1, or 0.", 0, POSITION,
          .kernel = describe_matches),
    REGEX("regexp_substr", "string, string -> string", "The first match, or NULL.", FUNCTION_MAY_BE_NULL, FIRST_MATCH,
          .kernel = describe_matches),
    REGEX("regexp_extract", "string, string, [int] -> string", "A group of the first match: by default, group 1.",
          .kernel = extract),
    REGEX("regexp_extract_all", "string, string, [int] -> array<string>", "A group of every match.",
          .kernel = extract_all),
    REGEX("regexp_replace", "string, string, string, [int] -> string", "Replaces every match; $1 stands for a group.",
          .bind = bind_replace, .kernel = replace),
    REGEX("split", "string, string, [int] -> ?", "The parts between matches, up to a number of them.",
          .bind = bind_split, .kernel = split),
    REGEX("str_to_map", "string, [string], [string] -> ?", "The map of a text such as 'a:1,b:2'.",
          .bind = bind_split_pairs, .kernel = split_pairs),
};
FUNCTION_FAMILY(regex_functions, functions);
