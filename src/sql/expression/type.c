/* type.c: the names of types, and lists of columns. */
#include "sql/grammar.h"
#include "value/datetime/interval_text.h"

static const struct {
    const char *names;
    TypeId id;
} simple_types[] = {
    {.names = "BOOLEAN", .id = TYPE_BOOLEAN},
    {.names = "TINYINT BYTE", .id = TYPE_TINYINT},
    {.names = "SMALLINT SHORT", .id = TYPE_SMALLINT},
    {.names = "INT INTEGER", .id = TYPE_INT},
    {.names = "BIGINT LONG", .id = TYPE_BIGINT},
    {.names = "FLOAT REAL", .id = TYPE_FLOAT},
    {.names = "DOUBLE", .id = TYPE_DOUBLE},
    {.names = "STRING", .id = TYPE_STRING},
    {.names = "BINARY", .id = TYPE_BINARY},
    {.names = "DATE", .id = TYPE_DATE},
    {.names = "TIMESTAMP_LTZ", .id = TYPE_TIMESTAMP},
    {.names = "TIMESTAMP_NTZ", .id = TYPE_TIMESTAMP_NTZ},
    {.names = "VOID", .id = TYPE_NULL},
};

static const Type *parse_nested_type(Parser *parser, int depth);

static const Type *parse_decimal_type(Parser *parser, size_t first) {
    int64_t precision = 10;
    int64_t scale = 0;
    if (parser_accept(parser, "(")) {
        precision = parse_integer(parser);
        scale = parser_accept(parser, ",") ? parse_integer(parser) : 0;
        parser_expect(parser, ")");
    }
    if (scale > precision || precision == 0) {
        parser_fail(parser, first, ERR_DECIMAL_SCALE_TOO_LARGE, param_int("scale", scale),
                    param_int("precision", precision));
    } else if (precision > DECIMAL_MAX_PRECISION) {
        parser_fail(parser, first, ERR_DECIMAL_TOO_PRECISE, param_int("precision", precision),
                    param_int("maxPrecision", DECIMAL_MAX_PRECISION));
    }
    return parser->failed ? type_of(TYPE_NULL) : type_decimal((int)precision, (int)scale);
}

static bool accept_unit(Parser *parser, IntervalUnit from, IntervalUnit to, IntervalUnit *unit) {
    for (IntervalUnit candidate = from; candidate <= to; candidate++) {
        if (parser_accept(parser, interval_unit_name(candidate))) {
            *unit = candidate;
            return true;
        }
    }
    return false;
}

static const Type *parse_interval_type(Parser *parser) {
    IntervalUnit first = UNIT_YEAR;
    if (!accept_unit(parser, UNIT_YEAR, UNIT_SECOND, &first)) {
        return type_of(TYPE_CALENDAR);
    }
    IntervalUnit last = first;
    if (parser_accept(parser, "TO") &&
        !accept_unit(parser, first + 1, first <= UNIT_MONTH ? UNIT_MONTH : UNIT_SECOND, &last)) {
        parser_syntax_error(parser, "a smaller unit");
    }
    return type_interval(first, last);
}

static Field parse_field(Parser *parser, int depth) {
    Field field = {.name = parse_identifier(parser)};
    parser_accept(parser, ":");
    field.type = parse_nested_type(parser, depth);
    field.nullable = !parser_accept(parser, "NOT NULL");
    if (parser_accept(parser, "COMMENT")) {
        field.comment = parse_string(parser);
    }
    return field;
}

static const Type *parse_fields(Parser *parser, int depth) {
    FieldList fields = {0};
    do {
        list_push(parser->arena, &fields, parse_field(parser, depth));
    } while (parser_accept(parser, ","));
    return type_struct(parser->arena, fields);
}

