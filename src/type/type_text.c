/* The two spellings of a type. */
#include "type/type.h"

#include <stdio.h>

/* Text goes to `buffer`, or where that is NULL, into `fixed` for as long as it fits. */
typedef struct Speller {
    bool sql;
    Buffer *buffer;
    char fixed[ERROR_PARAM_SIZE];
    size_t size;
} Speller;

static void put_char(Speller *speller, char character) {
    if (speller->buffer) {
        buffer_append_char(speller->buffer, character);
    } else if (speller->size < sizeof(speller->fixed)) {
        speller->fixed[speller->size++] = character;
    }
}

/* Upper case in SQL. */
static void put_words(Speller *speller, const char *words) {
    for (; *words; words++) {
        put_char(speller, speller->sql ? str_upper_byte(*words) : *words);
    }
}

static void put_quoted(Speller *speller, Str text, char quote, char escape) {
    put_char(speller, quote);
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] == quote || text.data[at] == escape) {
            put_char(speller, escape);
        }
        put_char(speller, text.data[at]);
    }
    put_char(speller, quote);
}

static bool is_plain_identifier(Str name) {
    for (size_t at = 0; at < name.size; at++) {
        char letter = str_lower_byte(name.data[at]);
        if (!(letter >= 'a' && letter <= 'z') && letter != '_' && !(at && letter >= '0' && letter <= '9')) {
            return false;
        }
    }
    return name.size > 0;
}

static void put_type(Speller *speller, const Type *type);

static void put_field(Speller *speller, const Field *field) {
    if (speller->sql && !is_plain_identifier(field->name)) {
        put_quoted(speller, field->name, '`', '`');
    } else {
        for (size_t at = 0; at < field->name.size; at++) {
            put_char(speller, field->name.data[at]);
        }
    }
    put_words(speller, speller->sql ? ": " : ":");
    put_type(speller, field->type);
    if (speller->sql && !field->nullable) {
        put_words(speller, " not null");
    }
    if (speller->sql && field->comment.data) {
        put_words(speller, " comment ");
        put_quoted(speller, field->comment, '\'', '\\');
    }
}

static void put_parts(Speller *speller, const Type *type) {
    put_char(speller, '<');
    for (size_t at = 0; at < type->fields.count; at++) {
        if (at) {
            put_words(speller, speller->sql ? ", " : ",");
        }
        if (type->id == TYPE_STRUCT) {
            put_field(speller, &type->fields.items[at]);
        } else {
            put_type(speller, type_child(type, at));
        }
    }
    put_char(speller, '>');
}

static void put_type(Speller *speller, const Type *type) {
    static const char *const names[TYPE_ID_COUNT] = {
        [TYPE_NULL] = "void",
        [TYPE_BOOLEAN] = "boolean",
        [TYPE_TINYINT] = "tinyint",
        [TYPE_SMALLINT] = "smallint",
        [TYPE_INT] = "int",
        [TYPE_BIGINT] = "bigint",
        [TYPE_FLOAT] = "float",
        [TYPE_DOUBLE] = "double",
        [TYPE_DECIMAL] = "decimal",
        [TYPE_STRING] = "string",
        [TYPE_BINARY] = "binary",
        [TYPE_DATE] = "date",
        [TYPE_TIMESTAMP] = "timestamp",
        [TYPE_TIMESTAMP_NTZ] = "timestamp_ntz",
        [TYPE_YEAR_MONTH] = "interval ",
        [TYPE_DAY_TIME] = "interval ",
        [TYPE_CALENDAR] = "interval",
        [TYPE_ARRAY] = "array",
        [TYPE_MAP] = "map",
        [TYPE_STRUCT] = "struct",
    };
    static const char *const units[] = {"year", "month", "day", "hour", "minute", "second"};
    const char *sized_name = type->padded ? "char" : "varchar";
    put_words(speller, type->length ? sized_name : names[type->id]);
    char digits[16];
    if (type->length) {
        snprintf(digits, sizeof(digits), "(%u)", type->length - 1);
        put_words(speller, digits);
    } else if (type->id == TYPE_DECIMAL) {
        snprintf(digits, sizeof(digits), "(%d,%d)", type->precision, type->scale);
        put_words(speller, digits);
    } else if (type_is_interval(type)) {
        put_words(speller, units[type->first_unit]);
        if (type->last_unit != type->first_unit) {
            put_words(speller, " to ");
            put_words(speller, units[type->last_unit]);
        }
    } else if (type_is_nested(type)) {
        put_parts(speller, type);
    }
}

static Str spell(Arena *arena, const Type *type, bool sql) {
    Buffer text = {.arena = arena};
    put_type(&(Speller){.sql = sql, .buffer = &text}, type);
    return buffer_str(&text);
}

Str type_name(Arena *arena, const Type *type) { return spell(arena, type, false); }
Str type_sql(Arena *arena, const Type *type) { return spell(arena, type, true); }

ErrorParam param_type(const char *name, const Type *type) {
    Speller speller = {.sql = true};
    put_char(&speller, '"');
    put_type(&speller, type);
    put_char(&speller, '"');
    return param_str(name, (Str){.data = speller.fixed, .size = speller.size});
}
