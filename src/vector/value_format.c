/* value_format.c: a value of any type as text, in each of Spark's styles. */
#include "value/datetime/date_text.h"
#include "value/datetime/interval_text.h"
#include "value/number/decimal.h"
#include "value/number/number_text.h"
#include "value/utf8.h"
#include "vector/value_text.h"

#include <math.h>
#include <stdlib.h>

typedef struct ValuePrinter {
    Buffer *out;
    TextStyle style;
    const Zone *zone;
    bool has_old_brackets;
} ValuePrinter;

/* The marks around and between the parts of nested values. */
typedef struct Punctuation {
    const char *separator;
    const char *array[2];
    const char *map[2];
    const char *record[2];
    const char *after_key;
    const char *null;
} Punctuation;

static const Punctuation *punctuation(ValuePrinter printer) {
    static const Punctuation old = {.separator = ", ",
                                    .array = {"[", "]"},
                                    .map = {"[", "]"},
                                    .record = {"[", "]"},
                                    .after_key = " -> ",
                                    .null = ""};
    static const Punctuation cast = {.separator = ", ",
                                     .array = {"[", "]"},
                                     .map = {"{", "}"},
                                     .record = {"{", "}"},
                                     .after_key = " -> ",
                                     .null = "null"};
    static const Punctuation result = {.separator = ",",
                                       .array = {"[", "]"},
                                       .map = {"{", "}"},
                                       .record = {"{", "}"},
                                       .after_key = ":",
                                       .null = "null"};
    static const Punctuation sql = {.separator = ", ",
                                    .array = {"ARRAY(", ")"},
                                    .map = {"MAP(", ")"},
                                    .record = {"NAMED_STRUCT(", ")"},
                                    .after_key = ", ",
                                    .null = "NULL"};
    switch (printer.style) {
    case TEXT_RESULT: return &result;
    case TEXT_SQL: return &sql;
    default: return printer.has_old_brackets ? &old : &cast;
    }
}

static void print_value(ValuePrinter printer, const Vector *vector, size_t row);

static void print_quoted(Buffer *out, Str text) {
    buffer_append_char(out, '\'');
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] == '\'' || text.data[at] == '\\') {
            buffer_append_char(out, '\\');
        }
        buffer_append_char(out, text.data[at]);
    }
    buffer_append_char(out, '\'');
}

static void print_bytes(ValuePrinter printer, TypeId type, Str text) {
    if (printer.style == TEXT_RESULT) {
        utf8_append_valid(printer.out, text);
    } else if (printer.style != TEXT_SQL) {
        buffer_append(printer.out, text);
    } else if (type == TYPE_STRING) {
        print_quoted(printer.out, text);
    } else {
        buffer_append_text(printer.out, "X'");
        for (size_t at = 0; at < text.size; at++) {
            buffer_format(printer.out, "%02X", (unsigned char)text.data[at]);
        }
        buffer_append_char(printer.out, '\'');
    }
}

/* A value inside another. */
static void print_part(ValuePrinter printer, const Vector *vector, size_t row) {
    if (!vector_is_valid(vector, row)) {
        /* With the old brackets a NULL is left out, and so is the blank before it. */
        Buffer *out = printer.out;
        out->size -= printer.has_old_brackets && out->data[out->size - 1] == ' ';
        buffer_append_text(out, punctuation(printer)->null);
        return;
    }
    const char *quote = printer.style == TEXT_RESULT && vector->type->id == TYPE_STRING ? "\"" : "";
    buffer_append_text(printer.out, quote);
    print_value(printer, vector, row);
    buffer_append_text(printer.out, quote);
}

/* An array's element, or a map's key and value. */
static void print_item(ValuePrinter printer, const Vector *list, size_t item) {
    print_part(printer, list->children[0], item);
    if (list->type->id == TYPE_MAP) {
        buffer_append_text(printer.out, punctuation(printer)->after_key);
        print_part(printer, list->children[1], item);
    }
}

static int compare_texts(const void *a, const void *b) { return str_compare(*(const Str *)a, *(const Str *)b); }

/* spark-sql prints a map's entries in the order of their text. */
static void print_sorted_items(ValuePrinter printer, const Vector *map, ListEntry entry) {
    Arena *scratch = arena_child(printer.out->arena);
    Str *texts = ARENA_ARRAY(scratch, Str, entry.size);
    Buffer item = {.arena = scratch};
    for (size_t at = 0; at < entry.size; at++) {
        item.size = 0;
        print_item((ValuePrinter){.out = &item, .style = printer.style, .zone = printer.zone}, map, entry.offset + at);
        texts[at] = arena_str(scratch, buffer_str(&item));
    }
    qsort(texts, entry.size, sizeof(Str), compare_texts);
    for (size_t at = 0; at < entry.size; at++) {
        buffer_append_text(printer.out, at ? "," : "");
        buffer_append(printer.out, texts[at]);
    }
    arena_free(scratch);
}

static void print_list(ValuePrinter printer, const Vector *list, ListEntry entry) {
    const Punctuation *marks = punctuation(printer);
    const char *const *brackets = list->type->id == TYPE_MAP ? marks->map : marks->array;
    buffer_append_text(printer.out, brackets[0]);
    if (list->type->id == TYPE_MAP && printer.style == TEXT_RESULT && entry.size > 1) {
        print_sorted_items(printer, list, entry);
    } else {
        for (size_t at = 0; at < entry.size; at++) {
            buffer_append_text(printer.out, at ? marks->separator : "");
            print_item(printer, list, entry.offset + at);
        }
    }
    buffer_append_text(printer.out, brackets[1]);
}

