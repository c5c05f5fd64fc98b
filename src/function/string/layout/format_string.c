/* format_string.c: printf as java.util.Formatter has it. As in Spark, a date or a timestamp is the number stored. */
#include "function/hash/spark_hash.h"
#include "function/registry.h"
#include "function/row_kernel.h"
#include "function/string/layout/numeral.h"
#include "function/string/letter_case.h"
#include "value/scanner.h"
#include "value/utf8.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* In the order of `flag_letters`. */
enum { LEFT = 1, ALTERNATE = 2, PLUS = 4, SPACE = 8, ZEROES = 16, GROUPS = 32, BRACKETS = 64, PREVIOUS = 128 };
static const char flag_letters[] = "-#+ 0,(<";

/* %[index$][flags][width][.precision]conversion */
typedef struct Specifier {
    Str text;
    int64_t index; /* 0 for the next argument */
    unsigned flags;
    int64_t width;
    int64_t precision; /* -1 if there is none */
    char conversion;
} Specifier;

static unsigned allowed_flags(char conversion) {
    switch (ascii_lower(conversion)) {
    case 'd': return ~(unsigned)ALTERNATE;
    case 'f': return ~0U;
    case 'e': return ~(unsigned)GROUPS;
    case 'g': return ~(unsigned)ALTERNATE;
    case 'a': return ~(unsigned)(GROUPS | BRACKETS);
    case 'o':
    case 'x': return LEFT | ALTERNATE | ZEROES | PREVIOUS;
    default: return LEFT | PREVIOUS;
    }
}

static bool take_specifier(Scanner *in, Specifier *specifier) {
    const char *start = in->next - 1;
    *specifier = (Specifier){.precision = -1};
    Scanner ahead = *in;
    int64_t index;
    if (scanner_take_number(&ahead, 1, 9, &index) && index && scanner_take(&ahead, '$')) {
        *in = ahead;
        specifier->index = index;
    }
    for (const char *flag; scanner_peek(in) && (flag = strchr(flag_letters, *in->next)); in->next++) {
        specifier->flags |= 1U << (flag - flag_letters);
    }
    scanner_take_number(in, 0, 9, &specifier->width);
    bool valid = !scanner_take(in, '.') || scanner_take_number(in, 1, 9, &specifier->precision);
    char conversion = specifier->conversion = scanner_peek(in);
    in->next += !scanner_done(in);
    specifier->text = (Str){.data = start, .size = (size_t)(in->next - start)};
    unsigned flags = specifier->flags;
    return valid && conversion && strchr("sSbBcCdoxXeEfgGaAhH%n", conversion) &&
           !(flags & ~allowed_flags(conversion)) && (specifier->width || !(flags & (LEFT | ZEROES))) &&
           (~flags & (LEFT | ZEROES)) && (~flags & (PLUS | SPACE)) &&
           (specifier->precision < 0 || !strchr("cCdoxX%n", conversion));
}

static void pad_to(Buffer *out, size_t first, size_t at, int64_t width, char padding) {
    if (!width) {
        return;
    }
    int64_t missing = width - (int64_t)utf8_length((Str){.data = out->data + first, .size = out->size - first});
    if (missing > 0) {
        buffer_extend(out, (size_t)missing);
        memmove(out->data + at + missing, out->data + at, out->size - at - (size_t)missing);
        memset(out->data + at, padding, (size_t)missing);
    }
}

static void write_fixed(Buffer *out, const Specifier *specifier, const Numeral *numeral, int64_t places) {
    numeral_append(out, numeral, MIN(numeral->point - 1, 0), numeral->point, specifier->flags & GROUPS ? 3 : 0);
    if (places || specifier->flags & ALTERNATE) {
        buffer_append_char(out, '.');
    }
    numeral_append(out, numeral, numeral->point, numeral->point + places, 0);
}

static void write_floating(Buffer *out, const Specifier *specifier, Numeral numeral) {
    char conversion = ascii_lower(specifier->conversion);
    int64_t precision = specifier->precision < 0 ? 6 : specifier->precision;
    int64_t kept = MAX(precision, 1); /* significant digits */
    if (conversion == 'f') {
        kept = numeral.point + precision;
    } else if (conversion == 'e') {
        kept = precision + 1;
    }
    numeral_round(&numeral, kept, true);
    int exponent = numeral.count ? numeral.point - 1 : 0;
    if (conversion == 'f' || (conversion == 'g' && exponent >= -4 && exponent < kept)) {
        write_fixed(out, specifier, &numeral, conversion == 'f' ? precision : kept - exponent - 1);
        return;
    }
    numeral.point = 1;
    write_fixed(out, specifier, &numeral, kept - 1);
    buffer_format(out, "e%+03d", exponent);
}

