/* receipts.h: running a command at most once when it has no operation id.
 *
 * A client that does not reattach answers a broken connection by sending the same request again. So such a command is
 * remembered until the client's transport has acknowledged its answer. Until then, the same bytes on another connection
 * are taken for a retry, and refused. A client that has received the refusal can repeat the command on purpose. */
#pragma once

#include "connect/methods.h"

/* For an ExecutePlan with no operation id, before it runs. The lock of the clients is not held. */
MUST_USE bool receipts_admit(const Request *request, const Wire__Plan *plan, Error *err);
