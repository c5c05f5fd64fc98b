/* plan.h: immutable plan nodes, from the parser's to the optimizer's.
 *
 * A node has the fields that all kinds share, and those of its own kind, which node/plan_kinds.def lists: a join's
 * condition is plan->join.condition. Read them only once the kind is known. Expressions name their inputs by column id.
 * The children of a node never share an id, and an id means the same value wherever it appears.
 *
 * A large plan that is used twice is one node, which later uses reach through a PLAN_REFERENCE. So 40 steps that each
 * read the last one twice take a few hundred nodes, though they stand for a tree of 2^40. A walk must not follow that
 * tree: search with plan_any, and rewrite with a PlanMemo. */
#pragma once

#include "base/memory/node_map.h"
#include "plan/expr.h"
#include "table/source.h"

typedef LIST_OF(const Plan *) PlanList;

typedef enum PlanKind {
#define NODE_KINDS "plan/node/plan_kinds.def"
#include "plan/node/kinds.h"
    PLAN_KIND_COUNT
} PlanKind;

/* The right side is the build side. */
typedef enum JoinType {
    JOIN_INNER,
    JOIN_LEFT_OUTER,
    JOIN_RIGHT_OUTER,
    JOIN_FULL_OUTER,
    JOIN_LEFT_SEMI,
    JOIN_LEFT_ANTI,
    JOIN_RIGHT_SEMI,
    JOIN_RIGHT_ANTI,
    JOIN_MARK, /* every left row, and in the boolean column columns[0] whether it has a match */
} JoinType;

/* Whether the join can output a side's columns, and whether it pads them with NULLs where that side has no match. */
static inline bool join_gives_left(JoinType type) { return type != JOIN_RIGHT_SEMI && type != JOIN_RIGHT_ANTI; }
static inline bool join_gives_right(JoinType type) {
    return type != JOIN_LEFT_SEMI && type != JOIN_LEFT_ANTI && type != JOIN_MARK;
}
static inline bool join_pads_left(JoinType type) { return type == JOIN_RIGHT_OUTER || type == JOIN_FULL_OUTER; }
static inline bool join_pads_right(JoinType type) { return type == JOIN_LEFT_OUTER || type == JOIN_FULL_OUTER; }

/* Whether a join may search by an index for the pairs that its keys do not find: spark.firesteel.joinIndex. */
typedef enum __attribute__((packed)) IndexUse { INDEX_NEVER, INDEX_IF_WORTHWHILE, INDEX_ALWAYS } IndexUse;

/* Which of a left row's pairs a join with a ranking gives, where its rank_limit is k. Under the first three it may give
 * more, because an operator above it still ranks them. */
typedef enum __attribute__((packed)) RankRule {
    RANK_WITH_TIES,     /* the best k, and those that tie with them */
    RANK_DENSE,         /* those with the best k different values */
    RANK_FIRST,         /* the best k, with ties going to the earlier right row */
    RANK_EXACTLY_FIRST, /* just those, best first, of the pairs whose value is not NULL */
} RankRule;

/* The largest k of NEAREST k BY. */
enum { JOIN_MAX_NEAREST = 100000 };

typedef struct SampledBlock {
    const ColumnStatistics *statistics; /* one for each column */
    int64_t rows;
} SampledBlock;

/* What a leaf knows of rows that a higher layer owns. */
typedef struct PlanHandle {
    Str name;
    const void *rows; /* a StoredRows; NULL in a plan that is only explained */
    double row_count;
    LIST_OF(SampledBlock) samples;
    const Plan *query; /* the resolved plan of rows that the statement has computed for itself; else NULL */
} PlanHandle;

/* Whatever defines columns comes before the expressions that read them. */
#define PLAN_FIELDS                                                                                                    \
    COMMON_FIELD(PlanKind, kind, MEANING)                                                                              \
    COMMON_FIELD(uint32_t, height, HINT)    /* set by plan_make */                                                     \
    COMMON_FIELD(uint32_t, tree_size, HINT) /* the same: its operators, with all it shares written out */              \
    COMMON_FIELD(Origin, origin, HINT)                                                                                 \
    COMMON_FIELD(double, estimated_rows, HINT) /* by the optimizer */                                                  \
    COMMON_FIELD(uint64_t, identity, HINT) /* see identity.h; mostly 0. A copy keeps it, and plan_make clears it */    \
    COMMON_FIELD(uint64_t, serial, HINT)   /* of a large node: unique to it and what plan_copy makes of it */          \
    COMMON_FIELD(PlanList, children, MEANING)                                                                          \
    COMMON_FIELD(ExprList, columns, COLUMNS) /* those that the node brings in by itself, with no alias */              \
    COMMON_FIELD(ExprList, output, OUTPUT)   /* once resolved. A leaf or a join may give any of its columns */

