/* fields.c: the tables of fields, from the lists that also make the structs. */
#include "plan/node/fields.h"

/* There is no default, so a field of any other type does not compile. Enums count as uint32_t. */
#define FIELD_TYPE(value)                                                                                              \
    _Generic(value,                                                                                                    \
        bool: NODE_BYTES,                                                                                              \
        uint8_t: NODE_BYTES, \
        uint32_t: NODE_BYTES,                                                                                          \
        int64_t: NODE_BYTES,                                                                                           \
        uint64_t: NODE_BYTES,                                                                                          \
        double: NODE_BYTES,                                                                                            \
        Origin: NODE_BYTES,                                                                                            \
        WindowFrame: NODE_BYTES,                                                                                       \
        Str: NODE_STR,                                                                                                 \
        StrList: NODE_STR_LIST,                                                                                        \
        Semantics: NODE_SEMANTICS,                                                                                     \
        ExprList: NODE_EXPR_LIST,                                                                                      \
        PlanList: NODE_PLAN_LIST,                                                                                      \
        const Type *: NODE_TYPE,                                                                                       \
        const Vector *: NODE_VALUE,                                                                                    \
        const Function *: NODE_FUNCTION,                                                                               \
        const Expr *: NODE_EXPR,                                                                                       \
        const Plan *: NODE_PLAN,                                                                                       \
        const Source *: NODE_SOURCE,                                                                                   \
        const Listing *: NODE_LISTING,                                                                                 \
        const PlanHandle *: NODE_HANDLE)

#define ROW(base, Owner, T, name, row_role)                                                                            \
    {.offset = (base) + offsetof(Owner, name),                                                                         \
     .size = sizeof(T),                                                                                                \
     .type = FIELD_TYPE(((Owner *)0)->name),                                                                           \
     .role = (row_role)},
#define COMMON_FIELD(T, name, role) ROW(0, Node, T, name, ROLE_##role)
#define FIELD(T, name, role) ROW(PAYLOAD_OFFSET, Payload, T, name, ROLE_##role)

/* Each kind is a case of a switch, which returns the kind's table. */
#define RETURN_TABLE(...)                                                                                              \
    static const NodeField fields[] = {__VA_ARGS__};                                                                   \
    _Static_assert(COUNT_OF(fields) <= 64, "the codec's mask has a bit for each field");                               \
    return (NodeFields){.items = fields, .count = COUNT_OF(fields)};
#define LIKE_NEXT(constant, label) case constant:
#define PLAIN_KIND(constant, label)                                                                                    \
    case constant: {                                                                                                   \
        RETURN_TABLE(COMMON_FIELDS)                                                                                    \
    }
#define KIND(constant, label, member, ...)                                                                             \
    case constant: {                                                                                                   \
        typedef __typeof__(((Node *)0)->member) Payload;                                                               \
        enum { PAYLOAD_OFFSET = offsetof(Node, member) };                                                              \
        RETURN_TABLE(COMMON_FIELDS __VA_ARGS__)                                                                        \
    }

NodeFields expr_fields(ExprKind kind) {
    typedef Expr Node;
    switch (kind) {
#define COMMON_FIELDS EXPR_FIELDS
#include "plan/node/expr_kinds.def"
#undef COMMON_FIELDS
    case EXPR_KIND_COUNT: break;
    }
    return (NodeFields){0};
}

NodeFields plan_fields(PlanKind kind) {
    typedef Plan Node;
    switch (kind) {
#define COMMON_FIELDS PLAN_FIELDS
#include "plan/node/plan_kinds.def"
#undef COMMON_FIELDS
    case PLAN_KIND_COUNT: break;
    }
    return (NodeFields){0};
}
