/* write.c: writing values, and copying JSON in its normal form. */
#include "record/json/write.h"

#include "base/text/json_text.h"
#include "value/base64.h"
#include "value/number/number_text.h"
#include "value/utf8.h"
#include "vector/value_text.h"

#include <math.h>

enum { FIRST_NOT_ASCII = 0x80, FIRST_OF_TWO_UNITS = 0x10000 };

typedef struct JsonWriter {
    const JsonOptions *options;
    Buffer *out;
    size_t depth; /* of objects */
} JsonWriter;

/* A string in which the code points from `least` on are escaped too. Stray bytes become U+FFFD. */
static void append_escaping(Buffer *out, Str text, int32_t least) {
    if (json_append_plain_string(out, text, true)) {
        return;
    }
    size_t start = out->size;
    json_append_string(out, text);
    if (utf8_is_ascii(text)) {
        return;
    }
    Str plain = arena_str(out->arena, (Str){.data = out->data + start, .size = out->size - start});
    out->size = start;
    for (size_t at = 0; at < plain.size;) {
        int32_t point = utf8_next(plain, &at);
        if (point < least) {
            utf8_append(out, point);
        } else if (point < FIRST_OF_TWO_UNITS) {
            buffer_format(out, "\\u%04X", point);
        } else {
            point -= FIRST_OF_TWO_UNITS;
            buffer_format(out, "\\u%04X\\u%04X", 0xd800 + (point >> 10), 0xdc00 + (point & 0x3ff));
        }
    }
}

static void write_string(const JsonWriter *writer, Str text) {
    if (json_append_plain_string(writer->out, text, true)) {
        return;
    }
    if (writer->options->writes_ascii) {
        append_escaping(writer->out, text, FIRST_NOT_ASCII);
    } else if (utf8_valid_size(text) < text.size) {
        append_escaping(writer->out, text, INT32_MAX);
    } else {
        json_append_string(writer->out, text);
    }
}

static void break_line(const JsonWriter *writer) { buffer_format(writer->out, "\n%*s", (int)(2 * writer->depth), ""); }

static void write_name(const JsonWriter *writer, Str name, size_t position) {
    if (position) {
        buffer_append_char(writer->out, ',');
    }
    if (writer->options->is_pretty) {
        break_line(writer);
    }
    write_string(writer, name);
    if (writer->options->is_pretty) {
        buffer_append(writer->out, STR(" : "));
    } else {
        buffer_append_char(writer->out, ':');
    }
}

static void open_object(JsonWriter *writer) {
    buffer_append_char(writer->out, '{');
    writer->depth++;
}

static void close_object(JsonWriter *writer, size_t members) {
    writer->depth--;
    if (writer->options->is_pretty && members) {
        break_line(writer);
    }
    if (writer->options->is_pretty && !members) {
        buffer_append_char(writer->out, ' ');
    }
    buffer_append_char(writer->out, '}');
}

static void write_value(JsonWriter *writer, const Vector *vector, size_t row);

static void write_struct(JsonWriter *writer, const Type *type, const Vector *const *fields, size_t row) {
    size_t members = 0;
    open_object(writer);
    for (size_t at = 0; at < type->fields.count; at++) {
        if (!writer->options->omits_nulls || vector_is_valid(fields[at], row)) {
            write_name(writer, type->fields.items[at].name, members++);
            write_value(writer, fields[at], row);
        }
    }
    close_object(writer, members);
}

/* Spark names a member by its key as that is stored, so a date is a number of days. */
static void append_key(Buffer *out, const Vector *keys, size_t row) {
    const Type *type = keys->type;
    if (!vector_is_valid(keys, row)) {
        buffer_append_text(out, "null");
    } else if (type->id == TYPE_STRUCT || type->id == TYPE_ARRAY) {
        bool is_struct = type->id == TYPE_STRUCT;
        ListEntry list = is_struct ? (ListEntry){.offset = 0, .size = (uint32_t)type->fields.count}
                                   : VECTOR_AT(ListEntry, keys, row);
        buffer_append_char(out, '[');
        for (size_t at = 0; at < list.size; at++) {
            buffer_append_text(out, at ? "," : "");
            append_key(out, keys->children[is_struct ? at : 0], is_struct ? row : list.offset + at);
        }
        buffer_append_char(out, ']');
    } else if (type_is_datetime(type) || type_is_interval(type)) {
        char digits[NUMBER_TEXT_SIZE];
        buffer_append_bytes(out, digits, number_write_integer(digits, (int64_t)vector_integer_at(keys, row)));
    } else {
        value_format(out, keys, row, TEXT_LEGACY_CAST, zone_utc());
    }
}

static void write_map(JsonWriter *writer, const Vector *map, ListEntry entries) {
    const Vector *keys = map->children[0];
    open_object(writer);
    for (size_t at = 0; at < entries.size; at++) {
        Buffer key = {.arena = writer->out->arena};
        if (keys->type->id != TYPE_STRING) {
            append_key(&key, keys, entries.offset + at);
        }
        write_name(writer, key.data ? buffer_str(&key) : vector_str_at(keys, entries.offset + at), at);
        write_value(writer, map->children[1], entries.offset + at);
    }
    close_object(writer, entries.size);
}