/* The first fields of a scan, of stored rows and of a shared plan, which can be read as plan->leaf.* in any of them. */
#define LEAF_FIELDS                                                                                                    \
    FIELD(ExprList, filters, MEANING)      /* on its `columns`. One that may fail is tested after those before it */   \
    FIELD(ExprList, join_filters, MEANING) /* EXPR_JOIN_FILTER, once lowered */

enum { PLAN_PAYLOAD_WORDS = 15 };

struct Plan {
#define COMMON_FIELD(T, name, role) T name;
    PLAN_FIELDS
#undef COMMON_FIELD
    union {
        uint64_t zeroes[PLAN_PAYLOAD_WORDS]; /* an initializer clears only the first member of a union */
#define FIELD(T, name, role) T name;
        struct {
            LEAF_FIELDS
        } leaf;
#undef FIELD
#define NODE_KINDS "plan/node/plan_kinds.def"
#define NODE_PAYLOADS
#include "plan/node/kinds.h"
    };
};

_Static_assert(sizeof(Plan) == offsetof(Plan, zeroes) + sizeof(((Plan *)0)->zeroes), "no kind is larger than `zeroes`");

static inline bool plan_is_leaf_with_filters(const Plan *plan) {
    return plan->kind == PLAN_SCAN || plan->kind == PLAN_STORED || plan->kind == PLAN_SHARED;
}

/* Whether it has the fields plan->join.*. */
static inline bool plan_is_any_join(const Plan *plan) {
    return plan->kind == PLAN_JOIN || plan->kind == PLAN_RANKED_JOIN;
}

/* Each takes a node of any kind, and gives NULL for one that has no such field. */
static inline const Source *plan_source(const Plan *plan) { return plan->kind == PLAN_SCAN ? plan->scan.source : NULL; }
static inline const Listing *plan_listing(const Plan *plan) {
    return plan->kind == PLAN_SCAN ? plan->scan.listing : NULL;
}
static inline const PlanHandle *plan_handle(const Plan *plan) {
    return plan->kind == PLAN_STORED ? plan->stored.handle : NULL;
}
/* Of a scan, without those of a RewriteScan. */
static inline ExprList plan_scan_partition_columns(const Plan *scan) {
    return (ExprList){.items = scan->columns.items + scan->scan.source->data_schema->fields.count,
                      .count = source_partition_columns(scan->scan.source).count};
}
/* The condition of a filter or a join; else NULL. */
const Expr *plan_condition(const Plan *plan);
/* The items of a projection, or the calls of an aggregate, a join, a window or a Python node; else none. */
ExprList plan_items(const Plan *plan);
void plan_set_items(Plan *plan, ExprList items);
/* The number of rows of VALUES, or the most that a limit gives; else -1. */
int64_t plan_row_bound(const Plan *plan);

/* A plan of up to this many operators is copied for each use, and walked each time that it is met. That costs less than
 * keeping track of it, and cannot add up to more than a constant factor. */
enum { PLAN_MAX_SMALL_SIZE = 100 };
static inline bool plan_is_large(const Plan *plan) { return plan->tree_size > PLAN_MAX_SMALL_SIZE; }

static inline uint64_t plan_new_serial(const Plan *plan) { return plan_is_large(plan) ? column_id_new() : 0; }

/* A copy of `node` in `arena`, with its height, size and serial set. */
const Plan *plan_make(Arena *arena, Plan node);
PlanList plan_list(Arena *arena, const Plan *const *items, size_t count);
#define PLAN_LIST(arena, ...) plan_list(arena, (const Plan *[]){__VA_ARGS__}, COUNT_OF(((const Plan *[]){__VA_ARGS__})))
static inline const Plan *plan_child(const Plan *plan, size_t index) { return plan->children.items[index]; }

/* ---- Resolved nodes, with their output worked out. ---- */

const Plan *plan_empty(Arena *arena, ExprList output);
/* Of every column, under new ids. */
const Plan *plan_scan(Arena *arena, const Source *source);
const Plan *plan_project(Arena *arena, const Plan *child, ExprList expressions);
const Plan *plan_filter(Arena *arena, const Plan *child, const Expr *condition);
const Plan *plan_join(Arena *arena, JoinType type, const Plan *left, const Plan *right, const Expr *condition);
/* An inner or left outer join, cut down to the first `limit` pairs of each left row in the order of a sort key. */
const Plan *plan_ranked_join(Arena *arena, const Plan *join, const Expr *ranking, uint32_t limit);
/* Every column that a join with these children can output. */
ExprList plan_join_output(Arena *arena, const Plan *join);
const Plan *plan_aggregate(Arena *arena, const Plan *child, ExprList keys, ExprList aggregates);
const Plan *plan_sort(Arena *arena, const Plan *child, ExprList keys, bool within_partitions);
const Plan *plan_limit(Arena *arena, const Plan *child, int64_t row_count, int64_t offset);
const Plan *plan_union(Arena *arena, PlanList children);
const Plan *plan_window(Arena *arena, const Plan *child, ExprList keys, ExprList calls);
/* How many of a window's keys are partition keys. */
size_t plan_partition_key_count(const Plan *window);
/* The new columns are named as Spark names them: pos, and col or key and value. */
const Plan *plan_generate(Arena *arena, const Plan *child, const Expr *collection, bool with_position, bool outer);
const Plan *plan_expand(Arena *arena, const Plan *child, ExprList columns, size_t copies, ExprList expressions);

