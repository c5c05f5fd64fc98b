/* sql_variables.h: the variables that DECLARE makes, which hold typed values and last as long as their session. */
#pragma once

#include "command/command.h"

/* A literal, or NULL if there is no such variable. It is valid until the variable changes. */
const Expr *sql_variable_value(const Command *command, Str name);
/* The same for a statement that reads it, and so takes on its doubt (doubt.h). NULL if that stops the statement. */
const Expr *sql_variable_use(const Command *command, Str name);
/* Whether the text of a setting's key is the name of a variable. */
bool sql_variable_is_named(const Command *command, Str name);
