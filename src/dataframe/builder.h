/* builder.h: making the frame of one step of a DataFrame.
 *
 * A front end describes a DataFrame as a FrameRequest. Unless the store has that frame already, it gets a FrameBuilder,
 * with which it adds the step's inputs, makes its expressions (unresolved.h), and calls the step (steps/steps.h). A
 * step says what it does as an unresolved plan, and hands that to the analyzer that SQL uses.
 *
 * As with the parser, the first error sticks: what gives an expression or a type then gives a harmless one, and
 * frame_builder_analyze fails. Results live in the frame's arena, so they must borrow nothing from the request. */
#pragma once

#include "dataframe/frame_store.h"
#include "sql/parser.h"

typedef struct FrameBuilder FrameBuilder;

/* See frame_store.h. A frame in a subquery depends on the query around it, and is never stored. */
typedef enum FrameLifetime {
    FRAME_RECENT,   /* if it has a fingerprint, it is looked for among the recent frames, and joins them */
    FRAME_RETAIN,   /* it is built anew, and retained */
    FRAME_RETAINED, /* it was retained earlier, and the plan id is all that is known of it */
} FrameLifetime;

typedef struct FrameRequest {
    bool (*build)(FrameBuilder *builder);
    void *context; /* for `build`, which finds it in the builder */
    FrameLifetime lifetime;
    int64_t plan_id;
    uint64_t fingerprint; /* of the whole description, inputs included; may be 0 */
    int64_t same_as;      /* if the store has a frame of this plan id, that is taken, and nothing is built */
} FrameRequest;

/* A leaf of an unresolved plan: a relation that is resolved already, or a subquery. That is built only when the
 * analyzer reaches it, since it may name columns of the query around it. */
typedef struct FrameLeaf {
    Relation relation;
    FrameRequest subquery; /* if it has a `build` */
    bool becomes_input;    /* the subquery is the right side of a lateral join */
} FrameLeaf;

struct FrameBuilder {
    FrameStore *store;
    Frame *frame;
    Arena *arena; /* the frame's */
    void *context;
    Command *request; /* the statement that is being run */
    Command command;  /* a copy of it that allocates in the frame's arena */

    Error *err;
    bool failed;
    bool failed_parsing;

    Analysis analysis;
    Analyzer analyzer;
    LIST_OF(FrameLeaf) leaves;
    bool sees_dropped_columns; /* as the expressions of a filter, a sort or a repartitioning do */
    uint32_t depth;
    FrameBuilder *parent;          /* of the frame that reads this one */
    const FrameBuilder *enclosing; /* in a subquery or a lateral join, of the query around it */
    PlanList observed;             /* with no parent: the rows that the statement keeps for observers */
};

/* ---- Starting. In lookup.c. ---- */

/* The builder of a whole statement, which lasts as long as the command. Its own frame is only scratch. */
FrameBuilder *frame_builder_start(FrameStore *store, Command *command, void *context, Error *err);
/* Finds or builds a frame, which is valid as long as the parent's arena. NULL once the parent has failed. */
MUST_USE Frame *frame_builder_get(FrameBuilder *parent, const FrameRequest *request);

/* ---- Inputs. ---- */

const FrameInput *frame_builder_add_input(FrameBuilder *builder, Frame *frame, bool renews_ids);
/* Any but the first input gets new column ids, so that a frame can be joined with itself. */
MUST_USE const FrameInput *frame_builder_add_next_input(FrameBuilder *builder, Frame *frame);

static inline const FrameInput *frame_builder_input(const FrameBuilder *builder, size_t position) {
    ASSERT(position < builder->frame->inputs.count);
    return &builder->frame->inputs.items[position];
}

/* The first input's visible columns, each under its name. */
ExprList frame_builder_input_columns(FrameBuilder *builder);

/* ---- Resolving. ---- */

/* Resolves an expression over the inputs. NULL on failure. */
MUST_USE const Expr *frame_builder_resolve(FrameBuilder *builder, const Expr *expr);
/* Resolves a plan as the frame's relation. */
MUST_USE bool frame_builder_analyze(FrameBuilder *builder, const Plan *plan);
/* The same for `node` over `input`, and for a SELECT of `items`. */
MUST_USE bool frame_builder_analyze_over(FrameBuilder *builder, Relation input, Plan node);
MUST_USE bool frame_builder_analyze_select(FrameBuilder *builder, Relation input, ExprList items);
/* Takes a resolved plan as the frame's relation; false for NULL. */
MUST_USE bool frame_builder_adopt(FrameBuilder *builder, const Plan *plan);
/* Runs a resolved plan. The columns are FLAT, and last as long as the statement. */
MUST_USE bool frame_builder_collect(FrameBuilder *builder, const Plan *plan, Batch *rows);

/* ---- After the frame has its relation. ---- */

/* Both are for a frame whose columns are, by position, those of its first input under other ids. The first lets
 * `df.name` be traced through it. By the second, copies of one column, which are no cause of ambiguity, stay so. */
void frame_builder_keep_lineage(FrameBuilder *builder);
void frame_builder_keep_identities(FrameBuilder *builder);
/* Attaches JSON to one of its columns. NULL is ignored. */
void frame_builder_note_metadata(FrameBuilder *builder, const Expr *column, const char *metadata);

/* ---- Failing. Each returns false. ---- */

/* These two follow a call that set the error. */
bool frame_builder_fail(FrameBuilder *builder);
bool frame_builder_fail_parsing(FrameBuilder *builder);
/* These set the error, unless there is one already. */
#define frame_builder_refuse(builder, ...)                                                                             \
    ((builder)->failed ? false : (error_set((builder)->err, __VA_ARGS__), frame_builder_fail(builder)))
bool frame_builder_unsupported(FrameBuilder *builder, const char *feature);
/* INVALID_PLAN_INPUT, for what a correct client never asks. */
bool frame_builder_invalid(FrameBuilder *builder, const char *reason);

/* ---- SQL text within a step. ---- */

Parser frame_builder_parser(FrameBuilder *builder, Str text);
/* Ends a parser, and says whether all is well. */
bool frame_builder_parsed(FrameBuilder *builder, Parser *parser);

static inline bool frame_builder_same_name(const FrameBuilder *builder, Str a, Str b) {
    return semantics_same_name(builder->command.semantics, a, b);
}
