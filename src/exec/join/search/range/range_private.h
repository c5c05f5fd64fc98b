/* range_private.h: the range index, as its builder and its cursor share it. */
#pragma once

#include "exec/join/search/range/interval_ends.h"
#include "exec/join/search/range/key_groups.h"
#include "exec/join/search/range/range_index.h"
#include "exec/join/search/range/value_ranks.h"
#include "plan/search/ranges.h"

typedef struct TermSpan {
    int64_t least, most;
} TermSpan;

typedef struct RangeIndex {
    const RangeSearch *range;
    RangeOrder order; /* by group, and within it by value 0. It may be empty, and then nothing else is set */
    KeyGroups keys;
    const uint32_t *group_starts;
    const ValueRanks *ranks[2]; /* NULL for a value that needs none */
    SortedWords first_value;
    IntervalEnds second_value;
    TermSpan *guard_spans; /* of each guard's right term */
} RangeIndex;

/* Marks the rows in which a bound's operand makes the row unsure. */
void range_mark_unsure(const Vector *operand, BoundCaveat caveat, uint8_t *unsure);
/* Writes the rows that are not unsure and have no NULL operand, and returns how many. */
uint32_t range_usable_rows(const Batch *operands, const uint8_t *unsure, uint32_t *rows);

const void *range_index_build(const IndexRequest *request, Error *err);
