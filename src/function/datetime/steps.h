/* steps.h: the calendar units that a function's argument can name. */
#pragma once

#include "function/datetime/temporal_lanes.h"
#include "function/registry.h"

typedef enum DateStep { MICROSECOND, MILLISECOND, SECOND, MINUTE, HOUR, DAY, WEEK, MONTH, QUARTER, YEAR } DateStep;

/* In microseconds up to a week, and then in months. */
static const int64_t step_sizes[] = {
    1,
    MICROS_PER_MILLI,
    MICROS_PER_SECOND,
    MICROS_PER_MINUTE,
    MICROS_PER_HOUR,
    MICROS_PER_DAY,
    7 * MICROS_PER_DAY,
    1,
    3,
    12,
};

#define STEP(unit)                                                                                                     \
    { .name = #unit, .meaning = (unit) }
#define STEP_NAMES                                                                                                     \
    STEP(DAY), STEP(MONTH), STEP(YEAR), STEP(HOUR), STEP(WEEK), STEP(QUARTER), STEP(MINUTE), STEP(SECOND),             \
        STEP(MILLISECOND), STEP(MICROSECOND)

/* The last word that a call site looked up. Names are short, so the view holds it whole. */
typedef struct LastStep {
    StringView name;
    int step;
} LastStep;

static inline bool step_prepare(Call *call, UNUSED Error *err) {
    call->state = arena_copy(call->arena, &(LastStep){.step = -1}, sizeof(LastStep));
    return true;
}

static ALWAYS_INLINE int step_argument(const Row *row, size_t index, const Keyword *names) {
    LastStep *last = row->call->state;
    const StringView *name = &ROW_ARGUMENT(StringView, row, index);
    if (!view_is_inline(name)) {
        return -1;
    }
    if (!view_equal(name, &last->name)) {
        *last = (LastStep){.name = *name, .step = temporal_find_keyword(names, view_str(name))};
    }
    return last->step;
}

/* The step that a literal names, or -1. */
static inline int step_literal(const Call *call, size_t index, const Keyword *names) {
    return lanes_have_literal(call, index) ? temporal_find_keyword(names, vector_str_at(call->constants[index], 0))
                                           : -1;
}

static inline bool step_unknown(const Row *row) {
    return error_set(row->err, ERR_INVALID_DATETIME_UNIT, param_id("parameter", STR("unit")),
                     param_function(row->call->function), row_param(row, "invalidValue", 0));
}

static inline int32_t step_days_to_month_end(CivilDate date) {
    return calendar_month_length(date.year, date.month) - date.day;
}
