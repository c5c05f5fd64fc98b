/* sql_variables.h: the variables that DECLARE makes, which hold typed values and last as long as their session. */
#pragma once

#include "session/context.h"

/* Its value, as a literal that is valid until the variable changes. The statement takes on the variable's doubt
 * (doubt.h). NULL if there is no such variable, or if that doubt stops the statement. */
const Expr *sql_variable_use(const Command *command, Str name);
/* Its name, type and default, or NULL. */
const Field *sql_variable_field(const Command *command, Str name);

/* Whether it has the form [[system.]session.]name. */
bool sql_variable_is_valid_name(StrList name);
/* Whether the text of a setting's key is the name of a variable. */
bool sql_variable_is_named(const Command *command, Str name);

/* Makes or replaces one, with copies of `field` and of the first row of `value`. It takes the type of `value`. */
void sql_variable_put(Command *command, Field field, const Vector *value);
/* False if there is none. */
bool sql_variable_drop(Command *command, Str name);
