/* literal.c: numbers, strings, and literals that name their type. */
#include "sql/grammar.h"
#include "value/datetime/date_text.h"
#include "value/number/decimal.h"
#include "value/number/number_text.h"

#include <math.h>
#include <stdlib.h>

/* Each of the readers here returns NULL once it has failed the parser. */

static const Vector *out_of_range(Parser *parser, size_t first, Str text, const Type *type, ErrorParam minimum,
                                  ErrorParam maximum) {
    parser_fail(parser, first, ERR_INVALID_NUMERIC_LITERAL_RANGE, param_str("rawStrippedQualifier", text),
                param_str("typeName", type_name(parser->arena, type)), minimum, maximum);
    return NULL;
}

static const Vector *read_integer(Parser *parser, size_t first, Str text, TypeId id) {
    const Type *type = type_of(id);
    int64_t maximum = (int64_t)(UINT64_MAX >> (65 - 8 * type->width));
    int64_t value = 0;
    if (!str_to_int64(text, &value) || value > maximum || value < -maximum - 1) {
        return out_of_range(parser, first, text, type, param_int("minValue", -maximum - 1),
                            param_int("maxValue", maximum));
    }
    return value_integer(parser->arena, type, value);
}

static const Vector *read_floating(Parser *parser, size_t first, Str text, TypeId id) {
    double value = 0;
    float narrow = 0;
    bool valid = id == TYPE_FLOAT ? number_parse_float(text, &narrow) : number_parse_double(text, &value);
    value = id == TYPE_FLOAT ? narrow : value;
    if (!valid || isinf(value)) {
        const char *maximum = id == TYPE_FLOAT ? "3.4028234663852886E+38" : "1.7976931348623157E+308";
        return out_of_range(parser, first, text, type_of(id), param_format("minValue", "-%s", maximum),
                            param_text("maxValue", maximum));
    }
    return value_double(parser->arena, type_of(id), value);
}

/* The type has just the digits that are written. `text` ends in a NUL. */
static const Vector *read_decimal(Parser *parser, size_t first, Str text) {
    int64_t digits = 0;
    int64_t scale = 0;
    bool after_point = false;
    const char *next = text.data + (text.data[0] == '-');
    for (; *next && (*next | 0x20) != 'e'; next++) {
        digits += *next != '.' && (digits || *next != '0');
        scale += after_point;
        after_point |= *next == '.';
    }
    int64_t exponent = *next ? strtoll(next + 1, NULL, 10) : 0;
    scale -= MAX(MIN(exponent, INT32_MAX), INT32_MIN);
    int64_t precision = scale < 0 ? MAX(digits, 1) - scale : MAX(MAX(digits, 1), scale);
    const Type *type = precision > DECIMAL_MAX_PRECISION ? NULL : type_decimal((int)precision, (int)MAX(scale, 0));
    Int128 unscaled = 0;
    if (!type || decimal_parse(text, type, &unscaled) != DECIMAL_PARSED) {
        parser_fail(parser, first, ERR_DECIMAL_TOO_PRECISE, param_int("precision", precision),
                    param_int("maxPrecision", DECIMAL_MAX_PRECISION));
        return NULL;
    }
    return value_integer(parser->arena, type, unscaled);
}

static const Vector *read_number(Parser *parser, size_t first) {
    const char *sign = parser_accept(parser, "-") ? "-" : "";
    Str written = arena_lower(parser->arena, parser_next(parser).text);
    size_t size = strcspn(written.data, "lsyfdb");
    Str text = arena_format(parser->arena, "%s%.*s", sign, (int)size, written.data);
    int64_t value = 0;
    switch (written.data[size]) {
    case 'l': return read_integer(parser, first, text, TYPE_BIGINT);
    case 's': return read_integer(parser, first, text, TYPE_SMALLINT);
    case 'y': return read_integer(parser, first, text, TYPE_TINYINT);
    case 'f': return read_floating(parser, first, text, TYPE_FLOAT);
    case 'd': return read_floating(parser, first, text, TYPE_DOUBLE);
    case 'b': return read_decimal(parser, first, text);
    default:
        if (str_to_int64(text, &value)) {
            return value_integer(parser->arena, type_of(value == (int32_t)value ? TYPE_INT : TYPE_BIGINT), value);
        }
        if (strchr(text.data, 'e') && !semantics_has(parser->semantics, WITH_EXPONENT_IS_DECIMAL)) {
            return read_floating(parser, first, text, TYPE_DOUBLE);
        }
        return read_decimal(parser, first, text);
    }
}

