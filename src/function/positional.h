/* positional.h: the state that a function which is not deterministic carries from row to row. */
#pragma once

#include "function/function.h"

/* The size of call->state, which is 0 if the call has none. A copy of those bytes, put back later, has the call give
 * the same values again. */
size_t positional_state_size(const Call *call);
