/* fields.h: the fields of Expr and Plan as tables, which comparing, copying and serialising all read. Private to
 * src/plan. They are made from expr_kinds.def and plan_kinds.def, as the structs are. */
#pragma once

#include "plan/plan.h"

typedef enum NodeFieldType {
    NODE_BYTES, /* with no pointer and no padding */
    NODE_STR,
    NODE_STR_LIST,
    NODE_TYPE,
    NODE_VALUE, /* of the node's type, whose row comes earlier */
    NODE_FUNCTION,
    NODE_SEMANTICS,
    NODE_EXPR,
    NODE_EXPR_LIST,
    NODE_PLAN,
    NODE_PLAN_LIST,
    NODE_SOURCE,
    NODE_LISTING, /* of the node's source, whose row comes earlier */
    NODE_HANDLE,
} NodeFieldType;

typedef enum NodeFieldRole {
    ROLE_MEANING,   /* nodes that differ in it differ */
    ROLE_LABEL,     /* the same until they are resolved */
    ROLE_HINT,      /* never compared */
    ROLE_NUMBER,    /* as ROLE_MEANING, but given out by the process, so that another would give another */
    ROLE_COLUMN_ID, /* compared through the pairing of two plans' columns */
    ROLE_COLUMNS,   /* columns that the node defines */
    ROLE_OUTPUT,    /* the columns that it gives, which are compared last */
} NodeFieldRole;

typedef struct NodeField {
    size_t offset;
    size_t size;
    NodeFieldType type;
    NodeFieldRole role;
} NodeField;

typedef struct NodeFields {
    const NodeField *items;
    size_t count;
} NodeFields;

/* The fields that all kinds share, and then the kind's own. */
NodeFields expr_fields(ExprKind kind);
NodeFields plan_fields(PlanKind kind);

#define NODE_GET(T, node, field) (*(T const *)((const char *)(node) + (field)->offset))
#define NODE_SLOT(T, node, field) (*(T *)((char *)(node) + (field)->offset))

/* The 8 bytes of a field from `offset` on, with zeros past its end. */
static inline uint64_t node_word(const void *node, const NodeField *field, size_t offset) {
    uint64_t word = 0;
    memcpy(&word, (const char *)node + field->offset + offset, MIN(field->size - offset, sizeof(word)));
    return word;
}
