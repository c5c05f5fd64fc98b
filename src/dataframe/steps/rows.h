/* rows.h: what the steps share that keep their input's columns, and only drop, order or move its rows. */
#pragma once

#include "dataframe/builder.h"

/* The input, with the dropped columns that `expressions` read. It fails for those that an aggregation has grouped. */
Relation rows_reach(FrameBuilder *builder, ExprList expressions);
/* Resolves `node` over that, and keeps the input's columns. */
MUST_USE bool rows_apply(FrameBuilder *builder, Plan node, ExprList expressions);

/* Makes the frame the columns of `rows` and then `value`, which is returned as a column. NULL on failure. */
MUST_USE const Expr *rows_add_column(FrameBuilder *builder, Relation rows, const Expr *value);
/* Gives the frame its input's symbols again, after a step that needed more. Returns true. */
bool rows_keep_symbols(FrameBuilder *builder);
