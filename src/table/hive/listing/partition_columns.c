/* partition_columns.c: Spark's rules for the types of partition values. */
#include "table/hive/listing/partition_columns.h"

#include "catalog/partition_path.h"
#include "record/java_values.h"
#include "value/datetime/date_text.h"
#include "value/number/decimal.h"
#include "value/number/number_text.h"
#include "value/utf8.h"

#define INFERS_TYPES "spark.sql.sources.partitionColumnTypeInference.enabled"

/* The digits that an INT and a BIGINT have as decimals. */
enum { INT_DIGITS = 10, BIGINT_DIGITS = 20 };

static bool has_shape(Str text, const char *shape) {
    bool same = text.size >= strlen(shape);
    for (size_t at = 0; same && shape[at]; at++) {
        same = shape[at] == '9' ? text.data[at] >= '0' && text.data[at] <= '9' : text.data[at] == shape[at];
    }
    return same;
}

/* A number with no fraction that has up to 38 digits, such as 12E3; else NULL. */
static const Type *type_of_whole_decimal(Str text) {
    NumberParts parts;
    if (number_trim(text).size != text.size || !number_split(text, &parts) || parts.suffix.size) {
        return NULL;
    }
    int64_t digits = (int64_t)(parts.whole.size + parts.fraction.size);
    int64_t zeroes = 0;
    while (zeroes < digits - 1 && !number_digit_at(&parts, zeroes)) {
        zeroes++;
    }
    int64_t shift = parts.exponent - (int64_t)parts.fraction.size;
    int64_t precision = digits - zeroes + shift;
    return shift >= 0 && precision <= DECIMAL_MAX_PRECISION ? type_decimal((int)precision, 0) : NULL;
}

/* yyyy-MM-dd, in which a year of more digits, or before 0, has a sign. */
static bool is_date(Str text) {
    size_t size = strlen("9999-99-99");
    bool has_sign = str_starts_with(text, STR("+")) || str_starts_with(text, STR("-"));
    bool has_size = has_sign ? text.size > size + (text.data[0] == '+') : text.size == size;
    return has_size && has_shape(str_slice(text, text.size - size, text.size), "9999-99-99") &&
           date_parse(text, &(int32_t){0});
}

static bool is_timestamp(Str text) {
    const char *shape = text.size > strlen("9999-99-99 99:99:99") ? "9999-99-99 99:99:99.9" : "9999-99-99 99:99:99";
    return text.size == strlen(shape) && has_shape(text, shape) && timestamp_parse(text, zone_utc(), &(int64_t){0});
}

/* Only a timestamp may have escapes. */
static const Type *type_of_value(Arena *scratch, Str escaped) {
    int64_t integer;
    Str digits = utf8_with_ascii_digits(scratch, escaped);
    if (java_parse_integer(digits, &integer)) {
        return type_of(integer == (int32_t)integer ? TYPE_INT : TYPE_BIGINT);
    }
    const Type *decimal = type_of_whole_decimal(digits);
    if (decimal) {
        return decimal;
    }
    if (java_parse_double(escaped, &(double){0})) {
        return type_of(TYPE_DOUBLE);
    }
    if (is_date(escaped)) {
        return type_of(TYPE_DATE);
    }
    return type_of(is_timestamp(partition_path_unescape(scratch, escaped)) ? TYPE_TIMESTAMP : TYPE_STRING);
}

/* Values meet as strings wherever another type would lose something. */
static const Type *wider_type(const Type *a, const Type *b) {
    if (a->id > b->id || (a->id == b->id && a->precision > b->precision)) {
        return wider_type(b, a);
    }
    if (type_is_integral(a) && b->id == TYPE_DECIMAL) {
        int digits = a->id == TYPE_INT ? INT_DIGITS : BIGINT_DIGITS;
        return type_decimal(MAX(digits, (int)b->precision), 0);
    }
    bool widens = a->id == b->id || a->id == TYPE_NULL || (a->id == TYPE_INT && type_is_numeric(b)) ||
                  (a->id == TYPE_DATE && b->id == TYPE_TIMESTAMP);
    return widens ? b : type_of(TYPE_STRING);
}

static bool take_names(Arena *arena, const Source *source, StrList parts, FieldList *columns, Error *err) {
    for (size_t at = 0; at < parts.count; at += 2) {
        Str name = arena_str(arena, partition_path_unescape(arena, parts.items[at]));
        for (size_t earlier = 0; earlier < columns->count; earlier++) {
            if (semantics_same_name(source->semantics, columns->items[earlier].name, name)) {
                return error_set(err, ERR_COLUMN_ALREADY_EXISTS, param_id("columnName", name));
            }
        }
        list_push(arena, columns, (Field){.name = name, .type = type_of(TYPE_NULL), .nullable = true});
    }
    return true;
}

static bool add_folder(Arena *arena, const Source *source, const FoundFolder *folder, FieldList *columns, Error *err) {
    bool infers_types = !str_is_fold(str_trim(options_get(source->options, INFERS_TYPES)), "false");
    StrList parts = partition_path_split_escaped(arena, folder->partition);
    if (!columns->count && !take_names(arena, source, parts, columns, err)) {
        return false;
    }
    for (size_t at = 0; at < parts.count / 2; at++) {
        Str name = partition_path_unescape(arena, parts.items[2 * at]);
        Str value = parts.items[2 * at + 1];
        if (parts.count != 2 * columns->count || !str_equal_fold(name, columns->items[at].name)) {
            return error_set(err, ERR_CONFLICTING_PARTITION_COLUMNS, param_str("path", folder->path));
        }
        if (infers_types && value.data) {
            columns->items[at].type = wider_type(columns->items[at].type, type_of_value(arena, value));
        }
    }
    return true;
}

bool partition_columns_infer(const FileWalk *walk, const Source *source, FieldList *columns, Error *err) {
    for (size_t at = 0; at < walk->folders.count; at++) {
        if (!add_folder(walk->arena, source, &walk->folders.items[at], columns, err)) {
            return false;
        }
    }
    for (size_t at = 0; at < columns->count; at++) {
        if (columns->items[at].type->id == TYPE_NULL) {
            columns->items[at].type = type_of(TYPE_STRING);
        }
    }
    return true;
}
