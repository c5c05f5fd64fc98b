/* write.h: running an optimized plan into a table. */
#pragma once

#include "exec/exec.h"
#include "table/transaction.h"

/* The plan gives the data columns and then the partition columns of `write->staged`, in their types. No rows make no
 * files. `messages`, one for each file, live in `arena`. */
MUST_USE bool exec_write_rows(const Execution *execution, const Plan *plan, const TableWrite *write, Arena *arena,
                              WriteMessages *messages, Error *err);
