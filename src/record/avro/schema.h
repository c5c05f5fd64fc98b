/* schema.h: Avro's schemas, which are JSON, and the SQL types that Spark gives them. */
#pragma once

#include "base/options.h"
#include "type/type.h"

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
    bool in_millis;                     /* a timestamp */
    bool is_choice;                     /* a union whose type is a struct, with a field for each branch but null */
    size_t size;                        /* of a fixed */
    StrList symbols;                    /* of an enum */
    Str default_symbol;                 /* of an enum; may be absent */
    Str full_name;                      /* of a record, an enum or a fixed */
    StrList type_aliases;               /* its other full names */
    LIST_OF(const AvroNode *) children; /* fields, branches, or the one item or value */

    /* As a field of a record. */
    Str name;
    StrList aliases;
    Str default_value; /* its default, in the binary encoding. Absent if it has none that is valid */

    /* See resolve.h. */
    bool is_defaulted;
    Str mismatch;
};

const char *avro_kind_name(AvroKind kind);
/* The position of an enum's symbol, or the count of its symbols. */
size_t avro_find_symbol(const AvroNode *node, Str symbol);

/* The result borrows nothing. Fails with INVALID_AVRO_SCHEMA unless `json` is a record that does not hold itself. */
MUST_USE const AvroNode *avro_schema_parse(Arena *arena, Str json, Error *err);

/* The same where it may be of any type. */
MUST_USE const AvroNode *avro_value_schema_parse(Arena *arena, Str json, Error *err);

/* The JSON of the schema that options or a table's properties give. Absent if they give none. */
MUST_USE bool avro_given_text(Arena *arena, Options options, Str *text, Error *err);
/* That schema, or NULL. */
MUST_USE bool avro_given_schema(Arena *arena, Options options, const AvroNode **schema, Error *err);

/* Every field, item and value is a union of null and its type, in that order. The options recordName and
 * recordNamespace name the outermost record. */
MUST_USE bool avro_schema_write(const Type *schema, Options options, bool in_millis, Buffer *out, Error *err);
