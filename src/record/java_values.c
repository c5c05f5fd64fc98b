/* java_values.c: Java's parsers, as restrictions of those of casts. */
#include "record/java_values.h"

#include "column/number_text.h"
#include "column/scanner.h"
#include "column/value_text.h"
#include "record/plain_values.h"

#include <math.h>

static bool is_trimmed(Str text) { return number_trim(text).size == text.size; }

bool java_parse_integer(Str text, int64_t *value) { return is_trimmed(text) && number_parse_integer(text, value); }

static bool spells_as_java(Str text, double value) {
    bool is_word = !isfinite(value);
    for (size_t at = 0; is_word && at < text.size; at++) {
        is_word = !ascii_is_digit(text.data[at]);
    }
    text = str_trim(text);
    return !is_word || str_ends_with(text, STR("NaN")) || str_ends_with(text, STR("Infinity"));
}

bool java_parse_double(Str text, double *value) {
    return number_parse_double(text, value) && spells_as_java(text, *value);
}

bool java_parse_value(Str text, Vector *into, size_t row) {
    int64_t integer;
    double number;
    switch (into->type->id) {
    case TYPE_BOOLEAN:
        ((bool *)into->values)[row] = str_is_fold(text, "true");
        return ((bool *)into->values)[row] || str_is_fold(text, "false");
    case TYPE_DOUBLE: return java_parse_double(text, (double *)into->values + row);
    case TYPE_FLOAT: return java_parse_double(text, &number) && number_parse_float(text, (float *)into->values + row);
    case TYPE_DECIMAL: return is_trimmed(text) && value_parse(NULL, text, NULL, into, row);
    default: return java_parse_integer(text, &integer) && plain_store_integer(into, row, into->type->id, integer);
    }
}

static Str without_commas(Arena *scratch, Str text) {
    if (!memchr(text.data, ',', text.size)) {
        return text;
    }
    char *kept = arena_allocate(scratch, text.size);
    size_t size = 0;
    for (size_t at = 0; at < text.size; at++) {
        kept[size] = text.data[at];
        size += text.data[at] != ',';
    }
    return (Str){kept, size};
}

bool java_parse_grouped(Arena *scratch, Str text, Vector *into, size_t row) {
    return java_parse_value(without_commas(scratch, text), into, row);
}

void java_store_floating(Vector *into, size_t row, double value) {
    if (into->type->id == TYPE_FLOAT) {
        ((float *)into->values)[row] = (float)value;
    } else {
        ((double *)into->values)[row] = value;
    }
}

const Type *java_decimal_type(Arena *scratch, Str text) {
    NumberParts parts;
    if (!is_trimmed(text) || !number_split(without_commas(scratch, text), &parts) || parts.suffix.size) {
        return NULL;
    }
    int64_t digits = (int64_t)(parts.whole.size + parts.fraction.size), zeroes = 0;
    while (zeroes < digits - 1 && !number_digit_at(&parts, zeroes)) {
        zeroes++;
    }
    int64_t scale = (int64_t)parts.fraction.size - parts.exponent, precision = MAX(digits - zeroes, scale);
    return scale >= 0 && precision <= DECIMAL_MAX_PRECISION ? type_decimal((int)precision, (int)scale) : NULL;
}
