/* redaction.c: every function finds spans, by its own rules and by the known values, and replaces them in one pass. */
#include "session/secrets/redaction.h"

#include "session/secrets/secret_spans.h"
#include "sql/lexer.h"
#include "worker/tracebacks.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A shorter value would be found by chance inside other words. */
enum { MIN_DISTINCT_SIZE = 4, MAX_KNOWN_VALUES = 512 };

struct Redactor {
    Arena *arena;
    SecretNames names;
    StrList values;
};

static SecretSearch start_search(const Redactor *redactor) {
    return (SecretSearch){.arena = redactor->arena, .names = &redactor->names};
}

bool redactor_is_secret_name(const Redactor *redactor, Str name) { return secret_names_match(&redactor->names, name); }

/* ---- Known values. ---- */

static void add_value(Redactor *redactor, Str value) {
    for (size_t at = 0; at < redactor->values.count; at++) {
        if (str_equal(redactor->values.items[at], value)) {
            return;
        }
    }
    if (value.size) {
        list_push(redactor->arena, &redactor->values, value);
    }
}

/* Switches and counts often have names such as token.renewal.enabled. */
static bool is_too_common(Str value) {
    int64_t number;
    return !value.size || str_is_fold(value, "true") || str_is_fold(value, "false") || str_is(value, REDACTED) ||
           (value.size < MIN_DISTINCT_SIZE && str_to_int64(value, &number));
}

/* A plan prints a string with escapes, and one that was cast to binary in hexadecimal. */
static void add_printed_forms(Redactor *redactor, Str value) {
    static const char digits[] = "0123456789ABCDEF";
    Buffer escaped = {.arena = redactor->arena}, hexadecimal = {.arena = redactor->arena};
    for (size_t at = 0; at < value.size; at++) {
        if (value.data[at] == '\'' || value.data[at] == '\\') {
            buffer_append_char(&escaped, '\\');
        }
        buffer_append_char(&escaped, value.data[at]);
        buffer_append_char(&hexadecimal, digits[(uint8_t)value.data[at] >> 4]);
        buffer_append_char(&hexadecimal, digits[value.data[at] & 0xf]);
    }
    add_value(redactor, value);
    add_value(redactor, buffer_str(&escaped));
    if (value.size >= MIN_DISTINCT_SIZE) {
        add_value(redactor, buffer_str(&hexadecimal));
    }
}

void redactor_learn(Redactor *redactor, Str value) {
    value = value.data ? str_trim(value) : value;
    if (value.size > 2 && strchr("'\"", value.data[0]) && value.data[value.size - 1] == value.data[0]) {
        value = str_slice(value, 1, value.size - 1); /* SET keeps the quotes */
    }
    if (is_too_common(value)) {
        return;
    }
    add_printed_forms(redactor, value);
    if (memchr(value.data, '\\', value.size) || memchr(value.data, '\'', value.size)) {
        Token literal = {.kind = TOKEN_STRING, .text = arena_format(redactor->arena, "'%.*s'", STR_ARG(value))};
        add_printed_forms(redactor, token_value(redactor->arena, literal));
    }
}

/* The secrets of EXECUTE IMMEDIATE's string only stand out once its quoting is undone. */
static void learn_inner_statements(Redactor *redactor, Str sql) {
    Lexer lexer = {.text = sql};
    for (Token last = {0}, token; (token = lexer_next(&lexer)).kind != TOKEN_END; last = token) {
        if (token.kind == TOKEN_STRING && last.kind == TOKEN_WORD && str_is_fold(last.text, "immediate")) {
            redactor_learn_statement(redactor, token_value(redactor->arena, token));
        }
    }
}

/* A statement can hold any number of spans, and each known value costs a pass over every text. */
static void learn_spans(Redactor *redactor, Str sql, StrList spans) {
    for (size_t at = 0; at < spans.count && redactor->values.count < MAX_KNOWN_VALUES; at++) {
        if (spans.items[at].size >= MIN_DISTINCT_SIZE) {
            redactor_learn(redactor, spans.items[at]);
        }
    }
    learn_inner_statements(redactor, sql);
}

void redactor_learn_statement(Redactor *redactor, Str sql) {
    SecretSearch search = start_search(redactor);
    secret_spans_in_statement(&search, sql);
    learn_spans(redactor, sql, search.spans);
}

static void learn_environment(Redactor *redactor) {
    for (char **entry = environ; entry && *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        Str name = {.data = *entry, .size = equals ? (size_t)(equals - *entry) : 0};
        bool is_working_folder = str_is(name, "PWD") || str_is(name, "OLDPWD");
        if (name.size && !is_working_folder && redactor_is_secret_name(redactor, name)) {
            redactor_learn(redactor, str_from(equals + 1));
        }
    }
}

Redactor *redactor_new(Arena *arena, Options settings) {
    Redactor *redactor = ARENA_NEW(arena, Redactor);
    redactor->arena = arena;
    redactor->names = secret_names_read(arena, settings);
    for (const Option *setting = settings.items; setting < settings.items + settings.count; setting++) {
        if (redactor_is_secret_name(redactor, setting->key)) {
            redactor_learn(redactor, setting->value);
        }
    }
    learn_environment(redactor);
    return redactor;
}

