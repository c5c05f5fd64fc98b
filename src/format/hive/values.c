/* values.c: parsing and writing fields. */
#include "format/hive/values.h"

#include "base/hash.h"
#include "base/text/byte_search.h"
#include "record/java_values.h"
#include "record/plain_values.h"
#include "value/base64.h"
#include "value/number/number_text.h"
#include "value/scanner.h"
#include "value/utf8.h"
#include "vector/value_text.h"

/* A separator is given as a number or as a character, of which Hive keeps the low byte. */
static char byte_of(Str text, char otherwise) {
    int64_t number;
    if (str_to_int64(text, &number) && number == (int8_t)number) {
        return (char)number;
    }
    return (char)(text.size ? utf8_next(text, &(size_t){0}) : otherwise);
}

static size_t levels_of(const Type *type) {
    size_t below = 0;
    for (size_t at = 0; at < type->fields.count; at++) {
        size_t levels = levels_of(type_child(type, at));
        below = MAX(below, levels);
    }
    return below + type_is_nested(type) + (type->id == TYPE_MAP);
}

static Str first_given(Options options, const char *name, const char *other_name) {
    Str value = options_get(options, name);
    return value.data ? value : options_get(options, other_name);
}

bool hive_dialect(Options options, Semantics semantics, const Type *schema, HiveDialect *dialect, Error *err) {
    Str escape = options_get(options, "escape.delim");
    *dialect = (HiveDialect){
        .separators = {byte_of(first_given(options, "field.delim", "serialization.format"), 1),
                       byte_of(first_given(options, "collection.delim", "colelction.delim"),
                               2), /* Hive 2 spells it so */
                       byte_of(options_get(options, "mapkey.delim"), 3),
                       4,
                       5,
                       6,
                       7,
                       8,
                       11,
                       14,
                       15,
                       16,
                       17,
                       18,
                       19,
                       20,
                       21,
                       22,
                       23,
                       24,
                       25,
                       26,
                       28,
                       29},
        .has_escape = escape.data,
        .escape = byte_of(escape, '\\'),
        .null_text = option_text(options, "serialization.null.format", "\\N"),
        .zone = semantics.zone,
    };
    if (options_get(options, "timestamp.formats").data) {
        return error_unsupported(err, "the SerDe property timestamp.formats");
    }
    return option_flag(options, "serialization.escape.crlf", &dialect->escapes_line_breaks, err) &&
           option_flag(options, "serialization.last.column.takes.rest", &dialect->last_takes_rest, err) &&
           (levels_of(schema) <= HIVE_MAX_LEVELS || error_limit(err, "The nesting of a text table", HIVE_MAX_LEVELS));
}

Str hive_take_part(const HiveDialect *dialect, Str *rest, char separator) {
    const char *start = rest->data, *end = start + rest->size, *at = start;
    char escape = (char)(dialect->has_escape ? dialect->escape : separator);
    while ((at = bytes_find_either(at, end, separator, escape)) < end && *at != separator) {
        at += 1 + (at + 1 < end);
    }
    *rest = at < end ? (Str){.data = at + 1, .size = (size_t)(end - at - 1)} : (Str){0};
    return (Str){.data = start, .size = (size_t)(at - start)};
}

static Str unescape(const HiveParser *parser, Str text) {
    const HiveDialect *dialect = parser->dialect;
    if (!dialect->has_escape || !memchr(text.data, dialect->escape, text.size)) {
        return text;
    }
    char *plain = arena_allocate(parser->scratch, text.size);
    size_t size = 0;
    for (size_t at = 0; at < text.size; at++) {
        char byte = text.data[at];
        if (byte == dialect->escape && at + 1 < text.size) {
            byte = text.data[++at];
            if (byte == 'n') {
                byte = '\n';
            } else if (byte == 'r') {
                byte = '\r';
            }
        }
        plain[size++] = byte;
    }
    return (Str){.data = plain, .size = size};
}

/* "yyyy-m-d", where a day past its month's end counts on into the next, as in java.sql.Date. */
static bool take_date(Scanner *in, int64_t *days) {
    int64_t year = 0, month = 0, day = 0;
    if (!scanner_take_number(in, 4, 4, &year) || !scanner_take(in, '-') || !scanner_take_number(in, 1, 2, &month) ||
        !scanner_take(in, '-') || !scanner_take_number(in, 1, 2, &day) || month < 1 || month > 12 || day < 1 ||
        day > 31) {
        return false;
    }
    *days = calendar_days((CivilDate){.year = (int32_t)year, .month = (int32_t)month, .day = (int32_t)day});
    return true;
}

