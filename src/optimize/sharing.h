/* sharing.h: telling plans apart cheaply, where many are compared with each other. */
#pragma once

#include "plan/plan.h"

/* A summary of the literals in the plan. Two plans for which plan_same_result holds have the same one. */
uint64_t sharing_signature(const Plan *plan);
