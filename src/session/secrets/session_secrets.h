/* session_secrets.h: the secrets that a session has been given, and redactors that know them.
 *
 * A view or a cache can hold a value long after its variable has changed, so a session forgets none. */
#pragma once

#include "session/context.h"
#include "session/secrets/redaction.h"

/* Remembers the value of a setting, an SQL variable or a parameter, if its name is secret. */
void session_note_secret(Session *session, Option option);
/* The same for the string or binary value in the first row of `value`. */
void session_note_secret_value(Session *session, Str name, const Vector *value);

/* Valid until the session's next statement. */
Redactor *session_redactor(const Session *session, Arena *arena);
/* It also knows the secrets in the command's own text. */
Redactor *command_redactor(const Command *command);
/* The start of the command's text, for logs that other sessions read. */
Str command_redacted_start(const Command *command, Arena *arena);
