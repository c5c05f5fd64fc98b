/* small_table.h: looking values up in a table that fits a few vector registers, as many dictionaries do. */
#pragma once

#include "vector/vector.h"

/* Sets out[i] to the value of row slots[i] of the FLAT `table`, for some first rows, and returns how many. That is 0
 * where the table is too large, or the processor has nothing faster than a plain loop. */
size_t small_table_look_up(void *out, const Vector *table, const uint32_t *slots, size_t count);
