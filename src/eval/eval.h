/* eval.h: resolved expressions, evaluated a batch at a time.
 *
 * An evaluator belongs to one thread and lives in the arena that it is given. Its results borrow from the input batch,
 * and are valid until its next call. An error carries the origin of the expression that raised it.
 *
 * Only a value that Spark would compute raises an error. An evaluator starts by computing every argument of a call for
 * all of the call's rows, which is fastest. Once a batch fails it turns lazy: it evaluates that batch again, and all
 * later ones, with Spark's short circuits. One that is not deterministic is lazy from the start.
 *
 * Several rows may take only so much scratch (batch_byte_limit). A batch that needs more is evaluated in slices, down
 * to single rows and single items of a lambda. Every call first checks whether the thread's statement is cancelled. */
#pragma once

#include "io/file_system.h"
#include "plan/expr.h"

typedef struct Evaluator Evaluator;

/* `input` names the columns of the batches to come. `expressions` hold no aggregate, subquery or outer column; an alias
 * or a sort key stands for its child. What they have in common is computed once. */
MUST_USE Evaluator *evaluator_new(Arena *arena, ExprList input, ExprList expressions, Error *err);

/* Tells the functions that depend on position that a partition begins. Until it is called, the partition is 0. */
void evaluator_start_partition(Evaluator *evaluator, uint32_t partition);
/* Tells input_file_name where to find, for each batch, the file that it comes from. */
void evaluator_watch_file(Evaluator *evaluator, const FileRange *input_file);

/* Gives a column, in any form, for each expression. `input` has at least one row; a column of it that no expression
 * reads may be a NULL pointer.
 *
 * On failure the error is that of the first row that fails, and `output` has the rows before it, which a LIMIT may be
 * content with. It may have fewer if they cannot be evaluated again.
 *
 * The results of all rows must fit in memory together. Where they may be large, see slices.h. */
MUST_USE bool evaluator_run(Evaluator *evaluator, const Batch *input, Batch *output, Error *err);

/* For an evaluator of one condition: the rows at which it is true, rising. If all are, `rows` may be NULL. The
 * operands of an AND are tested in any order that raises no error. A failure leaves the rows as evaluator_run does. */
MUST_USE bool evaluator_select(Evaluator *evaluator, const Batch *input, Selection *selection, Error *err);

/* Whether a value is the cause, so that the same row always fails and others need not. */
bool eval_error_is_about_a_value(const Error *err);

/* The single value of an expression that reads no column. It lives in `arena`. */
MUST_USE const Vector *eval_constant(Arena *arena, const Expr *expr, Error *err);
