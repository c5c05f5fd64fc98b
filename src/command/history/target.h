/* target.h: the table or path that DESCRIBE HISTORY, RESTORE or VACUUM is about, and what those statements share. */
#pragma once

#include "command/command.h"
#include "session/history/time_travel.h"

typedef struct HistoryTarget {
    Object object; /* its `table` is NULL for a bare path */
    Str format;    /* of a bare path, as after USING */
    Str location;
    const TableProvider *provider; /* it has a history */
} HistoryTarget;

/* Fails for a view. A bare path need not exist. */
MUST_USE bool history_target_find(const Command *command, const Statement *statement, const char *operation,
                                  HistoryTarget *target, Error *err);
