/* size_limit.h: a bound on plans that double, as when each of a chain of views reads the one before it twice. */
#pragma once

#include "plan/plan.h"

/* Fails with LIMIT_EXCEEDED, which names `what`, if the plan has too many operators to be copied again. */
bool plan_check_size(const Plan *plan, const char *what, Error *err);
