/* source.c: telling indented JSON from lines, and finding what makes a whole file doubtful. */
#include "format/json/source.h"

#include "value/utf8.h"

enum { VALUES_LOOKED_AT = 8, LONGEST_TRIED_LINE = 64 << 10 };

JsonOptions *json_file_options(Arena *arena, const FormatContext *context, Error *err) {
    JsonOptions *options = json_options_parse(arena, context->options, context->semantics, PATTERN_FOR_PARSING, err);
    if (options) {
        options->ignores_case = !context->semantics.case_sensitive;
        options->keeps_spelling = !options->record.encoding.data;
    }
    return options;
}

LineLayout json_layout(const JsonOptions *options, bool is_strict) {
    return (LineLayout){.is_strict = is_strict,
                        .has_mode = true,
                        .encoding = options->record.encoding,
                        .encoding_option = "the option encoding",
                        .starts_in_ascii = true,
                        .invalid_text = INVALID_TEXT_DOUBTED,
                        .separator = options->record.line_separator,
                        .whole_file = options->record.multi_line};
}

/* Hive's JsonSerDe is strict about bytes, but has a mode for its records. */
static bool is_strict(const JsonSource *source) {
    return source->reporter->is_strict && !source->options->record.names_mode;
}

/* ---- Indented JSON. ---- */

static const char *end_of_line(const char *at, const char *end) { return bytes_find_either(at, end, '\n', '\r'); }

static const char *stopping_place(const JsonCursor *cursor) { return cursor->fault ? cursor->fault : cursor->next; }

/* A record ends with the line in which its value does, or in which it stops being JSON. */
static size_t indented_record_size(const void *context, Str text) {
    const JsonSource *source = context;
    arena_reset(source->finder_scratch);
    JsonCursor cursor = json_cursor(source->finder_scratch, source->options->syntax, text);
    json_skip(&cursor);
    const char *stop = stopping_place(&cursor);
    bool is_in_comment = cursor.fault && source->options->syntax.comments &&
                         str_starts_with((Str){.data = stop, .size = (size_t)(cursor.end - stop)}, STR("/*"));
    return is_in_comment ? text.size : (size_t)(end_of_line(stop, cursor.end) - text.data);
}

static bool has_only_openers(Str line) {
    for (size_t at = 0; at < line.size; at++) {
        if (line.data[at] != '[' && line.data[at] != '{' && (unsigned char)line.data[at] > ' ') {
            return false;
        }
    }
    return true;
}

/* A broken record among lines runs on into the next line too, but fails at its first token or soon after. */
static bool starts_indented(const JsonSource *source, Str text, bool is_all) {
    const char *end = text.data + text.size, *next = text.data;
    for (size_t values = 0; values < VALUES_LOOKED_AT; values++) {
        JsonCursor cursor = json_cursor(source->reporter->scratch, source->options->syntax,
                                        (Str){.data = next, .size = (size_t)(end - next)});
        if (json_at_end(&cursor)) {
            break;
        }
        const char *start = cursor.next;
        next = end_of_line(start, end);
        json_skip(&cursor);
        const char *stop = stopping_place(&cursor);
        bool spans = stop > next && str_trim((Str){.data = next, .size = (size_t)(stop - next)}).size;
        if (spans && (!cursor.fault || (stop == end && !is_all) ||
                      has_only_openers((Str){.data = start, .size = (size_t)(next - start)}))) {
            return true;
        }
    }
    return false;
}

JsonSource *json_source_open(Arena *arena, const ReadRequest *request, const JsonOptions *options,
                             const LineLayout *layout, Error *err) {
    JsonSource *source = ARENA_NEW(arena, JsonSource);
    *source = (JsonSource){.options = options, .lines = lines_open(arena, request, layout, err)};
    if (!source->lines) {
        return NULL;
    }
    source->reporter = lines_reporter(source->lines);
    source->has_started = !lines_start_file(source->lines);
    if (!is_strict(source) || layout->whole_file || layout->separator.data || source->has_started) {
        return source;
    }
    Str text;
    bool is_all;
    if (!lines_peek_text(source->lines, &text, &is_all, err)) {
        return NULL;
    }
    /* The text may stop anywhere in a line. */
    while (!is_all && text.size && text.data[text.size - 1] != '\n' && text.data[text.size - 1] != '\r') {
        text.size--;
    }
    source->is_indented = starts_indented(source, text, is_all);
    if (source->is_indented) {
        source->finder_scratch = arena_child(arena);
        lines_set_records(source->lines, (RecordFinder){.size = indented_record_size, .context = source});
    }
    return source;
}

/* ---- Faults. ---- */

