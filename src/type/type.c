/* Making, comparing and serialising types. */
#include "type/type.h"

#include "type/string_view.h"

static const Type simple_types[TYPE_ID_COUNT] = {
    [TYPE_NULL] = {.id = TYPE_NULL, .storage = STORAGE_INT8, .width = 1},
    [TYPE_BOOLEAN] = {.id = TYPE_BOOLEAN, .storage = STORAGE_INT8, .width = 1},
    [TYPE_TINYINT] = {.id = TYPE_TINYINT, .storage = STORAGE_INT8, .width = 1},
    [TYPE_SMALLINT] = {.id = TYPE_SMALLINT, .storage = STORAGE_INT16, .width = 2},
    [TYPE_INT] = {.id = TYPE_INT, .storage = STORAGE_INT32, .width = 4},
    [TYPE_BIGINT] = {.id = TYPE_BIGINT, .storage = STORAGE_INT64, .width = 8},
    [TYPE_FLOAT] = {.id = TYPE_FLOAT, .storage = STORAGE_FLOAT, .width = 4},
    [TYPE_DOUBLE] = {.id = TYPE_DOUBLE, .storage = STORAGE_DOUBLE, .width = 8},
    [TYPE_STRING] = {.id = TYPE_STRING, .storage = STORAGE_STRING, .width = sizeof(StringView)},
    [TYPE_BINARY] = {.id = TYPE_BINARY, .storage = STORAGE_STRING, .width = sizeof(StringView)},
    [TYPE_DATE] = {.id = TYPE_DATE, .storage = STORAGE_INT32, .width = 4},
    [TYPE_TIMESTAMP] = {.id = TYPE_TIMESTAMP, .storage = STORAGE_INT64, .width = 8},
    [TYPE_TIMESTAMP_NTZ] = {.id = TYPE_TIMESTAMP_NTZ, .storage = STORAGE_INT64, .width = 8},
    [TYPE_CALENDAR] = {.id = TYPE_CALENDAR, .storage = STORAGE_INT128, .width = sizeof(CalendarInterval)},
};

/* Every decimal type is in one static table, so making one needs no arena. These macros spell out its rows. */
#define TEN(F, argument, tens)                                                                                         \
    F(argument, tens), F(argument, tens + 1), F(argument, tens + 2), F(argument, tens + 3), F(argument, tens + 4),     \
        F(argument, tens + 5), F(argument, tens + 6), F(argument, tens + 7), F(argument, tens + 8),                    \
        F(argument, tens + 9)
#define DECIMAL(digits, places)                                                                                        \
    {                                                                                                                  \
        .id = TYPE_DECIMAL, .storage = (digits) > DECIMAL_MAX_PRECISION_64 ? STORAGE_INT128 : STORAGE_INT64,           \
        .width = (digits) > DECIMAL_MAX_PRECISION_64 ? 16 : 8, .precision = (digits), .scale = (places)                \
    }
#define SCALES(digits)                                                                                                 \
    { TEN(DECIMAL, digits, 0), TEN(DECIMAL, digits, 10), TEN(DECIMAL, digits, 20), TEN(DECIMAL, digits, 30) }
#define PRECISIONS(tens)                                                                                               \
    SCALES(tens), SCALES(tens + 1), SCALES(tens + 2), SCALES(tens + 3), SCALES(tens + 4), SCALES(tens + 5),            \
        SCALES(tens + 6), SCALES(tens + 7), SCALES(tens + 8), SCALES(tens + 9)

/* By precision, then scale. */
static const Type decimal_types[40][40] = {PRECISIONS(0), PRECISIONS(10), PRECISIONS(20), PRECISIONS(30)};

#define YEAR_MONTH(first, last)                                                                                        \
    [first][last] = {                                                                                                  \
        .id = TYPE_YEAR_MONTH, .storage = STORAGE_INT32, .width = 4, .first_unit = first, .last_unit = last}
#define DAY_TIME(first, last)                                                                                          \
    [first][last] = {.id = TYPE_DAY_TIME, .storage = STORAGE_INT64, .width = 8, .first_unit = first, .last_unit = last}

static const Type interval_types[UNIT_SECOND + 1][UNIT_SECOND + 1] = {
    YEAR_MONTH(UNIT_YEAR, UNIT_YEAR),   YEAR_MONTH(UNIT_YEAR, UNIT_MONTH),  YEAR_MONTH(UNIT_MONTH, UNIT_MONTH),
    DAY_TIME(UNIT_DAY, UNIT_DAY),       DAY_TIME(UNIT_DAY, UNIT_HOUR),      DAY_TIME(UNIT_DAY, UNIT_MINUTE),
    DAY_TIME(UNIT_DAY, UNIT_SECOND),    DAY_TIME(UNIT_HOUR, UNIT_HOUR),     DAY_TIME(UNIT_HOUR, UNIT_MINUTE),
    DAY_TIME(UNIT_HOUR, UNIT_SECOND),   DAY_TIME(UNIT_MINUTE, UNIT_MINUTE), DAY_TIME(UNIT_MINUTE, UNIT_SECOND),
    DAY_TIME(UNIT_SECOND, UNIT_SECOND),
};

