/* fold.h: the sum of a term over the positions of one or two arrays of numbers, such as a dot product.
 *
 * The result is, bit for bit, that of adding the terms one by one in the types that the shape names. Several rows are
 * summed at once, one in each SIMD lane, so no sum changes its order. Integers are computed as doubles, which is exact
 * while they are small enough not to overflow. */
#pragma once

#include "vector/vector.h"

typedef enum FoldTerm {
    TERM_ITEM,                /* x */
    TERM_ABSOLUTE_ITEM,       /* |x| */
    TERM_PRODUCT,             /* x * y */
    TERM_SQUARED_DIFFERENCE,  /* (x - y) * (x - y) */
    TERM_ABSOLUTE_DIFFERENCE, /* |x - y| */
} FoldTerm;

typedef struct FoldShape {
    FoldTerm term;
    /* The types of x - y, of the term and of the sum: integers, FLOAT or DOUBLE. One is FLOAT only if the items and the
     * steps before it are. A step that the term lacks has DOUBLE. */
    TypeId difference_type, term_type, sum_type;
    double start;                   /* finite, and not a negative zero */
    uint32_t least_size, most_size; /* of the arrays that it describes */
    bool adds_in_eights;            /* each whole run of eight terms is added up before it joins the sum */
} FoldShape;

/* With `size` items of at most this size, no integer overflows or is rounded. Infinite if no step has integers. */
double fold_largest_item(const FoldShape *shape, uint32_t size);

/* The sums, as a FLAT vector of DOUBLE. The arrays may have any form, and are the same vector if the term reads one.
 * A row is NULL if an array or an item is, if the arrays' sizes differ or are not the shape's, or if an item is larger
 * than fold_largest_item. */
Vector *fold_arrays(Arena *scratch, const FoldShape *shape, const Vector *first, const Vector *second);