/* A date, then "h:m:s[.fraction]". */
static bool parse_timestamp(Str text, int64_t *local) {
    enum { MAX_FRACTION_DIGITS = 9 };
    Scanner in = scanner_over(str_trim(text));
    int64_t days = 0, hour = 0, minute = 0, second = 0;
    if (!take_date(&in, &days) || !scanner_take(&in, ' ') || !scanner_take_number(&in, 1, 2, &hour) ||
        !scanner_take(&in, ':') || !scanner_take_number(&in, 1, 2, &minute) || !scanner_take(&in, ':') ||
        !scanner_take_number(&in, 1, 2, &second)) {
        return false;
    }
    Str fraction = scanner_take(&in, '.') ? scanner_take_digits(&in) : STR("0");
    *local = days * MICROS_PER_DAY + hour * MICROS_PER_HOUR + minute * MICROS_PER_MINUTE + second * MICROS_PER_SECOND +
             digits_as_micros(fraction);
    return scanner_done(&in) && fraction.size && fraction.size <= MAX_FRACTION_DIGITS;
}

/* Base 64 for URLs has two digits of its own. */
static char from_url_alphabet(char digit) {
    switch (digit) {
    case '-': return '+';
    case '_': return '/';
    default: return digit;
    }
}

/* Text that holds only what Base64 may, in either of its alphabets, is decoded up to its padding. Other text is kept.
 */
static Str decode_binary(Arena *scratch, Str text) {
    Buffer digits = {.arena = scratch}, bytes = digits;
    bool is_padded = false;
    for (size_t at = 0; at < text.size; at++) {
        char byte = from_url_alphabet(text.data[at]);
        is_padded |= byte == '=';
        if (ascii_is_letter(byte) || ascii_is_digit(byte) || byte == '+' || byte == '/') {
            buffer_append_bytes(&digits, &byte, !is_padded);
        } else if (byte != '=' && byte != ' ' && byte != '\t') {
            return text;
        }
    }
    digits.size -= digits.size % 4 == 1;
    return base64_read(buffer_str(&digits), false, &bytes) && bytes.size ? buffer_str(&bytes) : text;
}

static bool parse_scalar(const HiveParser *parser, Str text, Vector *into, size_t row) {
    TypeId id = into->type->id;
    Scanner in = scanner_over(text);

    int64_t value = 0;
    switch (id) {
    case TYPE_STRING: return plain_value(unescape(parser, text), id, into, row);
    case TYPE_BINARY: return plain_value(decode_binary(parser->scratch, text), TYPE_STRING, into, row);
    case TYPE_TINYINT:
    case TYPE_SMALLINT:
    case TYPE_INT:
    case TYPE_BIGINT:
        return number_trim(text).size == text.size && text.size &&
               (text.size > 2 || text.data[text.size - 1] != '.' || ascii_is_digit(text.data[0])) &&
               number_parse_truncated(text, &value) && plain_store_integer(into, row, id, value);
    case TYPE_BOOLEAN:
    case TYPE_FLOAT:
    case TYPE_DECIMAL:
    case TYPE_DOUBLE: return java_parse_value(text, into, row);
    case TYPE_DATE:
        return take_date(&in, &value) && scanner_done(&in) && plain_store_integer(into, row, TYPE_INT, value);
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_NTZ:
        return parse_timestamp(text, &value) &&
               plain_store_integer(into, row, TYPE_BIGINT,
                                   id == TYPE_TIMESTAMP ? zone_to_instant(parser->dialect->zone, value) : value);
    default: return value_parse(parser->scratch, text, parser->dialect->zone, into, row);
    }
}

static bool add_item(HiveParser *parser, Str text, size_t level, Slots *items, Error *err) {
    return slots_add(items, err) && hive_parse_value(parser, text, level, items, items->vector.count - 1, err);
}

/* A table of the keys of one map, by their position. An entry with a NULL or repeated key is dropped. */
static bool is_new_key(Slots *keys, uint32_t *table, size_t mask) {
    uint32_t last = keys->vector.count - 1;
    if (!slots_is_valid(keys, last) || type_is_nested(keys->vector.type)) {
        return slots_is_valid(keys, last);
    }
    size_t width = keys->vector.type->width;
    const char *values = keys->vector.values;
    bool is_text = keys->vector.type->storage == STORAGE_STRING;
    Str key = is_text ? vector_str_at(&keys->vector, last) : (Str){.data = values + last * width, .size = width};
    size_t bucket = hash_bytes(key.data, key.size) & mask;
    for (; table[bucket]; bucket = (bucket + 1) & mask) {
        uint32_t other = table[bucket] - 1;
        if (str_equal(key, is_text ? vector_str_at(&keys->vector, other)
                                   : (Str){.data = values + other * width, .size = width})) {
            return false;
        }
    }
    table[bucket] = last + 1;
    return true;
}