const Type *type_decimal(int precision, int scale) {
    ASSERT(precision >= 1 && precision <= DECIMAL_MAX_PRECISION && scale >= 0 && scale <= precision);
    return &decimal_types[precision][scale];
}
const Type *type_interval(IntervalUnit first, IntervalUnit last) {
    ASSERT(first <= last && last <= UNIT_SECOND && interval_types[first][last].width);
    return &interval_types[first][last];
}

const Type *type_of(TypeId id) {
    ASSERT(id != TYPE_DECIMAL && !type_has_trait(id, TRAIT_NESTED));
    switch (id) {
    case TYPE_YEAR_MONTH: return type_interval(UNIT_YEAR, UNIT_MONTH);
    case TYPE_DAY_TIME: return type_interval(UNIT_DAY, UNIT_SECOND);
    default: return &simple_types[id];
    }
}

const Type *type_sized_string(Arena *arena, uint32_t characters, bool padded) {
    Type *type = arena_copy(arena, type_of(TYPE_STRING), sizeof(Type));
    type->length = characters + 1;
    type->padded = padded;
    return type;
}

const Type *type_nested(Arena *arena, TypeId id, FieldList fields) {
    ASSERT(id == TYPE_STRUCT || (id == TYPE_ARRAY && fields.count == 1) || (id == TYPE_MAP && fields.count == 2));
    bool is_struct = id == TYPE_STRUCT;
    Type type = {.id = id,
                 .storage = is_struct ? STORAGE_STRUCT : STORAGE_LIST,
                 .width = is_struct ? 0 : sizeof(ListEntry),
                 .fields = fields};
    return arena_copy(arena, &type, sizeof(type));
}

const Type *type_user_defined(Arena *arena, const Type *stored, Str classes) {
    Type *type = arena_copy(arena, stored, sizeof(Type));
    type->user_defined = classes;
    return type;
}

static const Type *with_fields(Arena *arena, const Type *model, FieldList fields) {
    Type *type = arena_copy(arena, model, sizeof(Type));
    type->fields = fields;
    return type;
}

const Type *type_array(Arena *arena, const Type *element, bool contains_null) {
    Field field = {.name = STR("element"), .type = element, .nullable = contains_null};
    return type_nested(arena, TYPE_ARRAY, (FieldList){.items = arena_copy(arena, &field, sizeof(field)), .count = 1});
}

const Type *type_map(Arena *arena, const Type *key, const Type *value, bool value_contains_null) {
    Field fields[] = {{.name = STR("key"), .type = key, .nullable = false},
                      {.name = STR("value"), .type = value, .nullable = value_contains_null}};
    return type_nested(arena, TYPE_MAP, (FieldList){.items = arena_copy(arena, fields, sizeof(fields)), .count = 2});
}

const Type *type_struct(Arena *arena, FieldList fields) { return type_nested(arena, TYPE_STRUCT, fields); }

bool type_contains(const Type *type, TypeId id) {
    bool found = type->id == id;
    for (size_t at = 0; !found && at < type->fields.count; at++) {
        found = type_contains(type_child(type, at), id);
    }
    return found;
}

static bool types_match(const Type *a, const Type *b, bool by_name) {
    if (a == b) {
        return true;
    }
    bool equal = a->id == b->id && a->precision == b->precision && a->scale == b->scale &&
                 a->first_unit == b->first_unit && a->last_unit == b->last_unit && a->length == b->length &&
                 a->padded == b->padded && a->fields.count == b->fields.count;
    for (size_t at = 0; equal && at < a->fields.count; at++) {
        equal = (!by_name || str_equal(a->fields.items[at].name, b->fields.items[at].name)) &&
                types_match(type_child(a, at), type_child(b, at), by_name);
    }
    return equal;
}

bool type_equal(const Type *a, const Type *b) { return types_match(a, b, true); }
bool type_same_shape(const Type *a, const Type *b) { return types_match(a, b, false); }

static FieldList copy_fields(Arena *arena, const Type *type) {
    return (FieldList){.items = arena_copy(arena, type->fields.items, type->fields.count * sizeof(Field)),
                       .count = type->fields.count};
}

const Type *type_without_lengths(Arena *arena, const Type *type) {
    if (!type_is_nested(type)) {
        return type->length ? type_of(TYPE_STRING) : type;
    }
    FieldList fields = copy_fields(arena, type);
    for (size_t at = 0; at < fields.count; at++) {
        fields.items[at].type = type_without_lengths(arena, fields.items[at].type);
    }
    return with_fields(arena, type, fields);
}

