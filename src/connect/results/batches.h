/* batches.h: a query's rows as responses that each hold one Arrow batch of a bounded size. */
#pragma once

#include "connect/operation.h"
#include "session/query.h"

/* Runs the query, and sends its rows as they are made. The operation must not have the turn, since this waits for its
 * client. */
MUST_USE bool results_send(ServerOperation *operation, const PreparedQuery *query, ResultShape shape, Error *err);
