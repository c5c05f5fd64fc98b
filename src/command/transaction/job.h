/* job.h: the end of a script or a job, for the front ends that run one. */
#pragma once

#include "session/transaction/transaction.h"

/* Rolls back the transaction that the script has left open, if any, and then fails with
 * INVALID_TRANSACTION_STATE.NOT_ENDED. */
MUST_USE bool job_check_transaction_ended(Session *session, Error *err);
/* Commits the engine's transaction (job_transaction_begin), once its sessions run nothing more. Stopping the engine
 * without this call rolls it back. */
MUST_USE bool job_commit(Engine *engine, const Cancel *cancel, Error *err);
