/* shell.h: statements from standard input, with line editing on a terminal. */
#pragma once

#include "cli/script.h"

/* A failure does not end it. Gives the exit status, which for piped input says whether any statement failed. */
int shell_run(ScriptRunner *runner);
