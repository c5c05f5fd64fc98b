/* local_rows.h: createDataFrame, whose rows come as one or more Arrow streams. */
#pragma once

#include "dataframe/builder.h"
#include "dataframe/row_buffer.h"

/* `rows` starts as zero but for its arena, and takes its schema from the first stream. `bytes` is decoded in `scratch`,
 * and neither is needed afterwards. */
MUST_USE bool local_rows_add(RowBuffer *rows, Arena *scratch, Str bytes, Error *err);

/* The step. It copies the rows, and casts them to `declared`, which may be NULL if there was a stream. A type that is
 * no struct stands for one column, "value". `declared_text` spells it, and as JSON may have metadata too. */
MUST_USE bool local_rows_to_frame(FrameBuilder *builder, const RowBuffer *rows, const Type *declared,
                                  Str declared_text);
