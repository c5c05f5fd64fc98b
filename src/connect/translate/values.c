/* values.c: types and literals, from messages and to them. */
#include "base/text/json_text.h"
#include "connect/translate/translate.h"
#include "eval/eval.h"
#include "sql/lexer.h"
#include "type/type_json.h"
#include "value/number/decimal.h"

#include <stdlib.h>

/* The types that have no parts, by their number in a DataType. */
static const TypeId plain_types[] = {
    [WIRE__DATA_TYPE__KIND_VOID_TYPE] = TYPE_NULL,
    [WIRE__DATA_TYPE__KIND_BINARY] = TYPE_BINARY,
    [WIRE__DATA_TYPE__KIND_BOOLEAN] = TYPE_BOOLEAN,
    [WIRE__DATA_TYPE__KIND_TINYINT] = TYPE_TINYINT,
    [WIRE__DATA_TYPE__KIND_SMALLINT] = TYPE_SMALLINT,
    [WIRE__DATA_TYPE__KIND_INTEGER] = TYPE_INT,
    [WIRE__DATA_TYPE__KIND_BIGINT] = TYPE_BIGINT,
    [WIRE__DATA_TYPE__KIND_REAL] = TYPE_FLOAT,
    [WIRE__DATA_TYPE__KIND_DOUBLE_PRECISION] = TYPE_DOUBLE,
    [WIRE__DATA_TYPE__KIND_DATE] = TYPE_DATE,
    [WIRE__DATA_TYPE__KIND_TIMESTAMP] = TYPE_TIMESTAMP,
    [WIRE__DATA_TYPE__KIND_TIMESTAMP_NTZ] = TYPE_TIMESTAMP_NTZ,
    [WIRE__DATA_TYPE__KIND_CALENDAR_INTERVAL] = TYPE_CALENDAR,
};

static const Type *refuse_type(FrameBuilder *builder, const char *reason) {
    frame_builder_invalid(builder, reason);
    return type_of(TYPE_NULL);
}

static const Type *decimal_type(FrameBuilder *builder, int precision, int scale) {
    bool valid = precision >= 1 && precision <= DECIMAL_MAX_PRECISION && scale >= 0 && scale <= precision;
    return valid ? type_decimal(precision, scale)
                 : refuse_type(builder,
                               "a decimal must have a precision from 1 to 38, and a scale from 0 to its precision");
}

static const Type *interval_type(FrameBuilder *builder, const Wire__IntervalType *message, int lowest, int highest) {
    int64_t first = (int64_t)lowest + message->first,
            last = message->has_last ? (int64_t)lowest + message->last : highest;
    return lowest <= first && first <= last && last <= highest
               ? type_interval((IntervalUnit)first, (IntervalUnit)last)
               : refuse_type(builder, "the units of an interval are not valid");
}

static Str comment_in(Arena *arena, const char *metadata) {
    if (!metadata || !strstr(metadata, "\"comment\"")) {
        return (Str){0};
    }
    const Type *holder = type_from_json(
        arena,
        arena_format(
            arena,
            "{\"type\":\"struct\",\"fields\":[{\"name\":\"\",\"type\":\"void\",\"nullable\":true,\"metadata\":%s}]}",
            metadata));
    return holder && holder->fields.count == 1 ? holder->fields.items[0].comment : (Str){0};
}

static const Type *read_type(FrameBuilder *builder, const Wire__DataType *message, int depth);

static const Type *user_defined_type(FrameBuilder *builder, const Wire__UserDefinedType *message, int depth) {
    UserClasses classes = {.java = str_from(message->java_class),
                           .python = str_from(message->python_class),
                           .pickled = str_from(message->pickled_class)};
    return type_user_defined(builder->arena, read_type(builder, message->stored_as, depth + 1),
                             user_classes_to_json(builder->arena, classes));
}

