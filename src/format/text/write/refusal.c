/* refusal.c: finding what is to blame for a row that was misread. */
#include "format/text/write/refusal.h"

#include "io/charset.h"
#include "value/utf8.h"
#include "vector/value_text.h"

#define NO_COLUMN SIZE_MAX

enum { EXCERPT_CHARACTERS = 32 };

typedef struct Blame {
    size_t column;
    const char *cause;
    const char *fix;
} Blame;

static bool refuse(Arena *scratch, const TextRules *rules, const WrittenRow *written, Blame blame, Error *err) {
    Str subject = written->batch ? STR("a row") : STR("the header");
    if (blame.column != NO_COLUMN) {
        Str name = written->schema->fields.items[blame.column].name;
        subject = arena_format(scratch, "a value of the column `%.*s`", STR_ARG(name));
    }
    return error_set(err, ERR_VALUE_NOT_READ_BACK, param_str("subject", subject), param_text("format", rules->name),
                     param_text("cause", blame.cause), param_text("fix", blame.fix ? blame.fix : FIX_BY_FORMAT));
}

/* ---- Looking at values. ---- */

static bool holds_text(const Vector *vector, size_t row, Str text) {
    if (!vector_is_valid(vector, row)) {
        return false;
    }
    if (!type_is_nested(vector->type)) {
        return vector->type->storage == STORAGE_STRING && str_find(vector_str_at(vector, row), text) != SIZE_MAX;
    }
    ListEntry parts = parts_of_value(vector, row);
    for (size_t field = 0; field < vector->type->fields.count; field++) {
        for (size_t at = 0; at < parts.size; at++) {
            if (holds_text(vector_base(vector)->children[field], parts.offset + at, text)) {
                return true;
            }
        }
    }
    return false;
}

static size_t column_holding(const WrittenRow *written, Str text) {
    for (size_t column = 0; written->batch && column < written->batch->column_count; column++) {
        if (holds_text(written->batch->columns[column], written->row, text)) {
            return column;
        }
    }
    return NO_COLUMN;
}

static Str text_of(Arena *scratch, const Vector *vector, size_t row, const Zone *zone) {
    Buffer text = {.arena = scratch};
    value_format(&text, vector, row, TEXT_RESULT, zone);
    return buffer_str(&text);
}

/* The start of a value, in one printable line. */
static const char *excerpt_of(Arena *scratch, const Vector *vector, size_t row, const Zone *zone) {
    Str text = text_of(scratch, vector, row, zone);
    size_t size = utf8_skip(text, 0, EXCERPT_CHARACTERS);
    const char *quote = vector_is_valid(vector, row) && vector->type->storage == STORAGE_STRING ? "'" : "";
    Buffer valid = {.arena = scratch}, out = {.arena = scratch};
    utf8_append_valid(&valid, str_slice(text, 0, size));
    for (size_t at = 0; at < valid.size; at++) {
        unsigned char byte = (unsigned char)valid.data[at];
        if (byte < ' ') {
            buffer_format(&out, "\\%03o", byte);
        } else {
            buffer_append_char(&out, (char)byte);
        }
    }
    return arena_format(scratch, "%s%s%s%s", quote, buffer_str(&out).data, size < text.size ? "..." : "", quote).data;
}

/* ---- Causes in the line. Each says whether it applies. ---- */

static bool blame_line_break(const TextRules *rules, Str separator, const WrittenRow *written, Blame *blame) {
    Str line = written->line;
    size_t end = line.size - MIN(line.size, separator.size);
    if (!rules->fixes.line_break) {
        return false;
    }
    bool is_usual = str_is(separator, "\n");
    if (is_usual && str_find(line, STR("\r")) < str_find(line, separator)) {
        separator = STR("\r");
    }
    if (str_find(line, separator) >= end) {
        return false;
    }
    /* A value that ends in the start of a longer separator ends its line too soon. */
    size_t column = column_holding(written, separator);
    *blame = (Blame){.column = column == NO_COLUMN ? column_holding(written, str_slice(separator, 0, 1)) : column,
                     .cause = is_usual ? "it contains a line break" : "it contains the line separator",
                     .fix = rules->fixes.line_break};
    return true;
}

static bool blame_skipped_line(const TextRules *rules, const WrittenRow *written, Str separator, Blame *blame) {
    Str line = written->line;
    if (rules->comment && line.size && line.data[0] == rules->comment) {
        *blame = (Blame){.column = 0,
                         .cause = "its line would begin with the comment character, and be skipped",
                         .fix = "Set the option quoteAll, or choose another comment character"};
        return true;
    }
    if (str_trim(str_slice(line, 0, line.size - MIN(line.size, separator.size))).size) {
        return false;
    }
    *blame = (Blame){.column = written->batch->column_count == 1 ? 0 : NO_COLUMN,
                     .cause = "its line would be blank, and be skipped",
                     .fix = rules->fixes.lost_null};
    return true;
}

/* ---- Causes in a value. ---- */

