/* column_reference.h: the columns that a client names: col("name"), df["name"], df["*"] and colRegex.
 *
 * The column of a given DataFrame is resolved at once, by tracing it from that frame into the builder's inputs. A plain
 * name is left to the analyzer. */
#pragma once

#include "dataframe/builder.h"

typedef struct ColumnReference {
    Str text; /* by the rules of col() */
    bool has_plan_id;
    int64_t plan_id; /* of the DataFrame that it was taken from */
} ColumnReference;

const Expr *column_reference_expression(FrameBuilder *builder, ColumnReference reference);
/* Appends what `*`, `name.*` or df["*"] stands for. The text may be absent. */
void column_reference_expand_star(FrameBuilder *builder, ColumnReference reference, ExprList *columns);
/* Appends the input's columns that match a pattern in backquotes. Any other text is the name of one column. */
void column_reference_expand_pattern(FrameBuilder *builder, ColumnReference reference, ExprList *columns);