/* What follows ARRAY, MAP or STRUCT. */
static const Type *parse_parts(Parser *parser, size_t first, TypeId id, int depth) {
    if (id == TYPE_STRUCT && (parser_accept(parser, "<>") || parser_accept(parser, "< >"))) {
        return type_struct(parser->arena, (FieldList){0});
    }
    if (!parser_accept(parser, "<")) {
        parser_fail(parser, first,
                    id == TYPE_ARRAY ? ERR_INCOMPLETE_ARRAY_TYPE
                    : id == TYPE_MAP ? ERR_INCOMPLETE_MAP_TYPE
                                     : ERR_INCOMPLETE_STRUCT_TYPE);
    }
    if (depth >= TYPE_MAX_DEPTH && !parser->failed) {
        error_limit(parser->err, "The nesting of a type", TYPE_MAX_DEPTH);
        parser_stop(parser, first);
    }
    const Type *type = id == TYPE_STRUCT ? parse_fields(parser, depth + 1) : parse_nested_type(parser, depth + 1);
    if (id == TYPE_ARRAY) {
        type = type_array(parser->arena, type, true);
    } else if (id == TYPE_MAP) {
        parser_expect(parser, ",");
        type = type_map(parser->arena, type, parse_nested_type(parser, depth + 1), true);
    }
    parser_expect(parser, ">");
    return type;
}

static const Type *parse_sized_string(Parser *parser, size_t first) {
    if (!parser_accept(parser, "(")) {
        parser_fail(parser, first, ERR_DATATYPE_MISSING_SIZE,
                    param_format("type", "\"%.*s\"", STR_ARG(parser_text(parser, first))));
    }
    int64_t length = parse_integer(parser);
    if (length >= INT32_MAX) {
        parser->at--;
        parser_syntax_error(parser, "a shorter length");
    }
    parser_expect(parser, ")");
    return type_sized_string(parser->arena, (uint32_t)length, !token_is_any(parser->tokens[first], "VARCHAR"));
}

static const Type *refuse_type(Parser *parser, size_t first) {
    if (parser_sees_any(parser, 0, "VARIANT TIME GEOMETRY GEOGRAPHY")) {
        parser_unsupported(parser,
                           arena_format(parser->arena, "the type %.*s", STR_ARG(parser_peek(parser, 0).text)).data);
    }
    parse_identifier(parser);
    if (parser_sees(parser, "(")) {
        parser->at = MIN(parser->closers[parser->at] + 1, parser->token_count - 1);
    }
    parser_fail(parser, first, ERR_UNKNOWN_TYPE_NAME,
                param_format("typeName", "\"%.*s\"", STR_ARG(parser_text(parser, first))));
    return type_of(TYPE_NULL);
}

static const Type *parse_nested_type(Parser *parser, int depth) {
    size_t first = parser->at;
    if (parser_accept(parser, "TIMESTAMP WITHOUT TIME ZONE")) {
        return type_of(TYPE_TIMESTAMP_NTZ);
    }
    if (!parser_sees_at(parser, 1, "(") && parser_accept(parser, "TIMESTAMP")) {
        return type_of(semantics_timestamp(parser->semantics));
    }
    parser_refuse(parser, "STRING COLLATE", "collations");
    for (size_t index = 0; index < COUNT_OF(simple_types); index++) {
        if (!parser_sees_at(parser, 1, "(") && parser_accept_any(parser, simple_types[index].names)) {
            return type_of(simple_types[index].id);
        }
    }
    if (parser_accept_any(parser, "DECIMAL DEC NUMERIC")) {
        return parse_decimal_type(parser, first);
    }
    if (parser_accept_any(parser, "CHAR CHARACTER VARCHAR")) {
        return parse_sized_string(parser, first);
    }
    if (parser_accept(parser, "INTERVAL")) {
        return parse_interval_type(parser);
    }
    if (parser_accept(parser, "ARRAY")) {
        return parse_parts(parser, first, TYPE_ARRAY, depth);
    }
    if (parser_accept(parser, "MAP")) {
        return parse_parts(parser, first, TYPE_MAP, depth);
    }
    return parser_accept(parser, "STRUCT") ? parse_parts(parser, first, TYPE_STRUCT, depth)
                                           : refuse_type(parser, first);
}

const Type *parse_type(Parser *parser) { return parse_nested_type(parser, 1); }

Field parse_column_with_default(Parser *parser) {
    Field column = parse_field(parser, 1);
    if (parser_accept(parser, "DEFAULT")) {
        column.default_text = parse_expression_text(parser);
    }
    column.nullable &= !parser_accept(parser, "NOT NULL");
    if (!column.comment.data && parser_accept(parser, "COMMENT")) {
        column.comment = parse_string(parser);
    }
    return column;
}

const Type *parse_column_list(Parser *parser) { return parse_fields(parser, 1); }
