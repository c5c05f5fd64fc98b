/* expr.h: immutable expression nodes.
 *
 * A node has the fields that all kinds share, and those of its own kind, which node/expr_kinds.def lists: a cast's mode
 * is expr->cast.mode. Read them only once the kind is known. A node lives in an arena and may be shared by many trees.
 * It is resolved when it has a type; the children of a resolved node are resolved and already cast to the types that it
 * needs. */
#pragma once

#include "function/aggregate/accumulator.h"
#include "function/cast/cast.h"

typedef struct Expr Expr;
typedef struct Plan Plan;
typedef LIST_OF(const Expr *) ExprList;

/* Tells columns apart where names cannot. Never 0, and never given out twice in a process. */
typedef uint64_t ColumnId;
ColumnId column_id_new(void);

/* No expression or plan is higher than this, which bounds every recursion over them. */
enum { TREE_MAX_HEIGHT = 10000 };

/* The size of a tree that shares nodes can pass any bound, so it stops at the largest. */
static inline uint32_t tree_size_add(uint32_t a, uint32_t b) { return a > UINT32_MAX - b ? UINT32_MAX : a + b; }

typedef enum ExprKind {
#define NODE_KINDS "plan/node/expr_kinds.def"
#include "plan/node/kinds.h"
    EXPR_KIND_COUNT
} ExprKind;

/* A child of any other kind is a set of one key. */
typedef enum GroupingForm {
    GROUPING_SET,     /* one set of all the children */
    GROUPING_SETS,    /* the sets of each child */
    GROUPING_ROLLUP,  /* each prefix of the children */
    GROUPING_CUBE,    /* each choice of them */
    GROUPING_MENTION, /* the empty set. The children only take their places in grouping_id */
} GroupingForm;

typedef enum SubqueryKind {
    SUBQUERY_SCALAR,
    SUBQUERY_EXISTS,
    SUBQUERY_IN,
    /* Only before analysis: TABLE(...) as a function's argument. The children are its partition keys and then its sort
     * keys. */
    SUBQUERY_TABLE,
} SubqueryKind;

typedef enum FrameBound { BOUND_UNBOUNDED, BOUND_CURRENT_ROW, BOUND_OFFSET } FrameBound;

/* The rows of its partition that a window call sees, from `start` to `end` inclusive; none if they cross.
 *
 * By rows, an offset is a BIGINT literal, negative for PRECEDING. By range, the current row includes its peers, there
 * is one sort key if a bound is an offset, and the offset is an expression of the key's type for the key's value at
 * that bound: `key + 2` for 2 PRECEDING of a descending key. Where it is NULL, the bound is the current row. The offset
 * of any other bound is a NULL literal. Functions that have no use for a frame, such as rank and lag, ignore it. */
typedef struct __attribute__((packed)) WindowFrame { /* compared and encoded as bytes */
    bool by_range;
    FrameBound start;
    FrameBound end;
} WindowFrame;

#define EXPR_FIELDS                                                                                                    \
    COMMON_FIELD(ExprKind, kind, MEANING)                                                                              \
    COMMON_FIELD(uint32_t, height, HINT)        /* set by expr_make; counts subqueries' plans */                       \
    COMMON_FIELD(uint32_t, tree_size, HINT)     /* the same: its nodes, with a shared one each time */                 \
    COMMON_FIELD(uint32_t, subquery_size, HINT) /* the same: the tree_size of its subqueries' plans, or 0 */           \
    COMMON_FIELD(Origin, origin, HINT)                                                                                 \
    COMMON_FIELD(const Type *, type, MEANING)                                                                          \
    COMMON_FIELD(bool, nullable, HINT)                                                                                 \
    COMMON_FIELD(bool, is_inferred, HINT)     /* a condition that the optimizer has added, and that others imply */    \
    COMMON_FIELD(uint32_t, char_length, HINT) /* the n, where it passes on a table's CHAR(n) column */                 \
    COMMON_FIELD(ColumnId, id, COLUMN_ID)     /* of the column that it reads or defines; else 0 */                     \
    COMMON_FIELD(Str, name, LABEL) /* as written: of a column, variable, function, argument, field or window */        \
    COMMON_FIELD(ExprList, children, MEANING)