const Type *type_copy(Arena *arena, const Type *type) {
    if (!type_is_nested(type)) {
        return type->length || type->user_defined.data
                   ? type_user_defined(arena, type, arena_str(arena, type->user_defined))
                   : type;
    }
    FieldList fields = copy_fields(arena, type);
    for (Field *field = fields.items; field < fields.items + fields.count; field++) {
        field->name = arena_str(arena, field->name);
        field->comment = arena_str(arena, field->comment);
        field->default_text = arena_str(arena, field->default_text);
        field->type = type_copy(arena, field->type);
    }
    Type copy = *type;
    copy.fields = fields;
    copy.user_defined = arena_str(arena, type->user_defined);
    return arena_copy(arena, &copy, sizeof(copy));
}

const Type *type_as_nullable(Arena *arena, const Type *type) {
    if (!type_is_nested(type)) {
        return type;
    }
    FieldList fields = copy_fields(arena, type);
    for (size_t at = 0; at < fields.count; at++) {
        fields.items[at].type = type_as_nullable(arena, fields.items[at].type);
        fields.items[at].nullable = type->id != TYPE_MAP || at != 0;
    }
    return with_fields(arena, type, fields);
}

/* A user-defined type has TYPE_ID_COUNT added to its id. This form is never stored. */
void type_encode(const Type *type, Buffer *out) {
    buffer_put_number(out, type->id + (type->user_defined.data ? TYPE_ID_COUNT : 0));
    if (type->user_defined.data) {
        buffer_put_str(out, type->user_defined);
    }
    if (type->id == TYPE_DECIMAL) {
        buffer_put_number(out, type->precision);
        buffer_put_number(out, type->scale);
    } else if (type->id == TYPE_STRING) {
        buffer_put_number(out, (uint64_t)type->length << 1 | type->padded);
    } else if (type_is_interval(type)) {
        buffer_put_number(out, type->first_unit);
        buffer_put_number(out, type->last_unit);
    } else if (type_is_nested(type)) {
        buffer_put_number(out, type->fields.count);
        for (size_t at = 0; at < type->fields.count; at++) {
            const Field *field = &type->fields.items[at];
            buffer_put_str(out, field->name);
            buffer_put_str(out, field->comment);
            buffer_put_number(out, field->nullable);
            type_encode(field->type, out);
        }
    }
}

static const Type *decode(ByteReader *in, Arena *arena, size_t depth);

static const Type *decode_nested(ByteReader *in, Arena *arena, TypeId id, size_t depth) {
    size_t count = bytes_get_count(in);
    if (depth > TYPE_MAX_DEPTH || (id == TYPE_ARRAY && count != 1) || (id == TYPE_MAP && count != 2)) {
        return NULL;
    }
    FieldList fields = {.items = ARENA_ARRAY(arena, Field, count), .count = count};
    for (Field *field = fields.items; field < fields.items + count; field++) {
        field->name = bytes_get_str(in, arena);
        field->comment = bytes_get_str(in, arena);
        field->nullable = bytes_get_number(in);
        if (!(field->type = decode(in, arena, depth + 1))) {
            return NULL;
        }
    }
    return type_nested(arena, id, fields);
}

static const Type *decode_stored(ByteReader *in, Arena *arena, uint64_t id, size_t depth) {
    if (id >= TYPE_ID_COUNT) {
        return NULL;
    }
    if (type_has_trait((TypeId)id, TRAIT_NESTED)) {
        return decode_nested(in, arena, (TypeId)id, depth);
    }
    uint64_t size = id == TYPE_STRING ? bytes_get_number(in) : 0;
    if (size) {
        return type_sized_string(arena, (uint32_t)(size >> 1) - 1, size & 1);
    }
    if (id != TYPE_DECIMAL && id != TYPE_YEAR_MONTH && id != TYPE_DAY_TIME) {
        return type_of((TypeId)id);
    }
    uint64_t first = bytes_get_number(in);
    uint64_t second = bytes_get_number(in);
    if (id == TYPE_DECIMAL) {
        return first && first <= DECIMAL_MAX_PRECISION && second <= first ? &decimal_types[first][second] : NULL;
    }
    bool exists = first <= second && second <= UNIT_SECOND && interval_types[first][second].id == id;
    return exists ? &interval_types[first][second] : NULL;
}

static const Type *decode(ByteReader *in, Arena *arena, size_t depth) {
    uint64_t id = bytes_get_number(in);
    if (id < TYPE_ID_COUNT) {
        return decode_stored(in, arena, id, depth);
    }
    Str classes = bytes_get_str(in, arena);
    const Type *stored = decode_stored(in, arena, id - TYPE_ID_COUNT, depth);
    return stored ? type_user_defined(arena, stored, classes) : NULL;
}

const Type *type_decode(ByteReader *in, Arena *arena) {
    const Type *type = decode(in, arena, 0);
    in->failed |= !type;
    return type ? type : type_of(TYPE_NULL);
}
