/* node.h: an expression made ready to evaluate, and the rows that it is evaluated for. Private to src/eval.
 *
 * Equal expressions share one node. A branch of a CASE, a later operand of an AND and the body of a lambda are
 * evaluated in a frame of their own, which holds only the rows that reach them. A node remembers its last value, and
 * that serves its frame and every frame inside it. */
#pragma once

#include "eval/eval.h"
#include "plan/array_fold.h"

typedef struct EvalFrame EvalFrame;
struct EvalFrame {
    uint64_t serial; /* no two frames of an evaluator share it */
    uint32_t rows;   /* at least 1; may exceed BATCH_ROWS */
    const EvalFrame *outer;
    const uint32_t *outer_rows; /* the row of `outer` that each row stands for; NULL if it is the same */
    bool binds_variables;
};

typedef struct Node Node;
struct Node {
    Call call; /* first, so that a kernel's Call leads back to its node */
    Evaluator *evaluator;
    const Expr *expr;
    Node **children;
    size_t child_count;
    uint64_t hash;
    void *state; /* by kind */

    size_t position;    /* of a column, in the input */
    Node *only_column;  /* the one column that decides its value, if there is such a column */
    bool reads_columns; /* or anything else that differs between rows */
    bool reads_variables;
    bool guarded; /* it must see no row but those that reach it: it may fail, or is not deterministic */
    bool costly;  /* it does more than arithmetic */

    uint64_t value_frame;
    const Vector *value;
    const EvalFrame *call_frame; /* while its kernel runs */
    struct DictionaryMemo *memo;
    const struct FusedFold *fold; /* of a call that sums over arrays; else NULL */
};

struct Evaluator {
    Arena *arena;
    Arena *scratch; /* for one batch */
    ExprList input;
    LIST_OF(Node *) nodes;
    Node **roots;
    size_t root_count;
    const Batch *batch;
    uint64_t frames;
    bool is_deterministic; /* so a batch can be evaluated again */
    bool lazy;             /* a guarded argument sees only the rows that need it. See eval.h */
};

/* A call of `aggregate` that one kernel computes. Its arrays are nodes that lie under the call. */
typedef struct FusedFold {
    ArrayFold fold;
    Node *arrays[2];
} FusedFold;

/* ---- compile.c ---- */

MUST_USE bool nodes_compile(Evaluator *evaluator, ExprList expressions, Error *err);

/* ---- evaluate.c ---- */

/* The value in any form, and as a FLAT vector. */
MUST_USE const Vector *node_evaluate(Node *node, const EvalFrame *frame, Error *err);
MUST_USE const Vector *node_evaluate_flat(Node *node, const EvalFrame *frame, Error *err);
/* As node_evaluate, with no use of what is remembered of the node itself. */
MUST_USE const Vector *node_compute(Node *node, const EvalFrame *frame, Error *err);
/* A condition, for a caller to whom NULL and false are the same. */
MUST_USE const Vector *node_test(Node *node, const EvalFrame *frame, Error *err);
void node_remember(Node *node, const EvalFrame *frame, const Vector *value);

/* The frame of some rows of `outer`, which may be NULL. It borrows them. */
EvalFrame node_frame_within(Evaluator *evaluator, const EvalFrame *outer, Selection rows);

/* ---- One rule for each kind that is not simple. ---- */

typedef const Vector *NodeRule(Node *node, const EvalFrame *frame, Error *err);

NodeRule node_evaluate_call;                         /* calls.c */
NodeRule node_evaluate_case, node_evaluate_coalesce; /* branches.c */
NodeRule node_evaluate_fold;                         /* folds.c */
NodeRule node_evaluate_junction, node_test_junction; /* junctions.c */
NodeRule node_evaluate_in;                           /* membership.c */
/* As node_test_junction for the AND of a filter, which tests a condition that fails after the others. */
NodeRule node_test_filter;

MUST_USE bool node_prepare_call(Node *node, Error *err);
void node_prepare_case(Node *node);
void node_prepare_in(Node *node);

/* The values of literals of one type, which is not nested, as a vector that outlives batches. */
const Vector *node_literals_vector(Arena *arena, Node *const *literals, size_t count);

/* ---- arguments.c ---- */

/* Sets `args` for the kernel of a call or a cast, but for its lambdas. */
MUST_USE bool node_evaluate_arguments(Node *node, const EvalFrame *frame, const Vector **args, Error *err);
/* The FLAT value, which means nothing in the rows where `needed` is 0. A guarded node is not computed for them. */
MUST_USE const Vector *node_evaluate_where(Node *node, const EvalFrame *frame, const uint8_t *needed, Error *err);

/* ---- dictionary_memo.c ---- */

/* The node's value looked up from its results for the dictionary of `column`, its only column. NULL where that would
 * not pay, or some entry raises an error. */
const Vector *memo_evaluate(Node *node, const Vector *column);
