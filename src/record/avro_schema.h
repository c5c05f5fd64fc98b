/* avro_schema.h: Avro's schemas, which are JSON, and the SQL types that Spark gives them. */
#pragma once

#include "base/options.h"
#include "column/type.h"

typedef enum AvroKind {
    AVRO_NULL,
    AVRO_BOOLEAN,
    AVRO_INT,
    AVRO_LONG,
    AVRO_FLOAT,
    AVRO_DOUBLE,
    AVRO_BYTES,
    AVRO_STRING,
    AVRO_FIXED,
    AVRO_ENUM,
    AVRO_ARRAY,
    AVRO_MAP,
    AVRO_RECORD,
    AVRO_UNION,
} AvroKind;

typedef struct AvroNode AvroNode;
struct AvroNode {
    AvroKind kind;
    const Type *type;
    Str name;                           /* as a field of a record */
    bool has_default;                   /* as a field: one other than null */
    bool in_millis;                     /* a timestamp */
    bool is_choice;                     /* a union whose type is a struct, with a field for each branch but null */
    size_t size;                        /* of a fixed */
    StrList symbols;                    /* of an enum */
    LIST_OF(const AvroNode *) children; /* fields, branches, or the one item or value */
};

/* The result borrows nothing. Fails with INVALID_AVRO_SCHEMA unless `json` is a record that does not hold itself. */
MUST_USE const AvroNode *avro_schema_parse(Arena *arena, Str json, Error *err);

/* The same where it may be of any type. */
MUST_USE const AvroNode *avro_value_schema_parse(Arena *arena, Str json, Error *err);

/* The schema that options or a table's properties give, or NULL if they give none. */
MUST_USE bool avro_given_schema(Arena *arena, Options options, const AvroNode **schema, Error *err);

/* Every field, item and value is a union of null and its type, in that order. */
MUST_USE bool avro_schema_write(const Type *schema, bool in_millis, Buffer *out, Error *err);
