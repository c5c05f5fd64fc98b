/* settings.h: a list of settings, and reading it with the defaults of table.h.
 *
 * The values are text, and keys match exactly. A key that the table does not cover is a script's own variable. The
 * table is the one place that states a default, so code of any layer reads a setting through these functions. */
#pragma once

#include "base/options.h"

/* Both change the list in place, so nothing else may share it. settings_put copies the key and the value. */
void settings_put(Arena *arena, Options *settings, Str key, Str value);
void settings_remove(Options *settings, Str key);

/* The value that was set under this key or one that it falls back to, else absent. */
Str settings_given(Options settings, Str key);

/* ---- For these, `key` must have a row in the table, of the type that is asked for. ---- */

/* Absent if it has none, or if that depends on the machine. */
Str settings_default(const char *key);
/* The trimmed value that was given, else the default. */
Str settings_text(Options settings, const char *key);
/* Whether that is `choice`, ignoring case. */
bool settings_is(Options settings, const char *key, const char *choice);
/* 0 if it is absent. */
int64_t settings_integer(Options settings, const char *key);
/* Of a size such as "4g", in which a bare number is mebibytes; 0 if it is absent. */
size_t settings_bytes(Options settings, const char *key);
