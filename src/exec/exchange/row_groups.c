/* A counting sort that touches only the counters of the numbers that occur. */
#include "exec/exchange/row_groups.h"

void row_groups_find(const uint32_t *numbers, uint32_t rows, uint32_t *counters, RowGroups *groups) {
    ASSERT(rows <= BATCH_ROWS);
    uint32_t count = 0;
    for (uint32_t row = 0; row < rows; row++) {
        groups->numbers[count] = numbers[row];
        count += counters[numbers[row]]++ == 0;
    }
    groups->count = count;
    groups->starts[0] = 0;
    for (uint32_t group = 0; group < count; group++) {
        groups->starts[group + 1] = groups->starts[group] + counters[groups->numbers[group]];
        counters[groups->numbers[group]] = groups->starts[group];
    }
    for (uint32_t row = 0; count > 1 && row < rows; row++) {
        groups->rows[counters[numbers[row]]++] = row;
    }
    for (uint32_t group = 0; group < count; group++) {
        counters[groups->numbers[group]] = 0;
    }
}