static void print_struct(ValuePrinter printer, FieldList fields, const Vector *const *children, size_t slot) {
    const Punctuation *marks = punctuation(printer);
    buffer_append_text(printer.out, marks->record[0]);
    for (size_t at = 0; at < fields.count; at++) {
        buffer_append_text(printer.out, at ? marks->separator : "");
        if (printer.style == TEXT_RESULT) {
            buffer_format(printer.out, "\"%.*s\":", STR_ARG(fields.items[at].name));
        } else if (printer.style == TEXT_SQL) {
            print_quoted(printer.out, fields.items[at].name);
            buffer_append_text(printer.out, marks->after_key);
        }
        print_part(printer, children[at], slot);
    }
    buffer_append_text(printer.out, marks->record[1]);
}

static void print_number(Buffer *out, const Vector *vector, size_t row) {
    char text[NUMBER_TEXT_SIZE];
    TypeId type = vector->type->id;
    size_t size;
    switch (type) {
    case TYPE_DOUBLE: size = number_write_double(text, VECTOR_AT(double, vector, row)); break;
    case TYPE_FLOAT: size = number_write_float(text, VECTOR_AT(float, vector, row)); break;
    default: size = number_write_integer(text, (int64_t)vector_integer_at(vector, row)); break;
    }
    buffer_append_bytes(out, text, size);
}

static void print_plain(ValuePrinter printer, const Vector *vector, size_t row) {
    const Type *type = vector->type;
    Buffer *out = printer.out;
    switch (type->id) {
    case TYPE_BOOLEAN: buffer_append_text(out, VECTOR_AT(uint8_t, vector, row) ? "true" : "false"); break;
    case TYPE_DECIMAL:
        (printer.style == TEXT_LEGACY_CAST ? decimal_format_scientific : decimal_format)(
            out, (Decimal){.unscaled = vector_integer_at(vector, row), .scale = type->scale});
        break;
    case TYPE_STRING:
    case TYPE_BINARY: print_bytes(printer, type->id, vector_str_at(vector, row)); break;
    case TYPE_DATE: date_format(out, VECTOR_AT(int32_t, vector, row)); break;
    case TYPE_TIMESTAMP: timestamp_format_in(out, printer.zone, VECTOR_AT(int64_t, vector, row)); break;
    case TYPE_TIMESTAMP_NTZ: timestamp_format(out, VECTOR_AT(int64_t, vector, row)); break;
    case TYPE_YEAR_MONTH:
    case TYPE_DAY_TIME:
        (printer.style == TEXT_RESULT ? interval_format_plain
                                      : interval_format)(out, type, (int64_t)vector_integer_at(vector, row));
        break;
    case TYPE_CALENDAR: interval_format_calendar(out, VECTOR_AT(CalendarInterval, vector, row)); break;
    case TYPE_ARRAY:
    case TYPE_MAP: print_list(printer, vector_base(vector), VECTOR_AT(ListEntry, vector, row)); break;
    case TYPE_STRUCT:
        print_struct(printer, type->fields, vector_base(vector)->children, vector_slot(vector, row));
        break;
    default: print_number(out, vector, row); break;
    }
}

static void print_value(ValuePrinter printer, const Vector *vector, size_t row) {
    /* What a literal of each type has before and after its plain text. */
    static const char *const affixes[TYPE_ID_COUNT][2] = {
        [TYPE_TINYINT] = {"", "Y"},
        [TYPE_SMALLINT] = {"", "S"},
        [TYPE_BIGINT] = {"", "L"},
        [TYPE_FLOAT] = {"CAST('", "' AS FLOAT)"},
        [TYPE_DOUBLE] = {"", "D"},
        [TYPE_DECIMAL] = {"", "BD"},
        [TYPE_DATE] = {"DATE '", "'"},
        [TYPE_CALENDAR] = {"INTERVAL '", "'"},
        [TYPE_TIMESTAMP] = {"TIMESTAMP '", "'"},
        [TYPE_TIMESTAMP_NTZ] = {"TIMESTAMP_NTZ '", "'"},
    };
    static const char *const named_double[2] = {"CAST('", "' AS DOUBLE)"};
    const char *const *affix = affixes[vector->type->id];
    if (printer.style != TEXT_SQL || !affix[0]) {
        print_plain(printer, vector, row);
        return;
    }
    if (vector->type->id == TYPE_DOUBLE && !isfinite(VECTOR_AT(double, vector, row))) {
        affix = named_double;
    }
    buffer_append_text(printer.out, affix[0]);
    print_plain(printer, vector, row);
    buffer_append_text(printer.out, affix[1]);
}

void value_format(Buffer *out, const Vector *vector, size_t row, TextStyle style, const Zone *zone) {
    if (vector->type->id == TYPE_NULL || !vector_is_valid(vector, row)) {
        buffer_append_text(out, "NULL");
        return;
    }
    print_value((ValuePrinter){.out = out, .style = style, .zone = zone}, vector, row);
}

void value_format_with_old_brackets(Buffer *out, const Vector *vector, size_t row, TextStyle style, const Zone *zone) {
    print_value((ValuePrinter){.out = out, .style = style, .zone = zone, .has_old_brackets = true}, vector, row);
}

ErrorParam param_value(const char *name, const Vector *vector, size_t row, const Zone *zone) {
    /* An error must be reportable when the query's own budget is spent. */
    Error ignored;
    Budget *budget = budget_create(SIZE_MAX / 2);
    Arena *arena = budget ? arena_create(budget, &ignored) : NULL;
    ErrorParam param = param_text(name, "...");
    if (arena) {
        Buffer text = {.arena = arena};
        value_format(&text, vector, row, TEXT_SQL, zone);
        param = param_str(name, buffer_str(&text));
        arena_free(arena);
    }
    if (budget) {
        budget_free(budget);
    }
    return param;
}
