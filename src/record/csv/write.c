/* write.c: spelling and quoting values. */
#include "record/csv/write.h"

#include "base/text/byte_search.h"
#include "value/utf8.h"
#include "vector/value_text.h"

static Str trim(const CsvOptions *options, Str text) {
    while (options->trims_start && text.size && (unsigned char)text.data[0] <= ' ') {
        text = str_slice(text, 1, text.size);
    }
    while (options->trims_end && text.size && (unsigned char)text.data[text.size - 1] <= ' ') {
        text.size--;
    }
    return text;
}

/* `text` is not empty. */
static bool needs_quotes(const CsvOptions *options, Str text) {
    Str separator = options->record.line_separator;
    bool is_one_byte = options->delimiter.size == 1;
    uint8_t delimiter = is_one_byte ? (uint8_t)options->delimiter.data[0] : '\n';
    uint8_t quote = options->quotes_quotes ? (uint8_t)options->quote : '\n';
    ByteBlock found = {0};
    size_t last = MAX(text.size, (size_t)BYTE_BLOCK_SIZE) - BYTE_BLOCK_SIZE;
    for (size_t at = 0; at < text.size; at += BYTE_BLOCK_SIZE) {
        ByteBlock block = byte_block_of(text, MIN(at, last));
        found |= (ByteBlock)((block == '\n') | (block == '\r') | (block == delimiter) | (block == quote));
    }
    return options->quotes_all || (byte_block_bits(found) & ((1U << MIN(text.size, (size_t)BYTE_BLOCK_SIZE)) - 1)) ||
           text.data[0] == options->quote || (!is_one_byte && str_find(text, options->delimiter) != SIZE_MAX) ||
           (separator.data && str_find(text, separator) != SIZE_MAX);
}

static void append_quoted(const CsvOptions *options, Str text, Buffer *out) {
    size_t copied = 0;
    buffer_append_char(out, options->quote);
    for (size_t at = 0; at < text.size; at++) {
        char byte = text.data[at];
        if (byte == options->quote || (byte == options->escape && options->escape && options->escape_of_escape)) {
            buffer_append(out, str_slice(text, copied, at));
            buffer_append_char(out, (char)(byte == options->quote ? options->escape : options->escape_of_escape));
            copied = at;
        }
    }
    buffer_append(out, str_slice(text, copied, text.size));
    buffer_append_char(out, options->quote);
}

/* Blanks at the end of a value count towards its quotes, even where they are then dropped. */
static void append_field(const CsvOptions *options, Str text, bool is_first, Buffer *out) {
    if (!is_first && options->delimiter.size == 1) {
        buffer_append_char(out, options->delimiter.data[0]);
    } else if (!is_first) {
        buffer_append(out, options->delimiter);
    }
    Str trimmed = trim(options, text);
    if (!trimmed.size) {
        Str stand_in = text.data ? options->empty_text : options->null_text;
        if (options->quotes_all && !str_is(stand_in, "\"\"")) {
            append_quoted(options, stand_in, out);
        } else {
            buffer_append(out, stand_in);
        }
    } else if (needs_quotes(options, str_slice(text, (size_t)(trimmed.data - text.data), text.size)) ||
               (is_first && text.data[0] == (options->comment ? options->comment : '#'))) {
        append_quoted(options, trimmed, out);
    } else {
        buffer_append(out, trimmed);
    }
}

static void append_value(const CsvOptions *options, const Vector *vector, size_t row, Buffer *out);

static void append_part(const CsvOptions *options, const Vector *vector, size_t row, const char *before, Buffer *out) {
    bool is_valid = vector_is_valid(vector, row);
    buffer_append_text(out, before);
    if (is_valid) {
        append_value(options, vector, row, out);
    } else if (options->null_text.size) {
        buffer_append(out, options->null_text);
    } else if (*before) {
        out->size--; /* nothing follows the blank */
    }
}

static void append_nested(const CsvOptions *options, const Vector *vector, size_t slot, Buffer *out) {
    TypeId id = vector->type->id;
    ListEntry list = id == TYPE_STRUCT ? (ListEntry){.offset = 0, .size = (uint32_t)vector->type->fields.count}
                                       : ((const ListEntry *)vector->values)[slot];
    buffer_append_char(out, id == TYPE_ARRAY ? '[' : '{');
    for (size_t at = 0; at < list.size; at++) {
        append_part(options, vector->children[id == TYPE_STRUCT ? at : 0], id == TYPE_STRUCT ? slot : list.offset + at,
                    at ? ", " : "", out);
        if (id == TYPE_MAP) {
            append_part(options, vector->children[1], list.offset + at, " -> ", out);
        }
    }
    buffer_append_char(out, id == TYPE_ARRAY ? ']' : '}');
}

static void append_value(const CsvOptions *options, const Vector *vector, size_t row, Buffer *out) {
    if (type_is_datetime(vector->type)) {
        record_append_time(&options->record, vector, row, out);
    } else if (vector->type->id == TYPE_STRING) {
        utf8_append_valid(out, vector_str_at(vector, row));
    } else if (vector->type->id == TYPE_BINARY) {
        record_append_binary(vector_str_at(vector, row), out);
    } else if (type_is_nested(vector->type)) {
        append_nested(options, vector_base(vector), vector_slot(vector, row), out);
    } else {
        value_format(out, vector, row, TEXT_LEGACY_CAST, options->record.zone);
    }
}

void csv_append_row(const CsvOptions *options, const Batch *columns, size_t row, Buffer *spare, Buffer *out) {
    for (size_t at = 0; at < columns->column_count; at++) {
        const Vector *column = columns->columns[at];
        Str text = {0};
        if (vector_is_valid(column, row) && column->type->id == TYPE_STRING &&
            utf8_is_ascii(vector_str_at(column, row))) {
            text = vector_str_at(column, row);
        } else if (vector_is_valid(column, row)) {
            spare->size = 0;
            append_value(options, column, row, spare);
            text = buffer_str(spare);
        }
        append_field(options, text, at == 0, out);
    }
}

void csv_append_header(const CsvOptions *options, const Type *schema, Buffer *out) {
    for (size_t at = 0; at < schema->fields.count; at++) {
        append_field(options, schema->fields.items[at].name, at == 0, out);
    }
}