/* Java writes at least one digit after the point, and no sign before a positive exponent. */
static void write_hexadecimal(Buffer *out, double value, int64_t precision) {
    char text[64];
    snprintf(text, sizeof(text), "%.*a", (int)(precision < 0 ? -1 : MAX(MIN(precision, 13), 1)), fabs(value));
    const char *exponent = strchr(text, 'p'), *fraction = text + 3 + (text + 3 < exponent);
    bool carried = text[2] == '2';
    buffer_format(out, "%c.%.*s", carried ? '1' : text[2], (int)(exponent - fraction), fraction);
    for (int64_t digits = exponent - fraction; digits < MAX(precision, 1); digits++) {
        buffer_append_char(out, '0');
    }
    buffer_format(out, "p%ld", strtol(exponent + 1, NULL, 10) + carried);
}

static void write_number(Buffer *out, const Specifier *specifier, const Vector *numbers, size_t row) {
    double value = type_is_floating(numbers->type) ? vector_double_at(numbers, row) : 0;
    if (isnan(value)) {
        buffer_append_text(out, "NaN");
        return;
    }
    Numeral numeral = isinf(value) ? (Numeral){.negative = value < 0} : numeral_of(numbers, row);
    unsigned flags = specifier->flags;
    bool brackets = numeral.negative && flags & BRACKETS;
    size_t first = out->size;
    if (numeral.negative) {
        buffer_append_char(out, brackets ? '(' : '-');
    } else if (flags & (PLUS | SPACE)) {
        buffer_append_char(out, flags & PLUS ? '+' : ' ');
    }
    bool is_hexadecimal = ascii_lower(specifier->conversion) == 'a' && !isinf(value);
    buffer_append(out, is_hexadecimal ? STR("0x") : STR(""));
    size_t digits = out->size;
    if (isinf(value)) {
        buffer_append_text(out, "Infinity");
    } else if (is_hexadecimal) {
        write_hexadecimal(out, value, specifier->precision);
    } else if (specifier->conversion == 'd') {
        write_fixed(out, specifier, &numeral, 0);
    } else {
        write_floating(out, specifier, numeral);
    }
    buffer_append(out, brackets ? STR(")") : STR(""));
    pad_to(out, first, digits, flags & ZEROES && !isinf(value) ? specifier->width : 0, '0');
}

static void write_bits(Buffer *out, const Specifier *specifier, const Vector *numbers, size_t row) {
    uint64_t bits = (uint64_t)vector_integer_at(numbers, row) & UINT64_MAX >> (64 - 8 * numbers->type->width);
    bool octal = specifier->conversion == 'o';
    size_t first = out->size;
    if (specifier->flags & ALTERNATE) {
        buffer_append_text(out, octal ? "0" : "0x");
    }
    size_t digits = out->size;
    buffer_format(out, octal ? "%" PRIo64 : "%" PRIx64, bits);
    pad_to(out, first, digits, specifier->flags & ZEROES ? specifier->width : 0, '0');
}

static bool is_whole(const Type *type) {
    return type_is_integral(type) || type_is_datetime(type) || type_is_interval(type);
}

static void write_text(Row *row, const Specifier *specifier, const Vector *value) {
    Buffer *out = &row->text;
    size_t first = out->size;
    bool valid = vector_is_valid(value, row->at);
    if (ascii_lower(specifier->conversion) == 'b' && (!valid || value->type->id != TYPE_BOOLEAN)) {
        buffer_append_text(out, valid ? "true" : "false");
    } else if (!valid) {
        buffer_append_text(out, "null");
    } else if (is_whole(value->type)) {
        char digits[NUMBER_TEXT_SIZE];
        buffer_append_bytes(out, digits, number_write_integer(digits, (int64_t)vector_integer_at(value, row->at)));
    } else {
        TextStyle style = value->type->id == TYPE_DECIMAL ? TEXT_LEGACY_CAST : TEXT_RESULT;
        value_format(out, value, row->at, style, row->call->semantics.zone);
    }
    if (specifier->precision >= 0) {
        out->size = utf8_skip((Str){.data = out->data, .size = out->size}, first, specifier->precision);
    }
}

/* What hashCode gives for the value as Spark holds it. */
static uint32_t java_hash(const Vector *value, size_t row) {
    const Type *type = value->type;
    switch (type->id) {
    case TYPE_STRING: return (uint32_t)spark_hash_row(SPARK_MURMUR3, value, row, SPARK_HASH_SEED);
    case TYPE_BOOLEAN: return vector_integer_at(value, row) ? 1231 : 1237;
    case TYPE_FLOAT: return VECTOR_AT(uint32_t, value, row);
    default: break;
    }
    uint64_t bits = type->width == 8 ? VECTOR_AT(uint64_t, value, row) : (uint32_t)vector_integer_at(value, row);
    return (uint32_t)(bits ^ bits >> 32);
}