static const Type *struct_type(FrameBuilder *builder, const Wire__StructType *message, int depth) {
    Arena *arena = builder->arena;
    FieldList fields = {0};
    for (size_t at = 0; at < message->n_fields; at++) {
        const Wire__StructField *field = message->fields[at];
        list_push(arena, &fields,
                  (Field){.name = wire_str(arena, field->name),
                          .type = read_type(builder, field->type, depth + 1),
                          .nullable = field->nullable,
                          .comment = comment_in(arena, field->metadata)});
    }
    return type_struct(arena, fields);
}

static const Type *read_type(FrameBuilder *builder, const Wire__DataType *message, int depth) {
    Arena *arena = builder->arena;
    if (!message || depth > TYPE_MAX_DEPTH) {
        return refuse_type(builder, message ? "a type is nested too deeply" : "a type is missing");
    }
    switch (message->kind_case) {
    case WIRE__DATA_TYPE__KIND_DECIMAL:
        return decimal_type(builder, message->decimal->has_precision ? message->decimal->precision : 10,
                            message->decimal->scale);
    case WIRE__DATA_TYPE__KIND_STRING:
        if (message->string->collation && !str_is_fold(STR("UTF8_BINARY"), message->string->collation)) {
            frame_builder_unsupported(builder, "collations");
        }
        return type_of(TYPE_STRING);
    case WIRE__DATA_TYPE__KIND_FIXED_STRING:
    case WIRE__DATA_TYPE__KIND_BOUNDED_STRING:
        return type_sized_string(arena, (uint32_t)MAX(message->fixed_string->length, 0),
                                 message->kind_case == WIRE__DATA_TYPE__KIND_FIXED_STRING);
    case WIRE__DATA_TYPE__KIND_YEAR_MONTH: return interval_type(builder, message->year_month, UNIT_YEAR, UNIT_MONTH);
    case WIRE__DATA_TYPE__KIND_DAY_TIME: return interval_type(builder, message->day_time, UNIT_DAY, UNIT_SECOND);
    case WIRE__DATA_TYPE__KIND_ARRAY:
        return type_array(arena, read_type(builder, message->array->element, depth + 1), message->array->contains_null);
    case WIRE__DATA_TYPE__KIND_MAP:
        return type_map(arena, read_type(builder, message->map->key, depth + 1),
                        read_type(builder, message->map->value, depth + 1), message->map->value_contains_null);
    case WIRE__DATA_TYPE__KIND_RECORD: return struct_type(builder, message->record, depth);
    case WIRE__DATA_TYPE__KIND_UNPARSED: return translate_type_text(builder, str_from(message->unparsed->text));
    case WIRE__DATA_TYPE__KIND_USER_DEFINED: return user_defined_type(builder, message->user_defined, depth);
    case WIRE__DATA_TYPE__KIND_VARIANT: frame_builder_unsupported(builder, "the VARIANT type"); break;
    case WIRE__DATA_TYPE__KIND_TIME: frame_builder_unsupported(builder, "the TIME type"); break;
    case WIRE__DATA_TYPE__KIND__NOT_SET:
        builder->failed = builder->failed || !wire_refuse_kind(builder->err, "type");
        break;
    default: return type_of(plain_types[message->kind_case]);
    }
    return type_of(TYPE_NULL);
}

const Type *translate_type(FrameBuilder *builder, const Wire__DataType *message) {
    return read_type(builder, message, 0);
}

/* A column's name is followed by its type, perhaps after a colon. */
static bool may_be_column_list(Str text) {
    Lexer lexer = {.text = text};
    lexer_next(&lexer);
    Token second = lexer_next(&lexer);
    return second.kind == TOKEN_WORD || str_is(second.text, ":");
}

const Type *translate_type_text(FrameBuilder *builder, Str text) {
    if (str_starts_with(text, STR("{"))) {
        const Type *type = type_from_json(builder->arena, text);
        if (!type) {
            frame_builder_unsupported(builder, "this schema: it has a VARIANT or TIME type, or is malformed");
        }
        return type ? type : type_of(TYPE_NULL);
    }
    Error not_a_type;
    Parser parser = parser_start(builder->arena, text, builder->command.semantics, &not_a_type);
    const Type *type = parse_type(&parser);
    if (!parser_finish(&parser)) {
        /* As a list of columns, "time" would be a syntax error, which hides that the type is not supported. */
        bool is_type = not_a_type.condition == ERR_NOT_IMPLEMENTED && !may_be_column_list(text);
        parser = frame_builder_parser(builder, text);
        type = is_type ? parse_type(&parser) : parse_column_list(&parser);
        frame_builder_parsed(builder, &parser);
    }
    return type;
}

