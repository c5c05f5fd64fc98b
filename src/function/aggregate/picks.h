/* picks.h: the aggregate behind min and max for strings and nested values. */
#pragma once

#include "function/aggregate/aggregate.h"

/* The variants of min and max. */
typedef enum Extreme { EXTREME_LEAST, EXTREME_GREATEST } Extreme;

/* The variants of every aggregate that has a `save`: which of its rows a group gives the first argument of. An extreme
 * is that of the last argument, and with two arguments the later row wins a tie. */
typedef enum PickRule {
    PICK_LEAST = EXTREME_LEAST,
    PICK_GREATEST = EXTREME_GREATEST,
    PICK_FIRST,
    PICK_LAST,
    PICK_ONLY,
} PickRule;

extern const Aggregate aggregate_pick_extreme;
