/* admission.h: the statements that can run inside a transaction. */
#pragma once

#include "session/context.h"

/* Fails, before anything is changed, if the session is in a transaction that the statement cannot be part of. */
MUST_USE bool admission_check(const Command *command, const Statement *statement, Error *err);