enum { EXPR_PAYLOAD_WORDS = 9 };

struct Expr {
#define COMMON_FIELD(T, name, role) T name;
    EXPR_FIELDS
#undef COMMON_FIELD
    union {
        uint64_t zeroes[EXPR_PAYLOAD_WORDS]; /* an initializer clears only the first member of a union */
#define NODE_KINDS "plan/node/expr_kinds.def"
#define NODE_PAYLOADS
#include "plan/node/kinds.h"
    };
};

_Static_assert(sizeof(Expr) == offsetof(Expr, zeroes) + sizeof(((Expr *)0)->zeroes), "no kind is larger than `zeroes`");

/* Whether it has the fields expr->call.*. */
static inline bool expr_is_call(const Expr *expr) {
    return expr->kind == EXPR_FUNCTION || expr->kind == EXPR_CALL || expr->kind == EXPR_AGGREGATE ||
           expr->kind == EXPR_WINDOW;
}

/* Each takes a node of any kind, and gives NULL for one that has no such field. */
static inline const Vector *expr_value(const Expr *expr) {
    return expr->kind == EXPR_LITERAL ? expr->literal.value : NULL;
}
static inline const Function *expr_function(const Expr *expr) {
    return expr_is_call(expr) ? expr->call.function : NULL;
}
static inline const Expr *expr_filter(const Expr *expr) { return expr_is_call(expr) ? expr->call.filter : NULL; }
static inline const Plan *expr_subquery(const Expr *expr) {
    return expr->kind == EXPR_SUBQUERY ? expr->subquery.plan : NULL;
}

static inline const Expr *expr_child(const Expr *expr, size_t index) { return expr->children.items[index]; }
static inline bool expr_is_null(const Expr *expr) { return expr_value(expr) && !vector_is_valid(expr_value(expr), 0); }
/* Whether it calls the function with this name, which is not one of its aliases. */
bool expr_calls(const Expr *expr, const char *name);

static inline ExprList expr_window_arguments(const Expr *call) {
    return (ExprList){.items = call->children.items, .count = call->children.count - 2};
}
static inline const Expr *expr_frame_start(const Expr *call) { return call->children.items[call->children.count - 2]; }
static inline const Expr *expr_frame_end(const Expr *call) { return call->children.items[call->children.count - 1]; }

/* ---- Making nodes. They borrow what they are given. ---- */

/* An expression may use an operand twice, and every walk then takes it twice. So that nesting cannot double the work at
 * each level, a larger operand than this is computed once, by with_value, and read from a lambda's variable. */
enum { EXPR_MAX_REPEATED_SIZE = 1000 };

/* A copy of `node` in `arena`, with its height and sizes set. */
const Expr *expr_make(Arena *arena, Expr node);
ExprList expr_list(Arena *arena, const Expr *const *items, size_t count);
#define EXPR_LIST(arena, ...) expr_list(arena, (const Expr *[]){__VA_ARGS__}, COUNT_OF(((const Expr *[]){__VA_ARGS__})))

