/* struct_fields.h: Column.withField and dropFields, as a struct that is built anew. */
#pragma once

#include "dataframe/builder.h"

/* `record` with the field at `path` set to `value`, or left out if that is NULL. The path is spelled as for col(). All
 * three expressions are unresolved. */
const Expr *struct_fields_update(FrameBuilder *builder, const Expr *record, Str path, const Expr *value);
