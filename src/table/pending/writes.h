/* writes.h: a statement's writes inside a session's transaction. For table/transaction.c.
 *
 * COMMIT gives them to their provider again, long after the statement has ended. So the Transaction gets an arena of
 * its own, and all that it borrows is copied there. */
#pragma once

#include "table/transaction.h"

/* Before the first write joins. It does nothing outside a session's transaction. */
MUST_USE bool pending_write_begin(Transaction *transaction, Error *err);
MUST_USE const CommitRequest *pending_write_keep_request(Transaction *transaction, const CommitRequest *request,
                                                         Error *err);
/* Also copies `write->kept`. */
WriteMessages pending_write_keep_messages(Transaction *transaction, TableWrite *write, WriteMessages messages);
/* In the place of the provider's commit. */
MUST_USE bool pending_write_apply(Transaction *transaction, Error *err);
