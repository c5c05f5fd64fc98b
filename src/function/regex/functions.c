/* functions.c: matching, extracting and replacing by regular expressions. */
#include "function/regex/plain_word.h"
#include "function/regex/regex.h"
#include "function/regex/subject.h"
#include "function/registry.h"
#include "function/string/string_lists.h"

#include <ctype.h>

enum { TEST, COUNT, POSITION, FIRST_MATCH };

static bool prepare_regex(Call *call, UNUSED Error *err) {
    call->state = regex_new(call->arena);
    return true;
}

static bool use_pattern(const Row *row, Regex *regex, Str pattern) {
    return regex_use(regex, pattern, row->call->function->name, row->err);
}

static bool find_first(const Row *row, RegexSearch *search) {
    *search = (RegexSearch){.regex = row->call->state, .text = row_str(row, 0)};
    return use_pattern(row, search->regex, row_str(row, 1)) && regex_next(search, row->err);
}

/* From 1, in UTF-16 units. */
static size_t position_of_match(const RegexSearch *search) {
    size_t offset = (size_t)(search->match.data - search->text.data);
    return 1 + (search->is_ascii ? offset : subject_units_before(search->text, offset));
}

static inline bool describe_matches_row(Row *row) {
    bool is_found;
    if (row->call->function->variant == TEST && !row->call->constants[1] &&
        plain_word_search(row_str(row, 1), row_str(row, 0), &is_found)) {
        return ROW_RETURN(uint8_t, row, is_found);
    }
    RegexSearch search;
    if (!find_first(row, &search)) {
        return false;
    }
    Str match = search.match;
    switch (row->call->function->variant) {
    case TEST: return ROW_RETURN(uint8_t, row, match.data != NULL);
    case FIRST_MATCH:
        return match.size ? row_return_part(row, regex_value(&search, match, row->call->scratch))
                          : row_return_null(row);
    case POSITION: return ROW_RETURN(int32_t, row, match.data ? position_of_match(&search) : 0);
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
    *text = text->data ? regex_value(search, *text, row->call->scratch) : STR("");
    return true;
}

static inline bool extract_row(Row *row) {
    RegexSearch search;
    Str text = STR("");
    return find_first(row, &search) && (!search.match.data || chosen_group(row, &search, &text)) &&
           row_return_part(row, text);
}
ROW_KERNEL(extract)

static bool extract_all_row(Row *row, StringItems *items) {
    RegexSearch search;
    bool ok = find_first(row, &search);
    for (Str text; ok && search.match.data && (ok = chosen_group(row, &search, &text));
         ok = regex_next(&search, row->err)) {
        if (!string_lists_add(row, items, text)) {
            return false;
        }
    }
    return ok;
}
STRING_LIST_KERNEL(extract_all)

/* Reads the `1` or `{name}` after a dollar sign, taking digits for as long as they name a group. */
static size_t take_group(const Regex *regex, Str *rest) {
    size_t group = SIZE_MAX, size = 0;
    size_t close = str_starts_with(*rest, STR("{")) ? str_find(*rest, STR("}")) : SIZE_MAX;
    if (close != SIZE_MAX) {
        group = regex_group_named(regex, str_slice(*rest, 1, close));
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

static bool append_replacement(Row *row, const RegexSearch *search, Str replacement) {
    if (!row_reserve_text(row, replacement.size)) {
        return false;
    }
    for (Str rest = replacement; rest.size;) {
        size_t plain = 0;
        while (plain < rest.size && rest.data[plain] != '$' && rest.data[plain] != '\\') {
            plain++;
        }
        buffer_append(&row->text, str_slice(rest, 0, plain));
        rest = str_slice(rest, plain, rest.size);
        if (!rest.size) {
            break;
        }
        char first = rest.data[0];
        rest = str_slice(rest, 1, rest.size);
        size_t group = first == '$' ? take_group(search->regex, &rest) : 0;
        if (group > regex_group_count(search->regex) || (first == '\\' && !rest.size)) {
            return error_set(row->err, ERR_INVALID_REGEXP_REPLACE, param_str("replacement", row_str(row, 2)),
                             param_str("pattern", row_str(row, 1)));
        }
        if (first == '$') {
            Str part = regex_group(search, group);
            if (!row_reserve_text(row, part.size + rest.size)) {
                return false;
            }
            regex_append(search, part, &row->text);
        } else {
            buffer_append_char(&row->text, rest.data[0]);
            rest = str_slice(rest, 1, rest.size);
        }
    }
    return true;
}

static inline bool replace_row(Row *row) {
    Str text = row_str(row, 0);
    size_t skipped = row->call->count > 3 ? (size_t)ROW_ARGUMENT(int32_t, row, 3) - 1 : 0;
    RegexSearch search = {
        .regex = row->call->state, .text = text, .begin = skipped ? subject_offset_after(text, skipped) : 0};
    if (!use_pattern(row, search.regex, row_str(row, 1))) {
        return false;
    }
    if (skipped && search.begin >= text.size) {
        return row_return_part(row, text);
    }
    if (!regex_next(&search, row->err)) {
        return false;
    }
    if (!search.match.data) {
        return row_return_part(row, regex_value(&search, text, row->call->scratch));
    }
    Str replacement = row_valid_str(row, 2);
    Buffer *out = row_start_text(row);
    const char *copied = text.data;
    while (search.match.data) {
        regex_append(&search, (Str){.data = copied, .size = (size_t)(search.match.data - copied)}, out);
        copied = search.match.data + search.match.size;
        if (!append_replacement(row, &search, replacement) || !regex_next(&search, row->err)) {
            return false;
        }
    }
    regex_append(&search, (Str){.data = copied, .size = (size_t)(text.data + text.size - copied)}, out);
    regex_finish(&search, out);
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

#define REGEX(sql_name, types, sentence, ...)                                                                          \
    .name = sql_name, .signature = types, .summary = sentence, __VA_ARGS__, .prepare = prepare_regex
#define MATCHES(name)                                                                                                  \
    REGEX(name, "string, string -> boolean", "Whether a regular expression matches anywhere.", .variant = TEST,        \
          .kernel = describe_matches)

static const Function functions[] = {
    {MATCHES("rlike"), .syntax = BY_COUNT([2] = "RLIKE($1, $2)")},
    {MATCHES("regexp"), .column.name = "REGEXP"},
    {MATCHES("regexp_like"), .column.name = "REGEXP_LIKE"},
    {REGEX("regexp_count", "string, string -> int", "How many matches there are.", .variant = COUNT,
           .kernel = describe_matches)},
    {REGEX("regexp_instr", "string, string, [int] -> int", "Where the first match starts, from 1, or 0.",
           .variant = POSITION, .kernel = describe_matches),
     .defaults = WORDS("0")},
    {REGEX("regexp_substr", "string, string -> string", "The first match, or NULL.", .flags = FUNCTION_MAY_BE_NULL,
           .variant = FIRST_MATCH, .kernel = describe_matches)},
    {REGEX("regexp_extract", "string, string, [int] -> string", "A group of the first match: by default, group 1.",
           .kernel = extract),
     .defaults = WORDS("1")},
    {REGEX("regexp_extract_all", "string, string, [int] -> array<string>", "A group of every match.",
           .kernel = extract_all),
     .defaults = WORDS("1")},
    {REGEX("regexp_replace", "string, string, string, [int] -> string", "Replaces every match; $1 stands for a group.",
           .bind = bind_replace, .kernel = replace),
     .defaults = WORDS("1")},
};
FUNCTION_FAMILY(regex_functions, functions);
