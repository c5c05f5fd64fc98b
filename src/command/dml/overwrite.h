/* overwrite.h: how much an overwrite replaces, and stopping one that may replace more than was meant. */
#pragma once

#include "command/dml/write.h"

/* Whether an overwrite with dynamic partitions leaves alone those that get no rows. `options` are the target's. */
CommitMode overwrite_mode(const Command *command, Options options);

/* Whether it would delete less if its mode were dynamic. */
bool overwrite_deletes_unwritten_partitions(const Write *write);

/* Refuses a partitionOverwriteMode that is no mode, and an option that `format` is not known to take. */
MUST_USE bool overwrite_check_options(const Command *command, Str format, Options options, Error *err);
/* Refuses the option partitionOverwriteMode=dynamic for an `operation` that cannot follow it. */
MUST_USE bool overwrite_check_not_dynamic(const Command *command, const char *operation, Options options, Error *err);

/* If `write` is an overwrite, checks its target's options, and that no setting or property which has no effect was
 * meant to make it dynamic. */
MUST_USE bool overwrite_check(const Command *command, const Write *write, Error *err);
