/* type.h: Spark's data types. A type is immutable. Types with no parts, decimals and intervals are static; the others
 * live in an arena and borrow their parts. A schema is a struct type. */
#pragma once

#include "base/memory/list.h"
#include "base/text/buffer.h"

/* Ask for a trait, never for a range of ids. Their order means only this: the numeric types rise as Spark widens them,
 * from TYPE_TINYINT to TYPE_DOUBLE. A new type needs a row in type_has_trait, and one in type.c. */
typedef enum TypeId {
    TYPE_NULL, /* Spark's void; stored as bytes, all of them NULL */
    TYPE_BOOLEAN,
    TYPE_TINYINT,
    TYPE_SMALLINT,
    TYPE_INT,
    TYPE_BIGINT,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_DECIMAL, /* the unscaled value: 64 bits up to a precision of 18, else 128 */
    TYPE_STRING,
    TYPE_BINARY,
    TYPE_DATE,          /* 32 bits: days since 1970-01-01, proleptic Gregorian */
    TYPE_TIMESTAMP,     /* 64 bits: microseconds since the epoch, an instant */
    TYPE_TIMESTAMP_NTZ, /* 64 bits: microseconds on a clock with no zone */
    TYPE_YEAR_MONTH,    /* an interval, 32 bits: months */
    TYPE_DAY_TIME,      /* an interval, 64 bits: microseconds */
    TYPE_CALENDAR, /* the interval of make_interval and of Spark 2, 128 bits: a CalendarInterval. It has no order */
    TYPE_ARRAY,
    TYPE_MAP,
    TYPE_STRUCT,
    TYPE_ID_COUNT
} TypeId;

typedef enum TypeTrait {
    TRAIT_NUMERIC = 1 << 0,
    TRAIT_INTEGRAL = 1 << 1,
    TRAIT_FLOATING = 1 << 2,
    TRAIT_BYTES = 1 << 3,
    TRAIT_DATETIME = 1 << 4,
    TRAIT_INTERVAL = 1 << 5, /* one of ANSI's two, which have units and an order */
    TRAIT_NESTED = 1 << 6,
} TypeTrait;

/* Whether it has any of the TypeTrait bits in `traits`. */
static inline bool type_has_trait(TypeId id, unsigned traits) {
    static const uint8_t traits_by_id[TYPE_ID_COUNT] = {
        [TYPE_NULL] = 0,
        [TYPE_BOOLEAN] = 0,
        [TYPE_TINYINT] = TRAIT_NUMERIC | TRAIT_INTEGRAL,
        [TYPE_SMALLINT] = TRAIT_NUMERIC | TRAIT_INTEGRAL,
        [TYPE_INT] = TRAIT_NUMERIC | TRAIT_INTEGRAL,
        [TYPE_BIGINT] = TRAIT_NUMERIC | TRAIT_INTEGRAL,
        [TYPE_FLOAT] = TRAIT_NUMERIC | TRAIT_FLOATING,
        [TYPE_DOUBLE] = TRAIT_NUMERIC | TRAIT_FLOATING,
        [TYPE_DECIMAL] = TRAIT_NUMERIC,
        [TYPE_STRING] = TRAIT_BYTES,
        [TYPE_BINARY] = TRAIT_BYTES,
        [TYPE_DATE] = TRAIT_DATETIME,
        [TYPE_TIMESTAMP] = TRAIT_DATETIME,
        [TYPE_TIMESTAMP_NTZ] = TRAIT_DATETIME,
        [TYPE_YEAR_MONTH] = TRAIT_INTERVAL,
        [TYPE_DAY_TIME] = TRAIT_INTERVAL,
        [TYPE_CALENDAR] = 0,
        [TYPE_ARRAY] = TRAIT_NESTED,
        [TYPE_MAP] = TRAIT_NESTED,
        [TYPE_STRUCT] = TRAIT_NESTED,
    };
    ASSERT(id < TYPE_ID_COUNT);
    return traits_by_id[id] & traits;
}

/* How values lie in a vector. Code that only moves, hashes or compares values switches on this. */
typedef enum Storage {
    STORAGE_INT8, /* a boolean is 0 or 1 */
    STORAGE_INT16,
    STORAGE_INT32,
    STORAGE_INT64,
    STORAGE_INT128,
    STORAGE_FLOAT,
    STORAGE_DOUBLE,
    STORAGE_STRING, /* StringView */
    STORAGE_LIST,   /* ListEntry, into one child for an array and two for a map */
    STORAGE_STRUCT, /* no values of its own */
} Storage;

/* Expands `X(storage)` for each storage that is not nested: the cases of a switch that calls an inline template. */
#define EACH_PLAIN_STORAGE(X)                                                                                          \
    X(STORAGE_INT8)                                                                                                    \
    X(STORAGE_INT16)                                                                                                   \
    X(STORAGE_INT32) X(STORAGE_INT64) X(STORAGE_INT128) X(STORAGE_FLOAT) X(STORAGE_DOUBLE) X(STORAGE_STRING)

