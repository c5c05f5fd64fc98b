/* node.h: an expression made ready to evaluate, and the rows that it is evaluated for. Private to src/eval.
 *
 * Equal expressions share one node. A branch of a CASE, a later operand of an AND and the body of a lambda are
 * evaluated in a frame of their own, which holds only the rows that reach them. A node remembers its last value, and
 * that serves its frame and every frame inside it. */
#pragma once

#include "base/os/thread.h"
#include "eval/eval.h"
#include "plan/array_fold.h"

/* The room that a list of rows needs past its end, for vector_true_rows and mask_to_rows. */
enum { TRUE_ROWS_SLACK = 8 };

/* A bit for each variable's number. All numbers from the last bit's on share it. */
typedef uint64_t VariableSet;
enum { LAST_VARIABLE_BIT = 63 };

typedef struct EvalFrame EvalFrame;
struct EvalFrame {
    uint64_t serial; /* no two frames of an evaluator share it */
    uint32_t rows;   /* at least 1; may exceed BATCH_ROWS */
    const EvalFrame *outer;
    const uint32_t *outer_rows; /* the row of `outer` that each row stands for; NULL: those from `outer_first` on */
    uint32_t outer_first;
    VariableSet bound; /* here, by a lambda */
};

typedef struct Node Node;
typedef LIST_OF(Node *) NodeList;

struct Node {
    Call call; /* first, so that a kernel's Call leads back to its node */
    Evaluator *evaluator;
    const Expr *expr;
    Node **children;
    size_t child_count;
    uint64_t hash;
    void *state; /* by kind */

    size_t position;       /* of a column, in the input */
    Node *only_column;     /* the one column that decides its value with `variables`, if there is such a column */
    VariableSet variables; /* that it reads and does not bind itself */
    bool reads_columns;
    bool varies;  /* it is not deterministic */
    bool guarded; /* it must see no row but those that reach it: it may fail, or is not deterministic */
    bool costly;  /* it does more than arithmetic */

    uint64_t value_frame;
    const Vector *value;
    uint64_t flat_frame;
    const Vector *flat;
    bool prefers_flat;           /* `flat` serves every reader as well as the value that it was made from */
    uint32_t slice_rows;         /* of a lambda's body: the most rows that are thought to fit */
    NodeList invariants;         /* of a call: the parts of its lambdas that are the same for all items of a row */
    const EvalFrame *call_frame; /* while its kernel runs */
    struct DictionaryMemo *memo;
    const struct FusedFold *fold; /* of a call that sums over arrays; else NULL */
};

struct Evaluator {
    Arena *arena;
    Arena *scratch; /* for one batch, or for the slice of a lambda's items that is being evaluated */
    const Cancel *cancel;
    ExprList input;
    NodeList nodes;
    ExprList expressions;
    Node **roots;             /* NULL for one that is a column, and is only passed on */
    uint32_t *root_positions; /* of those, in the input */
    const Batch *batch;
    uint64_t frames;
    bool is_deterministic; /* so a batch can be evaluated again */
    bool lazy;             /* a guarded argument sees only the rows that need it. See eval.h */
    size_t memo_size;      /* of the results that are kept for dictionaries */
    size_t spread_size;    /* of the literals that are kept as FLAT vectors */

    /* For slices.c. */
    size_t allowance;
    bool is_bounded;     /* the attempt under way has that allowance */
    size_t heaviest;     /* of its calls' arguments */
    uint32_t slice_rows; /* the most rows that are thought to fit */
    NodeList stateful;   /* calls that carry a state from row to row */
    size_t state_size;   /* of them all */
    Arena *slice_arena;  /* these two are NULL until they are needed */
    Arena *whole_arena;
    bool has_refused; /* these two are of the last evaluator_try */
    uint32_t good_rows;
};

/* A call of `aggregate` that one kernel computes. Its arrays are nodes that lie under the call. */
typedef struct FusedFold {
    ArrayFold fold;
    Node *arrays[2];
} FusedFold;

typedef const Vector *NodeRule(Node *node, const EvalFrame *frame, Error *err);

/* ---- compile.c ---- */

MUST_USE bool nodes_compile(Evaluator *evaluator, ExprList expressions, Error *err);

/* ---- evaluate.c ---- */

/* The roots' values by `rule`, for rows that are taken all at once. Scratch has been reset. It fails as evaluator_run
 * does. */
MUST_USE bool roots_evaluate(Evaluator *evaluator, NodeRule *rule, const Batch *input, Batch *output, Error *err);
/* The rule for the condition of a filter. */
NodeRule node_test_root;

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
/* Whether a node that `needed` of a frame's `rows` need must, or had better, be evaluated for only those. */
bool node_is_worth_narrowing(const Node *node, uint32_t needed, uint32_t rows);

/* ---- slices.c ---- */

/* Refuses a call whose arguments weigh more than the allowance, since its time and its results may be in proportion. */
MUST_USE bool slices_admit(Evaluator *evaluator, size_t weight, Error *err);
/* The FLAT value of a lambda's body, from slices of its frame that each have an allowance. */
NodeRule node_evaluate_in_slices;

/* ---- One rule for each kind that is not simple. ---- */

NodeRule node_evaluate_call;                         /* calls.c */
NodeRule node_evaluate_case, node_evaluate_coalesce; /* branches.c */
NodeRule node_evaluate_fold;                         /* folds.c */
NodeRule node_evaluate_junction, node_test_junction; /* junctions.c */
NodeRule node_evaluate_in;                           /* membership.c */
/* As node_test_junction for the AND of a filter, which tests a condition that fails after the others. */
NodeRule node_test_filter;

VariableSet node_bound_by(const Node *lambda);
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