/* ---- Literals. ---- */

static const Vector *decimal_value(FrameBuilder *builder, const Wire__DecimalLiteral *message) {
    const char *exponent = strpbrk(message->value, "eE"), *point = strchr(message->value, '.');
    const char *end = exponent ? exponent : strchr(message->value, '\0');
    long shift = exponent ? strtol(exponent + 1, NULL, 10) : 0;
    long scale = (point ? end - point - 1 : 0) - MAX(MIN(shift, INT32_MAX), INT32_MIN);
    scale = MIN(MAX(scale, 0), DECIMAL_MAX_PRECISION);
    Int128 unscaled = 0;
    if (decimal_parse(str_from(message->value), type_decimal(DECIMAL_MAX_PRECISION, (int)scale), &unscaled) !=
        DECIMAL_PARSED) {
        refuse_type(builder, "a decimal is malformed or has more than 38 digits");
    }
    /* A client declares every literal as DECIMAL(10,0). Classic PySpark gives it the value's own digits. */
    int digits = MAX(decimal_digits(unscaled), MAX((int)scale, 1));
    return value_integer(builder->arena, type_decimal(digits, (int)scale), unscaled);
}

static const Vector *interval_value(Arena *arena, const Wire__IntervalLiteral *message) {
    Vector *value = vector_new(arena, type_of(TYPE_CALENDAR), 1);
    *(CalendarInterval *)value->values =
        (CalendarInterval){.micros = message->microseconds, .days = message->days, .months = message->months};
    return value;
}

static const Vector *plain_value(FrameBuilder *builder, const Wire__Literal *message) {
    Arena *arena = builder->arena;
    switch (message->kind_case) {
    case WIRE__LITERAL__KIND_NULL:
        return value_null(arena, type_without_lengths(arena, translate_type(builder, message->null)));
    case WIRE__LITERAL__KIND_BINARY: return value_str(arena, type_of(TYPE_BINARY), wire_bytes(message->binary));
    case WIRE__LITERAL__KIND_STRING: return value_str(arena, type_of(TYPE_STRING), wire_bytes(message->string));
    case WIRE__LITERAL__KIND_BOOLEAN: return value_integer(arena, type_of(TYPE_BOOLEAN), message->boolean != 0);
    case WIRE__LITERAL__KIND_TINYINT: return value_integer(arena, type_of(TYPE_TINYINT), (int8_t)message->tinyint);
    case WIRE__LITERAL__KIND_SMALLINT: return value_integer(arena, type_of(TYPE_SMALLINT), (int16_t)message->smallint);
    case WIRE__LITERAL__KIND_INTEGER: return value_integer(arena, type_of(TYPE_INT), message->integer);
    case WIRE__LITERAL__KIND_BIGINT: return value_integer(arena, type_of(TYPE_BIGINT), message->bigint);
    case WIRE__LITERAL__KIND_REAL: return value_double(arena, type_of(TYPE_FLOAT), message->real);
    case WIRE__LITERAL__KIND_DOUBLE_PRECISION:
        return value_double(arena, type_of(TYPE_DOUBLE), message->double_precision);
    case WIRE__LITERAL__KIND_DECIMAL: return decimal_value(builder, message->decimal);
    case WIRE__LITERAL__KIND_DATE: return value_integer(arena, type_of(TYPE_DATE), message->date);
    case WIRE__LITERAL__KIND_TIMESTAMP: return value_integer(arena, type_of(TYPE_TIMESTAMP), message->timestamp);
    case WIRE__LITERAL__KIND_TIMESTAMP_NTZ:
        return value_integer(arena, type_of(TYPE_TIMESTAMP_NTZ), message->timestamp_ntz);
    case WIRE__LITERAL__KIND_CALENDAR_INTERVAL: return interval_value(arena, message->calendar_interval);
    case WIRE__LITERAL__KIND_YEAR_MONTH: return value_integer(arena, type_of(TYPE_YEAR_MONTH), message->year_month);
    case WIRE__LITERAL__KIND_DAY_TIME: return value_integer(arena, type_of(TYPE_DAY_TIME), message->day_time);
    default:
        builder->failed = builder->failed || !wire_refuse_kind(builder->err, "literal");
        return value_null(arena, type_of(TYPE_NULL));
    }
}

