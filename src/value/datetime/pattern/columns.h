/* columns.h: a datetime pattern applied to many values at once. Rows that need the general code of
 * date_pattern.h are deferred (lanes.h). */
#pragma once

#include "type/string_view.h"
#include "value/datetime/date_pattern.h"

/* The bytes that date_pattern_format_column needs for each row, or 0 if it cannot apply the pattern. */
size_t date_pattern_row_room(const DatePattern *pattern);

typedef struct InstantColumn {
    const int64_t *instants;
    size_t count;
    const Zone *zone;
} InstantColumn;

/* The views borrow from `room`, which must have ARENA_PADDING. `scratch` is for a few bytes more. */
void date_pattern_format_column(const DatePattern *pattern, InstantColumn column, Arena *scratch, char *room,
                                StringView *views);

/* Reads instants in `zone`, or times on a clock if that is NULL. False, with nothing read, if it cannot apply the
 * pattern. */
MUST_USE bool date_pattern_parse_column(const DatePattern *pattern, const StringView *texts, size_t count,
                                        const Zone *zone, int64_t *times);