static bool is_in_word(Str text, size_t at) {
    return at < text.size && (isalnum((unsigned char)text.data[at]) || text.data[at] == '_');
}

/* The size of `value` at `at`, or 0. Names change their case, and an error cuts a long parameter short with dots. */
static size_t match_value(Str text, size_t at, Str value) {
    size_t size = 0;
    while (size < value.size && at + size < text.size &&
           str_lower_byte(text.data[at + size]) == str_lower_byte(value.data[size])) {
        size++;
    }
    if (size >= MIN_DISTINCT_SIZE) {
        return size == value.size || str_starts_with(str_slice(text, at + size, text.size), STR("...")) ? size : 0;
    }
    bool is_whole_word = size == value.size && !(at && is_in_word(text, at - 1)) && !is_in_word(text, at + size);
    return is_whole_word ? size : 0;
}

static void find_known_values(const Redactor *redactor, SecretSearch *search, Str text) {
    for (const Str *value = redactor->values.items; value < redactor->values.items + redactor->values.count; value++) {
        char first = str_lower_byte(value->data[0]);
        for (size_t at = 0; at < text.size; at++) {
            size_t size = str_lower_byte(text.data[at]) == first ? match_value(text, at, *value) : 0;
            if (size) {
                secret_spans_add(search, str_slice(text, at, at + size));
                at += size - 1;
            }
        }
    }
}

static void find_by_pattern(Regex *pattern, SecretSearch *search, Str text) {
    RegexSearch matches = {.regex = pattern, .text = text};
    Error too_costly;
    do {
        if (!regex_next(&matches, &too_costly)) {
            secret_spans_add(search, text);
        }
        secret_spans_add(search, matches.match);
    } while (matches.match.data);
}

static void find_by_value(const Redactor *redactor, SecretSearch *search, Str text) {
    find_known_values(redactor, search, text);
    if (redactor->names.strings && text.size) {
        find_by_pattern(redactor->names.strings, search, text);
    }
}

/* ---- Replacing. ---- */

static int compare_starts(const void *a, const void *b) {
    const char *first = ((const Str *)a)->data, *second = ((const Str *)b)->data;
    return (first > second) - (first < second);
}

/* In order, with those that touch joined. */
static StrList merge_spans(StrList spans) {
    if (!spans.count) {
        return spans;
    }
    qsort(spans.items, spans.count, sizeof(Str), compare_starts);
    Str *last = spans.items;
    for (const Str *span = spans.items + 1; span < spans.items + spans.count; span++) {
        if (span->data <= last->data + last->size) {
            last->size = MAX(last->size, (size_t)(span->data - last->data) + span->size);
        } else {
            *++last = *span;
        }
    }
    return (StrList){.items = spans.items, .count = (size_t)(last - spans.items) + 1};
}

/* Where `offset` of `text` comes to lie. Inside a span, a start moves back to its start, and an end on to its end. */
static size_t moved_offset(Str text, StrList merged, size_t offset, bool is_end) {
    size_t removed = 0, added = 0;
    for (const Str *span = merged.items; span < merged.items + merged.count; span++) {
        size_t start = (size_t)(span->data - text.data);
        if (offset <= start) {
            break;
        }
        removed += MIN(span->size, offset - start);
        added += is_end || offset >= start + span->size ? strlen(REDACTED) : 0;
    }
    return offset - removed + added;
}

static Str replace_spans(const SecretSearch *search, Str text, Origin *origin) {
    StrList merged = merge_spans(search->spans);
    if (!merged.count) {
        return text;
    }
    if (origin) {
        size_t start = moved_offset(text, merged, origin->offset, false);
        size_t end = moved_offset(text, merged, (size_t)origin->offset + origin->size, true);
        *origin = (Origin){.offset = (uint32_t)start, .size = (uint32_t)(end - start)};
    }
    Buffer out = {.arena = search->arena};
    const char *copied = text.data;
    for (const Str *span = merged.items; span < merged.items + merged.count; span++) {
        buffer_append_bytes(&out, copied, (size_t)(span->data - copied));
        buffer_append_text(&out, REDACTED);
        copied = span->data + span->size;
    }
    buffer_append_bytes(&out, copied, (size_t)(text.data + text.size - copied));
    return buffer_str(&out);
}

/* ---- Outputs. ---- */

Str redact_option(Redactor *redactor, Option option) {
    return secret_names_match_option(&redactor->names, option) ? STR(REDACTED) : redact_text(redactor, option.value);
}

Str redact_text(Redactor *redactor, Str text) {
    SecretSearch search = start_search(redactor);
    secret_spans_in_message(&search, text);
    find_by_value(redactor, &search, text);
    return replace_spans(&search, text, NULL);
}

Str redact_definition(Redactor *redactor, Str text) {
    SecretSearch search = start_search(redactor);
    secret_spans_in_urls(&search, text);
    secret_spans_in_cipher_calls(&search, text);
    find_known_values(redactor, &search, text);
    return replace_spans(&search, text, NULL);
}

