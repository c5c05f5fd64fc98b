/* url.h: percent-encoding. The results end in a NUL. */
#pragma once

#include "base/memory/arena.h"

/* Escapes all but RFC 3986's unreserved characters, with capital digits. */
Str url_escape(Arena *arena, Str text);
/* The same, but slashes stay. */
Str url_escape_path(Arena *arena, Str path);
/* Reads a value of a form, in which a plus is a space. A `%` without two digits after it stays. */
Str url_unescape_form(Arena *arena, Str text);