/* An odd number of digits has a zero before it. NULL if the text is not hexadecimal. */
static const Vector *read_hexadecimal(Arena *arena, Str text) {
    if (strspn(text.data, "0123456789abcdefABCDEF") != text.size) {
        return NULL;
    }
    size_t size = (text.size + 1) / 2;
    uint8_t *bytes = arena_zeroed(arena, size);
    for (size_t at = 0; at < text.size; at++) {
        int digit = text.data[at] <= '9' ? text.data[at] - '0' : (text.data[at] | 0x20) - 'a' + 10;
        uint8_t *byte = &bytes[(at + text.size % 2) / 2];
        *byte = (uint8_t)(*byte << 4 | digit);
    }
    return value_str(arena, type_of(TYPE_BINARY), (Str){.data = (const char *)bytes, .size = size});
}

/* NULL if the text is no such value. */
static const Vector *read_datetime(const Parser *parser, Str text, TypeId id) {
    if (id == TYPE_DATE) {
        int32_t days;
        return date_parse(text, &days) ? value_integer(parser->arena, type_of(id), days) : NULL;
    }
    int64_t micros;
    bool valid = id == TYPE_TIMESTAMP ? timestamp_parse(text, parser->semantics.zone, &micros)
                                      : timestamp_parse_local(text, &micros);
    return valid ? value_integer(parser->arena, type_of(id), micros) : NULL;
}

/* A plain TIMESTAMP is of the session's default kind, unless its text names a zone. */
static TypeId datetime_type(const Parser *parser, Token name, Str text) {
    if (token_is_any(name, "DATE")) {
        return TYPE_DATE;
    }
    if (token_is_any(name, "TIMESTAMP") && !timestamp_text_has_zone(text)) {
        return semantics_timestamp(parser->semantics);
    }
    return token_is_any(name, "TIMESTAMP_NTZ") ? TYPE_TIMESTAMP_NTZ : TYPE_TIMESTAMP;
}

/* DATE 'today' and its like depend on the clock, so they stay casts, which the analyzer works out. */
static bool is_special_datetime(Str text) { return date_text_special_word(text).size; }

static const Expr *parse_typed_literal(Parser *parser) {
    size_t first = parser->at;
    parser_refuse(parser, "TIME", "the type TIME");
    Token name = parser_next(parser);
    Str text = parse_string(parser);
    ErrorParam type = param_format("valueType", "\"%.*s\"", STR_ARG(name.text));
    const Vector *value = NULL;
    if (token_is_any(name, "X")) {
        value = read_hexadecimal(parser->arena, text);
    } else if (token_is_any(name, "DATE TIMESTAMP TIMESTAMP_LTZ TIMESTAMP_NTZ")) {
        TypeId id = datetime_type(parser, name, text);
        if (is_special_datetime(text)) {
            ExprList children = EXPR_LIST(parser->arena, parser_string_literal(parser, first, text));
            return parser_expr(parser, first, (Expr){.kind = EXPR_CAST, .type = type_of(id), .children = children});
        }
        value = read_datetime(parser, text, id);
    } else {
        type.name = "unsupportedType";
        parser_fail(parser, first, ERR_UNSUPPORTED_TYPED_LITERAL, type,
                    param_text("supportedTypes", "DATE, TIMESTAMP, TIMESTAMP_LTZ, TIMESTAMP_NTZ, INTERVAL and X"));
    }
    if (!value) {
        parser_fail(parser, first, ERR_INVALID_TYPED_LITERAL, type, param_format("value", "'%.*s'", STR_ARG(text)));
        return parser_no_expr(parser);
    }
    return parser_literal(parser, first, value);
}

const Expr *parse_literal(Parser *parser) {
    size_t first = parser->at;
    Token token = parser_peek(parser, 0);
    TokenKind following = parser_peek(parser, 1).kind;
    if (token.kind == TOKEN_NUMBER || (following == TOKEN_NUMBER && token_is_any(token, "-"))) {
        const Vector *value = read_number(parser, first);
        return value ? parser_literal(parser, first, value) : parser_no_expr(parser);
    }
    size_t marker = parser_marker_size(parser, 0);
    if (token.kind == TOKEN_STRING || (marker && parser_sees_string(parser, marker))) {
        return parser_string_literal(parser, first, parse_string(parser));
    }
    if (parser_accept(parser, "NULL")) {
        return parser_literal(parser, first, value_null(parser->arena, type_of(TYPE_NULL)));
    }
    if (parser_accept_any(parser, "TRUE FALSE")) {
        return parser_expr(parser, first, *expr_boolean(parser->arena, token_is_any(token, "TRUE")));
    }
    if (token_is_any(token, "INTERVAL")) {
        return parse_interval(parser);
    }
    bool is_typed = token.kind == TOKEN_WORD &&
                    (following == TOKEN_STRING || (token_is_any(token, "DATE TIMESTAMP TIMESTAMP_LTZ TIMESTAMP_NTZ") &&
                                                   parser_sees_string(parser, 1)));
    return is_typed ? parse_typed_literal(parser) : NULL;
}