Str redact_location(Redactor *redactor, Str location) {
    SecretSearch search = start_search(redactor);
    secret_spans_in_urls(&search, location);
    return replace_spans(&search, location, NULL);
}

static SecretSearch search_statement(Redactor *redactor, Str sql) {
    SecretSearch search = start_search(redactor);
    secret_spans_in_statement(&search, sql);
    learn_spans(redactor, sql, search.spans);
    find_by_value(redactor, &search, sql);
    return search;
}

Str redact_statement(Redactor *redactor, Str sql, Origin *origin) {
    SecretSearch search = search_statement(redactor, sql);
    return replace_spans(&search, sql, origin);
}

static bool is_variable_reference(Str text) {
    return str_starts_with(text, STR("${")) && str_find(text, STR("}")) == text.size - 1;
}

Str redact_script(Redactor *redactor, Str sql) {
    SecretSearch found = start_search(redactor), search = start_search(redactor);
    secret_spans_in_script(&found, sql);
    for (size_t at = 0; at < found.spans.count; at++) {
        if (!is_variable_reference(found.spans.items[at])) {
            secret_spans_add(&search, found.spans.items[at]);
        }
    }
    learn_spans(redactor, sql, search.spans);
    find_by_value(redactor, &search, sql);
    return replace_spans(&search, sql, NULL);
}

/* A syntax error quotes the token at its origin, which may be just a piece of a secret. */
static void learn_origin(Redactor *redactor, Str sql, Origin origin) {
    StrList spans = search_statement(redactor, sql).spans;
    for (size_t at = 0; at < spans.count && redactor->values.count < MAX_KNOWN_VALUES; at++) {
        size_t start = (size_t)(spans.items[at].data - sql.data);
        size_t from = MAX(start, origin.offset);
        size_t to = MIN(start + spans.items[at].size, (size_t)origin.offset + origin.size);
        if (from < to) {
            add_value(redactor, str_slice(sql, from, to));
        }
    }
}

/* Whether it refuses the value of a secret setting or option, which it names in another parameter. */
static bool is_about_secret(const Redactor *redactor, const Error *err) {
    for (const ErrorParam *param = err->params; param < err->params + err->param_count; param++) {
        Str role = str_from(param->name);
        bool is_name =
            str_is(role, "name") || str_is(role, "key") || str_is(role, "option") || str_is(role, "confName");
        if (is_name && redactor_is_secret_name(redactor, str_from(param->value))) {
            return true;
        }
    }
    return false;
}

static void redact_traceback(Redactor *redactor, Error *err) {
    Str traceback = traceback_of(redactor->arena, err), shown = redact_text(redactor, traceback);
    if (!str_equal(shown, traceback)) {
        Error redacted;
        traceback_fail(shown, &redacted);
        err->params[0] = redacted.params[0];
    }
}

void redact_error(Redactor *redactor, Str sql, Error *err) {
    if (sql.size) {
        learn_origin(redactor, sql, err->origin);
    }
    bool hides_value = is_about_secret(redactor, err);
    for (ErrorParam *param = err->params; param < err->params + err->param_count; param++) {
        Str role = str_from(param->name);
        if (str_is(role, "traceback")) {
            redact_traceback(redactor, err);
        } else if (hides_value && (str_is(role, "value") || str_is(role, "confValue"))) {
            *param = param_text(param->name, REDACTED);
        } else {
            *param = param_str(param->name, redact_text(redactor, str_from(param->value)));
        }
    }
    Str place = redact_text(redactor, arena_str(redactor->arena, str_from(err->place)));
    snprintf(err->place, sizeof(err->place), "%.*s", STR_ARG(place));
}

/* ---- Without an arena. The work has a budget of its own, because the engine's may be spent or gone. ---- */

static Redactor *open_alone(Options settings) {
    Budget *budget = budget_create(SIZE_MAX);
    Error ignored;
    Arena *arena = budget ? arena_create(budget, &ignored) : NULL;
    if (!arena) {
        budget_free(budget);
        return NULL;
    }
    return redactor_new(arena, settings);
}

static void close_alone(Redactor *redactor) {
    Budget *budget = arena_budget(redactor->arena);
    arena_free(redactor->arena);
    budget_free(budget);
}

void redact_error_alone(Options settings, Error *err) {
    Redactor *redactor = open_alone(settings);
    if (!redactor) {
        error_set(err, ERR_OUT_OF_MEMORY, param_int("requestedBytes", 1), param_int("limit", 0));
        return;
    }
    redact_error(redactor, (Str){0}, err);
    close_alone(redactor);
}

void redact_message_alone(Options settings, char message[ERROR_MESSAGE_SIZE]) {
    Redactor *redactor = open_alone(settings);
    if (!redactor) {
        snprintf(message, ERROR_MESSAGE_SIZE, "Out of memory.");
        return;
    }
    Str shown = redact_text(redactor, arena_str(redactor->arena, str_from(message)));
    snprintf(message, ERROR_MESSAGE_SIZE, "%.*s", STR_ARG(shown));
    close_alone(redactor);
}
