/* frame.h: a DataFrame once it is resolved, and following a column from one DataFrame into another.
 *
 * A frame is counted, lives in an arena of its own, and has a reference to each frame that it was made from. So a
 * DataFrame keeps the tables and views that it was made from, and a step added to a long chain costs one step. */
#pragma once

#include "analyze/analyzer.h"
#include "base/memory/counted.h"
#include "plan/column_map.h"
#include "session/doubt.h"

typedef struct Frame Frame;

/* A plan id is the number by which a client knows a DataFrame. */
enum { NO_PLAN_ID = -1 };

/* A frame as another reads it. */
typedef struct FrameInput {
    Frame *frame;
    Relation relation;
    ColumnMap renamed; /* by a column's id in `frame`, what it is in the reader. Empty if ids are kept */
} FrameInput;

/* The JSON that a client attached to a column. */
typedef struct ColumnNote {
    ColumnId column;
    Str metadata;
} ColumnNote;

/* What DataFrame.observe asks for: one row, to be computed with each action. */
typedef struct Observer {
    Str name;
    int64_t plan_id;
    const Plan *metrics;
    const Plan *kept; /* the view around the observed rows, if an action must compute them only once */
    uint64_t rows;    /* the identity of the observed DataFrame */
    bool *was_sent;   /* shared by the frames that are made from it */
} Observer;

struct Frame {
    Counted counted;
    int64_t plan_id;
    uint64_t fingerprint; /* of the client's description of it; 0 if it is not found by one */
    Relation relation;
    LIST_OF(FrameInput) inputs; /* those through which its columns can be traced */
    LIST_OF(ColumnNote) notes;
    LIST_OF(Observer) observers;
    const Plan *grouping; /* of an aggregation: the unresolved SELECT, with no child */
    bool is_action;       /* its rows were computed from the tables as they are now, so it is not kept */
    bool was_cached;      /* it is not forgotten while it still is, since its files may have gone */
    Doubt doubt;          /* what its SQL, or that of its inputs, left in doubt */
    size_t size;          /* of its arena, when it entered the store */
};

MUST_USE Frame *frame_new(Budget *budget, Error *err);
/* A plan that outputs just the frame's columns. */
static inline const Plan *frame_plan(Arena *arena, const Frame *frame) { return relation_plan(arena, frame->relation); }

/* The visible columns, each under its name. */
ExprList relation_columns(Arena *arena, Relation relation);
/* The same column, called `name`. */
const Expr *frame_column_named(Arena *arena, const Expr *column, Str name);

/* ---- Tracing the column of one DataFrame, `df.name`, into another that was made from it. ---- */

/* The same for every copy of a column that was selected twice. */
ColumnId frame_input_identity(const FrameInput *input, const Expr *column);

/* The nearest frame with this id among `frame` and its inputs, or NULL. */
const Frame *frame_find_source(const Frame *frame, int64_t plan_id);

typedef struct Trace {
    const Expr *column; /* NULL if it is not there */
    uint32_t depth;
    bool dropped; /* by a projection, from under which a filter or a sort can still take it */
    bool ambiguous;
} Trace;

/* Follows symbol number `position` of `source` into the inputs of `frame`. */
Trace frame_trace(const Frame *frame, const Frame *source, size_t position);

/* `input`, with more symbols where `expressions` name columns that it has dropped. Unless `any`, only the sides' copies
 * of a join's USING columns come back. */
Relation frame_reach(const Analyzer *analyzer, const FrameInput *input, ExprList expressions, bool any);