JsonCursor json_source_cursor(const JsonSource *source, Str text) {
    JsonCursor cursor = json_cursor(source->reporter->scratch, source->options->syntax, text);
    size_t valid = lines_are_valid(source->lines) ? text.size : utf8_valid_size(text);
    if (valid < text.size) {
        cursor.next += valid;
        json_fail(&cursor);
    }
    return cursor;
}

const char *json_explain_fault(const JsonSource *source, const Line *record, const JsonCursor *cursor) {
    const Reporter *reporter = source->reporter;
    if (cursor->fault == cursor->end) {
        return arena_format(reporter->scratch, "the JSON in '%s' is not complete",
                            reporter_excerpt(reporter, record->text))
            .data;
    }
    Str rest = {.data = cursor->fault, .size = (size_t)(cursor->end - cursor->fault)};
    return arena_format(reporter->scratch, "there is no valid JSON at '%s'", reporter_excerpt(reporter, rest)).data;
}

static const char *fault_advice(const JsonCursor *cursor) {
    if (cursor->fault == cursor->end) {
        return "The file may be cut short: copy it again";
    }
    switch (*cursor->fault) {
    case '/': return "If it is a comment, set the option allowComments to true";
    case ']':
    case '}': return "If a comma follows the last item, remove it";
    default: return "Repair it, or allow its syntax with an option such as allowUnquotedFieldNames";
    }
}

static bool is_document(const JsonSource *source) { return source->is_indented || source->options->record.multi_line; }

static bool check_rest(const JsonSource *source, const Line *record, JsonCursor *cursor, Error *err) {
    const Reporter *reporter = source->reporter;
    const char *start = cursor->next;
    uint64_t line = reporter_line_number_at(record, start);
    const char *rest = reporter_excerpt(reporter, (Str){.data = start, .size = (size_t)(cursor->end - start)});
    cursor->next += *start == ',';
    char next = json_peek(cursor);
    if (next != '{' && next != '[') {
        reporter_line(reporter, line, "'%s' follows a complete record, and is not read", rest);
        return true;
    }
    const char *fix = source->options->record.multi_line ? "Leave out the option multiLine"
                                                         : "Put each record on a line of its own, or all in one array";
    return reporter_doubt(reporter, line, fix, err, "'%s' follows a complete record, and would not be read", rest);
}

bool json_check_record(const JsonSource *source, const Line *record, JsonCursor *cursor, Error *err) {
    if (!cursor->fault) {
        return json_at_end(cursor) || check_rest(source, record, cursor, err);
    }
    /* The cut may lie in a word or a number, and then the cursor fails at its start. */
    Str rest = {.data = cursor->fault, .size = (size_t)(cursor->end - cursor->fault)};
    bool is_cut_short = lines_lacks_end(source->lines, record) && cursor->depth && !memchr(rest.data, '}', rest.size) &&
                        !memchr(rest.data, ']', rest.size) && !memchr(rest.data, ',', rest.size);
    if (!is_strict(source) || (!is_cut_short && !is_document(source))) {
        return true;
    }
    JsonCursor explained = *cursor;
    explained.fault = is_cut_short ? cursor->end : cursor->fault;
    return reporter_doubt(source->reporter, reporter_line_number_at(record, explained.fault), fault_advice(&explained),
                          err, "%s", json_explain_fault(source, record, &explained));
}

static bool check_start(JsonSource *source, Lines records, Error *err) {
    const Line *first = NULL;
    JsonCursor first_cursor;
    for (const Line *record = records.items; record < records.items + records.count; record++) {
        JsonCursor cursor = json_source_cursor(source, record->text);
        if (json_at_end(&cursor)) {
            continue;
        }
        source->has_started = true;
        bool is_record = *cursor.next == '{' || *cursor.next == '[' || *cursor.next == 'n';
        if (is_record && record->text.size > LONGEST_TRIED_LINE) {
            return true;
        }
        const char *start = cursor.next;
        json_skip(&cursor);
        if (is_record && !cursor.fault) {
            return true;
        }
        if (!first) {
            first = record;
            first_cursor = cursor;
            first_cursor.fault = cursor.fault ? cursor.fault : start;
        }
    }
    return !first || reporter_doubt(source->reporter, first->number, fault_advice(&first_cursor), err,
                                    "none of its first lines is a JSON object: %s",
                                    json_explain_fault(source, first, &first_cursor));
}

bool json_source_next(JsonSource *source, uint32_t most, Lines *records, Error *err) {
    if (!lines_next(source->lines, most, records, err)) {
        return false;
    }
    bool checks = !source->has_started && is_strict(source) && !is_document(source);
    return !checks || check_start(source, *records, err);
}
