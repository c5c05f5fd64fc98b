/* sized_strings.h: the padding and checks of CHAR(n) and VARCHAR(n) inside expressions. */
#pragma once

#include "analyze/analyzer.h"

/* The operands of a comparison, padded to one length if they are CHAR columns and constants. */
ExprList sized_strings_pad_for_comparison(const Analyzer *analyzer, ExprList operands);
/* `value`, which may be NULL, is the result of `cast`. spark.sql.preserveCharVarcharTypeInfo has it checked and padded.
 */
const Expr *sized_strings_fit_cast(const Analyzer *analyzer, const Expr *value, const Expr *cast);
