/* completion.h: the words that could end what has been typed. */
#pragma once

#include "session/session.h"

/* Keywords, functions, databases, tables, and the columns of the tables that `statement` names: those that start with
 * `prefix`, in any case. */
StrList completion_list(Arena *arena, Session *session, Str statement, Str prefix);
