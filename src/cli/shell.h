/* shell.h: statements from standard input, with line editing on a terminal. */
#pragma once

#include "cli/script.h"

/* Gives the exit status. A failure does not end it on a terminal. It ends piped input, unless hive.cli.errors.ignore is
 * set or spark.firesteel.strict is not. */
int shell_run(ScriptRunner *runner);