static const Expr *read_literal(FrameBuilder *builder, const Wire__Literal *message, int depth);

static const Type *nested_literal_type(FrameBuilder *builder, const Wire__Literal *message) {
    if (message->type) {
        return translate_type(builder, message->type);
    }
    /* Older clients put the type inside the value. */
    if (message->kind_case == WIRE__LITERAL__KIND_MAP) {
        const Type *key = translate_type(builder, message->map->key_type);
        return type_map(builder->arena, key, translate_type(builder, message->map->value_type), true);
    }
    if (message->kind_case == WIRE__LITERAL__KIND_ARRAY) {
        return type_array(builder->arena, translate_type(builder, message->array->type), true);
    }
    return translate_type(builder, message->record->type);
}

/* A call of map, array or struct. */
static const Expr *constructor_call(FrameBuilder *builder, const Wire__Literal *message, int depth) {
    ExprList parts = {0};
    if (message->kind_case == WIRE__LITERAL__KIND_MAP) {
        for (size_t at = 0; at < MIN(message->map->n_keys, message->map->n_values); at++) {
            list_push(builder->arena, &parts, read_literal(builder, message->map->keys[at], depth + 1));
            list_push(builder->arena, &parts, read_literal(builder, message->map->values[at], depth + 1));
        }
        return unresolved_call(builder, "map", parts);
    }
    for (size_t at = 0; at < message->array->n_elements; at++) { /* a struct has the same message as an array */
        list_push(builder->arena, &parts, read_literal(builder, message->array->elements[at], depth + 1));
    }
    return unresolved_call(builder, message->kind_case == WIRE__LITERAL__KIND_ARRAY ? "array" : "struct", parts);
}

static const Expr *nested_literal(FrameBuilder *builder, const Wire__Literal *message, int depth) {
    Arena *arena = builder->arena;
    const Expr *call = constructor_call(builder, message, depth);
    const Type *type = nested_literal_type(builder, message);
    const Expr *value = unresolved_cast(builder, call, type);
    value = builder->failed ? NULL : resolve_expression(&(Scope){.analyzer = &builder->analyzer}, value);
    const Vector *constant = value ? eval_constant(arena, value, builder->err) : NULL;
    builder->failed = !constant;
    return constant ? expr_literal(arena, constant) : expr_null(arena, type);
}

static const Expr *read_literal(FrameBuilder *builder, const Wire__Literal *message, int depth) {
    if (depth > TYPE_MAX_DEPTH) {
        return expr_null(builder->arena, refuse_type(builder, "a literal is nested too deeply"));
    }
    return message->kind_case >= WIRE__LITERAL__KIND_ARRAY
               ? nested_literal(builder, message, depth)
               : expr_literal(builder->arena, plain_value(builder, message));
}

const Expr *translate_literal(FrameBuilder *builder, const Wire__Literal *message) {
    return read_literal(builder, message, 0);
}

ExprList translate_literals(FrameBuilder *builder, Wire__Literal *const *messages, size_t count) {
    ExprList literals = {0};
    for (size_t at = 0; at < count; at++) {
        list_push(builder->arena, &literals, translate_literal(builder, messages[at]));
    }
    return literals;
}

/* ---- To messages. ---- */

