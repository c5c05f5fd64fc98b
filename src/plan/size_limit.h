/* size_limit.h: a bound on plans that double at each step and cannot share: a chain of tables of WITH that read an
 * outer query, or of views that draw random numbers. */
#pragma once

#include "plan/plan.h"

/* Fails with LIMIT_EXCEEDED, which names `what`, if the plan has too many operators. It counts them as plan_any
 * meets them, so what is shared does not count for each use. */
bool plan_check_size(const Plan *plan, const char *what, Error *err);