/* The cause is NULL if there is no known one. */
static Blame blame_value(Arena *scratch, const HazardScreen *screen, const WrittenRow *written, size_t column) {
    const TextRules *rules = screen->rules;
    const Vector *vector = written->batch->columns[column];
    if (!vector_is_valid(vector, written->row)) {
        return (Blame){.column = column, .fix = rules->fixes.lost_null};
    }
    Str text = text_of(scratch, vector, written->row, screen->zone);
    unsigned hazards = hazards_of_value(screen, vector, written->row);
    if (hazards & HAZARD_NOT_UTF8 && rules->fixes.not_utf8) {
        return (Blame){.column = column, .cause = "it is not valid UTF-8", .fix = rules->fixes.not_utf8};
    }
    if (hazards & HAZARD_NULL_TEXT || (rules->null_text.data && str_equal(text, rules->null_text))) {
        return (Blame){
            .column = column, .cause = "it equals the text that stands for NULL", .fix = rules->fixes.null_text};
    }
    if (hazards & HAZARD_REPEATED_TIME) {
        return (Blame){.column = column,
                       .cause = "its local time is ambiguous when the clocks go back",
                       .fix = "Write and read the table with spark.sql.session.timeZone=UTC, or use Parquet"};
    }
    if (hazards & HAZARD_MARKUP && rules->fixes.markup) {
        return (Blame){
            .column = column, .cause = "it contains a delimiter, quote or escape", .fix = rules->fixes.markup};
    }
    if (str_is(charset_find_mark(text).charset, "UTF-8")) {
        return (Blame){.column = column, .cause = "it begins with a byte-order mark", .fix = "Remove the mark"};
    }
    if (hazards & HAZARD_CONTROL) {
        return (Blame){.column = column, .cause = "it contains a control character"};
    }
    return (Blame){.column = column, .fix = rules->fixes.other};
}

/* A value that makes its record malformed takes the others with it, so the first that differs need not be to blame. */
static bool is_all_lost(const Misreading *misreading) {
    for (size_t column = 0; column < misreading->read.column_count; column++) {
        if (vector_is_valid(misreading->read.columns[column], misreading->read_row)) {
            return false;
        }
    }
    return true;
}

static bool blame_any_value(Arena *scratch, const HazardScreen *screen, const WrittenRow *written, Blame *blame) {
    for (size_t column = 0; column < written->batch->column_count; column++) {
        *blame = blame_value(scratch, screen, written, column);
        if (blame->cause) {
            return true;
        }
    }
    return false;
}

static Blame blame_difference(Arena *scratch, const HazardScreen *screen, const WrittenRow *written,
                              const Misreading *misreading) {
    size_t column = misreading->column;
    Blame blame = blame_value(scratch, screen, written, column);
    const char *value = excerpt_of(scratch, written->batch->columns[column], written->row, screen->zone);
    const char *read = excerpt_of(scratch, misreading->read.columns[column], misreading->read_row, screen->zone);
    if (blame.cause) {
        blame.cause = arena_format(scratch, "%s, so %s would become %s", blame.cause, value, read).data;
    } else {
        blame.cause = arena_format(scratch, "%s would become %s", value, read).data;
    }
    return blame;
}

static Blame find_blame(Arena *scratch, const HazardScreen *screen, Str separator, const WrittenRow *written,
                        const Misreading *misreading) {
    const TextRules *rules = screen->rules;
    bool came_back = misreading->read.rows;
    Blame blame;
    if (blame_line_break(rules, separator, written, &blame) ||
        (!came_back && blame_skipped_line(rules, written, separator, &blame)) ||
        (is_all_lost(misreading) && blame_any_value(scratch, screen, written, &blame))) {
        return blame;
    }
    if (came_back) {
        return blame_difference(scratch, screen, written, misreading);
    }
    blame = (Blame){
        .column = NO_COLUMN, .cause = "the table would have a different number of rows", .fix = rules->fixes.other};
    if (misreading->failure.data) {
        blame.cause = arena_format(scratch, "reading would fail (%s)", misreading->failure.data).data;
    }
    return blame;
}

bool refusal_of_misreading(Arena *scratch, const HazardScreen *screen, Str separator, const WrittenRow *written,
                           const Misreading *misreading, Error *err) {
    return refuse(scratch, screen->rules, written, find_blame(scratch, screen, separator, written, misreading), err);
}

bool refusal_of_character(Arena *scratch, const TextRules *rules, const WrittenRow *written, Str encoding,
                          Str character, Error *err) {
    Blame blame = {.column = column_holding(written, character), .cause = "it is not valid UTF-8", .fix = FIX_NOT_UTF8};
    if (utf8_valid_size(character) == character.size) {
        unsigned code_point = (unsigned)utf8_next(character, &(size_t){0});
        blame.cause = arena_format(scratch, "the encoding %.*s lacks the character U+%04X (%.*s)", STR_ARG(encoding),
                                   code_point, STR_ARG(character))
                          .data;
        blame.fix = "Choose an encoding that has it, such as UTF-8";
    }
    return refuse(scratch, rules, written, blame, err);
}