const Expr *expr_literal(Arena *arena, const Vector *value);
const Expr *expr_boolean(Arena *arena, bool value);
const Expr *expr_null(Arena *arena, const Type *type);
/* These two take a new id. */
const Expr *expr_new_column(Arena *arena, Str name, const Type *type, bool nullable);
const Expr *expr_alias(Arena *arena, const Expr *child, Str name);
/* `value` under the id and name of `column`. */
const Expr *expr_alias_as(Arena *arena, const Expr *value, const Expr *column);
/* CASE WHEN condition THEN value END. */
const Expr *expr_when(Arena *arena, const Expr *condition, const Expr *value);
/* The column that an alias defines; a column itself. */
const Expr *expr_column_of(Arena *arena, const Expr *named);
/* The child of an alias; anything else itself. */
static inline const Expr *expr_unaliased(const Expr *expr) {
    return expr->kind == EXPR_ALIAS ? expr->children.items[0] : expr;
}
/* An implicit cast; `child` itself if it has the type. The cast must be allowed. */
const Expr *expr_cast(Arena *arena, const Expr *child, const Type *type, CastMode mode, Semantics semantics);
/* The inputs of function_bind for a call with these resolved arguments. */
Binding expr_binding(Arena *arena, Str name, ExprList arguments, Semantics semantics);
/* Binds a built-in scalar or aggregate function to resolved arguments, and casts them as it asks. */
MUST_USE const Expr *expr_call(Arena *arena, Str name, ExprList arguments, Semantics semantics, Error *err);
/* A call for a PLAN_WINDOW. */
const Expr *expr_row_number(Arena *arena, Semantics semantics);
/* NULL for no conditions, the condition itself for one. */
const Expr *expr_and(Arena *arena, ExprList conditions);
const Expr *expr_or(Arena *arena, ExprList conditions);
/* The operands of nested ANDs, in order; none for NULL. */
ExprList expr_conjuncts(Arena *arena, const Expr *condition);

/* ---- Walking. No walk enters a subquery's plan. ---- */

/* Whether `test` holds for the node or any below it. Stops at the first. */
bool expr_any(const Expr *expr, bool (*test)(const Expr *expr, void *context), void *context);

bool expr_contains_kind(const Expr *expr, ExprKind kind);

/* Returns its argument, another node, or NULL with `err` set. */
typedef const Expr *ExprRewrite(const Expr *expr, void *context, Error *err);
/* Each returns `expr` itself where nothing changed. */
MUST_USE const Expr *expr_map_children(Arena *arena, const Expr *expr, ExprRewrite *rewrite, void *context, Error *err);
MUST_USE const Expr *expr_rewrite_up(Arena *arena, const Expr *expr, ExprRewrite *rewrite, void *context, Error *err);
/* Points `list` at a new array if any item changed. */
MUST_USE bool expr_map_list(Arena *arena, ExprList *list, ExprRewrite *rewrite, void *context, Error *err);

/* Adds to `columns` each EXPR_COLUMN under `expr` that it does not hold yet. */
void expr_collect_columns(Arena *arena, const Expr *expr, ExprList *columns);
/* The position of the column or alias with this id, or SIZE_MAX. */
size_t expr_find_column(ExprList named, ColumnId id);
/* A struct type with a field for each column or alias. */
const Type *expr_schema(Arena *arena, ExprList named);

bool expr_is_deterministic(const Expr *expr);
/* The same of the node alone. */
static inline bool expr_node_is_deterministic(const Expr *expr) {
    return !expr_function(expr) || !(expr_function(expr)->flags & FUNCTION_NONDETERMINISTIC);
}
/* Whether some input can make it raise an error. */
bool expr_may_fail(const Expr *expr);
/* The same of the node alone, whatever its children do. */
bool expr_node_may_fail(const Expr *expr);

/* Equal apart from origins, nullability and the names of columns. */
bool expr_equal(const Expr *a, const Expr *b);
bool expr_list_contains(ExprList list, const Expr *expr);
uint64_t expr_hash(const Expr *expr);
/* Equal apart from those, the order of commutative operands and the ids that their subqueries define. */
bool expr_same_result(Arena *scratch, const Expr *a, const Expr *b);
/* A copy that borrows nothing. */
const Expr *expr_copy(Arena *arena, const Expr *expr);

/* As Spark names a column that has no alias: `(a + 1)`, `sum(x)`. */
Str expr_text(Arena *arena, const Expr *expr);
/* As a plan shows it, with ids, casts and quotes: `(a#1 = 'x')`. */
void expr_print(const Expr *expr, Buffer *out);