static Wire__StructType *struct_message(Arena *arena, FieldList fields) {
    Wire__StructType *message = WIRE_NEW(arena, struct_type);
    message->n_fields = fields.count;
    message->fields = ARENA_ARRAY(arena, Wire__StructField *, fields.count);
    for (size_t at = 0; at < fields.count; at++) {
        Wire__StructField *field = message->fields[at] = WIRE_NEW(arena, struct_field);
        field->name = wire_text(arena, fields.items[at].name);
        field->type = wire_type(arena, fields.items[at].type);
        field->has_nullable = field->nullable = fields.items[at].nullable;
        if (fields.items[at].comment.data) {
            Buffer json = {.arena = arena};
            json_append_string(&json, fields.items[at].comment);
            field->metadata = (char *)arena_format(arena, "{\"comment\":%s}", buffer_str(&json).data).data;
        }
    }
    return message;
}

static void set_nested(Arena *arena, const Type *type, Wire__DataType *message) {
    if (type->id == TYPE_STRUCT) {
        message->kind_case = WIRE__DATA_TYPE__KIND_RECORD;
        message->record = struct_message(arena, type->fields);
    } else if (type->id == TYPE_ARRAY) {
        message->kind_case = WIRE__DATA_TYPE__KIND_ARRAY;
        message->array = WIRE_NEW(arena, array_type);
        message->array->element = wire_type(arena, type_child(type, 0));
        message->array->has_contains_null = message->array->contains_null = type->fields.items[0].nullable;
    } else {
        message->kind_case = WIRE__DATA_TYPE__KIND_MAP;
        message->map = WIRE_NEW(arena, map_type);
        message->map->key = wire_type(arena, type_child(type, 0));
        message->map->value = wire_type(arena, type_child(type, 1));
        message->map->has_value_contains_null = message->map->value_contains_null = type->fields.items[1].nullable;
    }
}

static void set_interval(Arena *arena, const Type *type, Wire__DataType *message) {
    int lowest = type->id == TYPE_DAY_TIME ? UNIT_DAY : UNIT_YEAR;
    message->kind_case = type->id == TYPE_DAY_TIME ? WIRE__DATA_TYPE__KIND_DAY_TIME : WIRE__DATA_TYPE__KIND_YEAR_MONTH;
    message->day_time = WIRE_NEW(arena, interval_type);
    message->day_time->has_first = message->day_time->has_last = true;
    message->day_time->first = (int)type->first_unit - lowest;
    message->day_time->last = (int)type->last_unit - lowest;
}

static void set_user_defined(Arena *arena, const Type *type, Wire__DataType *message) {
    UserClasses classes = user_classes_of(arena, type);
    message->kind_case = WIRE__DATA_TYPE__KIND_USER_DEFINED;
    message->user_defined = WIRE_NEW(arena, user_defined_type);
    message->user_defined->type = wire_text(arena, STR("udt"));
    message->user_defined->java_class = (char *)classes.java.data;
    message->user_defined->python_class = (char *)classes.python.data;
    message->user_defined->pickled_class = (char *)classes.pickled.data;
    message->user_defined->stored_as = wire_type(arena, type_user_defined(arena, type, (Str){0}));
}

Wire__DataType *wire_type(Arena *arena, const Type *type) {
    Wire__DataType *message = WIRE_NEW(arena, data_type);
    if (type->user_defined.size && user_classes_of(arena, type).python.size) {
        set_user_defined(arena, type, message);
    } else if (type_is_nested(type)) {
        set_nested(arena, type, message);
    } else if (type_is_interval(type)) {
        set_interval(arena, type, message);
    } else if (type->id == TYPE_DECIMAL) {
        message->kind_case = WIRE__DATA_TYPE__KIND_DECIMAL;
        message->decimal = WIRE_NEW(arena, decimal_type);
        message->decimal->has_precision = message->decimal->has_scale = true;
        message->decimal->precision = type->precision;
        message->decimal->scale = type->scale;
    } else if (type->length) {
        message->kind_case = type->padded ? WIRE__DATA_TYPE__KIND_FIXED_STRING : WIRE__DATA_TYPE__KIND_BOUNDED_STRING;
        message->fixed_string = WIRE_NEW(arena, sized_type);
        message->fixed_string->has_length = true;
        message->fixed_string->length = (int32_t)type->length - 1;
    } else if (type->id == TYPE_STRING) {
        message->kind_case = WIRE__DATA_TYPE__KIND_STRING;
        message->string = WIRE_NEW(arena, string_type);
    } else {
        for (message->kind_case = WIRE__DATA_TYPE__KIND_VOID_TYPE; plain_types[message->kind_case] != type->id;) {
            message->kind_case++;
        }
        message->void_type = WIRE_NEW(arena, empty);
    }
    return message;
}