/* ---- Walking. ---- */

/* Whether `test` holds for the node or any below it, in subqueries too. It meets a parent before its children, and
 * stops at the first. A large node that is shared is tested at most twice: where the plan holds it directly, and under
 * the first PLAN_REFERENCE or PLAN_SHARED that leads to it. */
bool plan_any(const Plan *plan, bool (*test)(const Plan *plan, void *context), void *context);

/* Whether `test` holds anywhere in the node's own expressions. */
bool plan_any_expression(const Plan *plan, bool (*test)(const Expr *expr, void *context), void *context);

/* Of the node's own expressions. */
bool plan_node_is_deterministic(const Plan *plan);
/* Whether the node or any below it is not deterministic. */
bool plan_is_random(const Plan *plan);
/* These two search as plan_any does. For the second, see source_pin. */
bool plan_contains_kind(const Plan *plan, PlanKind kind);
bool plan_has_pinned_source(const Plan *plan);

/* Returns its argument, another node, or NULL with `err` set. */
typedef const Plan *PlanRewrite(const Plan *plan, void *context, Error *err);
/* Each returns `plan` itself where nothing changed, and leaves `output` as it was. */
MUST_USE const Plan *plan_map_children(Arena *arena, const Plan *plan, PlanRewrite *rewrite, void *context, Error *err);
/* The node's own expressions. */
MUST_USE const Plan *plan_map_expressions(Arena *arena, const Plan *plan, ExprRewrite *rewrite, void *context,
                                          Error *err);
/* The plans of the subqueries in the node's own expressions. */
MUST_USE const Plan *plan_map_subqueries(Arena *arena, const Plan *plan, PlanRewrite *rewrite, void *context,
                                         Error *err);

/* What one rewrite has made of the large nodes so far. Start with `PlanMemo memo = {.arena = arena};`. */
typedef NodeMap PlanMemo;
/* Calls `rewrite`, unless the memo has its result for this node, so what is shared stays shared. The result must depend
 * on nothing but the node. */
MUST_USE const Plan *plan_rewrite_once(PlanMemo *memo, const Plan *plan, PlanRewrite *rewrite, void *context,
                                       Error *err);
/* The same for each of the node's children and subqueries, in a way that leaves it the same rows, so it keeps its
 * identity. New nodes go in the memo's arena. */
MUST_USE const Plan *plan_rewrite_inputs(PlanMemo *memo, const Plan *plan, PlanRewrite *rewrite, void *context,
                                         Error *err);

/* ---- Using a plan twice. ---- */

/* The same rows under new column ids, as a second use of a view, CTE or DataFrame needs. It is a reference to a large
 * plan, and a copy of one that is small or reads an outer query. Either way it borrows from `plan`. */
const Plan *plan_renew_ids(Arena *arena, const Plan *plan);
/* Always a copy, with a new id for every column that it defines. It still shares the children of its references. */
const Plan *plan_duplicate(Arena *arena, const Plan *plan);
/* The same, where the columns that it outputs take the ids of `output`, by position. */
const Plan *plan_duplicate_as(Arena *arena, const Plan *plan, ExprList output);
/* Whether it reads a column of a query that encloses it. */
bool plan_reads_outer_query(Arena *parent, const Plan *plan);
/* With a copy in the place of each reference. Check `tree_size` first: the result has about that many nodes. */
const Plan *plan_write_out(Arena *arena, const Plan *plan);

/* ---- Copying, comparing, printing and encoding. Each takes a shared node once. ---- */

/* A copy that borrows nothing but handles, and has no listings. Earlier copies of one large node, such as each use of a
 * temporary view gets, become one node again. */
const Plan *plan_copy(Arena *arena, const Plan *plan);

/* Whether two resolved plans give the same columns by position. It looks past ids, names, views, references,
 * projections that only rename, and the order of commutative operands. */
bool plan_same_result(Arena *scratch, const Plan *a, const Plan *b);

/* What lies under the views, the references and the projections that only rename, at the top of `plan`. */
const Plan *plan_past_renames(const Plan *plan);

/* The name of its operator. */
const char *plan_label(const Plan *plan);
/* One line for the node alone, and the indented tree. */
Str plan_describe(Arena *arena, const Plan *plan);
void plan_print(const Plan *plan, Buffer *out);

/* A resolved plan with its listings. Of a handle, only the name is carried. */
MUST_USE bool plan_encode(const Plan *plan, Buffer *out, Error *err);
MUST_USE const Plan *plan_decode(ByteReader *in, Arena *arena, Error *err);
