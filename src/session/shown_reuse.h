/* shown_reuse.h: a statement's log of reuse as users see it: with no secrets, in valid UTF-8, and on one line each. */
#pragma once

#include "session/context.h"

/* Any text in that form. It lives in `arena`, and ends in a NUL. */
Str command_shown_text(const Command *command, Arena *arena, Str text);

/* Of the command's log so far. They live in `arena`, and their texts end in a NUL. */
ReuseList command_shown_reuse(const Command *command, Arena *arena);

/* When a statement ends: sets what session_reuse gives. */
void session_keep_reuse(const Command *command, bool succeeded);
