/* arithmetic_index.h: the index of a SEARCH_ARITHMETIC, which is a k-d tree of the right rows. Private to this folder.
 */
#pragma once

#include "exec/join/search/arithmetic/kd_tree.h"
#include "exec/join/search/arithmetic/routine.h"

typedef struct ArithmeticIndex {
    const ArithmeticProgram *program;
    double share;
    Routine plain, guarded;
    bool has_estimates;
    KdTree tree; /* it may have no points */
} ArithmeticIndex;

/* Fills `columns`, marks the rows that are unsure, and flags in `is_usable` those that can be searched. */
void arithmetic_read_operands(ArithmeticOperandList operands, const Batch *batch, double *const *columns,
                              uint8_t *unsure, uint8_t *is_usable);

/* ---- kd_search.c: the `open`, `start` and `find` of an IndexKind. ---- */

void *kd_search_open(const void *built, Arena *arena, Error *err);
bool kd_search_start(void *opened, const IndexProbe *probe, Error *err);
uint32_t kd_search_find(void *opened, uint32_t row, uint32_t *found);
