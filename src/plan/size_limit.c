/* size_limit.c: counting a plan's operators. */
#include "plan/size_limit.h"

enum { MAX_OPERATORS = 50000 };

static bool is_one_too_many(UNUSED const Plan *plan, void *count) { return ++*(size_t *)count > MAX_OPERATORS; }

bool plan_check_size(const Plan *plan, const char *what, Error *err) {
    return plan->tree_size <= MAX_OPERATORS || !plan_any(plan, is_one_too_many, &(size_t){0}) ||
           error_limit(err, what, MAX_OPERATORS);
}
