/* aggregate_picks.h: the aggregate behind min and max for values that do not fit a word. */
#pragma once

#include "function/aggregate.h"

/* The variants of min and max. */
typedef enum Extreme { EXTREME_LEAST, EXTREME_GREATEST } Extreme;

extern const Aggregate aggregate_pick_extreme;
