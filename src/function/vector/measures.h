/* measures.h: how the vector functions add up their terms. */
#pragma once

#include "function/vector/fold.h"

/* Spark widens the floats to doubles, and adds their terms in runs of eight. */
static inline FoldShape measures_shape(FoldTerm term) {
    return (FoldShape){.term = term,
                       .difference_type = TYPE_DOUBLE,
                       .term_type = TYPE_DOUBLE,
                       .sum_type = TYPE_DOUBLE,
                       .most_size = UINT32_MAX,
                       .adds_in_eights = true};
}