typedef enum IntervalUnit { UNIT_YEAR, UNIT_MONTH, UNIT_DAY, UNIT_HOUR, UNIT_MINUTE, UNIT_SECOND } IntervalUnit;

typedef struct CalendarInterval {
    int64_t micros;
    int32_t days;
    int32_t months;
} CalendarInterval;

typedef struct ListEntry {
    uint32_t offset;
    uint32_t size;
} ListEntry;

enum { DECIMAL_MAX_PRECISION = 38, DECIMAL_MAX_PRECISION_64 = 18, TYPE_MAX_DEPTH = 200 };

typedef struct Type Type;

typedef struct Field {
    Str name;
    const Type *type;
    bool nullable;
    Str comment;      /* may be absent */
    Str default_text; /* the text of its DEFAULT; may be absent */
} Field;

typedef LIST_OF(Field) FieldList;
typedef LIST_OF(const Type *) TypeList;

struct Type {
    TypeId id;
    Storage storage;
    uint8_t width; /* bytes of one value in a vector; 0 for a struct */
    uint8_t precision;
    uint8_t scale;
    IntervalUnit first_unit;
    IntervalUnit last_unit;
    /* One more than the n of VARCHAR(n), or if `padded` of CHAR(n); else 0. Only declarations have such a type: the
     * values of a query are plain strings. */
    uint32_t length;
    bool padded;
    /* A struct's fields; an array's "element"; a map's "key" and "value". */
    FieldList fields;
    /* In a client's user-defined type: its classes, as a JSON object. To the engine it is the type that stores it. */
    Str user_defined;
};

/* Any type but decimal, array, map and struct. Intervals come with their full range of units. */
const Type *type_of(TypeId id);
/* 1 <= precision <= 38 and 0 <= scale <= precision. */
const Type *type_decimal(int precision, int scale);
const Type *type_interval(IntervalUnit first, IntervalUnit last);
const Type *type_sized_string(Arena *arena, uint32_t characters, bool padded);
/* `stored` under these classes, or under none if they are absent. */
const Type *type_user_defined(Arena *arena, const Type *stored, Str classes);
const Type *type_array(Arena *arena, const Type *element, bool contains_null);
const Type *type_map(Arena *arena, const Type *key, const Type *value, bool value_contains_null);
const Type *type_struct(Arena *arena, FieldList fields);
/* An array, map or struct with these fields. */
const Type *type_nested(Arena *arena, TypeId id, FieldList fields);

static inline const Type *type_child(const Type *type, size_t index) {
    ASSERT(index < type->fields.count);
    return type->fields.items[index].type;
}

static inline bool type_is_integral(const Type *type) { return type_has_trait(type->id, TRAIT_INTEGRAL); }
static inline bool type_is_floating(const Type *type) { return type_has_trait(type->id, TRAIT_FLOATING); }
static inline bool type_is_numeric(const Type *type) { return type_has_trait(type->id, TRAIT_NUMERIC); }
static inline bool type_is_datetime(const Type *type) { return type_has_trait(type->id, TRAIT_DATETIME); }
static inline bool type_is_interval(const Type *type) { return type_has_trait(type->id, TRAIT_INTERVAL); }
static inline bool type_is_nested(const Type *type) { return type_has_trait(type->id, TRAIT_NESTED); }

/* Whether `type` is, or holds at any depth, a type of this id. */
bool type_contains(const Type *type, TypeId id);

/* Equal apart from nullability and comments. */
bool type_equal(const Type *a, const Type *b);
/* Equal apart from those and the names of fields. */
bool type_same_shape(const Type *a, const Type *b);
/* A copy that borrows nothing. */
const Type *type_copy(Arena *arena, const Type *type);
/* The same type with every part nullable, as Spark reads and stores tables. */
const Type *type_as_nullable(Arena *arena, const Type *type);
/* The same type with STRING for each CHAR and VARCHAR. */
const Type *type_without_lengths(Arena *arena, const Type *type);
/* The type of the values of a column that is declared as `type`. */
static inline const Type *type_as_read(Arena *arena, const Type *type) {
    return type_as_nullable(arena, type_without_lengths(arena, type));
}

/* As DESCRIBE shows it: `array<struct<a:int>>`. */
Str type_name(Arena *arena, const Type *type);
/* As SQL spells it: `ARRAY<STRUCT<a: INT>>`. */
Str type_sql(Arena *arena, const Type *type);
/* The SQL spelling in double quotes, as Spark's errors give it. */
ErrorParam param_type(const char *name, const Type *type);

void type_encode(const Type *type, Buffer *out);
/* Never NULL: bytes that are no type set `in->failed`. */
const Type *type_decode(ByteReader *in, Arena *arena);