Wire__DataType *wire_schema(Arena *arena, const Frame *frame) {
    ExprList columns = relation_columns(arena, frame->relation);
    Wire__DataType *message = wire_type(arena, expr_schema(arena, columns));
    for (const ColumnNote *note = frame->notes.items; note < frame->notes.items + frame->notes.count; note++) {
        size_t position = expr_find_column(columns, note->column);
        if (position != SIZE_MAX) {
            message->record->fields[position]->metadata = wire_text(arena, note->metadata);
        }
    }
    return message;
}

static void set_decimal(Arena *arena, const Vector *vector, size_t row, Wire__Literal *message) {
    Buffer text = {.arena = arena};
    decimal_format(&text, (Decimal){.unscaled = vector_integer_at(vector, row), .scale = vector->type->scale});
    message->kind_case = WIRE__LITERAL__KIND_DECIMAL;
    message->decimal = WIRE_NEW(arena, decimal_literal);
    message->decimal->value = (char *)buffer_str(&text).data;
}

Wire__Literal *wire_literal(Arena *arena, const Vector *vector, size_t row) {
    static const Wire__Literal__KindCase kinds[TYPE_ID_COUNT] = {
        [TYPE_BOOLEAN] = WIRE__LITERAL__KIND_BOOLEAN,
        [TYPE_TINYINT] = WIRE__LITERAL__KIND_TINYINT,
        [TYPE_SMALLINT] = WIRE__LITERAL__KIND_SMALLINT,
        [TYPE_INT] = WIRE__LITERAL__KIND_INTEGER,
        [TYPE_BIGINT] = WIRE__LITERAL__KIND_BIGINT,
        [TYPE_FLOAT] = WIRE__LITERAL__KIND_DOUBLE_PRECISION,
        [TYPE_DOUBLE] = WIRE__LITERAL__KIND_DOUBLE_PRECISION,
        [TYPE_DECIMAL] = WIRE__LITERAL__KIND_DECIMAL,
        [TYPE_STRING] = WIRE__LITERAL__KIND_STRING,
        [TYPE_BINARY] = WIRE__LITERAL__KIND_BINARY,
        [TYPE_DATE] = WIRE__LITERAL__KIND_DATE,
        [TYPE_TIMESTAMP] = WIRE__LITERAL__KIND_TIMESTAMP,
        [TYPE_TIMESTAMP_NTZ] = WIRE__LITERAL__KIND_TIMESTAMP_NTZ,
        [TYPE_DAY_TIME] = WIRE__LITERAL__KIND_DAY_TIME,
    };
    const Type *type = vector->type;
    Wire__Literal *message = WIRE_NEW(arena, literal);
    message->kind_case = kinds[type->id];
    if (!vector_is_valid(vector, row)) {
        message->kind_case = WIRE__LITERAL__KIND_NULL;
        message->null = wire_type(arena, type);
    } else if (!message->kind_case) {
        return NULL;
    } else if (type->id == TYPE_DECIMAL) {
        set_decimal(arena, vector, row, message);
    } else if (type->storage == STORAGE_STRING) {
        message->string = wire_binary(arena_str(arena, vector_str_at(vector, row)));
    } else if (type_is_floating(type)) {
        message->double_precision = vector_double_at(vector, row);
    } else if (type->storage == STORAGE_INT64) {
        message->bigint = (int64_t)vector_integer_at(vector, row);
    } else {
        message->integer = (int32_t)vector_integer_at(vector, row);
    }
    return message;
}
