/* text_file.h: the scripts and settings files that people write. */
#pragma once

#include "base/arena.h"

/* The whole of a file or a pipe, without a byte-order mark and with LF for CRLF. Anything but UTF-8 is refused. */
MUST_USE bool text_file_read(Arena *arena, Str path, Str *text, Error *err);
