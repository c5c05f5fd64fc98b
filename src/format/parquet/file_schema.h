/* file_schema.h: a Parquet file's schema, with the format's several spellings of lists and maps reduced to one.
 *
 * A file stores only the leaves. Beside each value or gap it keeps two levels: the definition level counts the
 * optional and repeated fields on the leaf's path that are present, and the repetition level names the repeated field
 * in which the value begins a new item (0: it begins a row).
 *
 *     optional group tags (LIST) {            NODE_LIST   definition 1
 *         repeated group list {                           items: definition 2, repetition 1
 *             optional binary element;        NODE_LEAF   definition 3
 *         }
 *     } */
#pragma once

#include "base/memory/hash_index.h"
#include "base/text/buffer.h"
#include "format/parquet/constants.h"
#include "io/file_system.h"

/* Levels then fit in a byte. */
enum { SCHEMA_MAX_DEPTH = 190 };

/* How a leaf is stored and what it means. An older ConvertedType is given as its LogicalType. */
typedef struct LeafType {
    PhysicalType physical;
    int32_t length; /* of a FIXED_LEN_BYTE_ARRAY */
    LogicalType logical;
    int32_t precision; /* LOGICAL_DECIMAL */
    int32_t scale;
    int32_t bits; /* LOGICAL_INTEGER */
    bool is_unsigned;
    TimeUnit unit; /* LOGICAL_TIMESTAMP and LOGICAL_TIME */
    bool is_instant;
} LeafType;

typedef enum NodeKind {
    NODE_LEAF,
    NODE_STRUCT,
    NODE_LIST,    /* one child */
    NODE_MAP,     /* two children */
    NODE_ILLEGAL, /* a group that follows no known layout; the other columns can still be read */
} NodeKind;

typedef struct Levels {
    uint8_t definition;
    uint8_t repetition;
} Levels;

typedef struct SchemaNode SchemaNode;
struct SchemaNode {
    Str name;
    NodeKind kind;
    Levels levels;      /* those at which the node is not NULL; for a leaf, the highest that occur */
    Levels item_levels; /* those at which a list or map has an item */
    SchemaNode *children;
    size_t child_count;
    const HashIndex *names; /* of the children, if there are many; else NULL */
    LeafType type;          /* of a leaf */
    uint32_t column;        /* a leaf's place among a row group's chunks */
};

typedef struct FileSchema {
    SchemaNode root;
    const SchemaNode **leaves;
    uint32_t leaf_count;
} FileSchema;

/* Reads `count` SchemaElements. The result borrows its names from the bytes. */
MUST_USE bool file_schema_read(Arena *arena, ByteReader *in, size_t count, const File *file, FileSchema *schema,
                               Error *err);

/* The first field of a NODE_STRUCT that has this name, or NULL. `*ambiguous` says whether another has it too. */
const SchemaNode *schema_node_find(const SchemaNode *parent, Str name, bool case_sensitive, bool *ambiguous);

/* For messages: "INT64 (TIMESTAMP(NANOS,true))". */
Str schema_node_describe(Arena *arena, const SchemaNode *node);

/* The bytes of one PLAIN value. 0 for a BYTE_ARRAY, and 1 for a BOOLEAN, which pages widen to a byte. */
size_t file_schema_leaf_width(const LeafType *type);
