/* rerun.h: leaving alone the partitions that an overwrite would only write again as they are.
 *
 * An overwrite's notes are filed under the fingerprint of its plan, its settings, its target and the engine. They have
 * a record of its inputs and outputs (record.h), and the states of its aggregates (incremental/kept/kept_notes.h). Both
 * are checked against the files each time, so notes that are old, missing or damaged only mean more work. */
#pragma once

#include "command/dml/write.h"
#include "session/query.h"

/* What a write will record. */
typedef struct Rerun Rerun;

/* Takes the place of query_prepare for any write that has joined a transaction, and sets `joined->kept`. `query->plan`
 * is NULL if nothing need be computed, and `*rerun` if nothing will be recorded. */
MUST_USE bool rerun_prepare(Command *command, const Write *write, TableWrite *joined, const Transaction *transaction,
                            PreparedQuery *query, Rerun **rerun, Error *err);
/* After transaction_commit. NULL is ignored. */
void rerun_record(Command *command, Rerun *rerun, const TableWrite *joined);

/* Adds to the command's log what the write would reuse. Nothing is computed. */
MUST_USE bool rerun_explain(Command *command, const Write *write, Error *err);