static bool parse_map(HiveParser *parser, Str text, size_t level, Slots *slots, Error *err) {
    const HiveDialect *dialect = parser->dialect;
    Slots *keys = &slots->children[0];
    size_t entries = 1;
    for (size_t at = 0; at < text.size; at++) {
        entries += text.data[at] == dialect->separators[level];
    }
    size_t buckets = next_power_of_two(2 * entries);
    uint32_t *table = ARENA_ARRAY(parser->scratch, uint32_t, buckets);
    while (text.data) {
        Str value = hive_take_part(dialect, &text, dialect->separators[level]);
        if (!add_item(parser, hive_take_part(dialect, &value, dialect->separators[level + 1]), level + 2, keys, err)) {
            return false;
        }
        if (!is_new_key(keys, table, buckets - 1)) {
            slots_set_null(keys, --keys->vector.count);
        } else if (!add_item(parser, value, level + 2, &slots->children[1], err)) {
            return false;
        }
    }
    return true;
}

static bool parse_nested(HiveParser *parser, Str text, size_t level, Slots *slots, size_t row, Error *err) {
    const Type *type = slots->vector.type;
    char separator = parser->dialect->separators[level];
    bool ok = true;
    if (type->id == TYPE_STRUCT) {
        for (size_t at = 0; ok && text.data && at < type->fields.count; at++) {
            ok = hive_parse_value(parser, hive_take_part(parser->dialect, &text, separator), level + 1,
                                  &slots->children[at], row, err);
        }
        slots_set_valid(slots, row);
        return ok;
    }
    uint32_t first = slots->children[0].vector.count;
    text = text.size ? text : (Str){0};
    while (ok && text.data && type->id == TYPE_ARRAY) {
        ok = add_item(parser, hive_take_part(parser->dialect, &text, separator), level + 1, slots->children, err);
    }
    ok = ok && (!text.data || parse_map(parser, text, level, slots, err));
    slots_set_list(slots, row, first);
    return ok;
}

bool hive_parse_value(HiveParser *parser, Str text, size_t level, Slots *slots, size_t row, Error *err) {
    if (!text.data || str_equal(text, parser->dialect->null_text)) {
        return true;
    }
    if (type_is_nested(slots->vector.type)) {
        return parse_nested(parser, text, level, slots, row, err);
    }
    if (parse_scalar(parser, text, &slots->vector, row)) {
        slots_set_valid(slots, row);
    } else if (!parser->misfit.data && str_trim(text).size) {
        parser->misfit = text;
        parser->misfit_type = slots->vector.type;
    }
    return true;
}

static void append_escaped(const HiveDialect *dialect, Str text, Buffer *out) {
    size_t copied = 0;
    for (size_t at = 0; dialect->has_escape && at < text.size; at++) {
        char byte = text.data[at];
        bool breaks = dialect->escapes_line_breaks && (byte == '\n' || byte == '\r');
        if (breaks || byte == dialect->escape || memchr(dialect->separators, byte, HIVE_MAX_LEVELS)) {
            buffer_append(out, str_slice(text, copied, at));
            buffer_append_char(out, dialect->escape);
            if (breaks) {
                byte = byte == '\n' ? 'n' : 'r';
            }
            buffer_append_char(out, byte);
            copied = at + 1;
        }
    }
    buffer_append(out, str_slice(text, copied, text.size));
}

static void append_nested(const HiveDialect *dialect, const Vector *vector, size_t slot, size_t level, Buffer *out) {
    TypeId id = vector->type->id;
    ListEntry list = id == TYPE_STRUCT ? (ListEntry){.offset = 0, .size = (uint32_t)vector->type->fields.count}
                                       : ((const ListEntry *)vector->values)[slot];
    for (size_t at = 0; at < list.size; at++) {
        if (at) {
            buffer_append_char(out, dialect->separators[level]);
        }
        hive_append_value(dialect, vector->children[id == TYPE_STRUCT ? at : 0],
                          id == TYPE_STRUCT ? slot : list.offset + at, level + 1 + (id == TYPE_MAP), out);
        if (id == TYPE_MAP) {
            buffer_append_char(out, dialect->separators[level + 1]);
            hive_append_value(dialect, vector->children[1], list.offset + at, level + 2, out);
        }
    }
}

void hive_append_value(const HiveDialect *dialect, const Vector *vector, size_t row, size_t level, Buffer *out) {
    if (!vector_is_valid(vector, row)) {
        buffer_append(out, dialect->null_text);
    } else if (vector->type->id == TYPE_STRING) {
        append_escaped(dialect, vector_str_at(vector, row), out);
    } else if (vector->type->id == TYPE_BINARY) {
        base64_append(out, vector_str_at(vector, row), false);
    } else if (type_is_nested(vector->type)) {
        append_nested(dialect, vector_base(vector), vector_slot(vector, row), level, out);
    } else {
        value_format(out, vector, row, TEXT_CAST, dialect->zone);
    }
}
