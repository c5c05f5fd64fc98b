/* conform.h: matching the fields of structs by name, for DataFrame.to and unionByName. */
#pragma once

#include "dataframe/builder.h"

/* The position of the first field with this name, or SIZE_MAX. */
size_t conform_find_field(const FrameBuilder *builder, FieldList fields, Str name);

/* `value`, of type `from`, with the fields of its structs matched by name to those of `to`, and NULL for any that it
 * lacks. With `casts`, its other parts take the types of `to` too. */
const Expr *conform_value(FrameBuilder *builder, const Expr *value, const Type *from, const Type *to, bool casts);