static void write_array(JsonWriter *writer, const Vector *items, ListEntry list) {
    Str blank = writer->options->is_pretty ? STR(" ") : STR("");
    buffer_append_char(writer->out, '[');
    for (size_t at = 0; at < list.size; at++) {
        if (at) {
            buffer_append_char(writer->out, ',');
        }
        buffer_append(writer->out, blank);
        write_value(writer, items, list.offset + at);
    }
    buffer_append(writer->out, blank);
    buffer_append_char(writer->out, ']');
}

static void write_quoted(const JsonWriter *writer, const Vector *vector, size_t row) {
    Buffer *out = writer->out;
    size_t start = out->size;
    buffer_append_char(out, '"');
    if (vector->type->id == TYPE_BINARY) {
        base64_append(out, vector_str_at(vector, row), false);
    } else if (type_is_datetime(vector->type)) {
        record_append_time(&writer->options->record, vector, row, out);
    } else {
        value_format(out, vector, row, TEXT_CAST, writer->options->record.zone);
    }
    Str text = {.data = out->data + start + 1, .size = out->size - start - 1};
    bool is_plain = true;
    for (size_t at = 0; at < text.size; at++) {
        is_plain &= (signed char)text.data[at] >= ' ' && text.data[at] != '"' && text.data[at] != '\\';
    }
    if (is_plain) {
        buffer_append_char(out, '"');
    } else {
        text = arena_str(out->arena, text);
        out->size = start;
        write_string(writer, text);
    }
}

static void write_value(JsonWriter *writer, const Vector *vector, size_t row) {
    const Type *type = vector->type;
    const Vector *base = vector_base(vector);
    if (!vector_is_valid(vector, row)) {
        buffer_append(writer->out, STR("null"));
    } else if (type->id == TYPE_STRING) {
        write_string(writer, vector_str_at(vector, row));
    } else if (type->id == TYPE_BIGINT || type->id == TYPE_INT) {
        int64_t value = type->id == TYPE_INT ? VECTOR_AT(int32_t, vector, row) : VECTOR_AT(int64_t, vector, row);
        size_t size = number_write_integer(buffer_extend(writer->out, NUMBER_TEXT_SIZE), value);
        writer->out->size -= NUMBER_TEXT_SIZE - size;
    } else if (type->id == TYPE_STRUCT) {
        write_struct(writer, type, base->children, vector_slot(vector, row));
    } else if (type->id == TYPE_ARRAY) {
        write_array(writer, base->children[0], VECTOR_AT(ListEntry, vector, row));
    } else if (type->id == TYPE_MAP) {
        write_map(writer, base, VECTOR_AT(ListEntry, vector, row));
    } else if (type_is_floating(type) ? isfinite(vector_double_at(vector, row))
                                      : type_is_numeric(type) || type->id == TYPE_BOOLEAN) {
        value_format(writer->out, vector, row, TEXT_LEGACY_CAST, writer->options->record.zone);
    } else {
        write_quoted(writer, vector, row);
    }
}

void json_append_value(const JsonOptions *options, const Vector *vector, size_t row, Buffer *out) {
    write_value(&(JsonWriter){.options = options, .out = out}, vector, row);
}

void json_append_row(const JsonOptions *options, const Type *schema, const Batch *columns, size_t row, Buffer *out) {
    write_struct(&(JsonWriter){.options = options, .out = out}, schema, columns->columns, row);
}

static void copy_integer(Str text, Buffer *out) {
    bool negative = text.data[0] == '-';
    Str digits = str_slice(text, negative, text.size);
    while (digits.size > 1 && digits.data[0] == '0') {
        digits = str_slice(digits, 1, digits.size);
    }
    if (negative && digits.data[0] != '0') {
        buffer_append_char(out, '-');
    }
    buffer_append(out, digits);
}

static void copy_scalar(JsonCursor *cursor, char first, Buffer *out) {
    JsonScalar scalar;
    json_take_scalar(cursor, first, &scalar);
    if (scalar.kind == JSON_STRING) {
        append_escaping(out, scalar.text, FIRST_OF_TWO_UNITS);
    } else if (scalar.kind == JSON_INTEGER) {
        copy_integer(scalar.text, out);
    } else if (scalar.kind == JSON_FLOAT) {
        char digits[NUMBER_TEXT_SIZE];
        double value = json_double(&scalar);
        Str text = {.data = digits, .size = number_write_double(digits, value)};
        (isfinite(value) ? buffer_append : json_append_string)(out, text);
    } else {
        buffer_append(out, scalar.text);
    }
}

void json_copy_value(JsonCursor *cursor, Buffer *out) {
    char opener = json_peek(cursor), closer = opener == '{' ? '}' : ']';
    if (opener != '{' && opener != '[') {
        copy_scalar(cursor, opener, out);
        return;
    }
    buffer_append_char(out, opener);
    json_enter(cursor);
    for (bool first = true; json_next_part(cursor, first, closer); first = false) {
        Str name;
        if (!first) {
            buffer_append_char(out, ',');
        }
        if (opener == '{' && json_take_name(cursor, &name)) {
            append_escaping(out, name, FIRST_OF_TWO_UNITS);
            buffer_append_char(out, ':');
        }
        json_copy_value(cursor, out);
    }
    buffer_append_char(out, closer);
}