/* False if the conversion does not take the value. */
static bool write_value(Row *row, const Specifier *specifier, const Vector *value) {
    char conversion = ascii_lower(specifier->conversion);
    bool is_plain_integer = conversion == 'd' && !specifier->flags && is_whole(value->type);
    if (conversion == 's' || conversion == 'b' || is_plain_integer || !vector_is_valid(value, row->at)) {
        write_text(row, specifier, value);
        return true;
    }
    if (conversion == 'h') {
        bool is_known = is_whole(value->type) || type_is_floating(value->type) || value->type->id == TYPE_STRING ||
                        value->type->id == TYPE_BOOLEAN;
        size_t first = row->text.size;
        buffer_format(&row->text, "%" PRIx32, is_known ? java_hash(value, row->at) : 0);
        row->text.size = MIN(row->text.size, first + MIN((size_t)specifier->precision, (size_t)8));
        return is_known;
    }
    if (strchr("efga", conversion) ? !type_is_floating(value->type) : !is_whole(value->type)) {
        return false;
    }
    if (conversion == 'c') {
        Int128 code = vector_integer_at(value, row->at);
        if (code < 0 || code > 0x10ffff || value->type->id == TYPE_BIGINT) {
            return false;
        }
        utf8_append(&row->text, (int32_t)code);
        return true;
    }
    (conversion == 'o' || conversion == 'x' ? write_bits : write_number)(&row->text, specifier, value, row->at);
    return true;
}

static bool refuse(const Row *row, const Specifier *specifier, const char *reason) {
    return error_set(row->err, ERR_INVALID_FORMAT_STRING, param_function(row->call->function),
                     param_str("specifier", specifier->text), param_text("reason", reason));
}

static bool write_specifier(Row *row, const Specifier *specifier, size_t argument) {
    Buffer *out = &row->text;
    size_t first = out->size;
    bool has_text = argument < row->call->count && row->args[argument]->type->storage == STORAGE_STRING;
    size_t text_size = has_text ? row_str(row, argument).size : 0;
    if (!row_reserve_text(row, (UInt128)specifier->width + specifier->precision + 1 + text_size)) {
        return false;
    }
    if (specifier->conversion == '%' || specifier->conversion == 'n') {
        buffer_append_char(out, specifier->conversion == '%' ? '%' : '\n');
    } else if (!argument || argument >= row->call->count) {
        return refuse(row, specifier, "it has no argument");
    } else if (!write_value(row, specifier, row->args[argument])) {
        return refuse(
            row, specifier,
            param_format("", "it does not take this %s", param_type("", row->args[argument]->type).value).value);
    }
    if (specifier->conversion != ascii_lower(specifier->conversion)) {
        Str written = arena_str(row->call->scratch, (Str){.data = out->data + first, .size = out->size - first});
        out->size = first;
        text_append_upper(out, written);
    }
    pad_to(out, first, specifier->flags & LEFT ? out->size : first, specifier->width, ' ');
    return true;
}

typedef LIST_OF(Specifier) SpecifierList;

/* The specifiers of a literal format are read once. `number` counts those before this one. */
static bool next_specifier(const Row *row, Scanner *in, size_t number, Specifier *specifier) {
    SpecifierList *known = row->call->state;
    if (known && number < known->count) {
        *specifier = known->items[number];
        in->next += specifier->text.size - 1;
        return true;
    }
    bool is_valid = take_specifier(in, specifier);
    if (known && is_valid) {
        specifier->text = arena_str(row->call->arena, specifier->text);
        list_push(row->call->arena, known, *specifier);
    }
    return is_valid;
}

static bool prepare_format(Call *call, UNUSED Error *err) {
    call->state = call->constants[0] ? ARENA_NEW(call->arena, SpecifierList) : NULL;
    return true;
}

static inline bool format_row(Row *row) {
    if (!vector_is_valid(row->args[0], row->at)) {
        return row_return_null(row);
    }
    Scanner in = scanner_over(row_valid_str(row, 0));
    Buffer *out = row_start_text(row);
    for (size_t next = 1, argument = 0, number = 0; !scanner_done(&in);) {
        Specifier specifier;
        if (!scanner_take(&in, '%')) {
            buffer_append_char(out, *in.next++);
            continue;
        }
        if (!next_specifier(row, &in, number++, &specifier)) {
            return specifier.conversion && strchr("tT", specifier.conversion)
                       ? error_unsupported(row->err, "the conversion %%%c in a format", specifier.conversion)
                       : refuse(row, &specifier, "it is malformed");
        }
        if (specifier.conversion != '%' && specifier.conversion != 'n' && !(specifier.flags & PREVIOUS)) {
            argument = specifier.index ? (size_t)specifier.index : next++;
        }
        if (!write_specifier(row, &specifier, argument)) {
            return false;
        }
    }
    return row_return_text(row);
}
ROW_KERNEL(format)

static bool bind_format(Binding *binding, Error *err) {
    const Vector *pattern = binding->constants[0];
    binding->nullable = binding->nullables[0];
    if (pattern && pattern->type->id == TYPE_STRING && vector_is_valid(pattern, 0) &&
        str_find(vector_str_at(pattern, 0), STR("%0$")) != SIZE_MAX) {
        return error_set(err, ERR_FORMAT_ZERO_INDEX, param_function(binding->function));
    }
    return true;
}

static const Function functions[] = {
    {.name = "format_string",
     .aliases = WORDS("printf"),
     .signature = "string, any... -> string",
     .summary = "The values laid out by a format of Java's printf.",
     .flags = FUNCTION_SEES_NULLS,
     .bind = bind_format,
     .prepare = prepare_format,
     .kernel = format,
     .evaluation = EVALUATE_FIRST_DECIDES},
};
FUNCTION_FAMILY(format_string, functions);
